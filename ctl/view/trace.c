// SPDX-License-Identifier: GPL-2.0
/* trace's view: a line for each event, in order of time. */
#include "view/hit.h"

struct trace {
	struct view view;
	struct hits hits;
};

static struct hits *hits_of(struct view *view)
{
	return &container_of(view, struct trace, view)->hits;
}

static void trace_event(struct view *view, const struct event *event)
{
	hits_print(hits_of(view), view, event);
}

static void trace_record(struct view *view, const struct stk_header *record,
			 const struct event *event)
{
	hits_record(hits_of(view), record);
}

static void trace_free(struct view *view)
{
	hits_free(hits_of(view));
}

const struct view_ops trace_view = {
	.size = sizeof(struct trace),
	.in_order = true,
	.event = trace_event,
	.record = trace_record,
	.free = trace_free,
};

const struct analysis trace_analysis = {
	.views = { { .ops = &trace_view } },
	.modes = { { .meaning = { "Events", "events", 1 } } },
};
