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

/* Whether @line begins as perf prints a frame of a call graph, to the column. */
bool perf_is_exact_frame(const char *line);

/*
 * Whether @line is "address name (object)" with any spacing. A short address and
 * a bare name could be other text, so those count only if @is_expected.
 */
bool perf_is_frame(const char *line, bool is_expected);

#endif /* STKCTL_IMPORT_PERF_HEAD_H */
