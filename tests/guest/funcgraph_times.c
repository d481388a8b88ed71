// SPDX-License-Identifier: GPL-2.0
/* Durations leave out the cost of tracing, unless --raw-times is given. */
#include "lib/guest.h"

#define TREES 15
#define CHILDREN 400
#define SPIN_US 5000
/* A duration is printed with seven digits. */
#define ROUNDING 1.00001

struct times {
	struct trees corrected, raw;
};

/* Both views of one recording of TREES requests. */
static struct times record(const char *root, enum fx_op op, long a)
{
	struct run *run = capture("funcgraph -o recorded " FX_ONLY " %s", root);
	struct times times;

	for (int i = 0; i < TREES; i++)
		fx(op, a, 0);
	stop(run);
	times.corrected = trees_of(stkctl("report recorded"));
	times.raw = trees_of(stkctl("report --raw-times recorded"));
	return times;
}

static double sum_of_children(struct tree tree, int parent)
{
	int depth = tree.calls[parent].depth;
	double sum = 0;

	for (int i = parent + 1; i < tree.n && tree.calls[i].depth > depth; i++)
		if (tree.calls[i].depth == depth + 1)
			sum += tree.calls[i].us;
	return sum;
}

static void check_consistent(struct __test_metadata *_metadata,
			     struct times times)
{
	ASSERT_EQ(TREES, times.corrected.n);
	ASSERT_EQ(TREES, times.raw.n);
	for (int i = 0; i < TREES; i++) {
		struct tree tree = times.corrected.at[i], raw = times.raw.at[i];

		ASSERT_STREQ(raw.shape, tree.shape);
		for (int j = 0; j < tree.n; j++) {
			struct call call = tree.calls[j];

			ASSERT_THAT(call.us >= 0 && !strchr(call.closing, '-'),
				    "%s", call.closing);
			ASSERT_THAT(call.us <= raw.calls[j].us, "%s",
				    call.closing);
			ASSERT_THAT(call.us * ROUNDING >=
					    sum_of_children(tree, j),
				    "%s", call.closing);
		}
	}
}

/* How near the correction comes to the truth is for the benchmark to show. */
TEST(empty_children_are_corrected)
{
	struct times times;

	NEED(COST);
	times = record("fx_caller_a", FX_CALLERS, CHILDREN);
	check_consistent(_metadata, times);
	ASSERT_EQ(1 + CHILDREN, times.raw.at[0].n);
	for (int i = 0; i < TREES; i++)
		ASSERT_THAT(times.corrected.at[i].calls[0].us <
				    times.raw.at[i].calls[0].us,
			    "%s", times.corrected.at[i].calls[0].closing);
}

/* Here a correction that is a little too large would show at every level. */
TEST(deep_chain_of_empty_calls)
{
	NEED(TREE);
	check_consistent(_metadata, record("fx_descend", FX_DESCEND, 50));
}

static void check_tail_call(struct __test_metadata *_metadata,
			    const char *flags)
{
	struct run *run = capture("funcgraph %s --retval -o recorded " FX_ONLY
				  " fx_tail_root",
				  flags);
	struct stk_notes *notes;
	struct parts parts;

	fx(FX_TAIL, 0, 0);
	stop(run);
	parts = recorded_parts("recorded", STK_PART_NOTES);
	ASSERT_EQ(1, parts.n);
	notes = (void *)parts.at[0];
	ASSERT_EQ(sizeof(*notes) + 4 * sizeof(*notes->notes),
		  notes->header.size);
	ASSERT_EQ(STK_NOTE_CALL, notes->notes[1].kind);
	ASSERT_EQ(STK_NOTE_TAIL_CALL, notes->notes[2].kind);
	ASSERT_EQ(STK_NOTE_CALL, notes->notes[3].kind);
}

/* It has no return of its own to catch, so less is subtracted for it. */
TEST(a_tail_call_is_known_for_one)
{
	NEED(TREE);
	check_tail_call(_metadata, "");
}

TEST(the_smallest_buffer_leaves_room_to_measure)
{
	NEED(TREE);
	check_tail_call(_metadata, "--buffer 4K");
}

TEST(busy_delay_is_kept)
{
	struct times times;

	NEED(TREE);
	times = record("fx_root", FX_TREE, SPIN_US);
	check_consistent(_metadata, times);
	for (int i = 0; i < TREES; i++) {
		ASSERT_GE(call_of(times.raw.at[i], "fx_spin").us, SPIN_US);
		ASSERT_GE(call_of(times.corrected.at[i], "fx_spin").us,
			  0.9 * SPIN_US);
	}
}

TEST(capture_that_asks_for_raw_times)
{
	struct run *run;

	NEED(TREE);
	run = capture("funcgraph --raw-times -o recorded " FX_ONLY
		      " fx_caller_a");
	fx(FX_CALLERS, CHILDREN, 0);
	stop(run);
	run = stkctl("report recorded");
	ASSERT_EQ(1 + CHILDREN, only_tree(run).n);
	ASSERT_STREQ(stkctl("report --raw-times recorded")->out, run->out);
}

TEST_HARNESS_MAIN
