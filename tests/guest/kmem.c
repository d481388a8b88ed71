// SPDX-License-Identifier: GPL-2.0
/* kmem counts known blocks exactly, however they come and go. */
#include "lib/guest.h"
#include "lib/native.h"

#define OURS "\"caller\":\\{\"function\":\"fx_allocate\""
#define BLOCKS 300
#define FREED_HERE 100
#define FREED_THERE 70
#define LEFT (BLOCKS - FREED_HERE - FREED_THERE)

static struct run *churn(struct run *run, enum fx_way way)
{
	pin(0, 0);
	if (fx(FX_ALLOCATE, BLOCKS, way))
		die("no blocks");
	fx(FX_FREE, FREED_HERE, 0);
	pin(0, 1);
	fx(FX_FREE, FREED_THERE, 0);
	unpin();
	stop(run);
	fx(FX_FREE, LEFT, 0);
	return run;
}

/* With its padding, and a debug kernel's red zones: by the tracepoint, through perf. */
static long size_of_block(enum fx_way way)
{
	struct run *run = capture(
		"trace --tid %d 't:kmem:k*alloc' --filter 'bytes_req == %d'",
		getpid(), way < FX_BY_CACHE ? FX_KMALLOC_SIZE : FX_CACHE_SIZE);

	fx(FX_ALLOCATE, 1, way < FX_BY_CACHE ? FX_BY_KMALLOC : FX_BY_CACHE);
	fx(FX_FREE, 1, 0);
	return atol(extract(stop(run)->out, "bytes_alloc=([0-9]+)"));
}

static void check_way(struct __test_metadata *_metadata, enum fx_way way)
{
	long asked = way < FX_BY_CACHE ? FX_KMALLOC_SIZE : FX_CACHE_SIZE,
	     size = size_of_block(way);
	struct run *run = churn(capture("kmem --json"), way);
	char *row = json_lines(run->out, OURS);

	check_json_lines(run->out);
	ASSERT_EQ(1, count_of(row, "\n"));
	ASSERT_EQ(BLOCKS, (long)json_number(row, "hits"));
	ASSERT_EQ(BLOCKS * asked, (long)json_number(row, "requested"));
	ASSERT_EQ(BLOCKS * size, (long)json_number(row, "allocated"));
	ASSERT_EQ(FREED_THERE, (long)json_number(row, "cross_cpu_frees"));
	ASSERT_EQ(LEFT, (long)json_number(row, "live"));
	ASSERT_EQ(LEFT * size, (long)json_number(row, "live_bytes"));
	ASSERT_MATCH(row, format("\"fragmentation\":%.1s",
				 format("%ld", 100 * (size - asked) / size)));
	ASSERT_EQ(run->events, (long)json_sum(run->out, "\"total\"", "hits"));
}

#define TEST_WAY(name, way)                \
	TEST(name)                         \
	{                                  \
		NEED(SLAB);                \
		NEED(TRACEPOINT);          \
		check_way(_metadata, way); \
	}

TEST_WAY(kmalloc_and_kfree, FX_BY_KMALLOC)
TEST_WAY(freed_after_a_grace_period, FX_BY_RCU)
TEST_WAY(from_a_cache, FX_BY_CACHE)
TEST_WAY(in_bulk, FX_IN_BULK)

TEST(what_is_left_as_a_flame_graph)
{
	struct run *run;
	long left;
	char *out;

	NEED(SLAB);
	run = churn(capture("kmem --stack -p %d -o left.stk", getpid()),
		    FX_BY_KMALLOC);
	left = json_sum(stkctl("report --json left.stk")->out, OURS,
			"live_bytes");
	ASSERT_GE(left, LEFT * FX_KMALLOC_SIZE);
	out = stkctl("report --folded left.stk")->out;
	ASSERT_EQ(
		left,
		count_folded(
			out,
			"^kmem;.*;fx_ioctl;fx_serve;fx_run_allocate;fx_allocate$"));
	stkctl("report --flame left.svg left.stk");
	ASSERT_MATCH(read_file("left.svg"), "fx_allocate");
	ASSERT_MATCH(
		stkctl("report left.stk")->out,
		"^ +[0-9]+ +30000 +300 +70 +[0-9.]+% +130 +[0-9]+  fx_allocate\\+0x[0-9a-f]+ \\[stk_fixture\\]$");
	ASSERT_EQ(run->events, stkctl("report left.stk")->events);
}

TEST(by_address)
{
	char *out;

	NEED(SLAB);
	out = churn(capture("kmem --alloc --caller --json --tid %d", getpid()),
		    FX_BY_CACHE)
		      ->out;
	ASSERT_EQ(BLOCKS,
		  count_of(json_lines(
				   out,
				   "\"address\".*\"requested\":900,\"hits\":1,"),
			   "\n"));
	ASSERT_EQ(LEFT, (long)json_sum(out, "\"address\".*\"requested\":900,",
				       "live"));
	ASSERT_EQ(BLOCKS, (long)json_sum(out, OURS, "hits"));
}

/* A block that is freed long after its site was drained still counts for that site. */
TEST(across_rounds_and_in_the_thin_build)
{
	struct run *run;

	NEED(SLAB);
	run = wait_armed(spawn("exec stkctl-thin kmem --json"));
	fx(FX_ALLOCATE, BLOCKS, FX_BY_KMALLOC);
	let_pass(1300);
	fx(FX_FREE, BLOCKS, 0);
	ASSERT_MATCH(stop(run)->out,
		     "\"hits\":300,.*\"live\":0,\"live_bytes\":0," OURS);
}

/* The name is worn only for the one request, so that both captures see the same blocks. */
TEST(what_finds_no_room_is_counted)
{
	struct run *whole, *run;

	NEED(SLAB);
	whole = capture("kmem --json --comm hoarder");
	run = capture("kmem --buffer 4K --json --comm hoarder");
	set_comm("hoarder");
	fx(FX_ALLOCATE, FX_MAX_BLOCKS, FX_BY_KMALLOC);
	set_comm("kmem");
	stop_lossy(run);
	stop(whole);
	fx(FX_FREE, FX_MAX_BLOCKS, 0);
	ASSERT_EQ(FX_MAX_BLOCKS, (long)json_sum(whole->out, OURS, "hits"));
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(whole->events,
		  (long)json_sum(run->out, "\"total\"", "hits") + run->lost);
	ASSERT_MATCH(run->err, "--buffer");
}

TEST(under_load_and_beside_other_captures)
{
	struct run *other, *run;

	NEED(SLAB);
	other = capture("lock");
	run = capture("kmem --stack -o load.stk");
	start_load();
	let_pass(1000);
	stop_load();
	stop_lossy(run);
	stop_lossy(other);
	ASSERT_MATCH(stkctl("report load.stk")->out, "alloc_skb");
	ASSERT_NO_MATCH(run->err, "report this");
}

TEST_HARNESS_MAIN
