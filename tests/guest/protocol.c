// SPDX-License-Identifier: GPL-2.0
/* The module refuses malformed requests and misuse of its file, and keeps working. */
#include <linux/perf_event.h>
#include <netlink/genl/genl.h>
#include <sched.h>
#include <stk/program.h>
#include <sys/syscall.h>

#include "lib/guest.h"

#define BUFFER (16 << 10)

#define ASSERT_REFUSED(request)                                       \
	do {                                                          \
		struct reply reply = transact(request);               \
		ASSERT_NE(0, reply.error);                            \
		ASSERT_TRUE(reply.explained || !has_extended_acks()); \
	} while (0)

static struct nl_msg *with(struct nl_msg *request, int type, int size,
			   const void *data)
{
	nla_put(request, type, size, data);
	return request;
}

static struct nl_msg *with_u32(struct nl_msg *request, int type, uint32_t value)
{
	return with(request, type, sizeof(value), &value);
}

static struct nl_msg *with_nested(struct nl_msg *request, int outer, int type,
				  int size, const void *data)
{
	struct nlattr *nest = nla_nest_start(request, outer);

	nla_put(request, type, size, data);
	nla_nest_end(request, nest);
	return request;
}

static struct nl_msg *ring(void)
{
	return capture_request(STK_SINK_RING, BUFFER);
}

static struct nl_msg *table(void)
{
	return capture_request(STK_SINK_TABLE, BUFFER);
}

static struct stk_hook leaf_hook(void)
{
	return (struct stk_hook){ .address = symbol_address("fx_leaf"),
				  .kind = STK_HOOK_ENTRY };
}

static struct nl_msg *add_hook(int fd, struct stk_hook hook)
{
	return with(fd_request(STK_CMD_HOOK_ADD, fd), STK_A_HOOKS, sizeof(hook),
		    &hook);
}

static void *map(int fd, size_t size, int flags, long page)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd,
		    page * getpagesize());
}

TEST(malformed_captures)
{
	static const char junk[4096] = "more than sixteen bytes, no NUL";
	uint32_t huge = UINT32_MAX, one = 1;

	ASSERT_NE(0, transact(new_request(__STK_CMD_END, 0)).error);
	ASSERT_REFUSED(new_request(STK_CMD_CAPTURE_NEW, 0));
	ASSERT_REFUSED(capture_request(0, BUFFER));
	ASSERT_REFUSED(capture_request(99, BUFFER));
	ASSERT_REFUSED(capture_request(STK_SINK_RING, 0));
	ASSERT_REFUSED(capture_request(STK_SINK_RING, huge));
	ASSERT_REFUSED(with_u32(ring(), STK_A_COLLECT, huge));
	ASSERT_REFUSED(with(ring(), STK_A_COLLECT, 1, junk));
	ASSERT_REFUSED(with_u32(ring(), STK_A_MAX + 1, 0));
	ASSERT_REFUSED(with(ring(), STK_A_FILTER | NLA_F_NESTED, 20, junk));
	ASSERT_REFUSED(
		with_nested(ring(), STK_A_FILTER, STK_FILTER_A_PIDS, 3, junk));
	ASSERT_REFUSED(with_nested(ring(), STK_A_FILTER, STK_FILTER_A_TIDS,
				   sizeof(junk), junk));
	ASSERT_REFUSED(with_nested(ring(), STK_A_FILTER, STK_FILTER_A_COMMS, 17,
				   junk));
	ASSERT_REFUSED(with_nested(ring(), STK_A_FILTER, STK_FILTER_A_CGROUP_FD,
				   4, &one));
	ASSERT_REFUSED(
		with_nested(ring(), STK_A_TREE, STK_TREE_A_DEPTH, 4, &huge));
	ASSERT_REFUSED(
		with_nested(table(), STK_A_TREE, STK_TREE_A_DEPTH, 4, &one));
	ASSERT_EQ(0, module_references("stk"));
}

static struct nl_msg *add_counter(int fd, struct stk_counter counter)
{
	return with(fd_request(STK_CMD_COUNTER_ADD, fd), STK_A_COUNTER,
		    sizeof(counter), &counter);
}

static const struct stk_counter each_ms = { STK_COUNTER_CLOCK,
					    .period = 1000000 };

