// SPDX-License-Identifier: GPL-2.0
/* Values by name and lines as targets, from the kernel's BTF and the fixture's DWARF. */
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/guest.h"

#define BTF "/sys/kernel/btf/vmlinux"
#define FX_FILE "/lib/modules/stk_fixture.ko"
#define CALLER "fx_run_values at .*values\\.c:[1-9][0-9]"

#define NEED_BTF() SKIP_UNLESS(exists(BTF), "this kernel has no BTF")

/* The one line of a trace over FX_VALUES. */
static char *traced(const char *arguments)
{
	struct run *run = capture("trace %s", arguments);

	fx(FX_VALUES, -11, 0);
	stop(run);
	if (run->events != 1)
		die("%ld events, not one", run->events);
	return run->out;
}

/* The one line of an error. */
static char *refused(const char *arguments)
{
	struct run *run = stkctl_try("trace -D 1ms %s", arguments);

	if (run->status != 1 || count_of(run->err, "\n") != 1)
		die("expected one line and status 1, not %d", run->status);
	return run->err;
}

static long known_line(void)
{
	return fx(FX_VALUES, 0, 0);
}

TEST(btf_has_parameters_and_members)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_port = htons(9),
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));
	static const char data[200];
	struct run *run;

	NEED(ENTRY);
	NEED_BTF();
	/* The kernel doubles it. */
	MUST(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ 12345 },
			sizeof(int)));
	run = capture(
		"trace -p %d --arg len --arg 'sk->sk_rcvbuf' --arg 'sk->__sk_common.skc_prot->name' --filter 'len > 100' udp_sendmsg",
		getpid());
	MUST(sendto(fd, data, 100, 0, (void *)&to, sizeof(to)));
	MUST(sendto(fd, data, 123, 0, (void *)&to, sizeof(to)));
	stop(run);
	ASSERT_EQ(1, run->events);
	ASSERT_MATCH(run->out, " len=123 .*rcvbuf=24690 .*name=\"?UDP\"?$");
}

TEST(btf_has_the_type_of_a_result)
{
	struct run *run;

	NEED(RETURN);
	NEED_BTF();
	run = capture("trace -p %d --filter '$retval < 0' r:udp_sendmsg",
		      getpid());
	ASSERT_EQ(-1, send(MUST(socket(AF_INET, SOCK_DGRAM, 0)), "", 1, 0));
	ASSERT_MATCH(stop(run)->out, " \\$retval=-89 \\(E[A-Z]+\\)$");
	if (sizeof(long) == 4)
		return;
	run = stkctl_try(
		"trace -D 1ms --filter '$retval:s64 < 0' r:udp_sendmsg");
	ASSERT_MATCH(run->err, "write :s32$");
}

TEST(btf_lists_parameters)
{
	NEED_BTF();
	ASSERT_STREQ("udp_sendmsg\n"
		     "  parameter  struct sock *sk\n"
		     "  parameter  struct msghdr *msg\n"
		     "  parameter  size_t len\n"
		     "  result     int $retval\n",
		     stkctl("list --vars udp_sendmsg")->out);
}

TEST(without_debug_info_it_says_what_to_install)
{
	NEED(ENTRY);
	SKIP_UNLESS(!exists(BTF), "this kernel has BTF");
	ASSERT_MATCH(
		refused("--arg count vfs_read"),
		"has no BTF.* install linux-image-.*-dbg .*\\$argN works anyway$");
}

TEST(a_line_needs_dwarf)
{
	ASSERT_MATCH(refused("fs/read_write.c:470"),
		     "no DWARF for the kernel; install linux-image-.*-dbg");
}

TEST(dwarf_has_parameters_and_members)
{
	NEED_PARAMETERS();
	NEED(ENTRY);
	ASSERT_MATCH(
		traced("--arg number --arg pair.low --arg pair.high --arg 'order->customer' "
		       "--arg 'order->item' --arg 'order->serial' --arg 'order->bytes[1]' "
		       "--arg 'order->priority' --arg 'order->balance' "
		       "--arg '$arg1->next->balance' fx_order"),
		" number=-11 .*low=-2 .*high=300 .*customer=\"?alice\"? .*item=\"?tea\"? "
		".*serial=1234605616436508552 .*=119 .*priority=5 .*balance=-20 .*balance=9$");
}

TEST(dwarf_has_the_result)
{
	NEED_PARAMETERS();
	NEED(RETURN);
	ASSERT_MATCH(traced("--arg '$retval->customer' r:fx_order"),
		     "customer=\"?bob\"?$");
	ASSERT_MATCH(traced("--arg number r:fx_order"), " number=-11$");
}

