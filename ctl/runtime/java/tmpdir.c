// SPDX-License-Identifier: GPL-2.0
/* Handles a JVM's socket, trigger and counters, in its root and as its user. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/java/tmpdir.h"
#include "util/file.h"

#define SOCKET_NAME ".java_pid%d"
#define TRIGGER_NAME ".attach_pid%d"
#define NAME_SIZE 32

/* The most that -XX:PerfDataMemorySize allows. */
#define MAX_COUNTERS_SIZE (2 << 20)

#define DIRECTORY (O_PATH | O_DIRECTORY | O_CLOEXEC)

/* Its /tmp may be a link, which must not lead out of its root. */
static int enter_tmp(const struct jvm *jvm)
{
	int our_root __free(fd) = open("/", DIRECTORY);
	bool confined;
	int tmp __free(fd) = -1;
	char byte;

	if (our_root < 0)
		return fail("cannot open /: %m");
	if (fchdir(jvm->proc) || chdir("root"))
		return fail("cannot enter its root: %m");
	/* Only root has privileges that a link could borrow. */
	confined = !chroot(".");
	if (!confined && geteuid() == 0 && readlink("tmp", &byte, 1) > 0)
		return fail(
			"cannot follow the link that is its /tmp without CAP_SYS_CHROOT");

	tmp = open("tmp", DIRECTORY);
	if (tmp < 0)
		return fail("cannot open its /tmp: %m");
	/* Our own /proc and cgroups are still needed. */
	if (confined && (fchdir(our_root) || chroot(".")))
		return fail("cannot leave its root: %m");
	if (fchdir(tmp))
		return fail("cannot enter its /tmp: %m");
	return 0;
}

/*
 * The JVM checks the effective ids of the trigger's owner and of its peer, and
 * in a user namespace it does not know our root. The real ids stay, so that its
 * user can't signal or trace this process.
 */
static int become_user(const struct jvm *jvm)
{
	if (geteuid() == jvm->uid && getegid() == jvm->gid)
		return 0;
	if (setgroups(0, NULL) || setegid(jvm->gid) || seteuid(jvm->uid))
		return fail("cannot act as its user %u and group %u: %m",
			    jvm->uid, jvm->gid);
	return 0;
}

int tmpdir_enter(const struct jvm *jvm)
{
	int err = enter_tmp(jvm);

	if (err)
		return err;
	return become_user(jvm);
}

/* Containers that share a /tmp may each have a JVM with the same id. */
static int check_peer(const struct jvm *jvm, int sock, const char *name)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(sock, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return fail("cannot tell who listens on its /tmp/%s: %m", name);
	if (peer.pid != jvm->pid)
		return fail("its socket /tmp/%s belongs to another process, %d",
			    name, peer.pid);
	return 0;
}

int tmpdir_connect(const struct jvm *jvm, int *sock)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char name[NAME_SIZE];
	int file __free(fd) = -1, fd, err = 0;

	*sock = -1;
	snprintf(name, sizeof(name), SOCKET_NAME, jvm->inner_pid);
	/* By name, connect() would follow a link. */
	file = open(name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (file < 0)
		return errno == ENOENT ?
			       0 :
			       fail("cannot open its /tmp/%s: %m", name);
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d",
		 file);

	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd >= 0 &&
	    !connect(fd, (struct sockaddr *)&address, sizeof(address))) {
		err = check_peer(jvm, fd, name);
		*sock = err ? -1 : fd;
	} else if (errno == EAGAIN) {
		err = fail("it is hung, with earlier requests still waiting");
	} else if (errno != ECONNREFUSED) {
		/* That one is what a dead process's socket gives. */
		err = fail("cannot connect to its /tmp/%s: %m", name);
	}
	if (fd >= 0 && *sock < 0)
		close(fd);
	return err;
}

int tmpdir_add_trigger(const struct jvm *jvm, bool *created)
{
	char name[NAME_SIZE];
	struct stat st;

	snprintf(name, sizeof(name), TRIGGER_NAME, jvm->inner_pid);
	*created = !mknod(name, S_IFREG | 0600, 0);
	if (*created)
		return 0;
	if (errno != EEXIST)
		return fail("cannot create its /tmp/%s: %m", name);
	if (!lstat(name, &st) && st.st_uid != jvm->uid && st.st_uid != 0)
		return fail("its /tmp/%s belongs to user %u; remove it", name,
			    st.st_uid);
	return 0;
}

void tmpdir_remove_trigger(const struct jvm *jvm)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), TRIGGER_NAME, jvm->inner_pid);
	unlink(name);
}

bool tmpdir_attach_is_disabled(const struct jvm *jvm)
{
	static const char key[] = "sun.rt.jvmCapabilities";
	int fd __free(fd) = open(jvm->counters, O_RDONLY | O_NOFOLLOW |
							O_NONBLOCK | O_NOCTTY |
							O_CLOEXEC);
	const char *value, *end;
	struct buf __free(buf) counters = {};
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode) ||
	    file_read(fd, jvm->counters, &counters, MAX_COUNTERS_SIZE))
		return false;
	value = memmem(counters.data, counters.size, key, sizeof(key));
	if (!value)
		return false;
	/* Padding, then a digit for each capability; attach is first. */
	end = counters.data + counters.size;
	value += sizeof(key);
	while (value < end && !*value)
		value++;
	return value < end && *value == '0';
}
