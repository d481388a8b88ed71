// SPDX-License-Identifier: GPL-2.0
/* trace's view: a line for each event, in order of time. */
#include "view/view.h"

const struct view_ops trace_view = {
	.has_hits = true,
	.in_order = true,
	.event = hits_print,
};

const struct analysis trace_analysis = {
	.views = { { .ops = &trace_view } },
	.modes = { { .meaning = { "Events", "events", 1 } } },
};
