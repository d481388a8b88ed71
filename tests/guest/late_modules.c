// SPDX-License-Identifier: GPL-2.0
/* A target follows its module from load to load, and is hooked before the module's init. */
#define NO_SHORTCUTS
#include <poll.h>
#include <sys/syscall.h>

#include "lib/guest.h"

#define NAME "stk_reload_1"
#define MOD ":mod:" NAME
#define FILE_NAME "/tmp/" NAME ".ko"
#define PARAMETERS "/sys/module/" NAME "/parameters/"
#define TRACE "trace --sysroot /tmp "

/* Puts a build in the one place, under the one name, as make would. */
static void build(int number)
{
	char *path = format("/lib/modules/stk_reload_%d.ko", number);
	int from = MUST(open(path, O_RDONLY)), to;
	size_t size = MUST(lseek(from, 0, SEEK_END));
	char *bytes = zeroed(size), *at = bytes;

	MUST(pread(from, bytes, size, 0));
	while ((at = memmem(at, bytes + size - at, "stk_reload_2",
			    strlen(NAME))))
		memcpy(at, NAME, strlen(NAME));
	to = MUST(creat(FILE_NAME, 0600));
	MUST(write(to, bytes, size));
	close(to);
	close(from);
}

static void load(void)
{
	int fd = MUST(open(FILE_NAME, O_RDONLY));

	MUST(syscall(SYS_finit_module, fd, "", 0));
	close(fd);
}

static void call(void)
{
	write_file(PARAMETERS "call", "1");
}

/* One call in the first build; then one from the init of the second, and one more. */
static void call_across_a_rebuild(void)
{
	call();
	unload_module(NAME);
	build(2);
	load();
	call();
	unload_module(NAME);
}

static void start_with(bool is_loaded)
{
	try_write("/sys/kernel/rcu_expedited", "1");
	if (exists(PARAMETERS))
		unload_module(NAME);
	build(1);
	if (is_loaded)
		load();
}

TEST(every_command_follows_a_rebuild)
{
	struct run *counts, *returns, *graph, *stat, *regex;
	char *idle = armed_hooks();

	NEED(PATTERN);
	NEED(TREE);
	start_with(true);
	counts = capture("stackcount -K reload_work" MOD);
	returns = capture("stackcount -K r:reload_work");
	regex = capture("stackcount -K -r 'reload_w.rk'");
	stat = capture("stat reload_work");
	graph = capture("funcgraph --include 'reload_l*' reload_work");
	call_across_a_rebuild();

	ASSERT_EQ(3, stop(counts)->events);
	ASSERT_MATCH(counts->out, "reload_work.*\n.*(reload_init|init_module)");
	ASSERT_EQ(3, stop(returns)->events);
	ASSERT_EQ(3, stop(regex)->events);
	ASSERT_EQ(3, stop(stat)->events);
	ASSERT_EQ(3, count_shape(trees_of(stop(graph)),
				 "reload_work(reload_leaf)"));
	ASSERT_STREQ(idle, armed_hooks());
}

TEST(values_and_lines_are_looked_up_in_each_build)
{
	struct run *values, *lines;

	NEED_PARAMETERS();
	NEED(PATTERN);
	NEED(OFFSET);
	start_with(true);
	values = capture(TRACE "--arg 'item->value' reload_work");
	lines = capture(TRACE "reload.h:%d" MOD,
			atoi(read_file(PARAMETERS "line")));
	call_across_a_rebuild();

	ASSERT_MATCH(stop(values)->out, "value=1\n.*value=2\n.*value=2\n");
	ASSERT_EQ(3, values->events);
	ASSERT_EQ(3, stop(lines)->events);
	ASSERT_EQ(3, count_of(lines->out, ": reload_work"));
}

TEST(a_first_load_is_caught_from_its_init_on)
{
	struct run *graph, *values, *watch;

	NEED_PARAMETERS();
	NEED(PATTERN);
	NEED(ALL_CHILDREN);
	start_with(false);
	values = capture(TRACE "--filter 'item->value == 1' reload_leaf" MOD);
	watch = capture("watch --on reload_work" MOD
			" --count 1 --dir /tmp/late");
	graph = capture("funcgraph reload_init" MOD);
	load();

	ASSERT_EQ(1, succeed(watch)->events);
	ASSERT_EQ(1, stop(values)->events);
	/* With full preemption, the scheduler may be among the children. */
	ASSERT_MATCH(
		only_tree(stop(graph)).shape,
		"^(reload_init|init_module)\\(.*reload_work\\(.*reload_leaf");
	unload_module(NAME);
}

