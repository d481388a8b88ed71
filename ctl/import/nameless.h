/* SPDX-License-Identifier: GPL-2.0 */
/* Names the addresses in the log of a kernel without kallsyms, from the file of --symbols. */
#ifndef STKCTL_IMPORT_NAMELESS_H
#define STKCTL_IMPORT_NAMELESS_H

#include "import/input.h"

/* Empty when zeroed. */
struct nameless {
	struct buf frames; /* struct input_frame; each stack ends with its task */
	struct map exact; /* addresses that are no return addresses */
	struct buf work; /* u64: the functions of work items */
	struct buf banner; /* the latest "Linux version ..." before a stack */
	struct buf next_banner;
	bool is_arm; /* the lines are 32-bit ARM's */
};

/* Looks in each message of the log for what tells its kernel from others. */
void nameless_note(struct nameless *log, const char *text);
void nameless_begin_task(struct nameless *log);
void nameless_mark_exact(struct nameless *log, const char *address);

/* Takes the stack of @in, in place of input_commit(). */
void nameless_hold(struct nameless *log, struct input *in);

/* Fails unless @in's symbols fit the log. Then names all stacks, and commits them. */
int nameless_commit(struct nameless *log, struct input *in);

void nameless_free(struct nameless *log);

#endif /* STKCTL_IMPORT_NAMELESS_H */
