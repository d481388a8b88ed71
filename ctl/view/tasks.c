// SPDX-License-Identifier: GPL-2.0
/* The view of a task dump: each thread, or each group, with its stack. */
#include "view/sched.h"

struct tasks {
	struct view view;
	bool grouped;
	bool blocked_time;
	bool has_ending;
	struct sched sched;
	struct map groups; /* a struct buf of struct task, by its two stacks */
	struct map traces; /* the text, as a struct buf, by the same */
	/* The latest thread's kernel stack as it came, and the text of that. */
	struct buf latest;
	u32 latest_epoch;
	const struct buf *latest_text;
};

static void tasks_begin(struct view *view)
{
	struct tasks *tasks = view_state(view);

	tasks->grouped = view_has(view, "group");
	tasks->blocked_time = view_has(view, "blocked-for");
	tasks->has_ending = view_has(view, "sched");
}

/* Whether it is the latest thread's stack, which it is from now on. */
static bool repeats_stack(struct tasks *tasks, const struct event *event)
{
	const struct stk_kstack *kstack = event->kstack;
	struct buf *latest = &tasks->latest;

	if (!kstack || event->ustack || event->uregs || tasks->view.merging) {
		latest->size = 0;
		return false;
	}
	if (latest->size == kstack->header.size &&
	    tasks->latest_epoch == event->head->epoch &&
	    !memcmp(latest->data, kstack, latest->size))
		return true;
	latest->size = 0;
	buf_add(latest, kstack, kstack->header.size);
	tasks->latest_epoch = event->head->epoch;
	return false;
}

/* Most threads share their stack with many others, above all with their neighbours. */
static void print_trace(struct tasks *tasks, const struct event *event)
{
	struct view *view = &tasks->view;
	struct printer *out = &view->out;
	size_t start = out->buf.size;
	const struct stack *stack;
	struct buf *text;

	if (is_json(out) || !repeats_stack(tasks, event)) {
		stack = stack_load_both(view, event, TASK_DETAILS);
		text = map_get(&tasks->traces, stack, view->key.size,
			       sizeof(*text));
		tasks->latest_text = text;
		if (!text->size) {
			print_task_trace(out, stack);
			if (!is_json(out))
				buf_add(text, out->buf.data + start,
					out->buf.size - start);
			return;
		}
	}
	buf_add(&out->buf, tasks->latest_text->data, tasks->latest_text->size);
}

static void tasks_event(struct view *view, const struct event *event)
{
	struct tasks *tasks = view_state(view);
	const struct stack *stack;
	struct buf *group;
	struct task task;

	task_load(&task, view, event);
	if (tasks->has_ending)
		sched_add(&tasks->sched, view, event, &task);
	if (!event_is_listed(event))
		return;

	if (tasks->grouped) {
		stack = stack_load_both(view, event, TASK_DETAILS);
		group = map_get(&tasks->groups, stack, view->key.size,
				sizeof(*group));
		buf_add(group, &task, sizeof(task));
	} else {
		json_begin(&view->out, "task");
		print_task(&view->out, &task, tasks->blocked_time);
		print_trace(tasks, event);
		json_end(&view->out);
	}
}

static void print_group(struct tasks *tasks, const struct buf *group)
{
	size_t count = buf_count(group, struct task);
	struct printer *out = &tasks->view.out;
	const struct task *task;

	json_begin(out, "group");
	print_uint(out, "count", count, 0);
	print_text(out, count == 1 ? " task:\n" : " tasks:\n");
	json_open(out, "tasks", '[');
	buf_for_each(task, group) {
		json_open(out, NULL, '{');
		print_task(out, task, tasks->blocked_time);
		json_close(out, '}');
		print_spill(out);
	}
	json_close(out, ']');
	print_task_trace(out, map_key(group));
	json_end(out);
}

static int largest_first(const void *left, const void *right)
{
	const struct buf *a = left, *b = right;

	return compare_u64(b->size, a->size);
}

static void tasks_end(struct view *view)
{
	struct tasks *tasks = view_state(view);
	size_t i;

	map_sort(&tasks->groups, largest_first);
	for (i = 0; i < map_count(&tasks->groups); i++)
		print_group(tasks, map_at(&tasks->groups, i));
	/* The CPUs come last, so a dump that was cut off has no true ending. */
	if (tasks->has_ending && view->time.header.size)
		sched_print(&tasks->sched, view);
}

static void tasks_free(struct view *view)
{
	struct tasks *tasks = view_state(view);

	map_free_bufs(&tasks->groups);
	map_free_bufs(&tasks->traces);
	buf_free(&tasks->latest);
	sched_free(&tasks->sched);
}

const struct view_ops tasks_view = {
	.size = sizeof(struct tasks),
	.begin = tasks_begin,
	.event = tasks_event,
	.end = tasks_end,
	.free = tasks_free,
};

const struct analysis tasks_analysis = {
	.views = {
		{ .option = "chains", .ops = &chains_view },
		{ .ops = &tasks_view },
	},
	.modes = { { .meaning = { "Tasks", "threads", 1 } } },
};
