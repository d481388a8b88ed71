// SPDX-License-Identifier: GPL-2.0
/* gostack agrees with a Go program's own dump, and leaves the program running. */
/* guest-programs: go */
#include "lib/guest.h"

#include <sched.h>

/* As in tests/programs/go/main.go. */
#define WORKERS 25
#define DEPTH 500

#define SOURCE "\t[^\n]*/main\\.go:[0-9]+"
#define OFFSET " \\+0x[0-9a-f]+\n"

#define NEED_GO()                                               \
	SKIP_UNLESS(!finish(spawn("command -v gofix"))->status, \
		    "Go programs are read only on x86-64 and arm64")

static struct run *start(const char *command)
{
	struct run *program = spawn("exec %s", command);

	WAIT_UNTIL(matches(peek(program), "^ready$"));
	return program;
}

/* Cuts the next goroutine off *@dump, in place. Returns NULL at the end. */
static char *next_goroutine(char **dump)
{
	char *first = *dump, *end = strstr(first, "\n\n");

	if (!end)
		return NULL;
	end[1] = '\0';
	*dump = end + 2;
	return first;
}

/* Only gostack's dump can be late enough to have ", 1 minutes". */
static char *without_minutes(char *dump)
{
	char *end;

	while ((end = strstr(dump, " minutes"))) {
		char *from = memrchr(dump, ',', end - dump);

		end += strlen(" minutes");
		memmove(from, end, strlen(end) + 1);
	}
	return dump;
}

static void compare_with_own_dump(const char *command)
{
	struct run *program = start(command);
	struct run *run = stkctl("gostack %d", program->pid);
	char *ours = without_minutes(format("%s\n", run->out));
	char *theirs = without_minutes(peek(program)), *goroutine;
	int count = 0;

	for (; (goroutine = next_goroutine(&theirs)); count++) {
		/* Go leaves out most of the deep stack. */
		if (!strstr(goroutine, "main.recurse(") &&
		    !strstr(ours, format("\n%s\n", goroutine)))
			die("gostack did not print:\n%s", goroutine);
	}
	/* The program leaves out the goroutine that takes its dump. */
	if (count < WORKERS || count_of(ours, "\n\n") != count + 1)
		die("expected %d goroutines", count + 1);
	if (*run->err)
		die("expected nothing on stderr");
}

TEST(agrees_with_the_programs_own_dump)
{
	NEED_GO();
	compare_with_own_dump("gofix");
}

TEST(agrees_when_stripped)
{
	NEED_GO();
	compare_with_own_dump("gofix-stripped");
}

TEST(agrees_when_position_independent)
{
	NEED_GO();
	compare_with_own_dump("gofix-pie");
}

TEST(waits_go_by_the_programs_clock)
{
	struct run *program;

	NEED_GO();
	SKIP_UNLESS(exists("/proc/self/timens_offsets"),
		    "this kernel has no time namespaces");
	/* From the second collection on, the runtime notes since when a goroutine waits. */
	program = start("env GOGC=1 gofix");
	MUST(unshare(CLONE_NEWTIME));
	write_file("/proc/self/timens_offsets", "monotonic 86400 0");
	ASSERT_NO_MATCH(stkctl("gostack --system %d", program->pid)->out,
			"[0-9]{4} minutes");
}

TEST(deep_stacks_are_whole)
{
	struct run *run;

	NEED_GO();
	run = stkctl("gostack %d", start("gofix-stripped")->pid);
	ASSERT_EQ(DEPTH + 1, count_of(run->out, "\nmain.recurse("));
}

TEST(a_spinning_goroutine_has_its_stack)
{
	struct run *program;

	NEED_GO();
	program = start("gofix-pie spin");
	/* It may not have run yet. */
	WAIT_UNTIL(strstr(stkctl("gostack %d", program->pid)->out,
			  "main.spinInner("));
	ASSERT_MATCH(stkctl("gostack %d", program->pid)->out,
		     "^goroutine [0-9]+ \\[(running|runnable)\\]:\n"
		     "main\\.spinInner\\([^\n]*\\)\n" SOURCE
		     "( \\+0x[0-9a-f]+)?\n"
		     "main\\.spinOuter\\(\\)\n" SOURCE OFFSET
		     "created by main\\.main");
}

TEST(pstack_unwinds_by_the_function_table)
{
	struct run *program;
	char *out;

	NEED_GO();
	program = start("gofix-pie spin");
	WAIT_UNTIL(matches(
		stkctl("pstack --folded %d", program->pid)->out,
		";runtime\\.goexit;(.*;)?main\\.spinOuter;main\\.spinInner 1$"));
	out = stkctl("pstack --lines %d", program->pid)->out;
	ASSERT_MATCH(
		out,
		" in syscall\\.Read \\(\\) at .*\n#[0-9]+ +main\\.inSyscall \\(\\) at .*main\\.go:[0-9]+$");
	ASSERT_NO_MATCH(out, "runtime\\.mcall .*\n\\[stack cut");
}

TEST(the_largest_group_is_first)
{
	struct run *run;

	NEED_GO();
	run = stkctl("gostack --group %d", start("gofix")->pid);
	ASSERT_TRUE(starts_with(run->out, format("%d goroutines [chan receive",
						 WORKERS)));
	ASSERT_MATCH(run->out,
		     format("\\]:( [0-9]+){%d}\nmain\\.inlinedInner\\(",
			    WORKERS));
	ASSERT_EQ(1, count_of(run->out, "\nmain.worker("));
}

TEST(system_shows_the_runtime)
{
	struct run *program, *run;

	NEED_GO();
	program = start("gofix-stripped");
	run = stkctl("gostack %d", program->pid);
	ASSERT_NO_MATCH(run->out, "^runtime\\.(gopark|goexit|bgsweep)\\(");
	run = stkctl("gostack --system %d", program->pid);
	ASSERT_MATCH(run->out, "^runtime\\.gopark\\(");
	ASSERT_MATCH(run->out, "^runtime\\.bgsweep\\(");
	ASSERT_EQ(count_of(run->out, "]:\n"),
		  count_of(run->out, "\nruntime.goexit("));
}

TEST(json_has_a_line_for_each_item)
{
	struct run *program;
	int count;

	NEED_GO();
	program = start("gofix");
	count = count_of(stkctl("gostack %d", program->pid)->out, "]:\n");
	ASSERT_EQ(count,
		  check_json_lines(
			  stkctl("gostack --json %d", program->pid)->out));
	ASSERT_EQ(
		count - WORKERS + 1,
		check_json_lines(
			stkctl("gostack --json --group %d", program->pid)->out));
}

TEST(the_program_lives_on)
{
	struct run *program;

	NEED_GO();
	program = start("gofix spin");
	stkctl("gostack %d", program->pid);
	send_signal(program, SIGUSR1);
	WAIT_UNTIL(matches(peek(program), "^alive$"));
	ASSERT_FALSE(has_ended(program));
	ASSERT_STREQ("", peek_errors(program));
}

TEST(other_programs_are_refused)
{
	struct run *run;

	NEED_GO();
	run = stkctl_try("gostack %d", getpid());
	ASSERT_EQ(1, run->status);
	ASSERT_STREQ("", run->out);
	ASSERT_MATCH(run->err, "not a Go program");
	ASSERT_EQ(1, count_of(run->err, "\n"));
}

TEST_HARNESS_MAIN
