/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the text that the task dump prints. */
#ifndef GUEST_DUMP_H
#define GUEST_DUMP_H

#include "run.h"

struct task {
	char *header; /* the line that starts with "task:" */
	char state;
	int tid, tgid, ppid;
	char *workqueue; /* what follows "Workqueue: ", or NULL */
	char *frames; /* "name+0x1/0x2", innermost first, each with a space */
};

struct dump {
	struct task *at;
	int n;
};

struct dump dump_of(const struct run *run);

int times_listed(struct dump dump, int tid);
/* Fails the test unless the thread is listed exactly once. */
struct task task_of(struct dump dump, int tid);

/* /proc/TID/stack in the form of task.frames; "" if the kernel has none. */
char *proc_stack(int tid);

#endif /* GUEST_DUMP_H */