TEST(malformed_counters)
{
	int plain = open_capture(table());

	ASSERT_REFUSED(fd_request(STK_CMD_COUNTER_ADD, plain));
	ASSERT_REFUSED(add_counter(
		plain, (struct stk_counter){ STK_COUNTER_CLOCK, .period = 1 }));
	ASSERT_REFUSED(
		add_counter(plain, (struct stk_counter){ STK_COUNTER_CLOCK,
							 .period = -1 }));
	ASSERT_REFUSED(
		add_counter(plain, (struct stk_counter){ PERF_TYPE_BREAKPOINT,
							 .period = 1 }));
	ASSERT_REFUSED(add_counter(
		plain, (struct stk_counter){ PERF_TYPE_SOFTWARE, 0, 999, 1 }));

	ASSERT_EQ(0, transact(add_counter(plain, each_ms)).error);
	ASSERT_EQ(EEXIST, transact(add_counter(plain, each_ms)).error);
	close(plain);
	WAIT_UNTIL(!module_references("stk"));
}

TEST(malformed_sleeps)
{
	const struct stk_counter faults = { PERF_TYPE_SOFTWARE, 0,
					    PERF_COUNT_SW_PAGE_FAULTS, 1 };
	int sleeps;

	NEED(SLEEP);
	sleeps = open_capture(with_u32(table(), STK_A_SLEEP, STK_SLEEP_WALL));
	ASSERT_REFUSED(with_u32(ring(), STK_A_SLEEP, 0));
	ASSERT_REFUSED(with_u32(table(), STK_A_SLEEP, 1 << 9));
	ASSERT_REFUSED(add_counter(sleeps, faults));
	ASSERT_REFUSED(add_hook(sleeps, leaf_hook()));

	ASSERT_EQ(0, transact(fd_request(STK_CMD_STOP, sleeps)).error);
	ASSERT_REFUSED(add_counter(sleeps, each_ms));
	close(sleeps);
	WAIT_UNTIL(!module_references("stk"));
}

TEST(malformed_heaps)
{
	int heap;

	NEED(UPROBE);
	heap = open_capture(with_u32(table(), STK_A_HEAP, 0));
	ASSERT_REFUSED(with_u32(ring(), STK_A_HEAP, 0));
	ASSERT_REFUSED(with_u32(table(), STK_A_HEAP, 1 << 9));
	ASSERT_REFUSED(
		with_u32(with_u32(table(), STK_A_HEAP, 0), STK_A_SLEEP, 0));
	ASSERT_REFUSED(add_counter(heap, each_ms));
	ASSERT_REFUSED(add_hook(heap, leaf_hook()));
	ASSERT_REFUSED(fd_request(STK_CMD_START, heap));
	close(heap);
	WAIT_UNTIL(!module_references("stk"));
}

static struct nl_msg *with_program(int fd, int type, const struct stk_op *ops,
				   int count)
{
	static uint32_t id;
	struct nl_msg *request = add_hook(fd, leaf_hook());
	struct nlattr *nest = nla_nest_start(request, STK_A_SOURCE);

	nla_put_u32(request, STK_SOURCE_A_ID, ++id);
	nla_put(request, type, count * sizeof(*ops), ops);
	nla_put(request, STK_SOURCE_A_CONSTANTS, 2, "a");
	nla_nest_end(request, nest);
	return request;
}

