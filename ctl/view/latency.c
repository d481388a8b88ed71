// SPDX-License-Identifier: GPL-2.0
/* sched latency: each thread's waits for a CPU, and who had it during the longest. */
#include "print/table.h"
#include "view/task.h"

enum {
	SWITCHES,
	RUN,
	WAIT,
	MEAN,
	WORST
};

static const struct column latency_columns[] = {
	[SWITCHES] = { "switches", "switches", "SWITCHES", COLUMN_NUMBER, 9 },
	[RUN] = { "run", "run_ns", "RUN(ms)", COLUMN_MS, 11 },
	[WAIT] = { "wait", "wait_ns", "WAIT(ms)", COLUMN_MS, 11 },
	[MEAN] = { "mean", "mean_ns", "MEAN(us)", COLUMN_US, 12 },
	[WORST] = { "worst", "worst_ns", "WORST(us)", COLUMN_US, 12 },
	{}
};

struct thread {
	struct row row;
	struct stk_who who;
	u64 named_at;
	u64 waits;
	u64 worst_start;
	bool is_unfinished;
	struct stk_holder holders[STK_MAX_HOLDERS];
};

static void latency_event(struct view *view, const struct event *event)
{
	const struct stk_delays *delays = event->delays;
	struct {
		u32 recording, pid, tid;
		char comm[STK_COMM_LEN];
	} key = { .recording = view->recording };
	struct thread *thread;
	u64 *values;

	if (!delays)
		return;
	key.pid = event->who->tgid;
	key.tid = event->who->tid;
	/* Outside the pid namespace, only the name tells threads apart. */
	if (!key.tid)
		memcpy(key.comm, event->who->comm, strlen(event->who->comm));
	thread = map_get(&view->rows, &key, sizeof(key), sizeof(*thread));
	values = thread->row.values;
	if (delays->until >= thread->named_at) {
		thread->who = *event->who;
		thread->named_at = delays->until;
	}
	values[SWITCHES] += event->head->count;
	values[RUN] += delays->run_time;
	values[WAIT] += delays->total;
	thread->waits += delays->count;
	values[MEAN] = values[WAIT] / (thread->waits ?: 1);
	if (delays->worst <= values[WORST])
		return;
	values[WORST] = delays->worst;
	thread->worst_start = delays->worst_start;
	thread->is_unfinished = delays->header.flags & STK_DELAYS_UNFINISHED;
	memset(thread->holders, 0, sizeof(thread->holders));
	memcpy(thread->holders, delays->holders,
	       event->nr_holders * sizeof(*thread->holders));
}

static void print_holders(struct printer *out, const struct thread *thread)
{
	const struct stk_holder *holder = thread->holders;
	u64 rest = thread->row.values[WORST];
	const char *comma = " ";

	json_open(out, "holders", '[');
	for (; holder < thread->holders + STK_MAX_HOLDERS && holder->time;
	     holder++) {
		print_text(out, comma);
		json_open(out, NULL, '{');
		print_who(out, &holder->who);
		print_uint_in(out, " on CPU ", "cpu", holder->cpu, " for ");
		print_time(out, "time_ns", holder->time, NSEC_PER_USEC, 0);
		json_close(out, '}');
		rest = sub_u64(rest, holder->time);
		comma = ", ";
	}
	json_close(out, ']');
	if (rest) {
		print_text(out, comma);
		print_text(out, "others for ");
		print_time(out, "others_ns", rest, NSEC_PER_USEC, 0);
	}
	print_text(out, thread->is_unfinished ? " (still waiting)" : "");
	json_flag(out, "unfinished", thread->is_unfinished);
}

static void print_thread(struct view *view, const void *row)
{
	const struct thread *thread = row;
	struct printer *out = &view->out;

	json_begin(out, "latency");
	print_string(out, "comm", thread->who.comm, -15);
	json_uint(out, "pid", thread->who.tgid);
	print_text(out, " ");
	print_uint(out, "tid", thread->who.tid, 7);
	print_text(out, " ");
	table_print_row(out, latency_columns, &thread->row);
	json_uint(out, "waits", thread->waits);
	if (thread->row.values[WORST]) {
		print_moment(out, "worst_start_ns", thread->worst_start, 14);
		print_text(out, " ");
		print_holders(out, thread);
	} else if (!is_json(out)) {
		print_string(out, NULL, "-", 14);
	}
	print_end(out);
}

static void latency_end(struct view *view)
{
	table_sort(&view->rows, latency_columns,
		   settings_get(&view->settings, "sort"), WORST);
	print_text(&view->out, "TASK                TID ");
	table_print_titles(&view->out, latency_columns);
	print_text(&view->out, "   WORST AT(s)  WHO RAN MEANWHILE(us)\n");
	view_print_rows(view, NULL, print_thread);
}

static const struct view_ops latency_view = {
	.event = latency_event,
	.end = latency_end,
};

const struct analysis sched_analysis = {
	.views = {
		{ .option = "map", .ops = &switch_map_view },
		{ .option = "switches", .ops = &switches_view },
		{ .ops = &latency_view },
	},
	.modes = {
		{ .name = "latency",
		  .meaning = { "Time waiting for a CPU", "microseconds", NSEC_PER_USEC },
		  .columns = latency_columns,
		  .sums_cpus = true },
		{ .name = "switches", .meaning = { "Switches", "switches", 1 } },
	},
	.hides_zero = true,
};
