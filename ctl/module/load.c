// SPDX-License-Identifier: GPL-2.0
/*
 * Runs modprobe, and explains its refusals. The module has no alias for its netlink
 * family, since through that any user could make the kernel load it.
 */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "module/machine.h"
#include "module/load.h"
#include "util/error.h"
#include "util/file.h"

#define MAX_COMPLAINT 1024
#define POLL_USEC 10000
#define SETTLE_SECONDS 30

enum state {
	ABSENT,
	CHANGING,
	LIVE
};

static const char *find_modprobe(void)
{
	static const char *const places[] = {
		"/sbin/modprobe",
		"/usr/sbin/modprobe",
		"/usr/bin/modprobe",
		"/bin/modprobe",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(places); i++) {
		if (!access(places[i], X_OK))
			return places[i];
	}
	return NULL;
}

/* Returns an errno. Without a locale, its complaints can be told apart. */
static int start(pid_t *pid, const char *modprobe, int output)
{
	const char *const argv[] = { "modprobe", "stk", NULL };
	const char *const envp[] = { "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
				     NULL };
	posix_spawn_file_actions_t actions;
	int code;

	posix_spawn_file_actions_init(&actions);
	code = posix_spawn_file_actions_adddup2(&actions, output,
						STDOUT_FILENO);
	if (!code)
		code = posix_spawn_file_actions_adddup2(&actions, output,
							STDERR_FILENO);
	if (!code)
		code = posix_spawn(pid, modprobe, &actions, NULL, (char **)argv,
				   (char **)envp);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

static int ask(const char *modprobe, struct buf *complaint)
{
	int ends[2], code, err = 0;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot run %s: %m", modprobe);
	code = start(&pid, modprobe, ends[1]);
	close(ends[1]);
	if (!code)
		err = file_read(ends[0], modprobe, complaint, MAX_COMPLAINT);
	close(ends[0]);
	if (code)
		return fail("cannot run %s: %s", modprobe, strerror(code));
	while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;
	return err;
}

/* A line's fifth field is "Live", "Loading" or "Unloading". */
static enum state read_state(void)
{
	enum state state = ABSENT;
	struct buf __free(buf) list = {};
	char *rest, *line;

	file_read_all("/proc/modules", &list);
	for (rest = list.data; (line = strsep(&rest, "\n"));) {
		if (!strncmp(line, "stk ", 4))
			state = strstr(line, " Live ") ? LIVE : CHANGING;
	}
	return state;
}

/*
 * Waits while someone else loads or unloads the module: it is listed before it
 * answers, and a modprobe that finds it listed may not wait.
 */
static int settle(bool *loaded)
{
	int polls = SETTLE_SECONDS * (1000000 / POLL_USEC);
	enum state state;

	while ((state = read_state()) == CHANGING && polls--)
		usleep(POLL_USEC);
	*loaded = state == LIVE;
	if (state == CHANGING)
		return fail(
			"stk.ko has been loading or unloading for %d s; dmesg may say why",
			SETTLE_SECONDS);
	return 0;
}

static bool is_set(const char *path, char value)
{
	char line[8];

	return file_read_line(path, line, sizeof(line)) && *line == value;
}

static int explain_absence(void)
{
	bool needs_signature =
		machine_lockdown() != LOCKDOWN_NONE ||
		is_set("/sys/module/module/parameters/sig_enforce", 'Y');

	return fail(
		"stk.ko is not loaded, nor installed for this kernel; install stk-dkms with the kernel's headers, or run 'insmod kmod/stk.ko' as root%s",
		needs_signature ?
			"; this kernel takes it only if it is signed with an enrolled key" :
			"");
}

static int explain(const char *complaint)
{
	if (strstr(complaint, "not found") || strstr(complaint, "No such file"))
		return explain_absence();
	if (is_set("/proc/sys/kernel/modules_disabled", '1'))
		return fail(
			"stk.ko is not loaded, and kernel.modules_disabled is set; load it at boot, before that is");
	/* EKEYREJECTED and ENOKEY; lockdown alone gives EPERM, as does a lack of CAP_SYS_MODULE. */
	if (strstr(complaint, "Key was rejected") ||
	    strstr(complaint, "key not available") ||
	    (strstr(complaint, "not permitted") &&
	     machine_lockdown() != LOCKDOWN_NONE))
		return fail(
			"Secure Boot or lockdown refuses stk.ko without a trusted signature; enrol DKMS's key with 'mokutil --import /var/lib/dkms/mok.pub' and reboot, or use the kernel's 'scripts/sign-file sha256 KEY CERT stk.ko' with an enrolled key");
	return fail("stk.ko did not load: %.*s; dmesg may say why",
		    (int)strcspn(complaint, "\n"), complaint);
}

int module_load(void)
{
	const char *modprobe = find_modprobe();
	struct buf __free(buf) complaint = {};
	bool loaded;
	int err;

	/* Another stkctl may have been quicker. */
	err = settle(&loaded);
	if (err || loaded)
		return err;
	if (!machine_is_admin())
		return fail(
			"stk.ko is not loaded; run stkctl as root, which loads an installed one");
	if (!modprobe)
		return explain_absence();
	err = ask(modprobe, &complaint);
	if (!err)
		err = settle(&loaded);
	/* Warnings are no failure. */
	if (!err && complaint.size && !loaded)
		return explain(buf_str(&complaint));
	return err;
}
