/* SPDX-License-Identifier: GPL-2.0 */
/* Running the programs of tests/programs/native, and reading what pstack prints. */
#ifndef GUEST_NATIVE_H
#define GUEST_NATIVE_H

#include "run.h"

#define NATIVE "/opt/native/"
/* The callers of what a mode of "known" does, as thread_names() gives them. */
#define KNOWN_PATH "known_leaf known_inner known_outer "

/* Starts a command, and returns when it has said "ready". */
pid_t start_ready(const char *fmt, ...) PRINTF(1);
/* Waits until every thread is asleep, and has stayed so for a while. */
pid_t wait_asleep(pid_t pid);

/* The functions of a thread in pstack's @text, each followed by a space. */
char *thread_names(const char *text, pid_t tid);
/* Its addresses, in the same way; from eu-stack's text too. */
char *thread_addresses(const char *text, pid_t tid);

/* The process's threads, ending with 0. */
pid_t *threads_of(pid_t pid);
long switches_of(pid_t pid);

/* In hexadecimal. */
char *build_id_of(const char *path);

/* The sum of the counts on the folded lines that match @regex. */
long count_folded(const char *text, const char *regex);

/* The number on the line "NAME NUMBER" that a program has printed. */
long value_told(const char *text, const char *name);

#endif /* GUEST_NATIVE_H */
