// SPDX-License-Identifier: GPL-2.0
/* top as plain text, and on a terminal that tmux provides. */
/* guest-programs: native */
/* guest-packages: tmux libc-bin ncurses-base libcapstone4 */
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/guest.h"
#include "lib/native.h"

#define TMUX "LC_ALL=C.UTF-8 tmux -S /tmp/tmux.%d "
#define tmux(command, ...) succeed(spawn(TMUX command, getpid(), ##__VA_ARGS__))

static char *await_screen(const char *regex)
{
	char *screen;

	WAIT_UNTIL(matches(screen = tmux("capture-pane -p")->out, regex));
	return screen;
}

/* The shell in the pane notes the terminal's modes before and after, and then stays. */
static void open_pane(const char *command)
{
	mkdir("/dev/pts", 0755);
	mount("devpts", "/dev/pts", "devpts", 0, NULL);
	tmux("-f /dev/null new-session -d -x 100 -y 24 'trap : INT; stty -g >before; echo earlier; %s; echo status $?; stty -g >after; echo finished; sleep 1000'",
	     command);
}

/* When it resizes, tmux may move a row of the alternate screen in front of the first line. */
static void check_restored(struct __test_metadata *_metadata, bool was_resized)
{
	ASSERT_MATCH(
		await_screen("^finished"),
		format("%searlier\n(stkctl: .*\n)*stkctl: [0-9]+ events, 0 lost\n(stkctl: .*\n)*status 0$",
		       was_resized ? "" : "^"));
	ASSERT_STREQ(read_file("before"), read_file("after"));
	ASSERT_STREQ(
		"0 1 0\n",
		tmux("display -p '#{alternate_on} #{cursor_flag} #{keypad_flag}'")
			->out);
	tmux("kill-server");
	umount2("/dev/pts", MNT_DETACH);
}

TEST(plain_text_when_piped)
{
	struct run *run;
	pid_t pid;

	NEED(EVENT_USTACK);
	pid = start_ready(NATIVE "work crowd");
	run = stkctl("top -p %d -F 97 -i 0.5 -D 1.2", pid);
	ASSERT_NO_MATCH(run->out, "\033");
	ASSERT_GE(count_of(run->out, " samples\n"), 2);
	ASSERT_MATCH(
		run->out,
		"^# [0-9]+ samples\n.*FUNCTION\n *([5-9][0-9]|100)\\.[0-9]{2}% .* work +work_spin$");

	run = stkctl("top -p %d -F 97 -D 1 -o top.stk", pid);
	ASSERT_EQ(run->events,
		  (long)json_sum(stkctl("report --json top.stk")->out,
				 "\"sum\"", "value"));
}

TEST(keys_a_resize_and_the_end)
{
	pid_t pid;
	char *screen;

	NEED(EVENT_USTACK);
	pid = start_ready(NATIVE "work crowd");
	open_pane(format("stkctl top -F 97 -p %d", pid));
	await_screen("FUNCTION\n.* work +work_spin$");

	tmux("send-keys c");
	await_screen("CALLERS\n.*  work_spin\n.*    work_thread$");
	tmux("send-keys a");
	screen = await_screen("^# work_spin ");
	ASSERT_MATCH(screen, "work\\.c:[0-9]+");
	ASSERT_MATCH(screen, "^ *[0-9.]+% +[0-9]+  \\+0x[0-9a-f]+ +[a-z]");

	tmux("resize-window -x 12 -y 2");
	await_screen("^# [0-9]+ sa.*\nc: callers$");
	tmux("resize-window -x 130 -y 40");
	tmux("send-keys Left");
	screen = await_screen("FUNCTION\n.* work +work_spin$");
	ASSERT_MATCH(screen, "^(.*\n){39}c: callers.*choose");

	tmux("send-keys q");
	check_restored(_metadata, true);
}

TEST(the_kernel_and_ctrl_c)
{
	struct fx_thread *busy;

	NEED(CLOCK);
	busy = fx_start_on(1, 1, FX_BUSY, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == 1);
	open_pane(format("stkctl top -K -F 97 --tid %d", busy->tid));
	await_screen("FUNCTION\n.* \\[stk_fixture\\] +fx_busy$");
	tmux("send-keys a");
	await_screen("^# fx_busy \\[stk_fixture\\](.*\n)*.*  \\+0x0 +[a-z]");
	tmux("send-keys C-c");
	check_restored(_metadata, false);
	fx_release(busy, 1);
}

TEST(the_thin_build_says_what_it_lacks)
{
	struct run *run = finish(spawn("exec stkctl-thin annotate a.stk main"));

	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "thin.*full build");
	NEED(CLOCK);
	open_pane("stkctl-thin top -K -F 20 -D 0.5 -E 2");
	ASSERT_MATCH(await_screen("^finished"),
		     "plain text.*thin(.*\n)*# [0-9]+ samples$");
	tmux("kill-server");
	umount2("/dev/pts", MNT_DETACH);
}

TEST_HARNESS_MAIN
