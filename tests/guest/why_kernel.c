// SPDX-License-Identifier: GPL-2.0
/* --why on the kernel's own code: one command, and an answer that fits on a screen. */
/* guest-parts: drivers */
#define NO_SHORTCUTS
#include "lib/driver.h"

#define NEED_DRIVER(name, is_there)                                    \
	do {                                                           \
		NEED_EVERY_FUNCTION();                                 \
		SKIP_UNLESS(has_full_build() &&                        \
				    exists("/sys/kernel/btf/vmlinux"), \
			    "there are no types");                     \
		load_drivers();                                        \
		SKIP_UNLESS(is_there, "this kernel has no " name);     \
	} while (0)

static void load_drivers(void)
{
	try_write("/sys/kernel/rcu_expedited", "1");
	finish(spawn(
		"for name in llc stp bridge crc16 crc32c_generic mbcache jbd2 ext4 loop; do "
		"insmod /lib/modules/$name.ko; done; brctl addbr br0"));
}

/* The line of the call in which the error arose. */
static const char *answer(const char *root, const char *program)
{
	const char *out =
		stkctl("funcgraph --why %s -- %s", root, program)->out;

	if (count_of(out, "\n") >= 20 || count_of(out, "arose here") != 1 ||
	    matches(out, "candidate|traced"))
		die("that is long, or unsure");
	return extract(out, "^(.*arose here.*)$");
}

TEST(adding_lo_to_a_bridge)
{
	NEED_DRIVER("bridge", exists("/sys/class/net/br0"));
	ASSERT_MATCH(answer("sock_ioctl", "brctl addif br0 lo"),
		     " br_add_if.* = -22 \\(EINVAL\\)");
}

TEST(mounting_zeros_as_ext4)
{
	NEED_DRIVER("ext4 on a loop device",
		    exists("/dev/loop0") &&
			    strstr(read_file("/proc/filesystems"), "ext4"));
	succeed(spawn(
		"dd if=/dev/zero of=zeros bs=1M count=2 && losetup /dev/loop0 zeros && mkdir -p disk"));
	ASSERT_MATCH(answer("path_mount", "mount -t ext4 /dev/loop0 disk"),
		     " _*ext4_(fill|load)_super.* = -22 \\(EINVAL\\)");
	succeed(spawn("losetup -d /dev/loop0"));
}

TEST(setting_an_mtu_that_is_too_large)
{
	NEED_DRIVER("bridge", exists("/sys/class/net/br0"));
	ASSERT_MATCH(
		answer("sock_ioctl", "ifconfig br0 mtu 70000"),
		" (dev|netif)_(set_mtu_ext|validate_mtu).* = -22 \\(EINVAL\\)");
}

TEST_HARNESS_MAIN
