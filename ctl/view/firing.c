// SPDX-License-Identifier: GPL-2.0
/*
 * The account of a firing: what fired, the hottest stacks before, and the tasks. The
 * first and the last are left to other commands' views, nested in this one.
 */
#include <time.h>

#include "record/metric.h"
#include "view/hottest.h"

enum part {
	PART_CAUSE,
	PART_BLOCKED,
	PART_RUNNING,
	PART_OTHERS,
	NR_PARTS
};

struct account {
	struct view view;
	struct settings settings; /* of the present recording */
	struct stk_firing firing; /* zeroed until it comes */
	struct view *parts[NR_PARTS]; /* NULL between recordings */
	u64 nr_tasks[NR_PARTS];
	struct hottest last; /* in the window that fired */
	struct hottest all;
};

static void print_date(struct printer *out, u64 real_time)
{
	time_t seconds = real_time / NSEC_PER_SEC;
	struct buf __free(buf) text = {};
	struct tm at = {};

	gmtime_r(&seconds, &at);
	buf_printf(&text, "%04d-%02d-%02d %02d:%02d:%02d.%03llu UTC",
		   at.tm_year + 1900, at.tm_mon + 1, at.tm_mday, at.tm_hour,
		   at.tm_min, at.tm_sec,
		   real_time % NSEC_PER_SEC / NSEC_PER_MSEC);
	print_string(out, "time", buf_str(&text), 0);
}

static void print_metrics(struct printer *out, const struct stk_firing *firing)
{
	const struct metric *metric;

	print_text(out, "Over the last ");
	print_time(out, "window_ns", firing->window, NSEC_PER_SEC, 0);
	print_text(out, " s");
	print_remark(out, ", estimated because ticks missed some of it",
		     "estimated", firing->header.flags & STK_FIRING_ESTIMATED);
	print_text(out, ":\n");
	json_open(out, "values", '{');
	for (metric = metrics; metric->name; metric++) {
		struct buf __free(buf) value = {};

		if (metric->needs_census &&
		    !(firing->header.flags & STK_FIRING_CENSUS))
			continue;
		print_text(out, !strcmp(metric->name, "load") ? "\n  " : "  ");
		print_text(out, metric->name);
		print_text(out, " ");
		print_remark(out, "at most ", "blocked_at_most",
			     !strcmp(metric->name, "blocked_for") &&
				     firing->header.flags &
					     STK_FIRING_BLOCKED_AT_MOST);
		metric_format(&value, metric, &firing->metrics);
		print_decimal(out, metric->name, buf_str(&value));
		print_text(out, metric->unit);
	}
	json_close(out, '}');
	print_text(out, "\n");
}

static void print_option(struct account *account, const char *words,
			 const char *option)
{
	if (!settings_has(&account->settings, option))
		return;
	print_text(&account->view.out, words);
	print_string(&account->view.out, option,
		     settings_get(&account->settings, option), 0);
}

static u64 history_length(const struct account *account)
{
	return min_u64(sub_u64(account->firing.time, account->firing.since),
		       settings_number(&account->settings, "before"));
}

static void print_firing(struct account *account)
{
	u64 slower = settings_number(&account->settings, "slower-than");
	const struct stk_firing *firing = &account->firing;
	struct printer *out = &account->view.out;
	u16 flags = firing->header.flags;

	json_begin(out, "firing");
	print_text(out, "Fired at ");
	print_date(out, firing->real_time);
	print_option(account, " when ", "when");
	print_option(account, " on ", "on");
	print_option(account, " if ", "filter");
	if (slower) {
		print_text(out, " slower than ");
		print_time(out, "slower_than_ns", slower, NSEC_PER_MSEC, 0);
		print_text(out, " ms");
	}
	print_text(out, "\n");
	if (firing->window)
		print_metrics(out, firing);
	json_uint(out, "time_ns", firing->time);
	json_uint(out, "before_ns",
		  settings_number(&account->settings, "before"));
	json_uint(out, "history_ns", history_length(account));
	json_uint(out, "dump_start_ns",
		  sub_u64(firing->dump_start, firing->time));
	json_uint(out, "dump_end_ns", sub_u64(firing->dump_end, firing->time));
	json_flag(out, "dump_cut", is_json(out) && flags & STK_FIRING_DUMP_CUT);
	json_end(out);
}

static void print_samples(struct account *account)
{
	u64 before = settings_number(&account->settings, "before");
	struct printer *out = &account->view.out;
	u64 length = history_length(account);

	if (account->firing.window && account->last.total < account->all.total)
		hottest_print(&account->last, out, account->firing.window);
	hottest_print(&account->all, out, length);
	if (length == before || is_json(out))
		return;
	print_text(out, "The samples cover less than --before, ");
	print_time(out, NULL, before, NSEC_PER_SEC, 0);
	print_text(
		out,
		account->firing.header.flags & STK_FIRING_OVERWRITTEN ?
			" s: the ring held no more; use a larger --buffer.\n" :
			" s: watching had just begun, or just fired.\n");
}

