/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a task dump, from Linux 2.6.18 on, for x86, arm64 and ARM. */
#ifndef STKCTL_IMPORT_DUMP_LINE_H
#define STKCTL_IMPORT_DUMP_LINE_H

#include "util/util.h"

struct dump_frame {
	char *symbol; /* "name+0x1/0x9 [module]", or an address */
	char *callee; /* ARM gives both ends of a call; else NULL */
	bool is_guess; /* the unwinder marked it with '?' */
};

/* If @text is a task's first line, returns the end of the comm that *@start begins. */
char *dump_parse_task(char *text, char **start);

/* Changes @text only if it is a frame. */
bool dump_parse_frame(char *text, struct dump_frame *frame);

/* Whether @text is something else about a task: registers, raw stack, its work. */
bool dump_is_detail(char *text);

#endif /* STKCTL_IMPORT_DUMP_LINE_H */
