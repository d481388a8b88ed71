// SPDX-License-Identifier: GPL-2.0
/* Captures stay exact while a CPU comes and goes, and see one that was off at boot. */
/* guest-args: maxcpus=1 */
#include "lib/guest.h"

static void call_on(int cpu)
{
	pin(0, cpu);
	fx_unpreempted(FX_TREE, 0, 0);
	unpin();
}

/* First, while CPU 1 has never been online. */
TEST(cpu_that_was_off_at_boot)
{
	struct run *counts, *graph;

	SKIP_UNLESS(can_hotplug(1), "this kernel can't hotplug CPUs");
	NEED(TREE);
	ASSERT_STREQ("0\n", read_file("/sys/devices/system/cpu/online"));
	ASSERT_EQ(1, times_listed(dump_of(stkctl("tasks")), getpid()));
	counts = capture("stackcount -K fx_root");
	graph = capture("funcgraph " FX_ONLY " fx_root");
	call_on(0);
	set_online(1, true);
	call_on(1);
	ASSERT_EQ(2, stacks_of(stop(counts)).total);
	ASSERT_EQ(2, count_shape(trees_of(stop(graph)), FX_TREE_SHAPE));
	ASSERT_EQ(1, trees_of(graph).at[1].calls[0].cpu_in);
}

TEST(offline_and_online_under_load)
{
	struct run *counts, *graph;
	long calls = 0;

	SKIP_UNLESS(can_hotplug(1), "this kernel can't hotplug CPUs");
	NEED(TREE);
	set_online(1, true);
	counts = capture("stackcount -K fx_root r:fx_slow");
	graph = capture("funcgraph --buffer 8M " FX_ONLY " fx_root");
	start_load();
	for (; calls < 3; calls++) {
		set_online(1, false);
		set_online(1, true);
		call_on(1);
	}
	calls += stop_load();
	/* What a CPU counted must still be there when it has gone. */
	set_online(1, false);
	ASSERT_EQ(calls, count_from(stacks_of(stop(counts)), "fx_root"));
	ASSERT_EQ(calls, count_from(stacks_of(counts), "fx_slow"));
	ASSERT_EQ(calls, count_shape(trees_of(stop(graph)), FX_TREE_SHAPE));
	set_online(1, true);
}

TEST(with_every_function_hooked)
{
	struct run *run;

	SKIP_UNLESS(can_hotplug(1), "this kernel can't hotplug CPUs");
	NEED(ALL_CHILDREN);
	run = capture("funcgraph fx_root");
	set_online(1, false);
	set_online(1, true);
	call_on(1);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(stop(run)).shape);
}

/* On i386 it runs before paging is on. */
TEST(with_the_microcode_loader_hooked)
{
	struct run *run;

	SKIP_UNLESS(can_hotplug(1), "this kernel can't hotplug CPUs");
	SKIP_UNLESS(symbol_address("load_ucode_ap"),
		    "this kernel loads no microcode");
	NEED(ENTRY);
	run = capture("stackcount -K -r '(load_ucode_ap|fx_root)$'");
	set_online(1, false);
	set_online(1, true);
	call_on(1);
	ASSERT_EQ(1, count_from(stacks_of(stop_lossy(run)), "fx_root"));
}

TEST_HARNESS_MAIN
