// SPDX-License-Identifier: GPL-2.0
/* --symbols: a kernel without kallsyms gets names from its own files, and from no others. */
/* guest-programs: native */
/* guest-parts: stkctl-full symbols */
#include "lib/guest.h"
#include "lib/native.h"

#define MAP "/boot/System.map"
#define VMLINUX "/boot/vmlinux"
#define NEED_NO_KALLSYMS() \
	SKIP_UNLESS(!exists(KALLSYMS), "this kernel has kallsyms")

#define OFFSET "\\+0x[0-9a-f]+/0x[0-9a-f]+ "
#define IN_FIXTURE "\\[unknown\\]" OFFSET "\\[stk_fixture\\]\n"

#define thin(...) succeed(spawn("exec stkctl-thin " __VA_ARGS__))
#define full(...) succeed(spawn("exec stkctl-full " __VA_ARGS__))

/* Writes the kernel's map as "moved", with all from the function @first on at a @distance. */
static void move_map(const char *first, unsigned long distance)
{
	FILE *from = fopen(exists(MAP) ? MAP : KALLSYMS, "r"),
	     *to = fopen("moved", "w");
	int digits = 2 * sizeof(long);
	bool moves = false;
	char line[1024], *rest;

	while (fgets(line, sizeof(line), from)) {
		unsigned long address = strtoull(line, &rest, 16);

		moves = moves || (!strncmp(rest + 3, first, strlen(first)) &&
				  rest[3 + strlen(first)] == '\n');
		if (!strchr(line, '[') && rest > line)
			fprintf(to, "%0*lx%s", digits,
				address + (moves ? distance : 0), rest);
	}
	fclose(from);
	MUST(fclose(to));
}

static void assert_refused(struct __test_metadata *_metadata,
			   const char *command, const char *why)
{
	struct run *run = finish(spawn("%s", command));

	ASSERT_EQ(1, run->status);
	ASSERT_STREQ("", run->out);
	ASSERT_MATCH(
		run->err,
		format("is not of the .*: .*%s.*; give the System.map or vmlinux",
		       why));
}

static pid_t sleeper(void)
{
	pid_t pid = spawn("exec sleep 1000")->pid;

	WAIT_UNTIL(
		!strcmp(read_file(format("/proc/%d/comm", pid)), "sleep\n") &&
		task_state(pid) == 'S');
	return pid;
}

TEST(the_right_map_is_taken_and_another_is_refused)
{
	pid_t pid = sleeper();

	move_map("schedule", 0);
	ASSERT_MATCH(
		task_of(dump_of(thin("tasks --pid %d --symbols moved", pid)),
			pid)
			.frames,
		"schedule" OFFSET "do_nanosleep" OFFSET);
	thin("tasks --pid %d -o tasks.stk", pid);
	ASSERT_MATCH(thin("report --symbols moved tasks.stk")->out,
		     "^ do_nanosleep\\+");

	move_map("seq_read", 16);
	assert_refused(_metadata, "stkctl-thin tasks --symbols moved",
		       "it would put");
	assert_refused(_metadata, "stkctl-thin profile -K -D 1 --symbols moved",
		       "it would put");
	assert_refused(_metadata,
		       "stkctl-thin report --symbols moved tasks.stk",
		       "it would put");
	assert_refused(_metadata, "stkctl-thin flame --symbols moved tasks.stk",
		       "it would put");
}

TEST(without_a_file_it_says_what_to_give)
{
	struct run *run;

	NEED_NO_KALLSYMS();
	run = thin("tasks --pid %d", sleeper());
	ASSERT_MATCH(run->err, "has no kallsyms.* --symbols");
	ASSERT_NO_MATCH(run->out, "schedule");
	ASSERT_MATCH(thin("doctor")->out, "^part +symbols: .*--symbols");
	run = stkctl_try("tasks --chains --symbols " MAP);
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "needs CONFIG_KALLSYMS");
}

TEST(stacks_are_whole_through_a_module)
{
	struct fx_thread *parked;
	struct run *run;

	NEED_NO_KALLSYMS();
	parked = fx_park(1, 'D');
	for (int round = 0; round < 2; round++) {
		run = thin("tasks --tid %d --symbols " MAP, parked->tid);
		ASSERT_MATCH(run->out,
			     "^ __schedule\\+.*\n schedule\\+.*\n( " IN_FIXTURE
			     "){4}( vfs_ioctl.*\n)? (__se_)?sys_ioctl\\+.*\n");
		ASSERT_MATCH(run->out, "^ ret_fast_syscall\\+0x0/");
		ASSERT_NO_MATCH(run->err, "cut|no names");
		/* The fixture is now older than stk. */
		unload_module("stk");
		load_module("stk");
	}
	fx_release(parked, 1);
	ASSERT_NO_MATCH(thin("tasks --symbols " MAP)->out,
			"^ \\[unknown\\]$|stack cut");
}