TEST(programs_are_checked)
{
	static const struct stk_op bad[] = {
		{ 0 },
		{ .code = 200 },
		{ .code = STK_OP_EQUAL, .yes = 1 },
		{ .code = STK_OP_EQUAL, .no = UINT16_MAX },
		{ .code = STK_OP_ADD, .flags = STK_OP_F_NOT },
		{ .code = STK_OP_LOAD, .size = 3 },
		{ .code = STK_OP_LOAD, .size = 16 },
		{ .code = STK_OP_FIELD, .size = 8, .value = -8 },
		{ .code = STK_OP_FIELD_STRING, .size = 8, .value = STK_MAX_RAW },
		{ .code = STK_OP_BITS, .size = 0 },
		{ .code = STK_OP_BITS, .size = 8, .value = 57 },
		{ .code = STK_OP_ARGUMENT, .value = 1ULL << 32 },
		{ .code = STK_OP_MATCH, .value = 2 },
		{ .code = STK_OP_PUT },
		{ .code = STK_OP_NO_STACK },
	};
	/* None of these has anything to read at a function's entry. */
	static const struct stk_op faults[] = {
		{ .code = STK_OP_PUT_STRING },
		{ .code = STK_OP_SAME },
		{ .code = STK_OP_FIELD, .size = 8 },
		{ .code = STK_OP_FIELD_DYNAMIC },
		{ .code = STK_OP_FIELD_STRING },
		{ .code = STK_OP_RETVAL },
		{ .code = STK_OP_REGISTER, .value = 31 },
		{ .code = STK_OP_STRING },
		{ .code = STK_OP_PUT_STRING },
	};
	struct stk_op puts[STK_MAX_VALUES + 1] = {};
	int fd = open_capture(ring());

	for (int i = 0; i < COUNT_OF(bad); i++)
		ASSERT_REFUSED(
			with_program(fd, STK_SOURCE_A_FILTER, &bad[i], 1));
	for (int i = 0; i < COUNT_OF(puts); i++)
		puts[i].code = STK_OP_PUT;
	ASSERT_REFUSED(
		with_program(fd, STK_SOURCE_A_VALUES, puts, COUNT_OF(puts)));
	ASSERT_REFUSED(fd_request(STK_CMD_PATTERN_ADD, fd));

	NEED(ENTRY);
	ASSERT_EQ(0, transact(with_program(fd, STK_SOURCE_A_VALUES, faults,
					   COUNT_OF(faults)))
			     .error);
	ASSERT_EQ(0, transact(fd_request(STK_CMD_START, fd)).error);
	fx(FX_CALLERS, 2, 0);
	ASSERT_EQ(2, events_of(fd));
}

TEST(malformed_queries)
{
	static const uint64_t addresses[STK_MAX_BATCH + 1] = { 0, 1, -1 };
	struct nl_msg *symbols[3];

	for (int i = 0; i < COUNT_OF(symbols); i++)
		symbols[i] = with_u32(new_request(STK_CMD_SYMBOLS, 0),
				      STK_A_EPOCH, -1);
	ASSERT_REFUSED(with(symbols[0], STK_A_ADDRESSES, 7, addresses));
	ASSERT_REFUSED(with(symbols[1], STK_A_ADDRESSES, sizeof(addresses),
			    addresses));
	/* An address without a name is no error. */
	ASSERT_EQ(0, transact(with(symbols[2], STK_A_ADDRESSES, 24, addresses))
			     .error);
	ASSERT_NE(0, transact(new_request(STK_CMD_TASKS, 0)).error);
}

static struct nl_msg *task_dump(void)
{
	return new_request(STK_CMD_TASKS, NLM_F_DUMP);
}

TEST(refused_dumps_are_explained)
{
	ASSERT_REFUSED(with(task_dump(), STK_A_STATES, 2, "?"));
	ASSERT_REFUSED(with(task_dump(), STK_A_STATES, 1, ""));
	ASSERT_REFUSED(with_nested(task_dump(), STK_A_FILTER, STK_FILTER_A_PIDS,
				   3, "abc"));
	ASSERT_REFUSED(with_nested(task_dump(), STK_A_FILTER,
				   STK_FILTER_A_OFFSPRING, 0, NULL));
	ASSERT_EQ(0, module_references("stk"));
}

TEST(wrong_files)
{
	int fds[] = { -1, 999, STDERR_FILENO,
		      MUST(open("/dev/" FX_DEVICE, O_RDWR)) };

	for (int i = 0; i < COUNT_OF(fds); i++) {
		ASSERT_REFUSED(add_hook(fds[i], leaf_hook()));
		for (int cmd = STK_CMD_START; cmd <= STK_CMD_TOTALS; cmd++)
			ASSERT_REFUSED(fd_request(cmd, fds[i]));
	}
	ASSERT_REFUSED(new_request(STK_CMD_START, 0));
}

TEST(bad_hooks)
{
	/* A 32-bit kernel must not take the lower half of an address. */
	uint64_t wild[] = { 0,
			    4096,
			    -1,
			    leaf_hook().address + 2,
			    leaf_hook().address ^ (1ULL << 32),
			    symbol_address("fx_fops") };
	int fd = open_capture(table());
	struct stk_hook hook;

	for (int i = 0; i < COUNT_OF(wild); i++) {
		hook = leaf_hook();
		hook.address = wild[i];
		hook.flags = STK_HOOK_F_KPROBE;
		nla_memcpy(&hook,
			   reply_attr(transact(add_hook(fd, hook)),
				      STK_A_HOOKS),
			   sizeof(hook));
		ASSERT_THAT(!hook.method, "address %d was hooked", i);
		ASSERT_NE(STK_REFUSAL_NONE, hook.refusal);
	}
	hook = leaf_hook();
	ASSERT_REFUSED(with(fd_request(STK_CMD_HOOK_ADD, fd), STK_A_HOOKS,
			    sizeof(hook) - 1, &hook));
	hook.flags = 0x80;
	ASSERT_REFUSED(add_hook(fd, hook));
	hook = leaf_hook();
	hook.kind = 99;
	ASSERT_REFUSED(add_hook(fd, hook));
}

