// SPDX-License-Identifier: GPL-2.0
/* pstack and tasks --user show known stacks, whatever a thread is doing. */
/* guest-programs: native */
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "lib/guest.h"
#include "lib/native.h"

#ifdef __arm__
/* glibc has a helper for system calls, and no table for the start of a thread. */
#define PAUSE "^\\?\\? pause "
#define STRICT_THREADS ""
#elif defined(__i386__)
/* The vDSO makes the system call. */
#define PAUSE "^__kernel_vsyscall pause "
#define STRICT_THREADS "--strict"
#else
#define PAUSE "^pause "
#define STRICT_THREADS "--strict"
#endif
#define SLEEPER PAUSE "known_sleep " KNOWN_PATH
#define TO_START "main .*_start $"

static pid_t start_asleep(const char *program, const char *mode)
{
	return wait_asleep(start_ready(NATIVE "%s %s", program, mode));
}

static char *names(const char *options, pid_t pid)
{
	return thread_names(stkctl("pstack --strict %s %d", options, pid)->out,
			    pid);
}

#define ASSERT_STACK(options, pid, regex)          \
	do {                                       \
		char *found = names(options, pid); \
		ASSERT_MATCH(found, regex);        \
	} while (0)

TEST(layout)
{
	pid_t pid = start_asleep("known", "sleep");
	char *out = stkctl("pstack %d", pid)->out;

	ASSERT_MATCH(
		out,
		format("^Thread 1 \\(Thread 0x[0-9a-f]+ \\(LWP %d\\)\\):\n"
		       "(#0  .*\n)?#[01]  0x[0-9a-f]{%zu} in pause \\(\\) from /.*/libc.so.6\n"
		       "#[12]  0x[0-9a-f]+ in known_sleep \\(\\)$",
		       pid, 2 * sizeof(long)));
	ASSERT_MATCH(thread_names(out, pid), SLEEPER TO_START);
	ASSERT_STREQ(out,
		     succeed(spawn("ln -s /usr/bin/stkctl pstack; ./pstack %d",
				   pid))
			     ->out);
}

TEST(fixed_addresses)
{
	ASSERT_STACK("", start_asleep("known-fixed", "sleep"),
		     SLEEPER TO_START);
}

TEST(sleepers_are_not_woken)
{
	pid_t pid = start_asleep("known", "threads 20");
	long before = switches_of(pid);
	char *out = stkctl("pstack " STRICT_THREADS " %d", pid)->out;

	ASSERT_EQ(before, switches_of(pid));
	ASSERT_EQ(21, count_of(out, "(LWP "));
	ASSERT_TRUE(starts_with(out, "Thread 21 "));
	for (pid_t *tid = threads_of(pid); *tid; tid++)
		ASSERT_MATCH(thread_names(out, *tid),
			     *tid == pid ? SLEEPER TO_START :
					   SLEEPER "known_thread ");

	out = stkctl("pstack --group %d", pid)->out;
	ASSERT_TRUE(starts_with(out, "20 threads:\n"));
	ASSERT_EQ(2, count_of(out, "known_leaf"));
	ASSERT_EQ(21, check_json_lines(stkctl("pstack --json %d", pid)->out));
	ASSERT_EQ(20, count_folded(stkctl("pstack --folded %d", pid)->out,
				   ";known_thread;.*;pause(;|$)"));
}

TEST(kernel_frames_come_first)
{
	pid_t pid = start_asleep("known", "sleep");

	ASSERT_STACK("--kernel", pid,
		     "schedule .* pause known_sleep " KNOWN_PATH);
	ASSERT_MATCH(
		stkctl("tasks --user --pid %d", pid)->out,
		"^User Trace:\n(.*\n)? pause\\+0x[0-9a-f]+/0x[0-9a-f]+ \\[/.*libc.so.6\\]\n known_sleep\\+");
}

