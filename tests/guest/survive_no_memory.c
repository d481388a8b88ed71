// SPDX-License-Identifier: GPL-2.0
/* The allocations on the way to a running capture fail in turn, and nothing is left behind. */
#include <linux/perf_event.h>

#include "lib/guest.h"
#include "lib/starve.h"

static struct nl_msg *with_u32(struct nl_msg *request, int type, uint32_t value)
{
	nla_put_u32(request, type, value);
	return request;
}

static struct nl_msg *capture_of(int sink, uint32_t collect)
{
	return with_u32(capture_request(sink, STK_MIN_BUFFER), STK_A_COLLECT,
			collect);
}

static struct nl_msg *with_nest(struct nl_msg *request, int outer, int type,
				int size, uint64_t value)
{
	struct nlattr *nest = nla_nest_start(request, outer);

	nla_put(request, type, size, &value);
	nla_nest_end(request, nest);
	return request;
}

static struct nl_msg *hook(int fd, const char *function, int kind)
{
	struct stk_hook hook = { .address = symbol_address(function),
				 .kind = kind,
				 .flags = STK_HOOK_F_KPROBE };
	struct nl_msg *request = fd_request(STK_CMD_HOOK_ADD, fd);

	nla_put(request, STK_A_HOOKS, sizeof(hook), &hook);
	return request;
}

static struct nl_msg *counter(int fd, struct stk_counter counter)
{
	struct nl_msg *request = fd_request(STK_CMD_COUNTER_ADD, fd);

	nla_put(request, STK_A_COUNTER, sizeof(counter), &counter);
	return request;
}

static bool passes(struct nl_msg *request)
{
	return !transact(request).error;
}

static bool add_hooks(int fd)
{
	return passes(hook(fd, "fx_leaf", STK_HOOK_ENTRY)) &&
	       passes(hook(fd, "fx_site_absent", STK_HOOK_ENTRY)) &&
	       passes(hook(fd, "fx_root", STK_HOOK_RETURN));
}

static bool add_the_other_sources(int fd)
{
	const struct stk_counter faults = { PERF_TYPE_SOFTWARE, 0,
					    PERF_COUNT_SW_PAGE_FAULTS, 1 };
	struct nl_msg *pattern = fd_request(STK_CMD_PATTERN_ADD, fd);
	struct nl_msg *events = fd_request(STK_CMD_APP_EVENTS, fd);

	nla_put_string(pattern, STK_A_PATTERN, "*");
	nla_put_string(pattern, STK_A_MODULE, "stk_plug_a");
	nla_put_string(events, STK_A_PREFIX, "");
	return passes(with_nest(pattern, STK_A_SOURCE, STK_SOURCE_A_ID, 4,
				1)) &&
	       passes(events) && passes(counter(fd, faults));
}

static bool add_root(int fd)
{
	return passes(hook(fd, "fx_root", STK_HOOK_ENTRY));
}

static bool add_clock(int fd)
{
	return passes(counter(fd, (struct stk_counter){ STK_COUNTER_CLOCK,
							.period = 10000000 }));
}

/* A file can come without its ack, so they are found by name. */
static void close_captures(void)
{
	for (int fd = STDERR_FILENO; fd < 32; fd++) {
		char name[64] = "";

		if (readlink(format("/proc/self/fd/%d", fd), name,
			     sizeof(name) - 1) > 0 &&
		    starts_with(name, "anon_inode:"))
			close(fd);
	}
}

static bool run_capture(struct nl_msg *request, bool (*add)(int fd))
{
	struct reply reply = transact(request);
	int fd, err;

	if (reply.error)
		return false;
	fd = nla_get_u32(reply_attr(reply, STK_A_FD));
	if (add && !add(fd))
		return false;
	err = transact(fd_request(STK_CMD_START, fd)).error;
	fx(FX_TREE, 0, 0);
	transact(fd_request(STK_CMD_STOP, fd));
	return !err || err == EAGAIN;
}

