// SPDX-License-Identifier: GPL-2.0
/* User stacks in code that has no unwind tables or has been moved, and why one is cut. */
/* guest-programs: native */
#include "lib/guest.h"
#include "lib/native.h"

#define TO_START "main .*_start $"

#ifdef __arm__
#define NEED_CODE_READER() SKIP(return, "32-bit ARM needs unwind tables")
#else
#define NEED_CODE_READER()
#endif

/* Ends the process. Returns its stack, once that starts with @innermost. */
static char *stack_in(pid_t pid, const char *innermost)
{
	char *names;

	WAIT_UNTIL(starts_with(
		names = thread_names(stkctl("pstack %d", pid)->out, pid),
		innermost));
	kill(pid, SIGKILL);
	return names;
}

TEST(frame_pointers_without_tables)
{
	char *names;

	NEED_CODE_READER();
	names = stack_in(start_ready(NATIVE "fponly"), "inner ");
#ifdef __i386__
	/* There main() realigns the stack, which only a table can undo. */
	ASSERT_MATCH(names, "^inner outer main \\[stack cut\\] $");
	return;
#endif
	ASSERT_MATCH(names, "^inner outer " TO_START);
	names = stack_in(start_ready(NATIVE "fponly-plain"), "inner ");
	ASSERT_MATCH(names, "^inner outer " TO_START);
	names = stack_in(start_ready(NATIVE "fponly-bare"), "?? ?? ");
	ASSERT_MATCH(names, "^(\\?\\? ){4}__libc_start_main \\?\\? $");
}

TEST(moved_code_has_its_names)
{
	pid_t pid = start_ready(NATIVE "remapped same");
	char *names = thread_names(stkctl("pstack %d", pid)->out, pid);

	succeed(spawn("stkctl-thin pstack -o thin.stk %d", pid));
	kill(pid, SIGKILL);
	ASSERT_MATCH(names, "(^| )moved " TO_START);
	ASSERT_MATCH(stkctl("report --folded thin.stk")->out, ";main;moved");
}

TEST(other_bytes_in_its_place_have_none)
{
	pid_t pid = start_ready(NATIVE "remapped other");
	struct run *run = stkctl("pstack %d", pid);

	kill(pid, SIGKILL);
	ASSERT_NO_MATCH(run->out, " moved ");
#ifdef __x86_64__
	ASSERT_MATCH(run->err, "1 user stacks cut: generated code");
#endif
}

/* The module has looked at the process before the move. */
static char *stacks_around_a_move(const char *bytes)
{
	struct run *run = capture("stackcount -i 0.1 --folded --comm remapped "
				  "'*sys_getppid'");
	struct run *program = spawn("exec " NATIVE "remapped %s later", bytes);

	WAIT_UNTIL(strstr(peek(run), "getppid") &&
		   strstr(peek(program), "to move"));
	kill(program->pid, SIGUSR1);
	WAIT_UNTIL(strstr(peek(program), "in the copy"));
	stop(run);
	finish(send_signal(program, SIGKILL));
	return run->out;
}

TEST(code_that_moves_during_a_capture)
{
	char *out;

	NEED(EVENT_USTACK);
	NEED(ENTRY);
	out = stacks_around_a_move("same");
	ASSERT_EQ(1, count_folded(out, ";main;moved;getppid"));
	out = stacks_around_a_move("other");
	ASSERT_EQ(1, count_folded(out, ";\\[unknown\\];getppid"));
}

TEST(generated_code_gets_the_name_of_its_time)
{
	struct run *run;
	pid_t pid;

	NEED(EVENT_USTACK);
	NEED(ENTRY);
	pid = start_ready(NATIVE "remapped other");
	succeed(spawn("echo 0 ffffffffffff old_code >perf-%d.map", pid));
	run = capture("stackcount -i 0.1 -p %d '*sys_getpgid'", pid);
	WAIT_UNTIL(strstr(peek(run), "old_code"));
	succeed(spawn("echo 0 ffffffffffff new_code >>perf-%d.map", pid));
	WAIT_UNTIL(strstr(peek(run), "new_code"));
	stop(run);
	kill(pid, SIGKILL);
}

#define NEED_SYMBOL(name) \
	SKIP_UNLESS(symbol_address(name), "this kernel has no " name)

/* The kernel calls this while a page that it copies is in no page table. */
TEST(a_copy_after_a_fork_is_not_blamed_on_swap)
{
	struct run *run;

	NEED(EVENT_USTACK);
	NEED(OFFSPRING);
	NEED_SYMBOL("folio_add_lru");
#ifdef __arm__
	SKIP(return,
		   "the stack is cut earlier, where libc has no unwind table");
#endif
	run = stkctl("stackcount --folded folio_add_lru -- " NATIVE "forks");
	ASSERT_GT(count_folded(run->out, "\\[stack cut: page not mapped\\]"),
		  0);
	ASSERT_MATCH(run->err, "user stacks cut: .*after a fork");
	ASSERT_NO_MATCH(format("%s%s", run->out, run->err), "swap");
}

/* At that call a task has the new program's memory, and the old one's registers. */
TEST(an_exec_leaves_no_cut_stack)
{
	NEED(EVENT_USTACK);
	NEED(OFFSPRING);
	NEED_SYMBOL("finalize_exec");
	ASSERT_EQ(1,
		  stkctl("stackcount --strict finalize_exec -- " NATIVE "forks")
			  ->events);
}

TEST(a_rebuilt_file_of_the_same_size_gives_no_names)
{
	struct run *run;

	succeed(spawn("cp " NATIVE "no-build-id program"));
	succeed(spawn("stkctl-thin pstack -o old.stk %d",
		      wait_asleep(start_ready("./program sleep"))));
	succeed(spawn("rm program && cp " NATIVE "no-build-id program"));
	ASSERT_MATCH(stkctl("report old.stk")->out, " in known_sleep ");
	succeed(spawn("echo x | dd of=program bs=1 seek=9 conv=notrunc"));
	run = stkctl("report old.stk");
	ASSERT_NO_MATCH(run->out, " in known_sleep ");
	ASSERT_MATCH(run->err, "no copy of /tmp/program");
}

TEST_HARNESS_MAIN
