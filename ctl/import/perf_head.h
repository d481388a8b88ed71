/* SPDX-License-Identifier: GPL-2.0 */
/* The first line of a sample in perf script's output. */
#ifndef STKCTL_IMPORT_PERF_HEAD_H
#define STKCTL_IMPORT_PERF_HEAD_H

#include "util/util.h"

enum perf_field {
	PERF_PID = 1 << 0,
	PERF_TIME = 1 << 1,
	PERF_EVENT = 1 << 2,
};

/* A run of the line; empty if -F left that field out. */
struct word {
	char *start, *end;
};

struct perf_head {
	unsigned int fields; /* enum perf_field */
	struct word comm, period, event;
	char *frame; /* "address name (object)", without a call graph; or NULL */
	bool is_sample; /* and no other record, such as of an mmap */
};

/* Splits "comm pid/tid [cpu] time: period event: ...". Any text is a comm. */
void perf_head_parse(struct perf_head *head, char *line);

#endif /* STKCTL_IMPORT_PERF_HEAD_H */
