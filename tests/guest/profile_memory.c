// SPDX-License-Identifier: GPL-2.0
/* profile --mode memory. */
/* guest-programs: native */
#include "lib/guest.h"
#include "lib/native.h"

#define HEAP NATIVE "heap"
#define TIMES 10

#define NEED_UPROBES()              \
	do {                        \
		NEED(EVENT_USTACK); \
		NEED(UPROBE);       \
	} while (0)

#ifdef __arm__
#define NEED_LIBC() SKIP(return, "libc is Thumb code, which has no uprobes")
#define ANY_HEAP HEAP "-own"
#define OWN "--allocator " ANY_HEAP
#else
#define NEED_LIBC() NEED_UPROBES()
#define ANY_HEAP HEAP
#define OWN ""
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
	NEED_LIBC();
	check_leaks(_metadata, memory("-- " HEAP));
}

TEST(an_allocator_of_its_own)
{
	NEED_UPROBES();
	check_leaks(_metadata, memory(OWN " -- " HEAP "-own"));
}

TEST(a_process_that_is_running)
{
	struct run *program, *run;

	NEED_UPROBES();
	unlink("go");
	program = spawn("exec " ANY_HEAP " later");
	WAIT_UNTIL(strstr(peek(program), "ready"));
	run = capture("profile --mode memory -f " OWN " -p %d", program->pid);
	write_file("go", "");
	succeed(program);
	check_leaks(_metadata, stop(run));
}

TEST(a_thread_outside_the_filter_frees)
{
	struct run *program, *run;

	NEED_UPROBES();
	unlink("go");
	program = spawn("exec " ANY_HEAP " later");
	WAIT_UNTIL(strstr(peek(program), "ready"));
	run = capture("profile --mode memory -f " OWN " --tid %d",
		      program->pid);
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
	NEED_UPROBES();
	check_asked(_metadata,
		    memory("--allocated " OWN " -- " HEAP "-own")->out);
#ifndef __arm__
	check_asked(_metadata, memory("--allocated -- " HEAP)->out);
#endif
}

TEST(threads_that_pass_addresses_round)
{
	struct run *run;

	NEED_LIBC();
	run = memory("-- " HEAP " rivals");
	ASSERT_EQ(0, run->lost);
	ASSERT_GE(run->events, 800);
	ASSERT_NO_MATCH(run->out, "clean_");
}

TEST(too_many_blocks_are_counted)
{
	struct run *run;

	NEED_UPROBES();
	run = memory("--buffer 16K " OWN " -- " ANY_HEAP " many");
	ASSERT_GT(run->lost, 0);
	ASSERT_MATCH(run->err, "live blocks.*--buffer");
	/* The C++ library allocates too. */
	ASSERT_GE(run->lost + count_folded(run->out, ";leak_malloc_100;") / 100,
		  2000);
	ASSERT_LE(run->lost + run->events, 2010);
}

TEST(a_recording_gives_the_same)
{
	NEED_UPROBES();
	stkctl("profile --mode memory -o heap.stk " OWN " -- " ANY_HEAP);
	check_leaks(_metadata, stkctl("report --folded heap.stk"));
}

TEST(no_allocator)
{
	struct run *run = stkctl_try("profile --mode memory --allocator " NATIVE
				     "known -- true");

	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "has no malloc");
}

TEST_HARNESS_MAIN