static void starve(struct __test_metadata *_metadata, bool (*job)(void))
{
	char *idle = armed_hooks();
	bool ok;
	int nth = 0;

	SKIP_UNLESS(prepare_starving(), "this kernel has no fault injection");
	do {
		/* Past the first hundred, most are the pages or the entries of one pool. */
		nth += 1 + nth / 100 * 16;
		requests_starve_at = nth;
		ok = job();
		close_captures();
	} while (!requests_starve_at);
	requests_starve_at = 0;
	TH_LOG("fewer than %d allocations", nth);
	ASSERT_TRUE(ok);
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_STREQ(idle, armed_hooks());
}

static bool try_hooks(void)
{
	return run_capture(capture_of(STK_SINK_TABLE,
				      STK_COLLECT_KSTACK | STK_COLLECT_USTACK),
			   add_hooks);
}

TEST(hooks)
{
	starve(_metadata, try_hooks);
}

/* Counted from the start on, so that none is skipped of those that remove a kprobe. */
static bool try_arming(void)
{
	int nth = requests_starve_at, fd, err;

	requests_starve_at = 0;
	fd = open_capture(capture_of(STK_SINK_TABLE, STK_COLLECT_USTACK));
	if (!add_hooks(fd))
		return false;
	requests_starve_at = nth;
	err = transact(fd_request(STK_CMD_START, fd)).error;
	transact(fd_request(STK_CMD_STOP, fd));
	return !err;
}

TEST(arming_and_disarming)
{
	starve(_metadata, try_arming);
}

static bool try_other_sources(void)
{
	return run_capture(
		with_nest(capture_of(STK_SINK_RING,
				     STK_COLLECT_HIT | STK_COLLECT_MARKS),
			  STK_A_FILTER, STK_FILTER_A_OFFSPRING, 0, 0),
		add_the_other_sources);
}

TEST(other_sources)
{
	starve(_metadata, try_other_sources);
}

static bool try_history(void)
{
	return run_capture(with_nest(capture_of(STK_SINK_HISTORY, 0),
				     STK_A_TRIGGER, STK_TRIGGER_A_COOLDOWN, 8,
				     1),
			   add_clock);
}

TEST(history)
{
	starve(_metadata, try_history);
}

static bool try_sleeps(void)
{
	return run_capture(
		with_u32(capture_of(STK_SINK_TABLE, STK_COLLECT_KSTACK),
			 STK_A_SLEEP, STK_SLEEP_WAKER | STK_SLEEP_WALL),
		add_clock);
}

TEST(sleeps)
{
	starve(_metadata, try_sleeps);
}

static bool try_delays(void)
{
	return run_capture(with_u32(capture_of(STK_SINK_TABLE, STK_COLLECT_TID),
				    STK_A_SLEEP, STK_SLEEP_DELAYS),
			   NULL);
}

TEST(delays)
{
	starve(_metadata, try_delays);
}

static bool try_locks(void)
{
	return run_capture(
		with_u32(capture_of(STK_SINK_TABLE, STK_COLLECT_KSTACK),
			 STK_A_LOCKS, STK_LOCKS_KIND(STK_LOCK_MUTEX)),
		NULL);
}

TEST(locks)
{
	starve(_metadata, try_locks);
}

static bool try_blocks(void)
{
	return run_capture(
		with_u32(capture_of(STK_SINK_TABLE, 0), STK_A_SLAB, 0), NULL);
}

TEST(blocks)
{
	starve(_metadata, try_blocks);
}

static bool try_trees(void)
{
	return run_capture(with_nest(capture_of(STK_SINK_RING, 0), STK_A_TREE,
				     STK_TREE_A_OFF_CPU, 0, 0),
			   add_root);
}

TEST(trees)
{
	starve(_metadata, try_trees);
}

static bool try_tasks(void)
{
	return passes(new_request(STK_CMD_TASKS, NLM_F_DUMP));
}

TEST(tasks)
{
	starve(_metadata, try_tasks);
}

TEST_HARNESS_MAIN
