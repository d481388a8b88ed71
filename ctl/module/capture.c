// SPDX-License-Identifier: GPL-2.0
/* Makes, arms, drains and ends a capture. */
#include <errno.h>
#include <unistd.h>

#include "module/capture.h"
#include "module/machine.h"
#include "module/ring.h"
#include "util/error.h"

/* Far more than events get, since each thread is looked at only once. */
#define THREAD_USTACK_SIZE (1 << 20)

static void put_tree(struct netlink *nl, const struct tree_spec *tree)
{
	struct nlattr *nest = request_nest(nl, STK_A_TREE);

	request_put_u32(nl, STK_TREE_A_DEPTH, tree->depth);
	request_put_flag(nl, STK_TREE_A_ALL_CHILDREN, tree->all_children);
	request_put_flag(nl, STK_TREE_A_OFF_CPU, tree->off_cpu);
	request_put_flag(nl, STK_TREE_A_FAILING, tree->failing);
	request_put_flag(nl, STK_TREE_A_RAW_TIMES, tree->raw_times);
	request_put_flag(nl, STK_TREE_A_LOOK, tree->narrow);
	request_put_flag(nl, STK_TREE_A_KPROBES, tree->kprobes);
	request_put_flag(nl, STK_TREE_A_CALLERS, tree->callers);
	request_put_flag(nl, STK_TREE_A_ARGUMENTS, tree->arguments);
	request_put_flag(nl, STK_TREE_A_STEPS, tree->steps);
	if (tree->slower_than)
		request_put_u64(nl, STK_TREE_A_SLOWER_THAN, tree->slower_than);
	request_end_nest(nl, nest);
}

static void put_trigger(struct netlink *nl, const struct trigger_spec *trigger)
{
	struct nlattr *nest = request_nest(nl, STK_A_TRIGGER);

	request_put_u64(nl, STK_TRIGGER_A_COOLDOWN, trigger->cooldown);
	if (trigger->condition) {
		request_put(nl, STK_TRIGGER_A_CONDITION,
			    trigger->condition->data, trigger->condition->size);
		request_put_u64(nl, STK_TRIGGER_A_EVERY, trigger->every);
		request_put_flag(nl, STK_TRIGGER_A_CENSUS, trigger->census);
	}
	request_end_nest(nl, nest);
}

bool capture_may_sample_sleepers(const struct info *info,
				 const struct capture_spec *spec)
{
	return spec->span == STK_A_SLEEP &&
	       !(spec->span_flags & ~STK_SLEEP_WALL) &&
	       !info_has(info, STK_FEATURE_SLEEP) &&
	       info_has(info, STK_FEATURE_WALL);
}

static int require_features(const struct info *info,
			    const struct capture_spec *spec)
{
	int err = 0;

	if (spec->tree.depth)
		err = info_require(info, STK_FEATURE_TREE);
	if (!err && spec->tree.steps)
		err = info_require(info, STK_FEATURE_STEPS);
	if (!err && spec->tree.off_cpu)
		err = info_require(info, STK_FEATURE_OFF_CPU);
	if (!err && (spec->span == STK_A_SWITCHES ||
		     (spec->span == STK_A_SLEEP &&
		      !capture_may_sample_sleepers(info, spec))))
		err = info_require(info, STK_FEATURE_SLEEP);
	if (!err && spec->span == STK_A_STALLS)
		err = info_require(info, STK_FEATURE_STALLS);
	if (!err && spec->span == STK_A_SLAB)
		err = info_require(info, STK_FEATURE_SLAB);
	if (!err && spec->collect & STK_COLLECT_KSTACK)
		err = info_require(info, STK_FEATURE_KSTACK);
	if (!err && spec->collect & STK_COLLECT_USTACK)
		err = info_require(info, STK_FEATURE_THREAD_USTACK);
	return err;
}

