/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a task dump, from Linux 2.6.18 on, as printed or decoded. */
#ifndef STKCTL_IMPORT_DUMP_LINE_H
#define STKCTL_IMPORT_DUMP_LINE_H

#include "util/util.h"

struct dump_frame {
	char *symbol; /* a name, or an address */
	char *callee; /* ARM gives both ends of a call; else NULL */
	bool is_guess; /* the unwinder marked it with '?', or as unreliable */
	bool is_exact; /* an interrupt came here */
	bool may_be_user; /* an address here may be where user space was left */
};

/* If @text is a task's first line, returns the end of the comm that *@start begins. */
char *dump_parse_task(char *text, char **start);

/* These take text with single spaces. This changes it only if it is a frame. */
bool dump_parse_frame(char *text, struct dump_frame *frame);

/* Whether @text is something else about a task: registers, raw stack, its work. */
bool dump_is_detail(char *text);

/* Whether @text, which is neither, holds a part of a frame. */
bool dump_is_damaged(char *text);

#endif /* STKCTL_IMPORT_DUMP_LINE_H */
