// SPDX-License-Identifier: GPL-2.0
/* jstack gets a JVM's dump, or says why not, and leaves the process unharmed. */
/* guest-programs: java */
/* guest-timeout: 2400 */
#include <glob.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "lib/guest.h"

#define PATIENT "--timeout 120 "
/* For a wait that must run out, but only after it has got to its last step. */
#define BRIEF "--timeout 10 "

/* What starts soonest under emulation. */
#define JAVA_OPTIONS "-Xint -XX:+UseSerialGC -Xmx32m -cp /usr/share/javafix"

#define NEED_JAVA() \
	SKIP_UNLESS(sizeof(long) == 8, "32-bit ARM guests get no JVM")

static char *java_command(const char *options)
{
	glob_t found;

	if (glob("/opt/jdk/bin/java", 0, NULL, &found) &&
	    glob("/usr/lib/jvm/*/bin/java", 0, NULL, &found))
		die("this guest has no JVM");
	return format("exec %s " JAVA_OPTIONS " %s Fixture", found.gl_pathv[0],
		      options);
}

static struct run *wait_ready(struct run *jvm)
{
	WAIT_UNTIL(strstr(peek(jvm), "ready\n") || has_ended(jvm));
	if (!jvm->pid)
		die("the JVM ended with status %d", jvm->status);
	return jvm;
}

static struct run *start_jvm(const char *options)
{
	return wait_ready(spawn("%s", java_command(options)));
}

static char *socket_of(pid_t pid)
{
	return format("/tmp/.java_pid%d", pid);
}

static char *trigger_of(pid_t pid)
{
	return format("/tmp/.attach_pid%d", pid);
}

static char *status_of(pid_t pid)
{
	return read_file(format("/proc/%d/status", pid));
}

static pid_t thread_named(pid_t pid, const char *name)
{
	glob_t found;

	if (glob(format("/proc/%d/task/*/comm", pid), 0, NULL, &found))
		die("process %d has no threads", pid);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (starts_with(read_file(found.gl_pathv[i]), name))
			return atoi(
				extract(found.gl_pathv[i], "task/([0-9]+)"));
	}
	die("process %d has no thread '%s'", pid, name);
}

static void check(const char *text, const char *regex)
{
	if (!matches(text, regex))
		die("no /%s/ in: %.400s", regex, text);
}

static void check_unharmed(pid_t pid)
{
	check(status_of(pid), "^State:.[^ZX]");
	/* SIGQUIT is the bit of value 4. */
	check(status_of(pid), "^ShdPnd:.[0-9a-f]*[0-389ab]$");
	if (exists(trigger_of(pid)))
		die("the trigger file was left behind");
}

static char *check_dump(struct run *run)
{
	check(run->out, "^Full thread dump ");
	check(run->out, "^\tat Fixture.inner.*\n\tat Fixture.outer");
	return run->out;
}

static char *expect_dump(const char *options, pid_t pid)
{
	struct run *run = stkctl("jstack " PATIENT "%s %d", options, pid);

	check_unharmed(pid);
	return check_dump(run);
}

static void expect_fallback(const char *options, pid_t pid, const char *why)
{
	struct run *run = stkctl_try("jstack %s %d", options, pid);

	if (run->status != 1)
		die("status %d, not 1", run->status);
	check(run->err, format("^stkctl: no Java stacks from process %d: .*%s",
			       pid, why));
	check(run->err, "printed the native stacks instead");
	check(run->out, format("\\<%d\\>", pid));
	check_unharmed(pid);
}

static void expect_fallback_while_stopped(pid_t pid)
{
	MUST(kill(pid, SIGSTOP));
	WAIT_UNTIL(task_state(pid) == 'T');
	expect_fallback(PATIENT, pid, "it is stopped");
	MUST(kill(pid, SIGCONT));
	WAIT_UNTIL(task_state(pid) != 'T');
}

static void hold(pid_t tid)
{
	MUST(ptrace(PTRACE_SEIZE, tid, NULL, NULL));
	MUST(ptrace(PTRACE_INTERRUPT, tid, NULL, NULL));
	MUST(waitpid(tid, NULL, __WALL));
}

static void release(pid_t tid)
{
	MUST(ptrace(PTRACE_DETACH, tid, NULL, NULL));
}

TEST(what_is_no_jvm_gets_no_signal)
{
	struct run *run = spawn("echo ready; exec sleep 1000");

	expect_fallback(PATIENT, wait_ready(run)->pid, "it is no JVM");

	run = stkctl_try("jstack 4194303");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "no process 4194303");
	ASSERT_EQ(2, stkctl_try("jstack")->status);
	ASSERT_EQ(2, stkctl_try("jstack --timeout 0 1")->status);
}

TEST(a_jvm_gives_its_dump)
{
	struct run *jvm;
	char *dump;

	NEED_JAVA();
	jvm = start_jvm("");
	dump = expect_dump("", jvm->pid);
	ASSERT_MATCH(dump, "^\"odd\\\\x1b\\[2J\\\\x0dname\"");
	ASSERT_NO_MATCH(dump, "ownable synchronizers");
	ASSERT_MATCH(expect_dump("-l", jvm->pid),
		     "ownable synchronizers:\n\t- .*ReentrantLock");
	check_dump(stkctl("jstack " PATIENT "%d",
			  thread_named(jvm->pid, "holder")));

	/* These versions make a new socket when they are asked to. */
	MUST(unlink(socket_of(jvm->pid)));
	expect_dump("", jvm->pid);

	unload_module("stk");
	check_dump(succeed(
		spawn("exec stkctl-thin jstack " PATIENT "%d", jvm->pid)));
	load_module("stk");
	ASSERT_STREQ("ready\n", peek(jvm));
}

