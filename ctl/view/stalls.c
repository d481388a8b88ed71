// SPDX-License-Identifier: GPL-2.0
/* stalls' view: each stall with its culprit, and then a histogram of each kind. */
#include "print/histogram.h"
#include "view/stack.h"
#include "view/stalls.h"

struct stalls {
	struct view view;
	struct histogram durations[STK_STALL_KINDS];
};

static const char *const kinds[STK_STALL_KINDS][2] = {
	{ "interrupts", " took no interrupts for " },
	{ "softirqs", " ran no softirqs for " },
	{ "scheduling", " did not reschedule for " },
};

void stall_print(struct view *view, const struct event *event)
{
	const struct stk_stall *stall = event->stall;
	struct printer *out = &view->out;
	u16 flags = stall->header.flags;

	json_begin(out, "stall");
	json_string(out, "kind", kinds[stall->kind][0]);
	if (!is_json(out))
		print_moment(out, NULL, stall->start, 12);
	print_uint_in(out, ": CPU ", "cpu", event->head->cpu,
		      kinds[stall->kind][1]);
	json_uint(out, "time_ns", stall->start);
	print_time(out, "duration_ns", stall->duration, NSEC_PER_MSEC, 0);
	print_text(out, " ms");
	print_remark(out, " so far", "ongoing", flags & STK_STALL_ONGOING);
	print_text(out, ", in ");
	print_process(out, event->who->comm, event->who->tgid, event->who->tid);
	print_remark(out, "; the hypervisor took that time", "stolen",
		     flags & STK_STALL_STOLEN);
	print_remark(
		out,
		"; the cause was an interrupt's handler, the firmware or a hypervisor",
		"no_culprit", flags & STK_STALL_NO_CULPRIT);
	print_remark(
		out,
		"; or the hypervisor took that time, which it does not report",
		"may_be_stolen",
		stall->kind == STK_STALL_INTERRUPTS && !flags &&
			settings_has(&view->settings, "hidden-steal"));
	print_text(out, "\n");
	view->key.size = 0;
	if (event->kstack)
		print_stack(out, stack_load(view, event, 0, &view->key), " => ",
			    SHOW_MODULE);
	json_end(out);
}

static void stalls_event(struct view *view, const struct event *event)
{
	struct stalls *stalls = view_state(view);

	if (!event->stall)
		return;
	stall_print(view, event);
	if (!(event->stall->header.flags & STK_STALL_ONGOING))
		histogram_add(&stalls->durations[event->stall->kind],
			      event->stall->duration);
}

static void stalls_end(struct view *view)
{
	struct stalls *stalls = view_state(view);
	size_t i;

	for (i = 0; i < STK_STALL_KINDS; i++) {
		if (!stalls->durations[i].count)
			continue;
		json_begin(&view->out, "histogram");
		print_string_in(&view->out, "\n", "kind", kinds[i][0], "");
		histogram_print(&view->out, &stalls->durations[i]);
		json_end(&view->out);
	}
}

static void stalls_free(struct view *view)
{
	struct stalls *stalls = view_state(view);
	size_t i;

	for (i = 0; i < STK_STALL_KINDS; i++)
		histogram_free(&stalls->durations[i]);
}

static const struct view_ops stalls_view = {
	.size = sizeof(struct stalls),
	.in_order = true,
	.event = stalls_event,
	.end = stalls_end,
	.free = stalls_free,
};

const struct analysis stalls_analysis = {
	.views = { { .ops = &stalls_view } },
	.modes = { { .meaning = { "Time stalled", "microseconds",
				  NSEC_PER_USEC } } },
};
