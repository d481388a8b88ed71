// SPDX-License-Identifier: GPL-2.0
/* Every event with its stacks, as perf script lists them. */
#include "util/error.h"
#include "view/stack.h"

struct script {
	struct view view;
	bool has_sums;
};

static void print_object(struct printer *out, const struct frame *frame)
{
	const char *module = frame->function->module;
	bool is_user = frame->flags & FRAME_USER;

	print_text(out, is_user ? " (" : " ([");
	print_string(out, NULL,
		     *module ? module :
		     is_user ? UNKNOWN_NAME :
			       "kernel.kallsyms",
		     0);
	print_text(out, is_user ? ")\n" : "])\n");
}

/* As a frame, so that it reaches a flame graph. */
static void print_note(struct printer *out, const char *key, const char *note)
{
	if (!note)
		return;
	print_text(out, "\t               0 ");
	print_string(out, key, note, 0);
	print_text(out, " (" UNKNOWN_NAME ")\n");
}

static void print_frames(struct printer *out, const struct stack *stack)
{
	const char *note = stack->flags & STACK_IN_USER ? NULL :
							  stack_note(stack);
	u32 i;

	if (is_json(out)) {
		print_stack(out, stack, "", SHOW_ADDRESS | SHOW_OFFSET);
		return;
	}
	for (i = 0; i < stack->nr_frames; i++) {
		const struct frame *frame = stack->frames[i];

		print_text(out, "\t");
		print_hex(out, NULL, frame->address, 16);
		print_text(out, " ");
		print_string(out, NULL, frame->function->name, 0);
		if (frame->size)
			buf_printf(&out->buf, "+0x%x", frame->offset);
		if (frame->flags & FRAME_INLINED)
			print_text(out, " (inlined)\n");
		else
			print_object(out, frame);
	}
	print_note(out, NULL, note);
}

/* As perf calls it, and so without the kind of target. */
static const char *name_of(struct view *view, const struct event *event)
{
	const struct settings *settings = &view->settings;
	const char *name = event->mark ? "mark" : hits_name(view, event);

	if (!name && settings_has(settings, "event"))
		name = settings_get(settings, "event");
	if (!name)
		name = strcmp(view->meaning->unit, "samples") ?
			       view->meaning->unit :
			       "cpu-clock";
	if (!strncmp(name, "t:", 2) || !strncmp(name, "sw:", 3) ||
	    !strncmp(name, "hw:", 3))
		return strchr(name, ':') + 1;
	return name;
}

static void script_event(struct view *view, const struct event *event)
{
	static const struct stk_who nobody = { .comm = UNKNOWN_NAME };
	const struct stk_who *who = event->who ?: &nobody;
	bool has_stacks = event->kstack || event->ustack || event->uregs ||
			  event->note;
	struct script *script = view_state(view);
	struct printer *out = &view->out;
	const struct stack *kernel;

	if (!event_is_listed(event))
		return;
	script->has_sums |= !event->head->time;
	json_begin(out, "event");
	print_string(out, "comm", who->comm, has_stacks ? 0 : 16);
	json_uint(out, "pid", who->tgid);
	print_text(out, " ");
	if (who->tid || !is_json(out))
		print_uint(out, "tid", who->tid ?: who->tgid, 5);
	print_cpu_and_time(out, event->head);
	print_uint(out, "period", meaning_scale(view->meaning, event->value),
		   10);
	print_string_in(out, " ", "event", name_of(view, event), ":");
	hits_print_values(view, event);
	if (event->mark) {
		print_text(out, " ");
		print_string(out, "text", event->mark->text, 0);
	}
	print_text(out, "\n");

	if (has_stacks) {
		kernel = stack_load_both(view, event,
					 SHOW_ADDRESS | SHOW_OFFSET);
		print_frames(out, kernel);
		print_frames(out, stack_after(kernel));
		print_note(out, "note", event->note);
		print_note(out, "phase", phase_name(event->phase));
		print_text(out, "\n");
	}
	json_end(out);
}

static void script_end(struct view *view)
{
	struct script *script = view_state(view);

	if (script->has_sums)
		notice("these are sums, which have no time; 'profile --each' and 'trace' keep each event");
}

const struct view_ops script_view = {
	.size = sizeof(struct script),
	.has_hits = true,
	.in_order = true,
	.event = script_event,
	.end = script_end,
};
