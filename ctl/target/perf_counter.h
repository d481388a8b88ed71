/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's counters, when they only count. That takes no interrupt and no hook, so stkctl opens
 * them itself.
 */
#ifndef STKCTL_TARGET_PERF_COUNTER_H
#define STKCTL_TARGET_PERF_COUNTER_H

#include <pthread.h>

#include "module/filter.h"
#include "target/target.h"
#include "record/stream.h"

/* Empty when zeroed. */
struct perf_counters {
	struct buf all;
	/* If they count on CPUs, and not in threads: */
	const struct filter *filter;
	struct buf
		cpus; /* a dummy counter for each, which tells if it has been offline */
	pthread_mutex_t lock; /* against stopping while counters are renewed */
	bool stopped;
};

/* Whether perf can tell the tasks of @filter from the others. */
bool perf_counters_can_follow(const struct filter *filter);

/* Opens the counter of @match, disabled, and keeps @name. One that the machine lacks is no error. */
int perf_counters_add(struct perf_counters *perf_counters, const char *name,
		      const struct match *match, const struct filter *filter);

/* Those of a program start by themselves, when that does. */
int perf_counters_start(struct perf_counters *perf_counters,
			const struct filter *filter);

/* Another thread may call this one. */
void perf_counters_stop(struct perf_counters *perf_counters);

/* Puts a REC_COUNT for each, with what is new. */
int perf_counters_put(struct perf_counters *perf_counters,
		      struct stream *stream);

void perf_counters_free(struct perf_counters *perf_counters);

/* Puts one REC_COUNT. @count has its flags and numbers. */
int count_put(struct stream *stream, const struct rec_count *count,
	      const char *name);

#endif /* STKCTL_TARGET_PERF_COUNTER_H */
