/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where a target in user space is: its file, and the offsets in it. */
#ifndef STKCTL_USER_PROBE_H
#define STKCTL_USER_PROBE_H

#include "kernel/target.h"

/*
 * Fills in the matches, with offsets for addresses, and opens the file as *@fd. @pid,
 * unless it is 0, is a process whose files are preferred. No match is an error.
 */
int probe_find(struct target *target, u32 pid, int *fd);

/* Whose files a target means. With neither, those of every process. */
struct probe_scope {
	const struct buf *pids; /* u32; may be empty */
	const char *program; /* that is about to be run; or NULL */
};

/* @hooks has the struct stk_hook of @match, and then those of its exits. */
typedef int probe_add_fn(void *data, struct match *match, int fd,
			 struct buf *hooks);

/*
 * Fills in the matches, with offsets for addresses, and calls @add for each that can be
 * probed, while its file is open and mapped. No match is an error.
 */
int probe_each(struct target *target, const struct probe_scope *scope,
	       probe_add_fn *add, void *data);

/* Opens a program or a library, by path or by a short name such as "c". */
int library_open(const char *name, u32 pid, int *fd);

/* Opens what a shell would run for @name, or returns -1. */
int library_open_program(const char *name);

/* Calls @visit with the path of each file that @pid has mapped, until it returns true. */
void library_walk(u32 pid,
		  bool (*visit)(const char *path, const char *link, void *data),
		  void *data);

/* Whether it is an ELF file for the machine and the word size of this stkctl. */
bool library_is_native(int fd);

#endif /* STKCTL_USER_PROBE_H */
