/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the text that stackcount prints. */
#ifndef GUEST_STACKS_H
#define GUEST_STACKS_H

#include "run.h"

/* Frames of stk, of hooks and their trampolines, nameless ones, and gaps. */
#define FOREIGN \
	"(^| )(stk_|0x|\\[unknown|\\[stack)|ftrace|kprobe|kretprobe|rethook|trampoline|return_to_handler"

struct stack {
	char *frames; /* innermost first, each followed by a space */
	char *comm; /* NULL without -P or -p */
	int pid;
	long count;
};

struct stacks {
	struct stack *at;
	int n;
	long total;
};

struct stacks stacks_of(const struct run *run);

/* The sum over the stacks whose innermost frames are these, as "a b c". */
long count_from(struct stacks stacks, const char *frames);
/* The same, for stacks that match a regular expression. */
long count_matching(struct stacks stacks, const char *regex);
/* How often the process hit the targets; needs -P. */
long count_of_pid(struct stacks stacks, int pid);

#endif /* GUEST_STACKS_H */
