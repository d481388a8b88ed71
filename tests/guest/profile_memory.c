// SPDX-License-Identifier: GPL-2.0
/* profile --mode memory. */
/* guest-programs: native */
#include "lib/guest.h"
#include "lib/native.h"

#define HEAP NATIVE "heap"
#define OTHERS NATIVE "allocators"
#define TIMES 10

#define NEED_UPROBES()              \
	do {                        \
		NEED(EVENT_USTACK); \
		NEED(UPROBE);       \
	} while (0)

#ifdef __arm__
#define NEED_HEAP()  \
	SKIP(return, \
		   "libc and libstdc++ are Thumb code, which uprobes can't follow")
#else
#define NEED_HEAP() NEED_UPROBES()
#endif

#define memory(...) stkctl("profile --mode memory -f " __VA_ARGS__)

static void check_leaks(struct __test_metadata *_metadata,
			const struct run *run)
{
	static const char *const leaks[] = {
		"leak_malloc_100",
		"leak_calloc_210",
		"leak_posix_memalign_320",
		"leak_aligned_alloc_512",
		"leak_new_440",
		"leak_realloc_5000",
		"leak_realloc_of_nothing_60",
		"leak_not_resized_70",
	};

	ASSERT_EQ(0, run->lost);
	for (int i = 0; i < COUNT_OF(leaks); i++) {
		long bytes = count_folded(run->out,
					  format(";main;.*%s;", leaks[i]));

		ASSERT_THAT(bytes == TIMES * atol(strrchr(leaks[i], '_') + 1),
			    "%s has %ld bytes", leaks[i], bytes);
	}
	ASSERT_NO_MATCH(run->out, "clean_");
}

TEST(every_way_to_allocate)
{
	NEED_HEAP();
	check_leaks(_metadata, memory("-- " HEAP));
}

TEST(an_allocator_of_its_own)
{
	NEED_HEAP();
	check_leaks(_metadata, memory("-- " HEAP "-own"));
}

TEST(a_process_that_is_running)
{
	struct run *program, *run;

	NEED_HEAP();
	unlink("go");
	program = spawn("exec " HEAP " later");
	WAIT_UNTIL(strstr(peek(program), "ready"));
	run = capture("profile --mode memory -f -p %d", program->pid);
	write_file("go", "");
	succeed(program);
	check_leaks(_metadata, stop(run));
}

TEST(a_thread_outside_the_filter_frees)
{
	struct run *program, *run;

	NEED_HEAP();
	unlink("go");
	program = spawn("exec " HEAP " later");
	WAIT_UNTIL(strstr(peek(program), "ready"));
	run = capture("profile --mode memory -f --tid %d", program->pid);
	write_file("go", "");
	succeed(program);
	check_leaks(_metadata, stop(run));
}

static void check_asked(struct __test_metadata *_metadata, const char *out)
{
	ASSERT_EQ(TIMES * (16 + 1000 + 2000 + 3000),
		  count_folded(out, ";clean_grown;"));
	ASSERT_EQ(TIMES * 60,
		  count_folded(out, ";leak_realloc_of_nothing_60;"));
	ASSERT_EQ(TIMES * 210, count_folded(out, ";leak_calloc_210;"));
	ASSERT_EQ(TIMES * 320, count_folded(out, ";leak_posix_memalign_320;"));
	ASSERT_EQ(TIMES * 5 * sizeof(long), count_folded(out, ";clean_new;"));
	ASSERT_EQ(0, count_folded(out, ";clean_failed;"));
}

TEST(all_that_was_asked_for_counts_once)
{
	NEED_HEAP();
	check_asked(_metadata, memory("--allocated -- " HEAP "-own")->out);
	check_asked(_metadata, memory("--allocated -- " HEAP)->out);
}

/* Both functions call malloc(), which must not count again. */
TEST(beside_the_uretprobes_of_another_tool)
{
	struct run *alone, *beside;

	NEED_HEAP();
	SKIP_UNLESS(has_uprobe_events(), "there is no tracefs");
	alone = memory("--allocated -- " HEAP "-own");
	start_uretprobe_event(HEAP "-own", "calloc");
	start_uretprobe_event(HEAP "-own", "realloc");
	beside = stkctl_try("profile --mode memory -f --allocated -- " HEAP
			    "-own");
	reset_tracefs();
	ASSERT_EQ(0, beside->lost);
	ASSERT_EQ(count_folded(alone->out, "^"),
		  count_folded(beside->out, "^"));
}

TEST(threads_that_pass_addresses_round)
{
	struct run *run;

	NEED_HEAP();
	run = memory("-- " HEAP " rivals");
	ASSERT_EQ(0, run->lost);
	ASSERT_GE(run->events, 800);
	ASSERT_NO_MATCH(run->out, "clean_");
}

TEST(too_many_blocks_are_counted)
{
	struct run *run;

	NEED_HEAP();
	run = memory("--buffer %zuK -- " HEAP " many", 2 * sizeof(long));
	ASSERT_GT(run->lost, 0);
	ASSERT_MATCH(run->err, "live blocks.*--buffer");
	/* The C++ library allocates too. */
	ASSERT_GE(run->lost + count_folded(run->out, ";leak_malloc_100;") / 100,
		  2000);
	ASSERT_LE(run->lost + run->events, 2010);
}

TEST(a_recording_gives_the_same)
{
	NEED_HEAP();
	stkctl("profile --mode memory -o heap.stk -- " HEAP);
	check_leaks(_metadata, stkctl("report --folded heap.stk"));
}

/* On 32-bit ARM, the C++ library that calls it is Thumb code. */
TEST(callers_in_thumb_code)
{
	NEED_UPROBES();
	check_leaks(_metadata,
		    memory("--allocator " HEAP "-own -- " HEAP "-own"));
}

TEST(prefixes_and_an_own_new_that_throws)
{
	struct run *run;

	NEED_UPROBES();
	run = memory("--allocator " OTHERS "," OTHERS ":pool_ -- " OTHERS);
	ASSERT_MATCH(run->err, "^intact$");
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(TIMES * 100, count_folded(run->out, ";leak_prefixed_100;"));
	ASSERT_EQ(TIMES * 200, count_folded(run->out, ";leak_pool_200;"));
	ASSERT_EQ(TIMES * 300, count_folded(run->out, ";leak_new_300;"));
	ASSERT_EQ(TIMES * 77, count_folded(run->out, ";leak_yielding_77;"));
	ASSERT_NO_MATCH(run->out, "clean_");
}

TEST(a_known_prefix_is_found)
{
	NEED_HEAP();
	ASSERT_EQ(TIMES * 100, count_folded(memory("-- " OTHERS)->out,
					    ";leak_prefixed_100;je_malloc$"));
}

TEST(no_allocator)
{
	struct run *run = stkctl_try("profile --mode memory --allocator " NATIVE
				     "known -- true");

	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "has no malloc");
}

TEST_HARNESS_MAIN
