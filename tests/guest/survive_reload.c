// SPDX-License-Identifier: GPL-2.0
/* stk is loaded, used and unloaded again and again, with tasks asleep in its hooks. */
#include "lib/guest.h"

#define ROUNDS 200
#define SLEEPERS 2

/*
 * Has the module time the function, as a tree or with a return probe. This
 * goes around stkctl, whose search of the symbols would take most of a round.
 */
static int start_timing(uint64_t function, bool tree)
{
	struct nl_msg *request = capture_request(STK_SINK_RING, 64 << 10);
	struct stk_hook hook = {
		.address = function,
		.kind = tree ? STK_HOOK_ENTRY : STK_HOOK_RETURN,
	};
	int fd;

	nla_put_u32(request, STK_A_COLLECT, STK_COLLECT_KSTACK);
	if (tree) {
		struct nlattr *nest = nla_nest_start(request, STK_A_TREE);

		nla_put_u32(request, STK_TREE_A_DEPTH, 4);
		nla_nest_end(request, nest);
	}
	fd = open_capture(request);
	start_capture(fd, hook);
	return fd;
}

TEST(sleepers_return_after_the_module_has_gone)
{
	uint64_t function = symbol_address("fx_wait_outer");
	char *idle = armed_hooks();

	NEED(TREE);
	NEED(RETURN);
	start_load();
	for (int round = 0; round < ROUNDS; round++) {
		int fd = start_timing(function, round % 4);
		struct fx_thread *sleepers;

		fx_release(fx_park(1, 'S'), 1);
		ASSERT_EQ(1, events_of(fd));
		sleepers = fx_park(SLEEPERS, round % 2 ? 'S' : 'D');
		close(fd);
		unload_module("stk");
		/* Half the time, a new stk is loaded when they wake. */
		if (round % 8 < 4)
			load_module("stk");
		fx_release(sleepers, SLEEPERS);
		load_module("stk");
	}
	ASSERT_GT(stop_load(), 0);
	ASSERT_STREQ(idle, armed_hooks());
}

TEST(the_same_through_stkctl_with_every_function_hooked)
{
	struct fx_thread *sleepers;
	struct run *run;

	NEED(ALL_CHILDREN);
	start_load();
	run = capture("funcgraph fx_wait_outer");
	sleepers = fx_park(SLEEPERS, 'D');
	ASSERT_GT(module_references("stk"), 0);
	/* Kprobes have yet to learn where the scheduler's pointers lead. */
	run = hooks_every_function() ? stop(run) : stop_lossy(run);
	ASSERT_EQ(SLEEPERS, trees_of(run).n);
	unload_module("stk");
	fx_release(sleepers, SLEEPERS);
	load_module("stk");
	stop_load();
}

/* The pause lets the kernel replace the breakpoint with a jump. */
TEST(a_probed_module_is_unloaded_as_soon_as_the_capture_ends)
{
	long offset = fx(FX_BRANCH, 2, 0);

	NEED(OFFSET);
	for (int round = 0; round < 5; round++) {
		struct run *run = capture("stackcount -K fx_branchy+%#lx",
					  offset);

		let_pass(300);
		fx(FX_BRANCH, 100, 0);
		ASSERT_EQ(50, stop(run)->events);
		fx_close();
		unload_module("stk_fixture");
		load_module("stk_fixture");
	}
}

TEST_HARNESS_MAIN
