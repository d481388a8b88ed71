// SPDX-License-Identifier: GPL-2.0
/* Each distinct stack with its count or its value, as BCC's stackcount prints it. */
#include <stdio.h>

#include "view/stack.h"

#define SECONDS_PER_DAY 86400

/* A row is a u64. Its key is this, the kernel's struct stack and the user's; then the same for a waker. */
struct process {
	u32 pid;
	u32 tid;
	char comm[STK_COMM_LEN];
	const char *note;
	u32 phase;
	u32 has_waker;
};

struct stacks {
	struct view view;
	unsigned int details;
	const struct meaning *meaning; /* NULL but in a profile */
	bool per_process;
	bool delimited;
	bool numbered;
	u64 interval;
	char clock[sizeof("00:00:00")];
};

static void stacks_begin(struct view *view)
{
	struct stacks *stacks = view_state(view);
	const char *targets = settings_get(&view->settings, "targets");
	struct printer *out = &view->out;

	stacks->details = (view_has(view, "offset") ? SHOW_OFFSET : 0) |
			  (view_has(view, "verbose") ? SHOW_ADDRESS : 0);
	stacks->per_process = view_has(view, "perpid");
	stacks->delimited = view_has(view, "delimited");
	stacks->numbered = view_has(view, "interval") && !view->merging;
	if (view->analysis->shows_unit)
		stacks->meaning = view->meaning;
	if (is_json(out))
		return;

	if (stacks->meaning) {
		print_string_in(out, "Tracing ", NULL, targets, ", in ");
		print_text(out, stacks->meaning->unit);
	} else {
		print_uint_in(out, "Tracing ", NULL,
			      settings_number(&view->settings, "hooks"),
			      " functions for ");
		print_string_in(out, "\"", NULL, targets, "\"");
	}
	print_text(out, "... Hit Ctrl-C to end.\n");
}

static void add_key(struct stacks *stacks, const struct event *event)
{
	struct view *view = &stacks->view;
	struct process *process = buf_fill(&view->key, 0, sizeof(*process));

	if (stacks->per_process && event->who) {
		process->pid = event->who->tgid;
		process->tid = event->who->tid;
		memcpy(process->comm, event->who->comm,
		       strlen(event->who->comm));
	}
	process->note = event->note;
	process->phase = event->phase;
	process->has_waker = !!event->waker;
	stack_load(view, event, stacks->details, &view->key);
	stack_load_user(view, event, stacks->details, &view->key);
}

static void stacks_event(struct view *view, const struct event *event)
{
	struct stacks *stacks = view_state(view);
	u64 *count;

	view->key.size = 0;
	add_key(stacks, event);
	if (event->waker)
		add_key(stacks, event->waker);
	count = view_row(view, sizeof(*count));
	*count += event->value;
}

/* Sets @clock to the traced machine's time of day, if it is wanted and known. */
static void read_clock(struct stacks *stacks)
{
	const struct rec_time *time = &stacks->view.time;
	u64 local = (u64)time->seconds + time->utc_offset;
	unsigned int seconds = local % SECONDS_PER_DAY;

	stacks->clock[0] = '\0';
	if (time->header.size && view_has(&stacks->view, "timestamp"))
		snprintf(stacks->clock, sizeof(stacks->clock), "%02u:%02u:%02u",
			 seconds / 3600, seconds / 60 % 60, seconds % 60);
}

/* Returns what follows in the key. */
static const void *print_key(struct stacks *stacks,
			     const struct process *process)
{
	const struct stack *kernel = (const void *)(process + 1);
	const struct stack *user = stack_after(kernel);
	struct printer *out = &stacks->view.out;

	print_stack(out, kernel, "  ", stacks->details);
	if (stacks->delimited)
		print_text(out, "    --\n");
	print_stack(out, user, "  ", stacks->details);
	if (process->note)
		print_string_in(out, "  ", "note", process->note, "\n");
	if (stacks->per_process) {
		print_text(out, "    ");
		print_process(out, process->comm, process->pid, process->tid);
		print_text(out, "\n");
	}
	if (process->phase)
		print_string_in(out, "    ", "phase",
				phase_name(process->phase), "\n");
	return stack_after(user);
}

static void print_count(struct view *view, const void *row)
{
	struct stacks *stacks = view_state(view);
	const u64 *count = row;
	const struct meaning *meaning = stacks->meaning;
	u64 value = meaning ? meaning_scale(meaning, *count) : *count;
	const struct process *process = map_key(count), *waker;
	struct printer *out = &stacks->view.out;

	if (meaning && !value)
		return;
	json_begin(out, "stack");
	if (stacks->numbered)
		json_uint(out, "interval", stacks->interval);
	if (stacks->clock[0])
		json_string(out, "time", stacks->clock);
	waker = print_key(stacks, process);
	if (process->has_waker) {
		print_text(out, "    woken by\n");
		json_open(out, "waker", '{');
		print_key(stacks, waker);
		json_close(out, '}');
	}
	print_text(out, "    ");
	print_uint(out, meaning ? "value" : "count", value, 0);
	if (meaning)
		json_string(out, "unit", meaning->unit);
	print_text(out, "\n\n");
	json_end(out);
}

static int compare_counts(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}

static void stacks_interval(struct view *view)
{
	struct stacks *stacks = view_state(view);

	stacks->interval++;
	read_clock(stacks);
	print_text(&view->out, "\n");
	if (stacks->clock[0]) {
		print_text(&view->out, stacks->clock);
		print_text(&view->out, "\n");
	}
	view_print_rows(view, compare_counts, print_count);
	map_free(&view->rows);
}

static void stacks_end(struct view *view)
{
	stacks_interval(view);
	print_text(&view->out, "Detaching...\n");
}

static const struct view_ops stacks_view = {
	.size = sizeof(struct stacks),
	.begin = stacks_begin,
	.event = stacks_event,
	.interval = stacks_interval,
	.end = stacks_end,
};

const struct analysis stackcount_analysis = {
	.views = { { .ops = &stacks_view } },
	.modes = { { .meaning = { "Callers", "calls", 1 } } },
	.merge_option = "perpid",
};

const struct analysis profile_analysis = {
	.views = { { .ops = &stacks_view } },
	.modes = {
		{ .name = "on-cpu", .option = "event", .meaning = { "Events", "events", 1 } },
		{ .name = "on-cpu", .meaning = { "On-CPU profile", "samples", 1 } },
		{ .name = "off-cpu",
		  .meaning = { "Time asleep", "microseconds", NSEC_PER_USEC } },
		{ .name = "wall",
		  .meaning = { "Wall-clock time", "microseconds", NSEC_PER_USEC } },
		{ .name = "memory",
		  .option = "allocated",
		  .meaning = { "Memory asked for", "bytes", 1 } },
		{ .name = "memory", .meaning = { "Memory still allocated", "bytes", 1 } },
	},
	.shows_unit = true,
	.names_files = true,
	.hides_zero = true,
};
