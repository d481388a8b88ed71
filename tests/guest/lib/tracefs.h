/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own tracers, as a second opinion and as a witness. */
#ifndef GUEST_TRACEFS_H
#define GUEST_TRACEFS_H

#include "base.h"

/* The guest's init links this to where the kernel has it. */
#define TRACEFS "/run/tracing/"
#define FTRACE_ENABLED "/proc/sys/kernel/ftrace_enabled"
#define DEBUGFS "/sys/kernel/debug/"

/* Turns off what an earlier test that failed may have left on. */
void reset_tracefs(void);

bool has_kprobe_events(void);
void start_kprobe_event(const char *function);
/* Removes the event, and returns its hits. */
long stop_kprobe_event(void);

bool has_uprobe_events(void);
/* Takes over the returns of a program's function, until reset_tracefs(). */
void start_uretprobe_event(const char *path, const char *function);

bool has_function_graph(void);
/* Traces the calling process. Each argument is a list of patterns, or "". */
void start_function_graph(const char *root, const char *filter,
			  const char *notrace);
/* Returns the trace. */
char *stop_function_graph(void);

/* The settings that a tool built on tracefs would have changed. */
char *tracefs_settings(void);

/* How many functions ftrace has hooked. It takes long to count past @limit. */
int hooked_functions(int limit);
int count_kprobes(const char *function);

/*
 * Every ftrace hook and kprobe that the kernel lists, and the count of
 * references to stk.ko. The count is there on every kernel.
 */
char *armed_hooks(void);

#endif /* GUEST_TRACEFS_H */
