// SPDX-License-Identifier: GPL-2.0
/* Running the programs of tests/programs/native, and reading what pstack prints. */
#include <dirent.h>
#include <stdarg.h>

#include "native.h"
#include "system.h"
#include "text.h"

pid_t start_ready(const char *fmt, ...)
{
	struct run *run;
	char *command;
	va_list args;

	va_start(args, fmt);
	MUST(vasprintf(&command, fmt, args));
	va_end(args);
	run = spawn("exec %s", command);
	WAIT_UNTIL(strcasestr(peek(run), "ready") || has_ended(run));
	if (!run->pid)
		die("ended early: %s", command);
	return run->pid;
}

pid_t *threads_of(pid_t pid)
{
	DIR *directory = opendir(format("/proc/%d/task", pid));
	struct dirent *entry;
	pid_t *tids = NULL;
	int n = 0;

	if (!directory)
		die("no process %d", pid);
	/* cppcheck-suppress readdirCalled ; the stream is not shared */
	while ((entry = readdir(directory)))
		if (atoi(entry->d_name))
			*APPEND(tids, n) = atoi(entry->d_name);
	closedir(directory);
	*APPEND(tids, n) = 0;
	return tids;
}

long switches_of(pid_t pid)
{
	long sum = 0;

	for (pid_t *tid = threads_of(pid); *tid; tid++) {
		for_each_line(line, read_file(format("/proc/%d/status", *tid)))
			if (strstr(line, "ctxt_switches:"))
				sum += atol(strchr(line, ':') + 1);
	}
	return sum;
}

static bool stays_asleep(pid_t pid)
{
	long before = switches_of(pid);

	let_pass(50);
	for (pid_t *tid = threads_of(pid); *tid; tid++)
		if (task_state(*tid) == 'R')
			return false;
	return switches_of(pid) == before;
}

pid_t wait_asleep(pid_t pid)
{
	WAIT_UNTIL(stays_asleep(pid));
	return pid;
}

static char *frames_of(const char *text, pid_t tid, bool names)
{
	const char *at = strstr(text, format("(LWP %d)):\n", tid)) ?:
				 strstr(text, format("TID %d:\n", tid));
	char *frames;
	size_t size;
	FILE *out;

	if (!at)
		die("no thread %d in: %.400s", tid, text);
	out = open_memstream(&frames, &size);
	for_each_line(line, strchr(at, '\n') + 1) {
		char *rest = line + strcspn(line, " "), *name;

		if (*line == '[' && names)
			fprintf(out, "%s ", line);
		if (*line != '#')
			break;
		rest += strspn(rest, " ");
		name = starts_with(rest, "0x") && strstr(rest, " in ") ?
			       strstr(rest, " in ") + 4 :
			       rest;
		if (names)
			fprintf(out, "%.*s ",
				(int)((strstr(name, " ()") ?: strchr(name, 0)) -
				      name),
				name);
		else
			fprintf(out, "%llx ", strtoull(rest, NULL, 16));
	}
	fclose(out);
	return frames;
}

char *thread_names(const char *text, pid_t tid)
{
	return frames_of(text, tid, true);
}

char *thread_addresses(const char *text, pid_t tid)
{
	return frames_of(text, tid, false);
}

char *build_id_of(const char *path)
{
	static const char name[] = "\3\0\0\0GNU";
	char head[4096], *id = format("%s", "");
	const char *note = NULL;
	FILE *file = fopen(path, "r");

	if (file && fread(head, sizeof(head), 1, file))
		note = memmem(head, sizeof(head), name, sizeof(name));
	if (!note)
		die("%s has no build id", path);
	fclose(file);
	for (int i = 0; i < 20; i++)
		id = format("%s%02hhx", id, note[sizeof(name) + i]);
	return id;
}

long count_folded(const char *text, const char *regex)
{
	long sum = 0;

	for_each_line(line, text) {
		char *count = strrchr(line, ' ');

		if (!count)
			continue;
		*count = '\0';
		if (matches(line, regex))
			sum += atol(count + 1);
	}
	return sum;
}

long value_told(const char *text, const char *name)
{
	return atol(extract(text, format("^%s ([0-9]+)$", name)));
}