static int map_rings(struct capture *capture)
{
	const struct nlattr *cpus = reply_find(capture->nl, STK_A_CPUS);
	unsigned int cpu, nr_cpus;
	const u32 *words;
	u32 size = 0;
	int err;

	err = reply_u32(capture->nl, STK_A_BUFFER_SIZE, &size);
	if (err || !cpus)
		return reply_malformed();
	words = nla_data(cpus);
	nr_cpus = nla_len(cpus) / sizeof(*words) * 32;

	for (cpu = 0; cpu < nr_cpus; cpu++) {
		struct ring ring;

		if (!(words[cpu / 32] & 1U << cpu % 32))
			continue;
		err = ring_map(&ring, capture->fd, cpu, size);
		if (err)
			return err;
		buf_add(&capture->rings, &ring, sizeof(ring));
	}
	return capture->rings.size ? 0 : reply_malformed();
}

int capture_open(struct capture *capture, struct netlink *nl,
		 const struct info *info, const struct capture_spec *spec)
{
	int err;

	*capture = (struct capture){ .nl = nl,
				     .fd = -1,
				     .is_black_box = spec->is_black_box };
	err = require_features(info, spec);
	if (err)
		return err;

	request_begin(nl, STK_CMD_CAPTURE_NEW);
	request_put_u32(nl, STK_A_SINK, spec->sink);
	request_put_u32(nl, STK_A_BUFFER_SIZE,
			spec->buffer_size ?: machine_buffer_size());
	request_put_u32(nl, STK_A_COLLECT, spec->collect);
	request_put_flag(nl, STK_A_BLACK_BOX, spec->is_black_box);
	if (spec->ustack_size)
		request_put_u32(nl, STK_A_USTACK_SIZE, spec->ustack_size);
	if (spec->tree.depth)
		put_tree(nl, &spec->tree);
	if (spec->sink == STK_SINK_HISTORY)
		put_trigger(nl, &spec->trigger);
	if (spec->pulls)
		request_put_u32(nl, STK_A_PULLS, spec->pulls->fd);
	if (spec->span)
		request_put_u32(nl, spec->span, spec->span_flags);
	err = filter_call(&spec->filter, nl, info, "make the capture");
	if (err)
		return err;
	err = reply_u32(nl, STK_A_FD, (u32 *)&capture->fd);
	if (err)
		return err;

	capture->may_pause = spec->span == STK_A_SLEEP ||
			     spec->span == STK_A_LOCKS;
	return spec->sink == STK_SINK_RING ? map_rings(capture) : 0;
}

int capture_open_for_threads(struct capture *capture, struct netlink *nl,
			     const struct info *info, u32 ustack_size)
{
	const struct capture_spec spec = {
		.sink = STK_SINK_TABLE,
		.buffer_size = STK_MIN_BUFFER,
		.collect = STK_COLLECT_USTACK,
		.ustack_size = ustack_size ?: THREAD_USTACK_SIZE,
	};

	return capture_open(capture, nl, info, &spec);
}

void capture_close(struct capture *capture)
{
	struct ring *ring;

	buf_for_each(ring, &capture->rings)
		ring_unmap(ring);
	buf_free(&capture->rings);
	if (capture->fd >= 0)
		close(capture->fd);
	capture->fd = -1;
}

struct netlink *capture_request(struct capture *capture, enum stk_cmd cmd)
{
	request_begin(capture->nl, cmd);
	request_put_u32(capture->nl, STK_A_FD, capture->fd);
	return capture->nl;
}

void source_put(const struct source *source, struct netlink *nl)
{
	struct nlattr *nest;

	if (!source)
		return;
	nest = request_nest(nl, STK_A_SOURCE);
	request_put_u32(nl, STK_SOURCE_A_ID, source->id);
	if (*source->name)
		request_put(nl, STK_SOURCE_A_NAME, source->name,
			    strlen(source->name) + 1);
	request_put_list(nl, STK_SOURCE_A_FILTER, &source->filter);
	request_put_list(nl, STK_SOURCE_A_VALUES, &source->values);
	request_put_list(nl, STK_SOURCE_A_ENTRY, &source->entry);
	request_put_list(nl, STK_SOURCE_A_CONSTANTS, &source->constants);
	request_end_nest(nl, nest);
}