/* The one capture holds a reference, and so does a request that its stkctl is making. */
static char *hooks_between_requests(void)
{
	char *hooks;

	WAIT_UNTIL(starts_with(hooks = armed_hooks(), "1 references\n"));
	return hooks;
}

TEST(reloads_leave_nothing_behind)
{
	struct run *run;
	char *once;

	NEED(PATTERN);
	NEED(RETURN);
	start_with(false);
	run = capture("stackcount -K reload_leaf" MOD " r:reload_work" MOD);
	load();
	unload_module(NAME);
	once = hooks_between_requests();
	for (int i = 0; i < 3; i++) {
		load();
		unload_module(NAME);
	}
	ASSERT_STREQ(once, hooks_between_requests());
	ASSERT_EQ(8, stop(run)->events);
}

TEST(a_stopped_stkctl_costs_only_what_needs_it)
{
	struct run *plain, *values;

	NEED_PARAMETERS();
	NEED(PATTERN);
	start_with(false);
	plain = capture("trace reload_work" MOD);
	values = capture(TRACE "--arg 'item->value' reload_work" MOD);
	send_signal(plain, SIGSTOP);
	send_signal(values, SIGSTOP);
	load();
	send_signal(plain, SIGCONT);
	send_signal(values, SIGCONT);
	/* The offer stands, and is answered late. */
	WAIT_UNTIL((call(), strstr(peek(values), "value=1")));
	unload_module(NAME);

	ASSERT_MATCH(stop(plain)->out,
		     "reload_work <-(reload_init|init_module)");
	ASSERT_EQ(1, stop_lossy(values)->lost);
	ASSERT_MATCH(values->err, "ran untraced");
}

TEST(a_capture_starts_while_another_holds_the_module)
{
	struct run *loader, *run;
	int fd = open_capture(capture_request(STK_SINK_TABLE, 64 << 10));
	struct nl_msg *request = fd_request(STK_CMD_PATTERN_ADD, fd);

	NEED(PATTERN);
	start_with(false);
	nla_put_string(request, STK_A_PATTERN, "*");
	nla_put_string(request, STK_A_MODULE, NAME);
	nla_put_flag(request, STK_A_OFFER);
	ASSERT_EQ(0, transact(request).error);
	loader = spawn("insmod " FILE_NAME);
	MUST(poll(&(struct pollfd){ fd, POLLPRI, 0 }, 1, PATIENCE * 1000));
	ASSERT_EQ(0, transact(fd_request(STK_CMD_OFFER, fd)).error);

	run = capture("stackcount -K reload_work" MOD);
	close(fd);
	succeed(loader);
	call();
	unload_module(NAME);
	/* On a slow machine the hold can run out, and the init is over before the start. */
	ASSERT_GE(stop(run)->events, 1);
}

TEST(what_a_build_lacks_is_counted_as_skipped)
{
	struct run *run;

	NEED(PATTERN);
	start_with(false);
	run = capture(TRACE "--arg 'item->absent' reload_work" MOD);
	load();
	unload_module(NAME);
	ASSERT_MATCH(stop(run)->err, "in " NAME " .*absent");
	ASSERT_MATCH(run->err, "skipped 1 functions");
}

TEST(freed_init_code_is_named_as_such)
{
	struct run *run;

	NEED(PATTERN);
	start_with(false);
	/* ftrace keeps the names only if it is in use. */
	run = capture("stackcount -K reload_work" MOD);
	load();
	stop(run);
	SKIP_UNLESS(symbol_address("reload_init"),
		    "this kernel forgets the names of freed init code");
	run = stkctl_try("trace reload_init");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "is init code, which was freed.*:mod:");

	run = capture("trace reload_init" MOD);
	unload_module(NAME);
	load();
	unload_module(NAME);
	ASSERT_EQ(1, stop(run)->events);
}

TEST_HARNESS_MAIN
