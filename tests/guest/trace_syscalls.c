// SPDX-License-Identifier: GPL-2.0
/* The events of system calls, which stk takes without perf where the kernel lets it. */
/* guest-parts: stkctl32 */
#include <sys/syscall.h>

#include "lib/guest.h"

#define NEED_SYSCALLS()                                                 \
	do {                                                            \
		NEED(TRACEPOINT);                                       \
		SKIP_UNLESS(exists(TRACEFS "events/syscalls"),          \
			    "the kernel lacks CONFIG_FTRACE_SYSCALLS"); \
	} while (0)

#define NEED_DIRECT()                                                         \
	do {                                                                  \
		NEED_SYSCALLS();                                              \
		SKIP_UNLESS(matches(read_file("/proc/kallsyms"),              \
				    " T trace_get_event_file$"),              \
			    "this kernel lets no module find a trace event"); \
	} while (0)

TEST(a_filter_reads_what_an_argument_points_to)
{
	struct run *run;

	NEED_SYSCALLS();
	run = capture(
		"trace -p %d --arg filename --filter 'filename ~ \"/no/*\"' t:syscalls:sys_enter_chdir",
		getpid());
	ASSERT_EQ(-1, chdir(format("/no/such")));
	ASSERT_EQ(0, chdir(format("/tmp")));
	ASSERT_MATCH(stop(run)->out,
		     ": sys_enter_chdir: filename: 0x.* filename=\"/no/such\"$");
	ASSERT_EQ(1, run->events);
}

/* Some kernels record its string, and leave that to perf. */
TEST(an_event_has_a_kernel_stack)
{
	struct run *run;

	NEED_SYSCALLS();
	run = capture("stackcount -K -f -p %d t:sys_enter_chdir", getpid());
	MUST(chdir("/tmp"));
	ASSERT_MATCH(stop(run)->out,
		     "^[^[]*(syscall|sys_trace|tracesys)[^[]* 1$");
	ASSERT_NO_MATCH(run->out, "perf_");
}

TEST(six_arguments_none_and_a_result)
{
	struct run *run;

	NEED_SYSCALLS();
	run = capture(
		"trace --json --filter 'common_pid == %d' 't:syscalls:*_splice' t:syscalls:sys_enter_getppid",
		getpid());
	syscall(SYS_splice, 901, 2, 903, 4, 5, 6);
	MUST(getppid());
	ASSERT_MATCH(
		stop(run)->out,
		format("\"__syscall_nr\":%d,\"fd_in\":901,\"off_in\":\"0x2\",\"fd_out\":903,\"off_out\":\"0x4\",\"len\":5,\"flags\":6\\}",
		       SYS_splice));
	ASSERT_MATCH(run->out, format("\"__syscall_nr\":%d,\"ret\":%d\\}",
				      SYS_splice, -EBADF));
	ASSERT_MATCH(run->out, format("\"__syscall_nr\":%d\\}", SYS_getppid));
	ASSERT_EQ(3, run->events);
}

TEST(all_at_once_beside_another_capture)
{
	struct run *all, *one;

	NEED_DIRECT();
	all = capture("trace -p %d 't:syscalls:*' t:sys_enter_getppid",
		      getpid());
	one = capture("stackcount -K -f -p %d t:sys_enter_getppid", getpid());
	for (int i = 0; i < 100; i++)
		MUST(getppid());
	ASSERT_MATCH(stop(one)->out, "syscall.* 100$");
	MUST(getppid());
	ASSERT_EQ(101, count_of(stop(all)->out, ": sys_enter_getppid"));
	ASSERT_EQ(101, count_of(all->out, ": sys_exit_getppid"));
}

/* Its numbers are those of another table, so the kernel leaves it out too. */
TEST(a_32_bit_program_has_no_events)
{
	NEED_DIRECT();
	SKIP_UNLESS(!finish(spawn("which stkctl32"))->status,
		    "this guest has no stkctl32");
	ASSERT_EQ(
		0,
		stkctl("trace --comm stkctl32 't:syscalls:sys_enter_*' -- stkctl32 --version")
			->events);
}

static int add_syscall(int fd, long id, const char *name, uint32_t size)
{
	const struct stk_counter counter = { STK_COUNTER_SYSCALL, 0, id, 1 };
	struct nl_msg *request = fd_request(STK_CMD_COUNTER_ADD, fd);

	nla_put(request, STK_A_COUNTER, sizeof(counter), &counter);
	nla_put_u32(request, STK_A_COUNT, size);
	if (name)
		nla_put_string(request, STK_A_PATTERN, name);
	return transact(request).error;
}

static long id_of(const char *name)
{
	return atol(read_file(format(TRACEFS "events/syscalls/%s/id", name)));
}

TEST(the_module_takes_only_a_true_description)
{
	const char *name = "sys_exit_getppid", *last;
	uint32_t size;
	int fd;

	NEED_DIRECT();
	last = strstr(read_file(TRACEFS
				"events/syscalls/sys_exit_getppid/format"),
		      " ret;");
	size = atoi(extract(last, "offset:([0-9]+)")) + sizeof(long);
	fd = open_capture(capture_request(STK_SINK_RING, 1 << 16));
	ASSERT_EQ(EINVAL, add_syscall(fd, id_of(name), NULL, size));
	ASSERT_EQ(EOPNOTSUPP, add_syscall(fd, id_of(name), "absent", size));
	ASSERT_EQ(EOPNOTSUPP, add_syscall(fd, id_of(name) + 1, name, size));
	ASSERT_EQ(EOPNOTSUPP, add_syscall(fd, id_of(name), name, size + 8));
	ASSERT_EQ(EOPNOTSUPP, add_syscall(fd, id_of(name), name, UINT32_MAX));
	ASSERT_EQ(0, add_syscall(fd, id_of(name), name, size));
	ASSERT_EQ(EEXIST, add_syscall(fd, id_of(name), name, size));
	close(fd);
	WAIT_UNTIL(!module_references("stk"));
}

TEST(a_kprobe_event_in_their_system_is_not_one)
{
	struct run *run;

	NEED_DIRECT();
	SKIP_UNLESS(has_kprobe_events(), "this kernel has no kprobe events");
	write_file(TRACEFS "kprobe_events",
		   "p:syscalls/sys_enter_fake fx_leaf");
	run = capture("trace t:syscalls:sys_enter_fake");
	fx(FX_CALLERS, 7, 3);
	stop(run);
	succeed(spawn(": >" TRACEFS "kprobe_events"));
	ASSERT_EQ(10, run->events);
}

TEST_HARNESS_MAIN