TEST(a_wildcard_extends_a_narrower_type)
{
	NEED(ENTRY);
	ASSERT_MATCH(
		traced("--arg '$arg1:s64' --filter '$arg1:s64 < 0' 'fx_wid?'"),
		" \\$arg1=-11$");
}

TEST(arguments_follow_the_calling_convention)
{
	NEED_PARAMETERS();
	NEED(ENTRY);
	if (sizeof(long) == 4) {
		ASSERT_MATCH(traced("--arg a --arg d fx_many"), " a=1 d=4$");
		ASSERT_MATCH(refused("--arg wide fx_wide"), "two registers");
		ASSERT_MATCH(refused("--arg last fx_wide"), "on the stack");
		return;
	}
	ASSERT_MATCH(traced("--arg wide --arg last fx_wide"),
		     " wide=1099511627776 last=77$");
	ASSERT_MATCH(traced("--arg f --arg g --arg h fx_many"),
		     " f=6 g=-7 h=-11$");
}

TEST(a_line_has_locals)
{
	long line = known_line();
	char *out;

	NEED_PARAMETERS();
	NEED(OFFSET);
	out = traced(format(
		"--arg tripled --arg 'on_stack[1]' --arg fixed --arg calls fixture/values.c:%ld",
		line));
	ASSERT_MATCH(
		out,
		"fx_locals.* tripled=-33 .*=11 fixed=42 calls=([2-9]|[1-9][0-9]+)$");
	out = stkctl("list --vars values.c:%ld:mod:stk_fixture", line)->out;
	ASSERT_MATCH(out, "^fx_locals\\+0x[0-9a-f]+:mod:stk_fixture$");
	ASSERT_MATCH(out, "^  local      long( int)? on_stack\\[2\\]$");
}

TEST(stackcount_takes_a_line_beside_a_function)
{
	long line = known_line();
	struct run *run;

	NEED(OFFSET);
	run = capture("stackcount -K values.c:%ld fx_wide", line);
	fx(FX_VALUES, 1, 0);
	fx(FX_VALUES, 2, 0);
	stop(run);
	ASSERT_EQ(2, count_from(stacks_of(run), "fx_locals"));
	ASSERT_EQ(4, run->events);
}

TEST(stacks_have_lines_live_and_in_a_report)
{
	struct run *live, *recorded, *caller;

	NEED(ENTRY);
	live = capture("stackcount -K --lines fx_wide");
	recorded = capture("stackcount -K -o plain.stk fx_wide");
	caller = capture("trace --lines fx_wide");
	fx(FX_VALUES, 1, 0);
	ASSERT_MATCH(stop(live)->out, "^  " CALLER "$");
	ASSERT_MATCH(live->err,
		     "frames of the kernel have no lines: there is no DWARF");
	ASSERT_MATCH(stop(caller)->out, "fx_wide <-" CALLER "$");
	stop(recorded);
	ASSERT_MATCH(stkctl("report --lines plain.stk")->out, "^  " CALLER "$");
}

/* Its own DWARF is looked for, which this module lacks. */
TEST(a_load_that_has_ended_keeps_its_build_id)
{
	struct run *run;

	NEED(ENTRY);
	run = capture("stackcount -K --lines fx_leaf");
	pause_run(run);
	load_module("stk_plug_a");
	write_file("/sys/module/stk_plug_a/parameters/call", "1");
	unload_module("stk_plug_a");
	MUST(kill(run->pid, SIGCONT));
	stop(run);
	ASSERT_MATCH(run->out, "^  plug_a_caller$");
	ASSERT_MATCH(
		run->err,
		"frames of stk_plug_a have no lines: there is no DWARF for stk_plug_a");
}

TEST(a_file_of_another_build_is_refused)
{
	struct run *wrong, *right;

	succeed(spawn("mkdir -p /elsewhere && mv " FX_FILE
		      " /elsewhere && ln -s stk_plug_a.ko " FX_FILE));
	wrong = stkctl_try("list --vars fx_order");
	right = stkctl_try("list --sysroot /elsewhere --vars fx_order");
	succeed(spawn("mv /elsewhere/stk_fixture.ko " FX_FILE));
	ASSERT_MATCH(wrong->err, FX_FILE " is of another build");
	ASSERT_MATCH(right->out, "^  parameter  struct fx_pair pair\\>");
	NEED_PARAMETERS();
	ASSERT_MATCH(right->out, "^  parameter  struct fx_pair pair$");
}

TEST_HARNESS_MAIN
