// SPDX-License-Identifier: GPL-2.0
/* Reading the text that the task dump prints. */
#include "dump.h"
#include "text.h"

static const char *field(const char *header, const char *name)
{
	const char *at = strstr(header, name);

	if (!at)
		die("no \"%s\" in: %s", name, header);
	return at + strlen(name);
}

static void add_frame(char **frames, const char *frame)
{
	char *old = *frames;

	*frames = format("%s%.*s ", old, (int)strcspn(frame, " "), frame);
	free(old);
}

struct dump dump_of(const struct run *run)
{
	struct task *task = NULL;
	struct dump dump = {};

	for_each_line(line, run->out) {
		if (starts_with(line, "task:")) {
			task = APPEND(dump.at, dump.n);
			task->header = line;
			task->state = *field(line, " state:");
			task->tid = atoi(field(line, " pid:"));
			task->tgid = atoi(field(line, " tgid:"));
			task->ppid = atoi(field(line, " ppid:"));
			task->frames = strdup("");
		} else if (task && starts_with(line, "Workqueue: ")) {
			task->workqueue = line + strlen("Workqueue: ");
		} else if (task && line[0] == ' ') {
			add_frame(&task->frames, line + 1);
		} else if (!line[0]) {
			task = NULL;
		}
	}
	return dump;
}

int times_listed(struct dump dump, int tid)
{
	int n = 0;

	for (int i = 0; i < dump.n; i++)
		n += dump.at[i].tid == tid;
	return n;
}

struct task task_of(struct dump dump, int tid)
{
	int n = times_listed(dump, tid), i = 0;

	if (n != 1)
		die("thread %d is listed %d times", tid, n);
	while (dump.at[i].tid != tid)
		i++;
	return dump.at[i];
}

char *proc_stack(int tid)
{
	char *frames = strdup("");

	/* Old kernels end the stack with a bare address, and on arm64 leave a gap after the switch. */
	for_each_line(line, read_file(format("/proc/%d/stack", tid)))
		if (strchr(line, '+') && !strstr(line, " __switch_to+"))
			add_frame(&frames, strchr(line, ' ') + 1);
	return frames;
}