TEST(every_task)
{
	struct run *run;

	start_asleep("known", "threads 3");
	run = stkctl("tasks --user");
	ASSERT_GE(count_of(run->out, " known_thread+"), 3);
	ASSERT_LT(count_of(run->out, "User Trace:"),
		  count_of(run->out, "Call Trace:"));
}

TEST(running)
{
	pid_t pid = start_ready(NATIVE "known spin");

	WAIT_UNTIL(starts_with(names("", pid), "known_spin"));
	for (int i = 0; i < 5; i++)
		ASSERT_STACK("", pid, "^known_spin " KNOWN_PATH TO_START);
	kill(pid, SIGKILL);
}

TEST(through_the_vdso)
{
	pid_t pid = start_ready(NATIVE "known clock");
	char *out;

#ifdef __arm__
	kill(pid, SIGKILL);
	SKIP(return, "the vDSO of 32-bit ARM has no unwind tables");
#endif
	for (int i = 0; i < 8; i++) {
		WAIT_UNTIL(
			strstr(out = stkctl("pstack %d", pid)->out, "[vdso]"));
		ASSERT_MATCH(thread_names(out, pid),
			     "clock_gettime known_clock " KNOWN_PATH TO_START);
	}
	kill(pid, SIGKILL);
}

TEST(state_d)
{
	pid_t pid = start_asleep("known", "vfork");

	ASSERT_EQ('D', task_state(pid));
	ASSERT_STACK("", pid, "vfork known_vfork " KNOWN_PATH TO_START);
}

TEST(stopped_and_under_a_debugger)
{
	pid_t pid = start_asleep("known", "sleep");

	kill(pid, SIGSTOP);
	WAIT_UNTIL(task_state(pid) == 'T');
	ASSERT_STACK("", pid, SLEEPER TO_START);
	MUST(ptrace(PTRACE_SEIZE, pid, 0, 0));
	WAIT_UNTIL(task_state(pid) == 't');
	ASSERT_STACK("", pid, SLEEPER TO_START);
}

TEST(signal_frames)
{
	const char *stack = PAUSE
		"known_sleep known_handler <signal handler called> .*raise known_raise " KNOWN_PATH
			TO_START;

	ASSERT_STACK("", start_asleep("known", "signal"), stack);
	ASSERT_STACK("", start_asleep("known", "altstack"), stack);
}

TEST(deep_stack_is_whole_or_marked)
{
	pid_t pid = start_asleep("known", "deep 3000");
	struct run *run = stkctl_try("pstack --strict --stack-size 32K %d",
				     pid);

	ASSERT_EQ(3000, count_of(names("", pid), "known_descend"));
	ASSERT_EQ(3, run->status);
	ASSERT_MATCH(thread_names(run->out, pid),
		     "known_descend \\[stack cut\\] $");
	ASSERT_MATCH(run->err, "1 user stacks cut.*--stack-size");
}

TEST(corrupt_stack_is_cut)
{
	pid_t pid = start_asleep("known", "corrupt");

	ASSERT_MATCH(thread_names(stkctl("pstack %d", pid)->out, pid),
		     PAUSE "known_sleep known_corrupt .*\\[stack cut\\] $");
}

TEST(absent_page_is_reported)
{
	pid_t pid = start_asleep("known", "drop");
	struct run *run = stkctl("pstack %d", pid);

	ASSERT_MATCH(thread_names(run->out, pid),
		     "known_drop " KNOWN_PATH "(main )?"
		     "\\[stack cut: swapped out\\] $");
	ASSERT_MATCH(run->err, "1 user stacks cut");
}

/* Its /opt is its own, and the host has another program at that path. */
TEST(container)
{
	struct run *run = spawn("exec unshare -m -p -f sh -c 'cp " NATIVE
				"known . && mount -t tmpfs none /opt && "
				"mkdir " NATIVE " && mv known " NATIVE
				"waiters && exec " NATIVE "waiters sleep'");
	pid_t pid;

	WAIT_UNTIL(strstr(peek(run), "ready"));
	pid = atoi(succeed(spawn("pidof waiters"))->out);
	ASSERT_STACK("", wait_asleep(pid), SLEEPER TO_START);
}