TEST(live_and_later_and_both_files_agree)
{
	char *live;
	pid_t pid;

	NEED_NO_KALLSYMS();
	pid = sleeper();
	live = thin("tasks --pid 2,%d --folded --symbols " MAP, pid)->out;
	ASSERT_MATCH(
		live,
		"^sleep;ret_fast_syscall;.*;do_nanosleep;schedule;__schedule 1$");
	ASSERT_MATCH(live,
		     "^kthreadd;ret_from_fork;kthreadd;schedule;__schedule 1$");
	ASSERT_STREQ(
		live,
		full("tasks --pid 2,%d --folded --symbols " VMLINUX, pid)->out);

	thin("tasks --pid 2,%d -o bare.stk", pid);
	ASSERT_STREQ(live,
		     thin("report --folded --symbols " MAP " bare.stk")->out);
	ASSERT_STREQ(
		live,
		full("report --folded --symbols " VMLINUX " bare.stk")->out);
	thin("tasks --pid 2,%d -o named.stk --symbols " MAP, pid);
	ASSERT_STREQ(live, full("report --folded named.stk")->out);
}

TEST(hidden_addresses_stay_hidden)
{
	struct run *run;
	pid_t pid;

	NEED_NO_KALLSYMS();
	pid = sleeper();
	write_file("/proc/sys/kernel/kptr_restrict", "2");
	thin("tasks --pid %d -o hidden.stk --symbols " MAP, pid);
	write_file("/proc/sys/kernel/kptr_restrict", "0");
	ASSERT_MATCH(thin("report hidden.stk")->out, "^ do_nanosleep\\+");
	run = finish(spawn("grep -c schedule_timeout:0x hidden.stk"));
	ASSERT_STREQ("0\n", run->out);
}

TEST(a_profile_has_whole_stacks)
{
	struct run *run;
	long all;

	NEED_NO_KALLSYMS();
	run = wait_armed(spawn(
		"exec stkctl-thin profile -K --folded --pid %d --symbols " MAP,
		getpid()));
	for (int i = 0; i < 40; i++)
		fx(FX_TREE, 50000, 0);
	stop(run);
	all = count_folded(run->out, "\\[unknown\\]");
	ASSERT_GT(all, 20);
	ASSERT_EQ(all,
		  count_folded(
			  run->out,
			  ";ret_fast_syscall;[_a-z]*sys_ioctl;.*\\[unknown\\]"));

	/* Many of these samples are in the entry code, which has no caller. */
	run = thin("profile -K --folded --symbols " MAP
		   " -- dd if=/dev/zero of=/dev/null bs=1 count=300000");
	ASSERT_MATCH(run->out, "^dd;vector_swi [0-9]+$");
	ASSERT_NO_MATCH(run->out, ";.*;(vector_swi|local_restart)");
	ASSERT_NO_MATCH(run->err, "cut");

	/* An emulator may take no interrupt inside so short a call. */
	run = thin("profile -K --folded --symbols " MAP
		   " -- dd if=/dev/zero of=/dev/null bs=4M count=1000");
	ASSERT_GT(count_folded(run->out,
			       "^dd;ret_fast_syscall;[_a-z]*sys_read;"),
		  5);
	ASSERT_NO_MATCH(run->out, ";.*;(vector_swi|local_restart)");
	ASSERT_NO_MATCH(run->err, "cut");
}

TEST(pstack)
{
	char *out;
	pid_t pid;

	NEED_NO_KALLSYMS();
	pid = wait_asleep(start_ready(NATIVE "known threads 2"));
	thin("pstack --kernel -o threads.stk %d", pid);
	out = full("report --symbols " MAP " threads.stk")->out;
	ASSERT_MATCH(thread_names(out, pid),
		     "^__schedule schedule .*" KNOWN_PATH "main ");
}

TEST(watch)
{
	NEED_NO_KALLSYMS();
	sleeper();
	thin("watch --when 'sys >= 0' --count 1 --dir /tmp/fired --symbols " MAP);
	ASSERT_MATCH(thin("report /tmp/fired/*.stk")->out,
		     "^ +do_nanosleep\\+");
}

TEST(the_kernels_log)
{
	const char *sleeping =
		"^sleep;ret_fast_syscall;.*;do_nanosleep;schedule;__schedule [0-9]+$";
	char *out;

	NEED_NO_KALLSYMS();
	sleeper();
	load_module("stk_show");
	unload_module("stk_show");
	succeed(spawn("dmesg >log"));
	ASSERT_MATCH(full("flame --folded log")->out, "^sleep;0x");
	out = full("flame --folded --symbols " MAP " log")->out;
	ASSERT_MATCH(out, sleeping);
	ASSERT_NO_MATCH(out, ";0xc");
	ASSERT_STREQ(out,
		     full("flame --folded --symbols " VMLINUX " log")->out);

	move_map("seq_read", 1024);
	assert_refused(_metadata,
		       "stkctl-full flame --folded --symbols moved log",
		       "would be in schedule");
}

TEST_HARNESS_MAIN
