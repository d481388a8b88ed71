/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks and CPUs a capture or a task dump is about. */
#ifndef STKCTL_MODULE_FILTER_H
#define STKCTL_MODULE_FILTER_H

#include <stk/record.h>

#include "module/info.h"

#define FILTER_MAX_CPUS 8192

/* Passes everything when zeroed. */
struct filter {
	struct buf pids; /* u32 */
	struct buf tids; /* u32 */
	struct buf comms; /* char[STK_COMM_LEN] */
	struct buf cpus; /* a bitmap of u32 */
	const char *cgroup;
	bool offspring;
	bool not_self;
};

/* Each adds one item as the user wrote it, or returns ERR_USAGE. */
int filter_add_pid(struct filter *filter, const char *text);
int filter_add_tid(struct filter *filter, const char *text);
int filter_add_comm(struct filter *filter, const char *text);
int filter_add_cpus(struct filter *filter, const char *text);

bool filter_is_empty(const struct filter *filter);

/* The u32 ids of its processes, or else of its threads. */
static inline const struct buf *filter_ids(const struct filter *filter)
{
	return filter->pids.size ? &filter->pids : &filter->tids;
}

/* Whether an event of a recording passes. One that lacks what is asked for does not. */
bool filter_passes(const struct filter *filter, const struct stk_event *head,
		   const struct stk_who *who);

static inline bool filter_has_cpu(const struct filter *filter, u32 cpu)
{
	return !filter->cpus.size ||
	       (cpu / 32 < buf_count(&filter->cpus, u32) &&
		((const u32 *)filter->cpus.data)[cpu / 32] & 1U << cpu % 32);
}

/* Fails unless its CPUs and its tasks exist. */
int filter_check(const struct filter *filter);
/* Returns the open directory of @filter->cgroup, or an error. */
int filter_open_cgroup(const struct filter *filter);

/* Adds @filter to the request, and then does netlink_call(). */
int filter_call(const struct filter *filter, struct netlink *nl,
		const struct info *info, const char *what);

void filter_free(struct filter *filter);

#endif /* STKCTL_MODULE_FILTER_H */
