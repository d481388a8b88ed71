// SPDX-License-Identifier: GPL-2.0
/* The thin stkctl works with its defaults in little memory, and with no tracefs. */
/* guest-memory: 128M */
/* guest-bare: yes */
#define NO_SHORTCUTS
#include "lib/guest.h"

#define PACKETS 20

#define NEED_MEMORY()                      \
	SKIP_UNLESS(                       \
		total_memory() > 64 << 20, \
		"the kernel's own debugging takes nearly all of the memory")

TEST(this_is_a_board)
{
	ASSERT_LE(total_memory(), 128 << 20);
	ASSERT_NO_MATCH(read_file("/proc/mounts"), "tracefs|debugfs");
	ASSERT_STREQ("", finish(spawn("find /lib* /usr -name '*.so*'"))->out);
}

TEST(stackcount)
{
	struct run *run;

	NEED_MEMORY();
	run = capture("stackcount ip_rcv");
	send_packets(PACKETS);
	ASSERT_EQ(PACKETS,
		  count_from(stacks_of(stop(run)), "ip_rcv .*net_rx_action"));
}

TEST(funcgraph)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	NEED_MEMORY();
	run = capture("funcgraph %s ip_rcv",
		      hooks_every_function() ? "" : "--include udp_rcv");
	send_packets(PACKETS);
	trees = trees_of(stop(run));
	ASSERT_EQ(PACKETS, trees.n);
	for (int i = 0; i < trees.n; i++)
		ASSERT_MATCH(trees.at[i].shape, "^ip_rcv\\(.*udp_rcv");
}

TEST(tasks)
{
	struct fx_thread *threads;
	struct dump dump;
	struct run *run;

	NEED_MEMORY();
	threads = fx_park(50, 'D');
	run = stkctl("tasks");
	dump = dump_of(run);
	for (int i = 0; i < 50; i++)
		ASSERT_MATCH(task_of(dump, threads[i].tid).frames,
			     "fx_wait_inner[^ ]* fx_wait_outer");
	ASSERT_MATCH(run->out, "^>R stkctl ");
}

TEST_HARNESS_MAIN
