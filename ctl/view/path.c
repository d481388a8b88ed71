// SPDX-License-Identifier: GPL-2.0
/*
 * Lays an event out as "comm;[phase];user;kernel;--;waker", or a call tree as
 * "callers;root;child".
 */
#include "view/stack.h"

void paths_init(struct paths *paths, struct view *view)
{
	paths->view = view;
	paths->offsets = view_has(view, "offset");
	paths->delimited = view_has(view, "delimited");
	paths->per_thread = view_has(view, "per-thread");
	paths->user_only = analysis_hides_kernel(&view->settings);
}

static size_t count_steps(const struct paths *paths)
{
	return buf_count(&paths->steps, struct step);
}

static struct step *add_step(struct paths *paths, const char *name,
			     enum frame_kind kind)
{
	struct step *step = buf_extend(&paths->steps, sizeof(*step));

	*step = (struct step){ .name = name, .kind = kind };
	return step;
}

static enum frame_kind kind_of_frame(const struct frame *frame)
{
	if (frame->flags & FRAME_JIT)
		return KIND_JIT;
	return frame->flags & FRAME_USER ? KIND_USER : KIND_KERNEL;
}

/* Where much of a stripped program has no names, its file at least tells frames apart. */
static const char *name_of(struct paths *paths, const struct frame *frame)
{
	const struct function *function = frame->function;
	struct buf *name;

	if (!paths->view->analysis->names_files || frame->size ||
	    !(frame->flags & FRAME_USER) || *function->module != '/')
		return function->name;
	name = map_get(&paths->files, &function, sizeof(void *), sizeof(*name));
	if (!name->size) {
		buf_add_char(name, '[');
		buf_add_str(name, basename(function->module));
		buf_add_char(name, ']');
	}
	return buf_str(name);
}

/* Adds all but the @skip innermost frames. */
static void add_frames(struct paths *paths, const struct stack *stack, u32 skip)
{
	u32 i;

	if (stack_note(stack))
		add_step(paths, stack_note(stack), KIND_NOTE);
	for (i = stack->nr_frames; i > skip; i--) {
		const struct frame *frame = stack->frames[i - 1];
		struct step *step = add_step(paths, name_of(paths, frame),
					     kind_of_frame(frame));

		step->function = frame->function;
		step->frame = frame;
	}
	paths->stack.size = 0;
}

static void add_kernel(struct paths *paths, const struct event *event, u32 skip)
{
	add_frames(paths,
		   stack_load(paths->view, event, SHOW_OFFSET, &paths->stack),
		   skip);
}

static void deliver(struct paths *paths, u64 value)
{
	struct path path = {
		.steps = (const void *)paths->steps.data,
		.nr_steps = count_steps(paths),
		.nr_kept = paths->nr_kept,
		.value = value,
	};

	paths->view->ops->path(paths->view, &path);
	paths->nr_kept = path.nr_steps;
}

static void add_tree(struct paths *paths, const struct event *event)
{
	const struct node *node;
	size_t nr_callers;

	add_kernel(paths, event, 1); /* its first frame is the root */
	nr_callers = count_steps(paths);

	buf_for_each(node, &paths->view->tree.nodes) {
		size_t depth = nr_callers + node->depth;
		struct step *step;

		paths->steps.size = depth * sizeof(*step);
		paths->nr_kept = min_u64(paths->nr_kept, depth);
		step = add_step(paths, node->function->name, KIND_KERNEL);
		step->function = node->function;
		if (node_is_finished(node))
			deliver(paths, node->self);
		else if (paths->takes_unfinished)
			deliver(paths, 0);
	}
}

static void add_task(struct paths *paths, const struct stk_who *who,
		     struct buf *name)
{
	name->size = 0;
	buf_add_str(name, who && *who->comm ? who->comm : UNKNOWN_NAME);
	if (who && paths->per_thread) {
		buf_add_char(name, '/');
		buf_add_dec(name, who->tid, 1);
	}
	add_step(paths, buf_str(name), KIND_TASK);
}

static void add_phase(struct paths *paths, enum phase phase)
{
	paths->phase.size = 0;
	buf_add_char(&paths->phase, '[');
	buf_add_str(&paths->phase, phase_name(phase));
	buf_add_char(&paths->phase, ']');
	add_step(paths, buf_str(&paths->phase), kind_of_phase(phase));
}

static void add_stacks(struct paths *paths, const struct event *event)
{
	if (event->note) {
		add_step(paths, event->note, KIND_NOTE);
		return;
	}
	add_frames(paths,
		   stack_load_user(paths->view, event, SHOW_OFFSET,
				   &paths->stack),
		   0);
	if (paths->delimited)
		add_step(paths, "-", KIND_NOTE);
	/* The user frames already say that a task is running there. */
	if (!event->ustack ||
	    (!paths->user_only && event->kstack &&
	     !(event->kstack->header.flags & STK_KSTACK_IN_USER)))
		add_kernel(paths, event, 0);
}

/* Upside down, so that the two stacks meet where one woke the other. */
static void add_waker(struct paths *paths, const struct event *waker)
{
	struct step *steps;
	size_t low, high;

	add_step(paths, "--", KIND_NOTE);
	low = count_steps(paths);
	add_task(paths, waker->who, &paths->waker);
	add_stacks(paths, waker);

	steps = (void *)paths->steps.data;
	for (high = count_steps(paths) - 1; low < high; low++, high--) {
		struct step step = steps[low];

		steps[low] = steps[high];
		steps[high] = step;
	}
}

void paths_add(struct paths *paths, const struct event *event)
{
	paths->event = event;
	paths->steps.size = 0;
	paths->nr_kept = 0;
	if (event->tree) {
		add_tree(paths, event);
	} else if (event_is_listed(event)) {
		if (event->who || !event->blocks)
			add_task(paths, event->who, &paths->task);
		if (event->phase)
			add_phase(paths, event->phase);
		add_stacks(paths, event);
		if (!count_steps(paths))
			add_task(paths, NULL, &paths->task);
		if (event->waker)
			add_waker(paths, event->waker);
		deliver(paths, event->value);
	}
}

const char *paths_label(struct paths *paths, const struct step *step)
{
	const struct frame *frame = step->frame;

	if (!paths->offsets || !frame || !(frame->size || frame->offset))
		return step->name;
	paths->label.size = 0;
	buf_add_str(&paths->label, step->name);
	buf_add_str(&paths->label, "+0x");
	buf_add_hex(&paths->label, frame->offset, 1);
	return buf_str(&paths->label);
}

void paths_free(struct paths *paths)
{
	buf_free(&paths->steps);
	buf_free(&paths->stack);
	buf_free(&paths->task);
	buf_free(&paths->waker);
	buf_free(&paths->phase);
	buf_free(&paths->label);
	map_free_bufs(&paths->files);
}