int capture_add_hooks(struct capture *capture, const struct source *source,
		      int file, struct stk_hook *hooks, size_t count)
{
	struct netlink *nl = capture_request(capture, STK_CMD_HOOK_ADD);
	size_t size = count * sizeof(*hooks);
	const struct nlattr *answer;
	int err;

	source_put(source, nl);
	if (file >= 0)
		request_put_u32(nl, STK_A_FILE, file);
	if (capture->ticket)
		request_put_u32(nl, STK_A_TICKET, *capture->ticket);
	request_put(nl, STK_A_HOOKS, hooks, size);
	err = netlink_call(nl, "add hooks");
	if (err)
		return err;
	answer = reply_find(nl, STK_A_HOOKS);
	if (!answer || (size_t)nla_len(answer) != size)
		return reply_malformed();
	memcpy(hooks, nla_data(answer), size);
	return 0;
}

int capture_add_counter(struct capture *capture, const struct source *source,
			const struct stk_counter *counter)
{
	struct netlink *nl = capture_request(capture, STK_CMD_COUNTER_ADD);

	source_put(source, nl);
	request_put(nl, STK_A_COUNTER, counter, sizeof(*counter));
	return netlink_call(nl, "add a counter");
}

int capture_add_syscall(struct capture *capture, const struct source *source,
			u64 id, const char *name, u32 size)
{
	const struct stk_counter counter = { STK_COUNTER_SYSCALL, 0, id, 1 };
	struct netlink *nl = capture_request(capture, STK_CMD_COUNTER_ADD);

	source_put(source, nl);
	request_put(nl, STK_A_COUNTER, &counter, sizeof(counter));
	request_put(nl, STK_A_PATTERN, name, strlen(name) + 1);
	request_put_u32(nl, STK_A_COUNT, size);
	return netlink_call(nl, "add a system call");
}

/* For a command that may want the table drained before it goes on. */
static int persist(struct capture *capture, enum stk_cmd cmd, u64 duration,
		   struct buf *records, const char *what)
{
	for (;;) {
		struct netlink *nl = capture_request(capture, cmd);
		int err;

		if (duration)
			request_put_u64(nl, STK_A_DURATION, duration);
		err = netlink_call(nl, what);
		if (!err || nl->refusal != EAGAIN || !capture->may_pause)
			return err;
		err = capture_read(capture, records);
		if (err)
			return err;
	}
}

int capture_start(struct capture *capture, u64 duration, struct buf *records,
		  struct buf *left_out)
{
	int err = persist(capture, STK_CMD_START, duration, records,
			  "arm the hooks");

	if (err)
		return err;
	reply_collect(capture->nl, STK_A_ADDRESSES, left_out);
	return left_out->size % sizeof(u64) ? reply_malformed() : 0;
}

int capture_narrow(struct capture *capture, u32 *count)
{
	struct netlink *nl = capture_request(capture, STK_CMD_NARROW);
	int err = netlink_call(nl, "narrow the hooks");

	if (err)
		return nl->refusal == EAGAIN || nl->refusal == EINVAL ? 1 : err;
	return reply_u32(nl, STK_A_COUNT, count);
}

/* The capture itself does not depend on this, so it goes on. */
void capture_keep(struct capture *capture, struct buf *records)
{
	size_t done, piece;

	for (done = 0; capture->is_kept && done < records->size;
	     done += piece) {
		struct netlink *nl = capture_request(capture, STK_CMD_KEEP);

		piece = min_u64(records->size - done, STK_MAX_PEEK);
		request_put(nl, STK_A_DATA, records->data + done, piece);
		capture->is_kept =
			!netlink_call(nl, "prepare for 'stkctl recover'");
		if (!capture->is_kept)
			notice("%s", error_message());
	}
	records->size = 0;
}

int capture_skipped(struct capture *capture, struct buf *entries)
{
	size_t before;

	do {
		struct netlink *nl = capture_request(capture, STK_CMD_SKIPPED);
		int err = netlink_call(nl, "ask what was skipped");

		if (err)
			return err;
		before = entries->size;
		reply_collect(nl, STK_A_DATA, entries);
	} while (entries->size > before);
	return before && entries->data[before - 1] ? reply_malformed() : 0;
}

