// SPDX-License-Identifier: GPL-2.0
/* Lists the statements that begin in each block of a stepped call. */
#include "view/stack.h"
#include "view/steps.h"

static void add_stop(struct buf *stops, struct stop stop)
{
	const struct stop *last =
		stops->size ? (struct stop *)(stops->data + stops->size) - 1 :
			      NULL;

	/* A line goes on after a call or a test in it. */
	if (!last || !stop.line || last->line != stop.line ||
	    last->file != stop.file ||
	    (stop.kind == STK_NOTE_STEP && last->kind != STK_NOTE_STEP) ||
	    stop.kind == STK_NOTE_TABLE_JUMP)
		buf_add(stops, &stop, sizeof(stop));
}

static size_t first_at(const struct rec_lines *lines, u32 offset)
{
	size_t low = 0, high = lines->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines->statements[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Statements without code of their own are at the address of the next. At the target of a jump,
 * they may belong to the code before it, so only the last of them is sure to be this block's.
 */
static void add_lines(const struct rec_lines *lines, u32 size, bool has_jumped,
		      struct stop stop, struct buf *stops)
{
	const struct statement *at = lines->statements +
				     first_at(lines, stop.frame->offset);
	const struct statement *end = lines->statements + lines->count;

	while (has_jumped && at + 1 < end && at[1].offset == stop.frame->offset)
		at++;
	for (; at < end && at->offset - stop.frame->offset < size; at++) {
		stop.line = at->line;
		add_stop(stops, stop);
	}
}

void steps_list(struct view *view, const struct event *event,
		const struct node *node, struct buf *stops)
{
	const struct step_link *link = node->notes ? node->notes->first_step :
						     NULL;
	u64 next = 0; /* where the last block ended */

	for (; link; link = link->next) {
		const struct stk_note *note = link->note;
		struct stop stop = {
			view_frame(view, event, note->value, false),
			view_frame(view, event, note->value + note->size, true)
				->source,
			0, link->before, note->kind
		};
		const struct rec_lines *lines =
			symtab_detail(&view->symbols, REC_LINES, note->value,
				      event->head->epoch);
		bool has_jumped = next && next != note->value;

		stop.file = stop.frame->source ?: stop.file;
		if (note->kind == STK_NOTE_STEP)
			next = note->value + note->size;
		if (lines && note->kind != STK_NOTE_TABLE_JUMP) {
			add_lines(lines, note->size, has_jumped, stop, stops);
		} else {
			stop.line = lines ? stop.frame->line : 0;
			add_stop(stops, stop);
		}
	}
}

void steps_print(struct printer *out, const struct node *node,
		 const struct stop *stop)
{
	const struct frame *frame = stop->frame;

	json_open(out, NULL, '{');
	if (stop->line && stop->file) {
		print_line(out, stop->file, stop->line);
	} else {
		if (frame->function != node->function)
			print_string(out, "function", frame->function->name, 0);
		print_distance(out, "offset", "+0x", frame->offset);
	}
	print_remark(out, " (no probe: may have run)", "unprobed",
		     stop->kind == STK_NOTE_UNPROBED);
	print_remark(out, " (jumps by a table: lines may be missing)",
		     "table_jump", stop->kind == STK_NOTE_TABLE_JUMP);
	json_uint(out, "before", stop->before);
	json_close(out, '}');
}
