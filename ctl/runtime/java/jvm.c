// SPDX-License-Identifier: GPL-2.0
/* Reads a JVM's ids, libraries and threads from /proc. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/java/jvm.h"
#include "util/file.h"

static bool read_status(int dir, const char *path, struct buf *status)
{
	int fd __free(fd) = openat(dir, path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	/* So that the first field also starts after a newline. */
	status->size = 0;
	buf_add_char(status, '\n');
	return !file_read(fd, path, status, SIZE_MAX);
}

/* The value of a field and all that follows it, or "". */
static const char *field(struct buf *status, const char *name)
{
	char key[32];
	int length = snprintf(key, sizeof(key), "\n%s:\t", name);
	const char *found = strstr(buf_str(status), key);

	return found ? found + length : "";
}

/* The number in column @index of a field, or in its last if it has fewer. */
static u32 column(struct buf *status, const char *name, unsigned int index)
{
	char *end;
	u32 value = strtoul(field(status, name), &end, 10);

	while (index-- && *end == '\t')
		value = strtoul(end, &end, 10);
	return value;
}

static bool has_quit(struct buf *status, const char *set)
{
	return strtoull(field(status, set), NULL, 16) >> (SIGQUIT - 1) & 1;
}

static bool is_named(struct buf *status, const char *name)
{
	/* The kernel keeps this much of a name. */
	return !strncmp(field(status, "Name"), name, 15);
}

static int open_task(struct jvm *jvm, pid_t pid)
{
	struct buf __free(buf) status = {};
	char path[32];
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d", pid);
	*jvm = (struct jvm){
		.proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
	};
	if (jvm->proc >= 0 && read_status(jvm->proc, "status", &status)) {
		jvm->pid = column(&status, "Tgid", 0);
		jvm->inner_pid = column(&status, "NStgid", UINT_MAX) ?:
								       (u32)pid;
		jvm->uid = column(&status, "Uid", 1);
		jvm->gid = column(&status, "Gid", 1);
	} else {
		err = errno == ENOENT || errno == ESRCH ?
			      fail("there is no process %d", pid) :
			      fail("cannot read %s: %m", path);
		jvm_close(jvm);
	}
	return err;
}

int jvm_open(struct jvm *jvm, pid_t pid)
{
	int err = open_task(jvm, pid);

	if (err || jvm->pid == pid)
		return err;
	jvm_close(jvm);
	return open_task(jvm, jvm->pid);
}

void jvm_close(struct jvm *jvm)
{
	if (jvm->proc >= 0)
		close(jvm->proc);
	jvm->proc = -1;
}

static void note_mapping(struct jvm *jvm, char *line)
{
	const char *counters = strstr(line, "/hsperfdata_");
	char *name = strrchr(line, '/');

	if (!name)
		return;
	name++;
	/* After an upgrade, " (deleted)" follows. */
	name[strcspn(name, "\n ")] = '\0';

	jvm->has_launcher |= !strcmp(name, "libjli.so");
	jvm->has_libjvm |= !strcmp(name, "libjvm.so");
	jvm->is_openj9 |= !strncmp(name, "libj9vm", strlen("libj9vm"));
	/* A monitoring tool maps those of other JVMs too. */
	if (counters && atoi(name) == jvm->inner_pid)
		snprintf(jvm->counters, sizeof(jvm->counters), "%s",
			 counters + 1);
}

int jvm_read_maps(struct jvm *jvm)
{
	int fd = openat(jvm->proc, "maps", O_RDONLY | O_CLOEXEC);
	FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
	char *line __free(pointer) = NULL;
	size_t size = 0;

	if (!maps)
		return fail("cannot read its mappings: %m%s",
			    errno == EACCES ? "; run as its user or as root" :
					      "");
	jvm->has_launcher = false;
	while (getline(&line, &size, maps) > 0)
		note_mapping(jvm, line);
	fclose(maps);
	return 0;
}

/* Returns whether SIGQUIT would stay pending if this thread were picked. */
static bool note_thread(struct jvm_threads *threads, struct buf *status)
{
	char state = *field(status, "State");

	if (state == 'Z' || state == 'X')
		return false;
	threads->alive++;
	threads->stopped += state == 'T' || state == 't';
	threads->tracer = threads->tracer ?:
					    (pid_t)column(status, "TracerPid", 0);
	threads->has_dispatcher |= is_named(status, "Signal Dispatcher");
	threads->has_listener |= is_named(status, "Attach Listener");
	threads->catches_quit = has_quit(status, "SigCgt");
	if (has_quit(status, "SigBlk"))
		return false;
	threads->takes_quit = true;
	return (state != 'R' && state != 'S') || has_quit(status, "ShdPnd");
}

int jvm_read_threads(const struct jvm *jvm, struct jvm_threads *threads)
{
	int fd = openat(jvm->proc, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *tasks = fd < 0 ? NULL : fdopendir(fd);
	char path[NAME_MAX + sizeof("/status")];
	const struct dirent *task;
	struct buf __free(buf) status = {};
	bool held_up = false;

	*threads = (struct jvm_threads){};
	if (!tasks)
		return errno == ENOENT || errno == ESRCH ?
			       fail("it has ended") :
			       fail("cannot list its threads: %m");
	/* cppcheck-suppress readdirCalled ; the stream is not shared */
	while ((task = readdir(tasks))) {
		snprintf(path, sizeof(path), "%s/status", task->d_name);
		if (*path != '.' && read_status(fd, path, &status))
			held_up |= note_thread(threads, &status);
	}
	threads->takes_quit &= !held_up;
	closedir(tasks);
	return threads->alive ? 0 : fail("it has ended");
}
