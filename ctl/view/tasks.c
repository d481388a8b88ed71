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
	struct map traces; /* the text, as a struct buf, by trace_key() */
};

static void tasks_begin(struct view *view)
{
	struct tasks *tasks = view_state(view);

	tasks->grouped = view_has(view, "group");
	tasks->blocked_time = view_has(view, "blocked-for");
	tasks->has_ending = view_has(view, "sched");
}

/* In one recording, the addresses of a kernel stack and their epoch say as much as its frames. */
static const struct buf *trace_key(struct view *view, const struct event *event)
{
	if (!event->kstack || event->ustack || event->uregs || view->merging) {
		stack_load_both(view, event, TASK_DETAILS);
		return &view->key;
	}
	/* Its size is odd, which that of frames never is. */
	view->key.size = 0;
	buf_add(&view->key, event->kstack, event->kstack->header.size);
	buf_add(&view->key, &event->head->epoch, sizeof(event->head->epoch));
	buf_add_char(&view->key, '\0');
	return &view->key;
}

/* Most threads share their stack with many others, so format each only once. */
static void print_trace_again(struct tasks *tasks, const struct event *event)
{
	struct printer *out = &tasks->view.out;
	const struct buf *key = trace_key(&tasks->view, event);
	struct buf *text = map_get(&tasks->traces, key->data, key->size,
				   sizeof(*text));
	size_t start = out->buf.size;

	if (text->size) {
		buf_add(&out->buf, text->data, text->size);
		return;
	}
	print_task_trace(out,
			 stack_load_both(&tasks->view, event, TASK_DETAILS));
	if (!is_json(out))
		buf_add(text, out->buf.data + start, out->buf.size - start);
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
		print_trace_again(tasks, event);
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
