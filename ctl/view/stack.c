// SPDX-License-Identifier: GPL-2.0
/* Names the frames of a stack, and prints them. */
#include "view/stack.h"

/* Four bytes of a stack can stand for megabytes of names, and views hold a whole stack's. */
#define MAX_STACK_TEXT (16 << 20)

static const struct frame *as_shown(struct view *view,
				    const struct frame *frame,
				    unsigned int details)
{
	struct frame shown = {
		.function = frame->function,
		.address = details & SHOW_ADDRESS ? frame->address : 0,
		.offset = details & SHOW_OFFSET ? frame->offset : 0,
		.size = details & SHOW_SIZE ? frame->size : !!frame->size,
		.source = frame->source,
		.line = frame->line,
		.flags = frame->flags,
	};

	return symtab_intern(&view->symbols, &shown);
}

/*
 * What calls a tracepoint's probes, on some kernels only if there are several; and
 * perf's probe, which on newer kernels has a helper of its own.
 */
static bool is_dispatcher(const struct frame *frame)
{
	const char *name = frame->function->name;

	return !strncmp(name, "__traceiter_", strlen("__traceiter_")) ||
	       !strncmp(name, "perf_trace_", strlen("perf_trace_"));
}

/* After the calls that were inlined there. */
static void add_frame(struct view *view, const struct frame *frame,
		      unsigned int details, bool with_inlined, struct buf *buf)
{
	if (frame->inner && with_inlined)
		add_frame(view, frame->inner, details, true, buf);
	if (view->merging)
		frame = as_shown(view, frame, details);
	buf_add(buf, &frame, sizeof(void *));
}

const struct stack *stack_load(struct view *view, const struct event *event,
			       unsigned int details, struct buf *buf)
{
	struct stack head = { .flags = event->kstack ?
					       event->kstack->header.flags :
					       0 };
	size_t start = buf->size, first = start + sizeof(head);
	struct stack_cursor at = {};

	head.flags &= STK_KSTACK_CUT | STK_KSTACK_IN_USER;
	buf_extend(buf, sizeof(head));
	while (event_next_frame(event, &at)) {
		bool is_first = buf->size == first;
		const struct frame *frame = view_frame(view, event, at.address,
						       at.is_return);

		if (is_first && at.is_return && is_dispatcher(frame))
			continue;
		/* A tree's stack begins with its root. */
		add_frame(view, frame, details, !is_first || !event->tree, buf);
	}
	head.nr_frames = (buf->size - first) / sizeof(void *);
	return memcpy(buf->data + start, &head, sizeof(head));
}

static u32 user_flags(const struct event *event)
{
	u16 flags = event->ustack ? event->ustack->header.flags : 0;

	if (event->uregs)
		return STACK_USER | STACK_CUT | STACK_RAW;
	return STACK_USER | (flags & USTACK_CUT ? STACK_CUT : 0) |
	       (flags & USTACK_LOCKED ? STACK_LOCKED : 0) |
	       (flags & USTACK_DENIED ? STACK_DENIED : 0) |
	       (flags & USTACK_UNMAPPED ? STACK_UNMAPPED : 0) |
	       (flags & USTACK_PAGED_OUT ? STACK_PAGED_OUT : 0);
}

const struct stack *stack_load_user(struct view *view,
				    const struct event *event,
				    unsigned int details, struct buf *buf)
{
	struct stack head = { .flags = user_flags(event) };
	size_t start = buf->size, text_size = 0;
	u32 i, j;

	buf_extend(buf, sizeof(head));
	for (i = 0; event->ustack && i < event->ustack->nr_frames; i++) {
		const struct user_frame *user = symtab_user_frame(
			&view->symbols, event->ustack->frames[i]);

		text_size += user->text_size;
		if (text_size > MAX_STACK_TEXT ||
		    head.nr_frames + user->count > MAX_USER_FRAMES) {
			head.flags |= STACK_CUT;
			break;
		}
		for (j = 0; j < user->count; j++, head.nr_frames++) {
			const struct frame *frame =
				user->frames[j][!!(details & SHOW_ADDRESS)];

			if (view->merging)
				frame = as_shown(view, frame, details);
			buf_add(buf, &frame, sizeof(void *));
		}
	}
	return memcpy(buf->data + start, &head, sizeof(head));
}