int capture_disarm(const struct capture *capture, struct netlink *nl)
{
	request_begin(nl, STK_CMD_STOP);
	request_put_u32(nl, STK_A_FD, capture->fd);
	return netlink_call(nl, "disarm the hooks");
}

int capture_rearm(struct capture *capture)
{
	return netlink_call(capture_request(capture, STK_CMD_REARM),
			    "watch again");
}

static int read_rings(struct capture *capture, struct buf *records)
{
	struct ring *ring;

	buf_for_each(ring, &capture->rings) {
		int err = ring_read(ring, records);

		if (err)
			return err;
	}
	return 0;
}

static int read_tables(struct capture *capture, struct buf *records)
{
	for (;;) {
		void *room = buf_reserve(records, STK_MIN_READ);
		ssize_t size = read(capture->fd, room, STK_MIN_READ);

		if (size > 0)
			records->size += size;
		else if (!size)
			return 0;
		else if (errno == EPERM)
			return machine_explain_no_access();
		else if (errno != EINTR)
			return fail("cannot read the counts: %m");
	}
}

int capture_read(struct capture *capture, struct buf *records)
{
	return capture->rings.size ? read_rings(capture, records) :
				     read_tables(capture, records);
}

int capture_stop(struct capture *capture, struct buf *records)
{
	/* Make room first, for the trees that are still open. */
	int err = capture->is_black_box ? 0 : read_rings(capture, records);

	if (err)
		return err;
	err = persist(capture, STK_CMD_STOP, 0, records, "disarm the hooks");
	if (err)
		return err;
	return capture_read(capture, records);
}

int capture_totals(struct capture *capture, struct buf *records)
{
	int err = netlink_call(capture_request(capture, STK_CMD_TOTALS),
			       "get the totals");
	struct nlattr *elapsed;

	if (err)
		return err;
	elapsed = reply_find(capture->nl, STK_A_DURATION);
	if (!reply_find(capture->nl, STK_A_RECORDS) || !elapsed ||
	    nla_len(elapsed) != sizeof(u64))
		return reply_malformed();
	capture->elapsed = nla_get_u64(elapsed);
	nla_memcpy(&capture->rejects, reply_find(capture->nl, STK_A_REJECTS),
		   sizeof(capture->rejects));
	reply_collect(capture->nl, STK_A_RECORDS, records);
	reply_collect(capture->nl, STK_A_RESOLUTION, records);
	return reply_u32(capture->nl, STK_A_COUNT, &capture->skipped);
}

int capture_mappings(struct capture *capture, struct buf *records, u32 *locked)
{
	struct netlink *nl = capture_request(capture, STK_CMD_MAPPINGS);
	int err = netlink_call(nl, "get the mappings");

	if (err)
		return err;
	reply_collect(nl, STK_A_RECORDS, records);
	return reply_u32(nl, STK_A_COUNT, locked);
}

int capture_open_file(struct capture *capture, u32 ticket, int *fd)
{
	struct netlink *nl = capture_request(capture, STK_CMD_OPEN);
	int err;

	request_put_u32(nl, STK_A_TICKET, ticket);
	err = netlink_call(nl, "open a mapped file");
	if (err)
		return err;
	return reply_u32(nl, STK_A_FILE, (u32 *)fd);
}

int capture_peek(struct capture *capture, u32 tid, u64 address, void *to,
		 size_t size, size_t *done)
{
	for (*done = 0; *done < size;) {
		struct netlink *nl = capture_request(capture, STK_CMD_PEEK);
		int wanted = min_u64(size - *done, STK_MAX_PEEK), err;
		const struct nlattr *data;

		request_put_u32(nl, STK_A_TID, tid);
		request_put_u64(nl, STK_A_ADDRESS, address + *done);
		request_put_u32(nl, STK_A_COUNT, wanted);
		err = netlink_call(nl, "read the process's memory");
		if (err)
			return err;
		data = reply_find(nl, STK_A_DATA);
		if (!data || nla_len(data) > wanted)
			return reply_malformed();
		memcpy((char *)to + *done, nla_data(data), nla_len(data));
		*done += nla_len(data);
		if (nla_len(data) < wanted)
			break;
	}
	return 0;
}
