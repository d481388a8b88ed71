// SPDX-License-Identifier: GPL-2.0
/* Names the frames of a stack, and prints them. */
#include "view/stack.h"

static const struct frame *as_shown(struct view *view,
				    const struct frame *frame,
				    unsigned int details)
{
	struct frame shown = {
		.function = frame->function,
		.address = details & SHOW_ADDRESS ? frame->address : 0,
		.offset = details & SHOW_OFFSET ? frame->offset : 0,
		.size = details & SHOW_SIZE ? frame->size : !!frame->size,
	};

	return symtab_intern(&view->symbols, &shown);
}

const struct stack *stack_load(struct view *view, const struct event *event,
			       unsigned int details, struct buf *buf)
{
	struct stack_cursor at = {};
	struct stack *stack;

	stack = buf_reserve(buf,
			    sizeof(*stack) + event->nr_frames * sizeof(void *));
	stack->flags = event->kstack ? event->kstack->header.flags : 0;
	stack->flags &= STK_KSTACK_CUT | STK_KSTACK_IN_USER;
	stack->nr_frames = 0;

	while (event_next_frame(event, &at)) {
		const struct frame *frame;

		frame = symtab_frame(&view->symbols, at.address, at.is_return,
				     event->head->epoch);
		if (view->merging)
			frame = as_shown(view, frame, details);
		stack->frames[stack->nr_frames++] = frame;
	}
	buf->size += sizeof(*stack) + stack->nr_frames * sizeof(void *);
	return stack;
}

const char *stack_note(const struct stack *stack)
{
	if (stack->flags & STK_KSTACK_CUT)
		return stack->nr_frames ? "[stack cut]" : "[stack unreadable]";
	if (stack->flags & STK_KSTACK_IN_USER)
		return "[running in user space]";
	return NULL;
}

static void print_module(struct printer *out, const struct function *function,
			 unsigned int details)
{
	if (!*function->module || !(details & SHOW_MODULE || is_json(out)))
		return;
	print_text(out, " [");
	print_string(out, "module", function->module, 0);
	print_text(out, "]");
}

void print_function(struct printer *out, const struct function *function,
		    unsigned int details)
{
	print_string(out, "function", function->name, 0);
	print_module(out, function, details);
}

static void print_distance(struct printer *out, const char *key,
			   const char *before, u32 bytes)
{
	print_text(out, before);
	if (is_json(out))
		json_uint(out, key, bytes);
	else
		buf_add_hex(&out->buf, bytes, 1);
}

void print_frame(struct printer *out, const char *key,
		 const struct frame *frame, unsigned int details)
{
	json_open(out, key, '{');
	if (details & SHOW_ADDRESS) {
		print_hex(out, "address", frame->address, -16);
		print_text(out, " ");
	}
	print_string(out, "function", frame->function->name, 0);
	if (frame->size && details & SHOW_OFFSET)
		print_distance(out, "offset", "+0x", frame->offset);
	if (frame->size && details & SHOW_SIZE)
		print_distance(out, "size", "/0x", frame->size);
	print_module(out, frame->function, details);
	json_close(out, '}');
}

void print_stack(struct printer *out, const struct stack *stack,
		 const char *prefix, unsigned int details)
{
	const char *note = stack_note(stack);
	u32 i;

	json_open(out, "stack", '[');
	for (i = 0; i < stack->nr_frames; i++) {
		print_text(out, prefix);
		print_frame(out, NULL, stack->frames[i], details);
		print_text(out, "\n");
	}
	json_close(out, ']');

	json_flag(out, "cut", stack->flags & STK_KSTACK_CUT);
	json_flag(out, "in_user", stack->flags & STK_KSTACK_IN_USER);
	if (note) {
		print_text(out, prefix);
		print_text(out, note);
		print_text(out, "\n");
	}
}
