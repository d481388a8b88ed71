/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's counters, when they only count. That takes no interrupt and no hook, so stkctl opens
 * them itself.
 */
#ifndef STKCTL_KERNEL_METER_H
#define STKCTL_KERNEL_METER_H

#include <pthread.h>

#include "kernel/filter.h"
#include "kernel/target.h"
#include "record/stream.h"

/* Empty when zeroed. */
struct meters {
	struct buf all;
	/* If they count on CPUs, and not in threads: */
	const struct filter *filter;
	struct buf
		cpus; /* a dummy counter for each, which tells if it has been offline */
	pthread_mutex_t lock; /* against stopping while counters are renewed */
	bool stopped;
};

/* Whether perf can tell the tasks of @filter from the others. */
bool meters_can_follow(const struct filter *filter);

/* Opens the counter of @match, disabled, and keeps @name. One that the machine lacks is no error. */
int meters_add(struct meters *meters, const char *name,
	       const struct match *match, const struct filter *filter);

/* Those of a program start by themselves, when that does. */
int meters_start(struct meters *meters, const struct filter *filter);

/* Another thread may call this one. */
void meters_stop(struct meters *meters);

/* Puts a REC_COUNT for each, with what is new. */
int meters_put(struct meters *meters, struct stream *stream);

void meters_free(struct meters *meters);

/* Puts one REC_COUNT. @count has its flags and numbers. */
int count_put(struct stream *stream, const struct rec_count *count,
	      const char *name);

#endif /* STKCTL_KERNEL_METER_H */