TEST(file_that_was_replaced)
{
	pid_t pid;

	succeed(spawn("cp " NATIVE "known replaced"));
	pid = wait_asleep(start_ready("./replaced sleep"));
	succeed(spawn("rm replaced; cp " NATIVE "waiters replaced"));
	ASSERT_STACK("", pid, SLEEPER TO_START);
}

TEST(mini_debug_info)
{
	ASSERT_STACK("", start_asleep("known-mini", "sleep"), SLEEPER TO_START);
}

TEST(debug_file_by_build_id)
{
	pid_t pid = start_asleep("known-bare", "sleep");
	char *id = build_id_of(NATIVE "known");

	id = format("%.2s/%s", id, id + 2);
	ASSERT_STACK("", pid, PAUSE "\\?\\? \\?\\? \\?\\? \\?\\? ");
	succeed(spawn(
		"f=root/usr/lib/debug/.build-id/%s.debug; mkdir -p ${f%%/*}; cp " NATIVE
		"waiters $f",
		id));
	ASSERT_STACK("--sysroot root", pid, PAUSE "\\?\\? \\?\\? ");
	succeed(spawn("cp " NATIVE
		      "known.debug root/usr/lib/debug/.build-id/%s.debug",
		      id));
	ASSERT_STACK("--sysroot root", pid, SLEEPER TO_START);
}

TEST(lines_and_inlined_calls)
{
	const char *inlined =
		"0x[0-9a-f]+ in known_inlined \\(\\) at .*known.c:[0-9]+\n#[0-9]+ +known_inner \\(\\) at .*known.c:[0-9]+$";
	pid_t pid = start_asleep("known", "sleep");
	char *live = stkctl("pstack --lines %d", pid)->out;

	ASSERT_MATCH(live, inlined);
	stkctl("pstack -o plain.stk %d", pid);
	ASSERT_STREQ(stkctl("pstack %d", pid)->out,
		     stkctl("report plain.stk")->out);
	ASSERT_STREQ(live, stkctl("report --lines plain.stk")->out);
}

TEST(cplusplus_names)
{
	pid_t pid = start_asleep("waiters", "");

	ASSERT_EQ(3, count_of(stkctl("pstack " STRICT_THREADS " %d", pid)->out,
			      " in shop::Queue<int>::take(int) ()"));
}

TEST(generated_code)
{
	pid_t pid = start_asleep("known", "jit");
	char *stack = thread_names(stkctl("pstack %d", pid)->out, pid);

	ASSERT_MATCH(stack,
		     PAUSE "known_sleep LazyCompile:\\*made; at run time ");
#ifndef __arm__
	ASSERT_MATCH(stack, "run time known_jit " KNOWN_PATH TO_START);
#endif
	ASSERT_MATCH(stkctl("pstack --folded %d", pid)->out,
		     ";LazyCompile:\\*made\\\\x3b at run time;");
	succeed(spawn("echo damaged >>/tmp/perf-%d.map", pid));
	ASSERT_MATCH(stkctl("pstack %d", pid)->err, "line 3 of the perf map");
}

TEST(callers_that_generated_code_hides_are_counted)
{
#ifdef __arm__
	SKIP(return, "on 32-bit ARM a stack is cut at generated code");
#endif
	ASSERT_NO_MATCH(stkctl("pstack %d", start_asleep("known", "jit"))->err,
			"lack");
	ASSERT_MATCH(
		stkctl("pstack %d", start_asleep("known", "jit 2"))->err,
		"^stkctl: 1 or fewer user stacks lack a caller: .*frame pointer");
}

