// SPDX-License-Identifier: GPL-2.0
/* Asks the freezers of both versions of cgroups about a process. */
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>

#include "runtime/java/freezer.h"
#include "util/file.h"

static bool file_starts(const char *dir, const char *name, const char *text)
{
	char path[2 * PATH_MAX], line[16];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	return file_read_line(path, line, sizeof(line)) &&
	       !strncmp(line, text, strlen(text));
}

static bool is_frozen(const char *mount, const char *cgroup, bool unified)
{
	char dir[PATH_MAX];

	if (snprintf(dir, sizeof(dir), "%s%s", mount, cgroup) >= PATH_MAX)
		return false;
	if (!unified)
		return file_starts(dir, "freezer.state",
				   "FR"); /* or FREEZING */

	/* cgroup.events would not tell until the last task has stopped. */
	while (strlen(dir) >= strlen(mount)) {
		char *last = strrchr(dir, '/');

		if (file_starts(dir, "cgroup.freeze", "1"))
			return true;
		if (!last)
			break;
		*last = '\0';
	}
	return false;
}

static bool is_frozen_in_any_mount(const char *cgroup, bool unified)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	bool frozen = false;

	if (!mounts)
		return false;
	while (!frozen && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, unified ? "cgroup2" : "cgroup"))
			frozen = is_frozen(mount->mnt_dir, cgroup, unified);
	}
	endmntent(mounts);
	return frozen;
}

bool freezer_holds(int proc)
{
	int fd = openat(proc, "cgroup", O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char line[PATH_MAX];
	bool frozen = false;

	if (!file)
		return false;
	/* A line is ID:CONTROLLERS:PATH. */
	while (!frozen && fgets(line, sizeof(line), file)) {
		char *path = strchr(line, ':'), *controllers;

		if (!path)
			break;
		path++;
		controllers = strsep(&path, ":");
		if (path && (!*controllers || strstr(controllers, "freezer")))
			frozen = is_frozen_in_any_mount(strsep(&path, "\n"),
							!*controllers);
	}
	fclose(file);
	return frozen;
}