static void print_tasks(struct account *account)
{
	static const char *const titles[NR_PARTS] = {
		[PART_BLOCKED] = "In state D: ",
		[PART_RUNNING] = "Running or runnable: ",
		[PART_OTHERS] = "Other tasks: ",
	};
	const struct stk_firing *firing = &account->firing;
	struct printer *out = &account->view.out;
	int i;

	if (!is_json(out)) {
		print_text(out, "\nTasks, dumped from ");
		print_time(out, NULL, sub_u64(firing->dump_start, firing->time),
			   NSEC_PER_MSEC, 0);
		print_text(out, " to ");
		print_time(out, NULL, sub_u64(firing->dump_end, firing->time),
			   NSEC_PER_MSEC, 0);
		print_text(out, " ms after the firing:\n");
	}
	if (firing->header.flags & STK_FIRING_DUMP_CUT)
		print_text(out, "Some are missing: memory ran out.\n");
	print_text(out, "\n");
	for (i = PART_BLOCKED; i < NR_PARTS; i++) {
		struct consumer *consumer = &account->parts[i]->consumer;

		if (!is_json(out))
			buf_printf(&out->buf, "%s%llu\n\n", titles[i],
				   account->nr_tasks[i]);
		out->err = print_flush(out);
		if (!out->err)
			out->err = consumer->finish(consumer);
	}
}

static void forget(struct account *account)
{
	int i;

	for (i = 0; i < NR_PARTS; i++) {
		if (account->parts[i])
			account->parts[i]->consumer.free(
				&account->parts[i]->consumer);
		account->parts[i] = NULL;
		account->nr_tasks[i] = 0;
	}
	hottest_free(&account->last);
	hottest_free(&account->all);
	memset(&account->firing, 0, sizeof(account->firing));
}

static void account_end(struct view *view)
{
	struct account *account = view_state(view);

	if (account->firing.header.size) {
		print_samples(account);
		print_tasks(account);
	}
	forget(account);
}

static void open_parts(struct account *account)
{
	bool is_tree = settings_has(&account->settings, "slower-than");
	int i;

	for (i = 0; i < NR_PARTS; i++) {
		const struct view_ops *ops = &tasks_view;
		struct view *part;

		if (i == PART_CAUSE)
			ops = is_tree ? &graph_view : &trace_view;
		part = view_create(ops, &account->settings, false);
		part->out.format = account->view.out.format;
		part->is_nested = true;
		part->samples_only = false;
		settings_set(&part->settings, "proc", "1");
		settings_set(&part->settings, "stack", "1");
		settings_set(&part->settings, "group", "1");
		if (i == PART_BLOCKED)
			settings_set(&part->settings, "blocked-for", "1");
		if (i == PART_OTHERS)
			settings_set(&part->settings, "sched", "1");
		account->parts[i] = part;
	}
}

static void pass(struct account *account, enum part part,
		 const struct stk_header *record, const struct event *event)
{
	struct consumer *consumer = &account->parts[part]->consumer;
	int err = consumer->put(consumer, record, event);

	if (!account->view.out.err)
		account->view.out.err = err;
}

/* The run queues at the end need every task, so the last part gets the others unlisted. */
static void take_task(struct account *account, const struct event *event)
{
	u8 state = event->state ? event->state->state : 0;
	enum part part = PART_OTHERS;
	struct event unlisted;
	struct buf __free(buf) copy = {};

	if (event_is_listed(event) && (state == 'D' || state == 'R'))
		part = state == 'D' ? PART_BLOCKED : PART_RUNNING;
	account->nr_tasks[part] += event_is_listed(event);
	pass(account, part, &event->head->header, event);
	if (part == PART_OTHERS)
		return;

	buf_add(&copy, event->head, event->head->header.size);
	((struct stk_header *)copy.data)->flags &= ~STK_EVENT_LISTED;
	if (!record_check((void *)copy.data, &unlisted))
		pass(account, PART_OTHERS, (void *)copy.data, &unlisted);
}

static void take_cause(struct account *account, const struct event *event)
{
	struct view *part = account->parts[PART_CAUSE];
	struct printer *out = &account->view.out;

	print_text(out, "\n");
	print_flush(out);
	pass(account, PART_CAUSE, &event->head->header, event);
	queue_release(part, UINT64_MAX);
	if (!out->err)
		out->err = part->consumer.flush(&part->consumer);
}

static void account_event(struct view *view, const struct event *event)
{
	struct account *account = view_state(view);
	const struct stk_firing *firing = &account->firing;

	if (!firing->header.size)
		return;
	if (event->head->header.flags & EVENT_CAUSE) {
		take_cause(account, event);
	} else if (!event_is_sample(event)) {
		take_task(account, event);
	} else {
		hottest_add(&account->all, view, event);
		if (sub_u64(firing->time, event->head->time) <= firing->window)
			hottest_add(&account->last, view, event);
	}
}

static void account_record(struct view *view, const struct stk_header *record,
			   const struct event *event)
{
	struct account *account = view_state(view);
	int i;

	if (record->type == STK_REC_EVENT)
		return;
	if (record->type == REC_SETTINGS) {
		account_end(view);
		print_text(&view->out, view->recording > 1 ? "\n" : "");
		settings_from_record(&account->settings, record);
		open_parts(account);
	} else if (record->type == STK_REC_FIRING &&
		   !account->firing.header.size) {
		account->firing = *(const struct stk_firing *)record;
		print_firing(account);
	}
	for (i = 0; i < NR_PARTS && account->parts[i]; i++)
		pass(account, i, record, event);
}

/* Samples are told apart by their functions, as in a merge, and not by offsets. */
static void account_begin(struct view *view)
{
	view->merging = true;
}

static void account_free(struct view *view)
{
	struct account *account = view_state(view);

	forget(account);
	settings_free(&account->settings);
}

static const struct view_ops firing_view = {
	.size = sizeof(struct account),
	.begin = account_begin,
	.event = account_event,
	.record = account_record,
	.end = account_end,
	.free = account_free,
};

const struct analysis watch_analysis = {
	.views = { { .ops = &firing_view } },
	.modes = { { .meaning = { "Before the firing", "samples", 1 } } },
	.has_firings = true,
};