TEST(commands_out_of_order)
{
	int fd = open_capture(table());

	start_capture(fd, leaf_hook());
	ASSERT_REFUSED(fd_request(STK_CMD_START, fd));
	ASSERT_REFUSED(add_hook(fd, leaf_hook()));
	fx(FX_CALLERS, 2, 0);
	ASSERT_EQ(0, transact(fd_request(STK_CMD_STOP, fd)).error);
	transact(fd_request(STK_CMD_STOP, fd));
	ASSERT_REFUSED(fd_request(STK_CMD_START, fd));
	fx(FX_CALLERS, 5, 0);
	ASSERT_EQ(2, events_of(fd));
}

/* Valid requests with a few bytes changed; the same ones on every run. */
TEST(mutated_requests)
{
	const uint32_t pid = getpid();
	char *idle = armed_hooks();
	unsigned int seed = 1;

	for (int i = 0; i < 300; i++) {
		struct nl_msg *request = ring();
		/* The size stays, or the guest would run out of memory. */
		size_t kept = nlmsg_hdr(request)->nlmsg_len, size;
		struct reply reply;

		with_u32(request, STK_A_COLLECT, STK_COLLECT_KSTACK);
		with_nested(request, STK_A_FILTER, STK_FILTER_A_PIDS, 4, &pid);
		with_nested(request, STK_A_TREE, STK_TREE_A_FAILING, 0, NULL);
		size = nlmsg_hdr(request)->nlmsg_len - kept;
		for (int bytes = 1 + i % 3; bytes; bytes--)
			((char *)nlmsg_hdr(
				request))[kept + rand_r(&seed) % size] ^=
				1 << rand_r(&seed) % 8;
		reply = transact(request);
		if (!reply.error)
			close(nla_get_u32(reply_attr(reply, STK_A_FD)));
	}
	ASSERT_STREQ(idle, armed_hooks());
}

TEST(bad_mmap_and_read)
{
	int ring_fd = open_capture(ring()), table_fd = open_capture(table());
	size_t size = getpagesize() + BUFFER;
	static char buffer[STK_MIN_READ];

	ASSERT_EQ(MAP_FAILED, map(ring_fd, 2 * size, MAP_SHARED, 0));
	ASSERT_EQ(MAP_FAILED, map(ring_fd, size, MAP_SHARED, 100000));
	ASSERT_EQ(MAP_FAILED, map(ring_fd, size, MAP_PRIVATE, 0));
	ASSERT_EQ(MAP_FAILED, map(table_fd, size, MAP_SHARED, 0));
	ASSERT_EQ(MAP_FAILED, mremap(map(ring_fd, size, MAP_SHARED, 0), size,
				     4 * size, MREMAP_MAYMOVE));
	ASSERT_EQ(-1, read(ring_fd, buffer, sizeof(buffer)));
	ASSERT_EQ(-1, write(table_fd, buffer, sizeof(buffer)));

	start_capture(table_fd, leaf_hook());
	fx(FX_CALLERS, 3, 0);
	ASSERT_EQ(-1, read(table_fd, buffer, 8));
	ASSERT_EQ(-1, syscall(SYS_read, table_fd, NULL, sizeof(buffer)));
	ASSERT_GT(read(table_fd, buffer, sizeof(buffer)), 0);
	ASSERT_EQ(3, ((struct stk_event *)buffer)->count);
}

