// SPDX-License-Identifier: GPL-2.0
/* A program on FUSE has its names, and nothing hangs if the server stalls. */
/* guest-programs: native */
#include "lib/fuse.h"
#include "lib/guest.h"
#include "lib/native.h"

#define MOUNT "/tmp/remote"
#define PROGRAM MOUNT "/program"
#define STALLED \
	"frames in " PROGRAM " have no names: its file system does not answer"

#define MOUNT_AS(server, source, user)                                    \
	struct fuse_server *server =                                      \
		fuse_mount(MOUNT, NATIVE source,                          \
			   format("user_id=%d,group_id=%d", user, user)); \
	SKIP_UNLESS(server, "this kernel has no FUSE")

TEST(names_come_from_a_copy)
{
	MOUNT_AS(server, "known", 0);
	pid_t pid = wait_asleep(start_ready(PROGRAM " sleep"));
	char *out = stkctl("pstack --strict %d", pid)->out;

	ASSERT_MATCH(thread_names(out, pid), "known_sleep " KNOWN_PATH "main ");
	succeed(spawn("stkctl-thin pstack -o thin.stk %d", pid));
	ASSERT_STREQ(out, stkctl("report thin.stk")->out);

	/* This one finds the file by its path. */
	server->stalls = true;
	ASSERT_MATCH(stkctl("report thin.stk")->err, "no copy of " PROGRAM);
	ASSERT_GT(server->unanswered, 0);
}

TEST(copying_is_not_counted_as_the_program)
{
	NEED(EVENT_USTACK);
	NEED(OFFSPRING);
	MOUNT_AS(server, "known", 0);
	struct run *run = capture("stackcount -i 0.1 vfs_write -- " PROGRAM
				  " sleep");

	WAIT_UNTIL(strstr(peek(run), "main"));
	ASSERT_GT(server->flushes, 0);
	ASSERT_EQ(1, stop(run)->events);
}

TEST(pstack_leaves_a_stalled_file_unnamed)
{
	MOUNT_AS(server, "known", 0);
	pid_t pid = wait_asleep(start_ready(PROGRAM " sleep"));
	struct run *run;

	server->stalls = true;
	run = stkctl("pstack %d", pid);
	ASSERT_GT(server->unanswered, 0);
	ASSERT_MATCH(thread_names(run->out, pid),
		     "pause \\?\\? \\[stack cut\\] $");
	ASSERT_MATCH(run->err, STALLED);
	ASSERT_MATCH(run->err, "1 user stacks cut: .*could not be read");
}

/* What still waits for the server must not hold the capture, not even through a ring. */
TEST(a_capture_ends_beside_a_stalled_file)
{
	NEED(EVENT_USTACK);
	NEED(CLOCK);
	MOUNT_AS(server, "known", 0);
	pid_t pid = start_ready(PROGRAM " spin");
	char *before = armed_hooks();
	struct run *run;

	server->stalls = true;
	run = capture("profile --each -o run.stk -p %d", pid);
	WAIT_UNTIL(strstr(peek_errors(run), STALLED));
	stop_lossy(run);
	kill(pid, SIGKILL);
	ASSERT_GT(run->events, 0);
	WAIT_UNTIL(!strcmp(before, armed_hooks()));
}

TEST(a_mount_that_keeps_root_out_is_not_entered)
{
	MOUNT_AS(server, "known", NOBODY);
	pid_t pid = MUST(fork());
	struct run *run;

	if (!pid) {
		close(STDOUT_FILENO);
		if (!setgid(NOBODY) && !setuid(NOBODY))
			execl(PROGRAM, PROGRAM, "sleep", NULL);
		_exit(1);
	}
	WAIT_UNTIL(strstr(read_file(format("/proc/%d/maps", pid)), "libc"));
	run = stkctl("pstack %d", wait_asleep(pid));
	kill(pid, SIGKILL);
	ASSERT_EQ(1, server->opens);
	ASSERT_MATCH(run->err, "have no names: permission denied.*allow_other");
}

TEST_HARNESS_MAIN
