/* SPDX-License-Identifier: GPL-2.0 */
/* Prints one hit with its values, as a line of ftrace's trace_pipe or of JSON. */
#ifndef STKCTL_VIEW_HIT_H
#define STKCTL_VIEW_HIT_H

#include "print/print.h"
#include "record/record.h"
#include "util/map.h"

struct view;

/* Empty when zeroed. */
struct hits {
	struct map sources; /* by id */
	struct buf strings; /* of REC_STRINGS */
	struct buf text;
};

/* Takes every record of the stream. */
void hits_record(struct hits *hits, const struct stk_header *record);

void hits_print(struct view *view, const struct event *event);

/* NULL if @event has none. */
const struct rec_source *hits_source(struct hits *hits,
				     const struct event *event);

/* What fired, as a target; or NULL. It lasts until the hits are used again. */
const char *hits_name(struct view *view, const struct event *event);

/* Only the fields and the values of that line. */
void hits_print_values(struct view *view, const struct event *event);

/* "comm-tid [cpu] seconds: ", and the end of that. */
void print_event_head(struct printer *out, const struct event *event);
void print_cpu_and_time(struct printer *out, const struct stk_event *head);

void hits_free(struct hits *hits);

#endif /* STKCTL_VIEW_HIT_H */
