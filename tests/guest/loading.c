// SPDX-License-Identifier: GPL-2.0
/* stkctl loads an installed module by itself, and says what to do when the kernel refuses. */
/* guest-packages: kmod */
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "lib/guest.h"

#define SECURITY "/sys/kernel/security"
#define SIG_ENFORCE "/sys/module/module/parameters/sig_enforce"

static char *directory(void)
{
	return format("/lib/modules/%s",
		      extract(read_file("/proc/sys/kernel/osrelease"),
			      "^(.+)$"));
}

/* kmod's links name /bin, which in a guest is busybox's. */
static void install_and_unload(void)
{
	succeed(spawn(
		"ln -sf /usr/bin/kmod /bin; d=%s; mkdir -p $d && cp /lib/modules/stk.ko $d && /usr/sbin/depmod",
		directory()));
	if (exists("/sys/module/stk"))
		unload_module("stk");
}

static void check_refused(struct __test_metadata *_metadata, const char *cure)
{
	struct run *run = stkctl_try("tasks --pid 1");

	ASSERT_EQ(1, run->status);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, cure);
	ASSERT_FALSE(exists("/sys/module/stk"));
}

TEST(one_that_is_not_installed)
{
	unload_module("stk");
	check_refused(_metadata, "nor installed.*stk-dkms.*insmod");
}

TEST(several_at_once)
{
	struct run *runs[3];

	install_and_unload();
	for (int i = 0; i < COUNT_OF(runs); i++)
		runs[i] = spawn("exec stkctl%s tasks --pid 1",
				i ? "" : "-thin");
	for (int i = 0; i < COUNT_OF(runs); i++)
		ASSERT_MATCH(succeed(runs[i])->out, "^task:");
}

static long sleeps_of(pid_t pid)
{
	return atol(extract(read_file(format("/proc/%d/status", pid)),
			    "^voluntary_ctxt_switches:\t([0-9]+)"));
}

/* A real load is too short to meet at will, so a file stands in for the list. */
TEST(one_that_someone_else_is_loading)
{
	struct run *run;

	succeed(spawn("rm -rf %s", directory()));
	if (exists("/sys/module/stk"))
		unload_module("stk");
	write_file("/tmp/modules", "stk 4096 1 - Loading 0x0 (O+)\n");
	MUST(unshare(CLONE_NEWNS));
	MUST(mount("/tmp/modules", "/proc/modules", NULL, MS_BIND, NULL));
	run = spawn("exec stkctl tasks --pid 1");
	/* Only its polling sleeps that often. */
	WAIT_UNTIL(sleeps_of(run->pid) > 50);
	load_module("stk");
	MUST(umount2("/proc/modules", MNT_DETACH));
	ASSERT_MATCH(succeed(run)->out, "^task:");
}

TEST(never_for_another_user)
{
	install_and_unload();
	MUST(setuid(NOBODY));
	check_refused(_metadata, "not loaded.*as root");
}

TEST(a_broken_one)
{
	install_and_unload();
	succeed(spawn("truncate -s 5000 %s/stk.ko", directory()));
	check_refused(_metadata, "did not load: .*(format|Invalid).*dmesg");
}

static bool lock_down(void)
{
	mount("securityfs", SECURITY, "securityfs", 0, NULL);
	try_write(SECURITY "/lockdown", "integrity");
	return matches(read_file(SECURITY "/lockdown"), "\\[[ic]");
}

static void check_forbidden(struct __test_metadata *_metadata, struct run *run)
{
	ASSERT_EQ(1, finish(run)->status);
	ASSERT_MATCH(run->err, "lockdown.* forbids tracing");
}

/* The rest can't be undone. */
TEST(lockdown_after_loading)
{
	struct stk_hook hook = { symbol_address("fx_leaf"),
				 .kind = STK_HOOK_ENTRY };
	struct pollfd file = { .events = POLLIN };
	const struct stk_ring_control *ring;
	struct run *running[3], *run;
	uint32_t head;

	load_module("stk");
	NEED(ENTRY);
	SKIP_UNLESS(lock_down(), "this kernel has no lockdown");
	ASSERT_MATCH(stkctl("tasks --pid 1")->out, "^task:");
	running[0] = capture("trace fx_leaf");
	running[1] = capture("profile");
	running[2] = capture("watch --when 'load > 9999' --dir firings");
	file.fd = open_capture(capture_request(STK_SINK_RING, 1 << 16));
	ring = mmap(NULL, getpagesize() + (1 << 16), PROT_READ | PROT_WRITE,
		    MAP_SHARED, file.fd, 0);
	ASSERT_NE(MAP_FAILED, ring);
	start_capture(file.fd, hook);
	pin(0, 0);
	fx(FX_CALLERS, 1, 0);
	head = ring->head;
	ASSERT_NE(0, head);

	write_file(SECURITY "/lockdown", "confidentiality");
	run = spawn("exec stkctl tasks -o -");
	check_forbidden(_metadata, run);
	ASSERT_STREQ("", run->out);
	for (int i = 0; i < COUNT_OF(running); i++)
		check_forbidden(_metadata, running[i]);
	for (int cmd = STK_CMD_CAPTURE_NEW; cmd < __STK_CMD_END; cmd++) {
		if (cmd == STK_CMD_STOP || cmd == STK_CMD_MARK ||
		    cmd == STK_CMD_TASKS)
			continue;
		ASSERT_THAT(transact(fd_request(cmd, file.fd)).error == EPERM,
			    "command %d", cmd);
	}

	/* A ring that is mapped already gets nothing more. */
	WAIT_UNTIL(poll(&file, 1, 0) == 1);
	fx(FX_CALLERS, 1, 0);
	ASSERT_EQ(head, __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE));
	ASSERT_EQ(-1, read(file.fd, &head, sizeof(head)));
	ASSERT_EQ(EPERM, errno);
}

TEST(under_lockdown)
{
	install_and_unload();
	SKIP_UNLESS(lock_down(), "this kernel has no lockdown");
	check_refused(_metadata, "mokutil --import.*sign-file");
}

TEST(where_signatures_are_enforced)
{
	install_and_unload();
	/* Old kernels have the parameter even without CONFIG_MODULE_SIG. */
	SKIP_UNLESS(symbol_address("mod_verify_sig") &&
			    try_write(SIG_ENFORCE, "1"),
		    "this kernel checks no signatures");
	check_refused(_metadata, "mokutil --import.*sign-file");
}

TEST_HARNESS_MAIN