TEST(scribbled_ring)
{
	static const uint32_t values[] = { 1,	     7,	 BUFFER - 1, BUFFER + 8,
					   1U << 31, -8, -1 };
	int fd = open_capture(
		with_u32(ring(), STK_A_COLLECT, STK_COLLECT_KSTACK));
	size_t size = getpagesize() + BUFFER;
	struct stk_ring_control *control = map(fd, size, MAP_SHARED, 0);

	ASSERT_NE(MAP_FAILED, control);
	pin(0, 0);
	start_capture(fd, leaf_hook());
	for (int i = 0; i < COUNT_OF(values) * COUNT_OF(values); i++) {
		memset(control, 0xa5, size);
		control->head = values[i / COUNT_OF(values)];
		control->tail = values[i % COUNT_OF(values)];
		fx(FX_CALLERS, 200, 0);
	}
	ASSERT_GT(events_of(fd), 0);
	/* The memory must stay the mapping's after the close. */
	close(fd);
	memset(control, 0x5a, size);
	fx(FX_CALLERS, 1, 0);
	munmap(control, size);
	WAIT_UNTIL(!module_references("stk"));
}

static void check_all_denied(struct __test_metadata *_metadata, int fd)
{
	struct run *run = stkctl_try("tasks");

	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "root|CAP_SYS_ADMIN");
	for (int cmd = STK_CMD_INFO; cmd < STK_CMD_TASKS; cmd++)
		ASSERT_THAT(transact(new_request(cmd, 0)).error, "command %d",
			    cmd);
	ASSERT_EQ(EPERM, transact(ring()).error);
	ASSERT_EQ(EPERM, transact(fd_request(STK_CMD_TOTALS, fd)).error);
	ASSERT_EQ(EPERM, transact(task_dump()).error);
}

TEST(ordinary_user)
{
	int fd = open_capture(ring());

	MUST(setuid(NOBODY));
	check_all_denied(_metadata, fd);
}

TEST(root_of_a_user_namespace)
{
	int fd = open_capture(ring());

	SKIP_UNLESS(!unshare(CLONE_NEWUSER), "there are no user namespaces");
	write_file("/proc/self/uid_map", "0 0 1");
	check_all_denied(_metadata, fd);
}

TEST(spans_that_are_their_own_source)
{
	struct stk_hook hook = leaf_hook();
	int fd;

	ASSERT_REFUSED(with_u32(ring(), STK_A_LOCKS, 0));
	ASSERT_REFUSED(with_u32(table(), STK_A_LOCKS, 1));
	ASSERT_REFUSED(with_u32(table(), STK_A_SLAB, 2));
	ASSERT_REFUSED(with_u32(table(), STK_A_SWITCHES, 0));
	ASSERT_REFUSED(with_u32(table(), STK_A_SLEEP,
				STK_SLEEP_DELAYS | STK_SLEEP_WALL));
	ASSERT_REFUSED(
		with_u32(with_u32(table(), STK_A_SLAB, 0), STK_A_LOCKS, 0));
	ASSERT_REFUSED(with_u32(with_u32(table(), STK_A_LOCKS, 0),
				STK_A_COLLECT, STK_COLLECT_HIT));
	hook.kind = STK_HOOK_FREE_BULK;
	ASSERT_REFUSED(add_hook(open_capture(table()), hook));
	ASSERT_REFUSED(add_hook(open_capture(with_u32(table(), STK_A_LOCKS, 0)),
				hook));

	/* A function that is no allocator has arguments that mean something else. */
	NEED(SLAB);
	NEED(RETURN);
	hook.address = symbol_address("fx_receive");
	for (hook.kind = STK_HOOK_ALLOC_BULK; hook.kind <= STK_HOOK_FREE_RCU;
	     hook.kind++) {
		fd = open_capture(with_u32(table(), STK_A_SLAB, 0));
		start_capture(fd, hook);
		fx(FX_EVENTS, 6, -4096);
		close(fd);
	}
}

static struct nl_msg *code_request(uint64_t address, uint32_t size)
{
	struct nl_msg *request = with(new_request(STK_CMD_CODE, 0),
				      STK_A_ADDRESS, sizeof(address), &address);

	return with_u32(with_u32(request, STK_A_COUNT, size), STK_A_EPOCH, 0);
}

TEST(code_is_read_within_one_symbol)
{
	uint64_t function = symbol_address("vfs_read");

	ASSERT_EQ(16, nla_len(reply_attr(transact(code_request(function, 16)),
					 STK_A_DATA)));
	ASSERT_REFUSED(code_request(function, 0));
	ASSERT_REFUSED(code_request(function, STK_MAX_PEEK));
	ASSERT_REFUSED(code_request(function, STK_MAX_PEEK + 1));
	ASSERT_REFUSED(code_request((uintptr_t)&function, 8));
	ASSERT_REFUSED(code_request(-8, 16));
}

TEST_HARNESS_MAIN