TEST(a_jvm_that_is_held_up_gives_native_stacks)
{
	struct run *jvm;
	pid_t pid, tid;

	NEED_JAVA();
	jvm = start_jvm("");
	pid = jvm->pid;
	tid = thread_named(pid, "VM Thread");

	expect_fallback_while_stopped(pid);
	hold(tid);
	expect_fallback(PATIENT, pid, "debugger");
	release(tid);

	if (!mkdir(CGROUP "cold", 0755) &&
	    exists(CGROUP "cold/cgroup.freeze")) {
		write_file(CGROUP "cold/cgroup.procs", format("%d", pid));
		write_file(CGROUP "cold/cgroup.freeze", "1");
		expect_fallback(PATIENT, pid, "frozen");
		write_file(CGROUP "cold/cgroup.freeze", "0");
	}

	/* The same once it listens. Without this thread there is no safepoint. */
	expect_dump("", pid);
	expect_fallback_while_stopped(pid);
	hold(tid);
	expect_fallback(BRIEF, pid, "hung");
	release(tid);
	expect_dump("", pid);
	ASSERT_STREQ("ready\n", peek(jvm));
}

TEST(with_xrs_only_its_own_socket_is_used)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int sock, peer;
	pid_t pid;
	char byte;

	NEED_JAVA();
	pid = start_jvm("-Xrs")->pid;
	WAIT_UNTIL(exists(socket_of(pid)));
	expect_dump("", pid);
	MUST(unlink(socket_of(pid)));
	expect_fallback(BRIEF, pid, "socket was deleted");

	sock = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	strcpy(address.sun_path, socket_of(pid));
	MUST(bind(sock, (struct sockaddr *)&address, sizeof(address)));
	MUST(listen(sock, 1));
	expect_fallback(PATIENT, pid, "another process");
	peer = MUST(accept(sock, NULL, NULL));
	ASSERT_EQ(0, read(peer, &byte, 1));
}

TEST(disabled_attach_is_seen_without_a_signal)
{
	struct run *jvm;

	NEED_JAVA();
	jvm = start_jvm("-XX:+DisableAttachMechanism");
	expect_fallback(PATIENT, jvm->pid,
			"it runs with -XX:.DisableAttachMechanism");
	ASSERT_STREQ("ready\n", peek(jvm));
}

TEST(the_trigger_goes_however_the_wait_ends)
{
	struct run *run;
	pid_t pid;

	NEED_JAVA();
	/* Without its counters, nothing tells that it will never listen. */
	pid = start_jvm("-XX:+DisableAttachMechanism -XX:-UsePerfData")->pid;
	expect_fallback(BRIEF, pid, "has not opened its socket");

	run = spawn("exec stkctl jstack --timeout 1h %d", pid);
	WAIT_UNTIL(exists(trigger_of(pid)));
	finish(send_signal(run, SIGKILL));
	WAIT_UNTIL(!exists(trigger_of(pid)));
}

TEST(a_jvm_that_is_starting_survives)
{
	struct run *jvm;

	NEED_JAVA();
	jvm = spawn("%s", java_command(""));
	WAIT_UNTIL(strstr(read_file(format("/proc/%d/maps", jvm->pid)),
			  "libjvm.so"));
	ASSERT_MATCH(stkctl("jstack " PATIENT "%d", jvm->pid)->out,
		     "^Full thread dump ");
	check_unharmed(wait_ready(jvm)->pid);
}

/* Runs as process 1, with a /tmp of its own, as a root who is nobody outside. */
static int enter_container(void *command)
{
	MUST(mount("tmp", "/tmp", "tmpfs", 0, NULL));
	MUST(mount("proc", "/proc", "proc", 0, NULL));
	MUST(chdir("/"));
	MUST(setgroups(0, NULL));
	MUST(setgid(NOBODY));
	MUST(setuid(NOBODY));
	MUST(prctl(PR_SET_DUMPABLE, 1));
	MUST(unshare(CLONE_NEWUSER));
	write_file("/proc/self/setgroups", "deny");
	write_file("/proc/self/uid_map", format("0 %d 1", NOBODY));
	write_file("/proc/self/gid_map", format("0 %d 1", NOBODY));
	MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
	return execl("/bin/sh", "sh", "-c", command, NULL);
}

TEST(a_jvm_in_a_container_gives_its_dump)
{
	const size_t stack_size = 1 << 20;
	char *tmp;
	pid_t pid;

	NEED_JAVA();
	pid = MUST(clone(enter_container, zeroed(stack_size) + stack_size,
			 CLONE_NEWNS | CLONE_NEWPID | SIGCHLD,
			 format("%s >/tmp/out", java_command(""))));
	tmp = format("/proc/%d/root/tmp", pid);
	WAIT_UNTIL(strstr(read_file(format("%s/out", tmp)), "ready\n") ||
		   task_state(pid) == 'Z');
	expect_dump("", pid);
	ASSERT_TRUE(exists(format("%s/.java_pid1", tmp)));
	ASSERT_FALSE(exists(format("%s/.attach_pid1", tmp)));
	ASSERT_FALSE(exists(socket_of(1)));
}

TEST_HARNESS_MAIN