const struct stack *stack_load_both(struct view *view,
				    const struct event *event,
				    unsigned int details)
{
	view->key.size = 0;
	stack_load(view, event, details, &view->key);
	stack_load_user(view, event, details, &view->key);
	return (const void *)view->key.data;
}

const char *stack_note(const struct stack *stack)
{
	if (stack->flags & STACK_RAW)
		return "[user stack needs the full stkctl]";
	if (stack->flags & STACK_LOCKED)
		return "[stack unreadable: mmap lock held]";
	if (stack->flags & STACK_DENIED)
		return "[stack unreadable: access denied]";
	if (stack->flags & STACK_UNMAPPED)
		return "[stack cut: page not mapped]";
	if (stack->flags & STACK_PAGED_OUT)
		return "[stack cut: swapped out]";
	if (stack->flags & STACK_CUT)
		return stack->nr_frames ? "[stack cut]" : "[stack unreadable]";
	if (stack->flags & STACK_IN_USER)
		return "[running in user space]";
	return NULL;
}

static void print_module(struct printer *out, const char *key,
			 const struct function *function, unsigned int details)
{
	if (!*function->module || !(details & SHOW_MODULE || is_json(out)))
		return;
	print_string_in(out, " [", key, function->module, "]");
}

void print_function(struct printer *out, const struct function *function,
		    unsigned int details)
{
	print_string(out, "function", function->name, 0);
	print_module(out, "module", function, details);
}

void print_process(struct printer *out, const char *comm, u32 pid, u32 tid)
{
	print_string(out, "comm", comm, 0);
	print_text(out, " [");
	print_uint(out, "pid", pid, 0);
	if (tid) {
		print_text(out, "/");
		print_uint(out, "tid", tid, 0);
	}
	print_text(out, "]");
}

void print_distance(struct printer *out, const char *key, const char *before,
		    u32 bytes)
{
	print_text(out, before);
	if (is_json(out))
		json_uint(out, key, bytes);
	else
		buf_add_hex(&out->buf, bytes, 1);
}

void print_source(struct printer *out, const struct frame *frame)
{
	if (!frame->source)
		return;
	print_string_in(out, " at ", "file", frame->source, ":");
	print_uint(out, "line", frame->line, 0);
}

void print_line(struct printer *out, const char *file, u32 line)
{
	print_string(out, "file", is_json(out) ? file : basename(file), 0);
	print_uint_in(out, ":", "line", line, "");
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
	if ((frame->size || frame->offset) && details & SHOW_OFFSET)
		print_distance(out, "offset", "+0x", frame->offset);
	if (frame->size && details & SHOW_SIZE)
		print_distance(out, "size", "/0x", frame->size);
	print_module(out, frame->flags & FRAME_USER ? "object" : "module",
		     frame->function, details);
	print_source(out, frame);
	if (frame->flags & FRAME_INLINED)
		print_text(out, " (inlined)");
	json_flag(out, "inlined", frame->flags & FRAME_INLINED);
	json_flag(out, "jit", frame->flags & FRAME_JIT);
	json_close(out, '}');
}

void print_innermost(struct printer *out, const char *key,
		     const struct stack *stack, unsigned int details)
{
	if (stack->nr_frames) {
		print_frame(out, key,
			    stack->frames[stack_skip_inlined(stack, 0)],
			    details);
	} else {
		print_text(out, UNKNOWN_NAME);
		json_null(out, key);
	}
}

void print_stack(struct printer *out, const struct stack *stack,
		 const char *prefix, unsigned int details)
{
	const char *note = stack_note(stack);
	bool user = stack->flags & STACK_USER;
	u32 i;

	if (user && stack_is_empty(stack))
		return;
	json_open(out, user ? "user_stack" : "stack", '[');
	for (i = 0; i < stack->nr_frames; i++) {
		print_text(out, prefix);
		print_frame(out, NULL, stack->frames[i], details);
		print_text(out, "\n");
	}
	json_close(out, ']');

	json_flag(out, user ? "user_cut" : "cut", stack->flags & STACK_CUT);
	json_flag(out, "in_user", stack->flags & STACK_IN_USER);
	json_flag(out, "locked", stack->flags & STACK_LOCKED);
	json_flag(out, "denied", stack->flags & STACK_DENIED);
	json_flag(out, "unmapped", stack->flags & STACK_UNMAPPED);
	json_flag(out, "swapped_out", stack->flags & STACK_PAGED_OUT);
	if (note) {
		print_text(out, prefix);
		print_text(out, note);
		print_text(out, "\n");
	}
}
