// SPDX-License-Identifier: GPL-2.0
/* The peer of "stkctl tasks": prints every thread's stat and stack from /proc. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "bench/lib/bench.h"

/* Either file comes whole in one read. A thread may have gone meanwhile. */
static void copy(DIR *threads, const char *tid, const char *file)
{
	char path[300], text[8192];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", tid, file);
	fd = openat(dirfd(threads), path, O_RDONLY);
	if (fd < 0)
		return;
	size = read(fd, text, sizeof(text));
	if (size > 0)
		fwrite(text, 1, size, stdout);
	close(fd);
}

static void copy_process(const char *pid)
{
	struct dirent *entry;
	char path[300];
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%s/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	/* cppcheck-suppress readdirCalled */
	while ((entry = readdir(threads))) {
		if (!isdigit(entry->d_name[0]))
			continue;
		copy(threads, entry->d_name, "stat");
		copy(threads, entry->d_name, "stack");
	}
	closedir(threads);
}

int main(void)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;

	if (!proc)
		err(1, "/proc");
	/* cppcheck-suppress readdirCalled */
	while ((entry = readdir(proc))) {
		if (isdigit(entry->d_name[0]))
			copy_process(entry->d_name);
	}
	closedir(proc);
	return 0;
}