TEST(thin_recording_is_finished_by_the_full_build)
{
	pid_t pid = start_asleep("known", "threads 2");
	struct run *refused = finish(spawn("stkctl-thin pstack %d", pid));

	ASSERT_EQ(1, refused->status);
	ASSERT_MATCH(refused->err, "-o FILE");
	succeed(spawn("stkctl-thin pstack -o thin.stk %d", pid));
	ASSERT_STREQ(stkctl("pstack %d", pid)->out,
		     stkctl("report " STRICT_THREADS " thin.stk")->out);
}

TEST(held_mmap_lock_is_reported)
{
	pid_t holder;
	struct run *run;

	/* The child shares the gate that this opens. */
	fx(FX_SET_GATE, 0, 0);
	holder = MUST(fork());
	if (!holder)
		_exit(fx(FX_HOLD_MMAP_LOCK, 0, 0));
	WAIT_UNTIL(task_state(holder) == 'D');
	run = stkctl("pstack --kernel %d", holder);
	fx(FX_SET_GATE, 1, 0);
	ASSERT_MATCH(
		run->out,
		"fx_hold_mmap_lock.*\n(#.*\n)*\\[stack unreadable: mmap lock held\\]$");
	ASSERT_MATCH(run->err, "user stacks cut: .*mmap lock");
}

/* Neither registers nor mappings may come out. The kernel's frames do. */
static void check_denied(pid_t pid)
{
	struct run *run = stkctl("pstack --kernel %d", pid);

	if (!matches(run->out, "^Thread 1 .*\n(#.* from \\[kernel\\]\n)+"
			       "\\[stack unreadable: access denied\\]$") ||
	    !matches(run->err, "1 user stacks cut: .*ptrace access"))
		die("pstack was not refused");
	succeed(spawn(
		"stkctl-thin pstack -o denied.stk %d && ! grep -q libc denied.stk",
		pid));
	if (!strstr(stkctl_try("gostack %d", pid)->err, "ptrace access"))
		die("gostack was not refused");
}

TEST(needs_the_right_to_trace)
{
	pid_t pid = start_asleep("known", "sleep");

	MUST(prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE));
	check_denied(pid);
	/* This one has no more rights than stkctl. */
	ASSERT_STACK("", start_asleep("known", "sleep"), SLEEPER TO_START);
}

static int peek_error(pid_t pid)
{
	struct nl_msg *request = capture_request(STK_SINK_TABLE,
						 STK_MIN_BUFFER);

	nla_put_u32(request, STK_A_COLLECT, STK_COLLECT_USTACK);
	request = fd_request(STK_CMD_PEEK, open_capture(request));
	nla_put_u32(request, STK_A_TID, pid);
	nla_put_u64(request, STK_A_ADDRESS, 0);
	nla_put_u32(request, STK_A_COUNT, 1);
	return transact(request).error;
}

/* Landlock keeps even root from tracing what is outside its domain. */
TEST(security_modules_are_asked)
{
	const struct landlock_ruleset_attr rules = {
		.handled_access_fs = LANDLOCK_ACCESS_FS_MAKE_BLOCK
	};
	int ruleset = syscall(SYS_landlock_create_ruleset, &rules,
			      sizeof(rules), 0);
	pid_t pid;

	SKIP_UNLESS(ruleset >= 0, "this kernel has no Landlock");
	pid = start_asleep("known", "sleep");
	ASSERT_EQ(0, peek_error(pid));
	MUST(syscall(SYS_landlock_restrict_self, ruleset, 0));
	ASSERT_EQ(EACCES, peek_error(pid));
	check_denied(pid);
}

TEST(what_is_no_process)
{
	ASSERT_EQ(1, stkctl_try("pstack 4194303")->status);
	ASSERT_EQ(2, stkctl_try("pstack 12x")->status);
	ASSERT_MATCH(stkctl("pstack 2")->out,
		     " in kthreadd \\(\\) from \\[kernel\\]");
}

TEST_HARNESS_MAIN
