/* SPDX-License-Identifier: GPL-2.0 */
/* A capture in the module, from its description to its records. */
#ifndef STKCTL_MODULE_CAPTURE_H
#define STKCTL_MODULE_CAPTURE_H

#include <stk/record.h>

#include "module/filter.h"

struct probe_spec;

/* What the module is told of some hooks or a counter. */
struct source {
	u32 id;
	char name[48];
	struct buf filter; /* struct stk_op */
	struct buf values;
	struct buf entry;
	struct buf constants;
};

struct tree_spec {
	u32 depth; /* 0 if the capture has no trees */
	bool all_children;
	bool off_cpu;
	bool failing;
	bool raw_times;
	bool narrow;
	bool kprobes;
	bool callers;
	bool arguments;
	bool steps;
	u64 slower_than;
};

/* How often a counter takes a sample. Both 0: as suits the counter. */
struct rate {
	u64 period;
	u64 frequency;
};

/* For STK_SINK_HISTORY. */
struct trigger_spec {
	u64 cooldown;
	const struct buf *condition; /* struct stk_op; or NULL */
	u64 every;
	bool census;
};

struct capture_spec {
	enum stk_sink_kind sink; /* 0 if there is nothing for the module to do */
	u32 buffer_size; /* 0 for the default */
	bool is_black_box;
	u32 collect;
	u32 ustack_size; /* 0 for the default */
	struct filter filter;
	struct tree_spec tree;
	enum stk_attr span; /* STK_A_SLEEP or the like; or 0 */
	u32 span_flags;
	struct rate rate;
	struct trigger_spec trigger;
	const struct capture *pulls; /* whose trigger this one fires; or NULL */
};

struct capture {
	struct netlink *nl;
	int fd;
	struct buf rings; /* struct ring; none for a table */
	struct probe_spec
		*probe_spec; /* for target/ alone; set it before hooking */
	bool takes_offers; /* of modules */
	const u32 *ticket; /* of the offer that new hooks are for; or NULL */
	struct stk_rejects rejects; /* as of the latest totals */
	u32 skipped; /* functions of modules that came later; as of the latest totals */
	bool is_black_box; /* so its rings are read only once it has stopped */
	bool is_kept; /* for a memory image; the caller sets this */
	bool may_pause; /* as it starts and stops */
	u64 elapsed; /* as of the latest totals */
};

/* @capture needs capture_close() even if this fails. */
int capture_open(struct capture *capture, struct netlink *nl,
		 const struct info *info, const struct capture_spec *spec);

/* One that is never started, for the user stacks of a task dump. */
int capture_open_for_threads(struct capture *capture, struct netlink *nl,
			     const struct info *info, u32 ustack_size);

/* Disarms and undoes everything. */
void capture_close(struct capture *capture);

/* Begins a request about @capture, and returns its netlink. */
struct netlink *capture_request(struct capture *capture, enum stk_cmd cmd);

/* Adds STK_A_SOURCE to the request, unless @source is NULL. */
void source_put(const struct source *source, struct netlink *nl);

/* Fills in the method and refusal of up to STK_MAX_BATCH @hooks. @file may be -1. */
int capture_add_hooks(struct capture *capture, const struct source *source,
		      int file, struct stk_hook *hooks, size_t count);

int capture_add_counter(struct capture *capture, const struct source *source,
			const struct stk_counter *counter);
/* The tracepoint @id, without perf; see STK_COUNTER_SYSCALL. */
int capture_add_syscall(struct capture *capture, const struct source *source,
			u64 id, const char *name, u32 size);

/*
 * Appends what had to be drained on the way to @records, and the addresses that trees
 * leave out to @left_out, as u64.
 */
int capture_start(struct capture *capture, u64 duration, struct buf *records,
		  struct buf *left_out);

/*
 * Unhooks the children that have not been seen, and sets @count to the hooks that
 * are left. Returns 1, and does nothing, while the module is still looking, or once
 * the capture is over.
 */
int capture_narrow(struct capture *capture, u32 *count);

/* Leaves @records in the kernel for "stkctl recover", if it @is_kept, and empties them. */
void capture_keep(struct capture *capture, struct buf *records);

/* Appends the entries of STK_CMD_SKIPPED to @entries. */
int capture_skipped(struct capture *capture, struct buf *entries);

/* Stops it through @nl, which may be another thread's, and leaves its records where they are. */
int capture_disarm(const struct capture *capture, struct netlink *nl);
/* Forgets a firing that has been read. */
int capture_rearm(struct capture *capture);

/* These append to @records: what is there now, all that is left, the totals. */
int capture_read(struct capture *capture, struct buf *records);
int capture_stop(struct capture *capture, struct buf *records);
int capture_totals(struct capture *capture, struct buf *records);

/* Appends a batch of mappings. @locked processes have theirs still to come. */
int capture_mappings(struct capture *capture, struct buf *records, u32 *locked);
/* Opens the file of a mapping in the latest batch. */
int capture_open_file(struct capture *capture, u32 ticket, int *fd);
/* Reads a thread's memory, up to the first page that is not there. */
int capture_peek(struct capture *capture, u32 tid, u64 address, void *to,
		 size_t size, size_t *done);

/* Whether the module takes samples of the sleepers, in place of the scheduler's events. */
bool capture_may_sample_sleepers(const struct info *info,
				 const struct capture_spec *spec);

#endif /* STKCTL_MODULE_CAPTURE_H */
