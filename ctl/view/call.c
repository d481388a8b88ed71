// SPDX-License-Identifier: GPL-2.0
/* Prints a call's site, values, result and part in a failure, as text or JSON. */
#include "view/call.h"
#include "view/stack.h"
#include "view/values.h"
#include "view/why.h"

const struct frame *call_site(struct view *view, const struct event *event,
			      const struct node *node)
{
	const struct frame *frame;

	if (!node->notes || !node->depth || !node->notes->call->value)
		return NULL;
	frame = view_frame(view, event, node->notes->call->value, true);
	return frame->source ? frame : NULL;
}

static void print_inlined(struct printer *out, const struct frame *frame)
{
	if (frame->inner)
		print_inlined(out, frame->inner);
	json_open(out, NULL, '{');
	print_line(out, frame->source ?: "", frame->line);
	print_string_in(out, " in ", "function", frame->function->name,
			", from ");
	json_close(out, '}');
}

void call_print_site(struct printer *out, const struct frame *site)
{
	if (site->inner) {
		json_open(out, "inlined", '[');
		print_inlined(out, site->inner);
		json_close(out, ']');
	}
	print_line(out, site->source, site->line);
}

void call_print_result(const struct view *view, struct printer *out,
		       const struct call_result *result)
{
	const char *name = view_errno_name(view, result->error);

	if (!result->error || is_json(out)) {
		print_text(out, "0x");
		print_hex(out, "retval", result->value, 0);
	}
	if (result->error) {
		print_text(out, "-");
		print_uint(out, "errno", result->error, 0);
	}
	if (name)
		print_string_in(out, " (", "error", name, ")");
	print_text(out, result->is_guess ? "?" : "");
	json_flag(out, "guessed", result->is_guess);
}

void call_print_values(struct view *view, struct printer *out,
		       const struct event *event, const struct node *node)
{
	struct value_list list = {
		.view = view, .out = out, .event = event, .separator = ", "
	};

	if (!node->depth)
		values_add_all(&list, hits_source(&view->hits, event));
	values_add_parameters(&list, node);
	values_end(&list, "names");
}

/* If its one cause has returned something else. */
static void print_turn(struct view *view, const struct event *event,
		       const struct node *node)
{
	struct printer *out = &view->out;
	struct call_result own, cause;

	if (node->blame & (BLAME_ORIGIN | BLAME_UNSURE) || node->size == 1 ||
	    !node_result(node, view, event, &own) ||
	    !node_result(node + 1, view, event, &cause) ||
	    own.error == cause.error)
		return;
	print_text(out, ", turned from ");
	json_open(out, "turned_from", '{');
	if (!is_json(out) && !cause.error && cause.type.kind == WORD_POINTER)
		print_text(out, "NULL");
	else if (!is_json(out) && cause.type.size == sizeof(bool))
		print_text(out, "false");
	else
		call_print_result(view, out, &cause);
	json_close(out, '}');
}

void call_print_blame(struct view *view, const struct event *event,
		      const struct node *node)
{
	struct printer *out = &view->out;
	bool is_candidate = node->blame & BLAME_CANDIDATE;

	if (!node->blame)
		return;
	print_turn(view, event, node);
	print_remark(out, ", a candidate", "candidate", is_candidate);
	print_remark(out,
		     is_candidate ? ", may have arisen here" : ", arose here",
		     "arose", node->blame & BLAME_ORIGIN);
	print_remark(out, ", unsure: arose here or in a candidate above",
		     "unsure", node->blame & BLAME_UNSURE);
	print_remark(out, " or in a call that was not traced", "untraced",
		     node->blame & BLAME_UNSEEN);
}
