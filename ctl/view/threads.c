// SPDX-License-Identifier: GPL-2.0
/* pstack's view: the threads of one process, as gstack prints them. */
#include "view/stack.h"

#define DETAILS (SHOW_ADDRESS | SHOW_OFFSET)

struct member {
	struct stk_who who;
	u64 thread_pointer;
	u32 number;
	char state;
};

/* A row is a struct buf of members. Its key is a number, and then the two stacks. */
struct threads {
	struct view view;
	u32 count;
	u32 user_word; /* in bytes */
};

static void threads_event(struct view *view, const struct event *event)
{
	struct threads *threads = view_state(view);
	struct member member = { .number = threads->count + 1 };
	struct event shown = *event;
	struct buf *key = &view->key;

	if (!event->state || !event_is_listed(event))
		return;
	threads->count++;
	member.who = *event->who;
	member.state = event->state->state;
	if (event->ustack) {
		member.thread_pointer = event->ustack->thread_pointer;
		threads->user_word = event->ustack->word_size;
	}
	/* A kernel thread has nothing else to show. */
	if (!view_has(view, "kernel") &&
	    !(event->state->header.flags & STK_STATE_KTHREAD)) {
		shown.kstack = NULL;
		shown.nr_frames = 0;
	}

	key->size = 0;
	*(u64 *)buf_extend(key, sizeof(u64)) = view_has(view, "group") ?
						       0 :
						       member.number;
	stack_load(view, &shown, DETAILS, key);
	stack_load_user(view, event, DETAILS, key);
	buf_add(view_row(view, sizeof(struct buf)), &member, sizeof(member));
}

static void print_member(struct printer *out, const struct member *member)
{
	const char state[] = { member->state, '\0' };

	print_uint_in(out, "Thread ", "number", member->number, " (Thread 0x");
	print_hex(out, "thread_pointer", member->thread_pointer, 0);
	print_uint_in(out, " (LWP ", "tid", member->who.tid, ")):\n");
	json_uint(out, "pid", member->who.tgid);
	json_string(out, "comm", member->who.comm);
	json_string(out, "state", state);
}

static void begin_line(struct printer *out, u32 *number)
{
	print_text(out, "#");
	print_uint(out, NULL, (*number)++, -2);
	print_text(out, " ");
}

/* @digits is 0 where gdb leaves the address out: above a call that was inlined. */
static void print_call(struct printer *out, const struct frame *frame,
		       unsigned int digits)
{
	const char *object = frame->function->module;

	if (digits) {
		print_text(out, "0x");
		buf_add_hex(&out->buf, frame->address, digits);
		print_text(out, " in ");
	}
	print_string(out, NULL,
		     strcmp(frame->function->name, UNKNOWN_NAME) ?
			     frame->function->name :
			     "??",
		     0);
	print_text(out, " ()");
	if (frame->source) {
		print_source(out, frame);
	} else if (!(frame->flags & FRAME_USER)) {
		print_string_in(out, " from [", NULL,
				*object ? object : "kernel", "]");
	} else if (*object && !(frame->flags & FRAME_PROGRAM)) {
		print_text(out, " from ");
		print_string(out, NULL, object, 0);
	}
}

static void print_frames(struct printer *out, const struct stack *stack,
			 unsigned int word, u32 *number)
{
	bool inlined = false;
	u32 i;

	for (i = 0; i < stack->nr_frames; i++) {
		const struct frame *frame = stack->frames[i];

		begin_line(out, number);
		if (frame->flags & FRAME_SIGNAL)
			print_text(out, SIGNAL_FRAME_NAME);
		else
			print_call(out, frame,
				   inlined ? 0 :
					     2 * min_u64(word, sizeof(u64)));
		print_text(out, "\n");
		inlined = frame->flags & FRAME_INLINED;
	}
	if (stack->flags & STACK_CUT) {
		print_text(out, stack_note(stack));
		print_text(out, "\n");
	}
}

static void print_group(struct view *view, const void *row)
{
	const struct threads *threads = view_state(view);
	const struct buf *group = row;
	const struct stack *kernel =
		(const void *)((const u64 *)map_key(group) + 1);
	struct printer *out = &view->out;
	bool grouped = view_has(view, "group");
	const struct member *member;
	u32 number = 0;

	json_begin(out, grouped ? "group" : "thread");
	if (grouped) {
		print_uint(out, "count", buf_count(group, *member), 0);
		print_text(out, group->size == sizeof(*member) ? " thread:\n" :
								 " threads:\n");
		json_open(out, "threads", '[');
	}
	buf_for_each(member, group) {
		if (grouped)
			json_open(out, NULL, '{');
		print_member(out, member);
		if (grouped)
			json_close(out, '}');
	}
	if (grouped)
		json_close(out, ']');

	if (is_json(out)) {
		if (view_has(view, "kernel") || kernel->nr_frames)
			print_stack(out, kernel, "", DETAILS);
		print_stack(out, stack_after(kernel), "", DETAILS);
	} else {
		print_frames(out, kernel, view->word_bits / 8, &number);
		print_frames(out, stack_after(kernel), threads->user_word,
			     &number);
	}
	json_end(out);
}

/* As gdb does, the highest number first. */
static int compare_groups(const void *left, const void *right)
{
	const struct buf *a = left, *b = right;

	return compare_u64(b->size, a->size) ?:
		       compare_u64(((const struct member *)b->data)->number,
				   ((const struct member *)a->data)->number);
}

static void threads_end(struct view *view)
{
	view_print_rows(view, compare_groups, print_group);
}

static void threads_free(struct view *view)
{
	map_free_bufs(&view->rows);
}

static const struct view_ops threads_view = {
	.size = sizeof(struct threads),
	.event = threads_event,
	.end = threads_end,
	.free = threads_free,
};

const struct analysis pstack_analysis = {
	.views = { { .ops = &threads_view } },
	.modes = { { .meaning = { "Threads", "threads", 1 } } },
	.kernel_option = "kernel",
};
