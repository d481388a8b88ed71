// SPDX-License-Identifier: GPL-2.0
/* Links and names the calls of a tree, and works out their times. */
#include "util/errno_name.h"
#include "view/view.h"

/* The one place where a reading of the clock becomes a duration to show. */
static u64 shown_duration(const struct tree *tree, const struct stk_call *call)
{
	if (call->flags & STK_CALL_UNFINISHED || (s64)call->duration < 0)
		return 0;
	return sub_u64(sub_u64(call->duration,
			       tree->on_cpu ? call->off_cpu : 0),
		       tree->raw_times ? 0 : call->overhead);
}

/*
 * The overhead is an estimate, so a parent can come out shorter than its children.
 * It is then as long as they are. Children follow their parent, so go backwards.
 */
static void settle_times(const struct tree *tree, struct node *first,
			 struct node *end)
{
	struct node *node;

	for (node = end; node-- > first;) {
		u64 own = shown_duration(tree, node->call);

		if (!node_is_finished(node)) {
			node->duration = 0;
			continue;
		}
		node->self = sub_u64(own, node->duration);
		node->duration += node->self;
		if (node->parent)
			node->parent->duration += node->duration;
	}
}

static void link_notes(struct tree *tree, const struct event *event)
{
	struct node *first = (void *)tree->nodes.data, *open = NULL;
	struct call_notes *notes;
	struct step_link *link;
	size_t calls = 0, i;

	tree->notes.size = 0;
	notes = buf_fill(&tree->notes, 0, event->nr_calls * sizeof(*notes));
	link = buf_reserve(&tree->links, event->nr_notes * sizeof(*link));
	for (i = 0; i < event->nr_notes; i++) {
		const struct stk_note *note = &event->notes[i];
		struct call_notes *own;

		if (note_is_call(note)) {
			notes[calls].call = note;
			open = &first[calls];
			open->notes = &notes[calls++];
		}
		if (!open)
			continue;
		while (note_is_block(note) && open->depth > note->depth)
			open = open->parent;
		own = &notes[open - first];
		if (note->kind == STK_NOTE_ARGUMENT &&
		    note == own->call + 1 + own->nr_arguments)
			own->nr_arguments++;
		if (!note_is_block(note))
			continue;
		*link = (struct step_link){ note, NULL, calls };
		*(own->last_step ? &own->last_step->next :
				   &own->first_step) = link;
		own->last_step = link++;
	}
}

void tree_load(struct view *view, const struct event *event)
{
	struct tree *tree = &view->tree;
	struct node *node, *parent = NULL;
	size_t i;

	tree->nodes.size = 0;
	node = buf_extend(&tree->nodes, event->nr_calls * sizeof(*node));

	for (i = 0; i < event->nr_calls; i++, parent = node++) {
		const struct stk_call *call = &event->tree->calls[i];
		const struct frame *frame = view_frame(view, event,
						       call->address, false);

		while (parent && parent->call->depth >= call->depth)
			parent = parent->parent;
		*node = (struct node){ .call = call,
				       .function = frame->function,
				       .parent = parent,
				       .depth = call->depth };
	}
	settle_times(tree, node - event->nr_calls, node);
	if (event->notes)
		link_notes(tree, event);
}

void tree_count_sizes(struct buf *nodes)
{
	struct node *first = (void *)nodes->data, *node;

	buf_for_each(node, nodes)
		node->size = 1;
	while (--node > first)
		node->parent->size += node->size;
}

void tree_free(struct tree *tree)
{
	buf_free(&tree->nodes);
	buf_free(&tree->notes);
	buf_free(&tree->links);
}

bool node_result(const struct node *node, const struct view *view,
		 const struct event *event, struct call_result *result)
{
	struct word_type type = symtab_result(&view->symbols,
					      node->call->address,
					      event->head->epoch);
	unsigned int bits = 8 * type.size ?: view->word_bits == 32 ? 32 : 64;
	u64 value = node->call->retval, mask = UINT64_MAX >> (64 - bits);
	bool failed = word_holds_errors(type) && (-value & mask) <= MAX_ERRNO;

	if (!type.kind)
		failed = STK_RETVAL_FAILED(value);
	result->type = type;
	result->value = value & mask;
	result->error = failed ? -(u32)value : 0;
	result->is_guess = !type.kind ||
			   (type.kind == WORD_ULONG && result->error);
	return type.kind != WORD_VOID;
}

static void print_setting(struct view *view, const char *before,
			  const char *key)
{
	if (view_has(view, key))
		print_string_in(&view->out, before, NULL,
				settings_get(&view->settings, key), "");
}

/* With no more decimals than it has. */
static void print_seconds(struct buf *text, u64 ns)
{
	buf_add_dec(text, ns / NSEC_PER_SEC, 1);
	if (!(ns % NSEC_PER_SEC))
		return;
	buf_add_char(text, '.');
	buf_add_dec(text, ns % NSEC_PER_SEC, 9);
	while (text->data[text->size - 1] == '0')
		text->size--;
}

void tree_print_banner(struct view *view)
{
	u64 duration = settings_number(&view->settings, "duration");
	struct printer *out = &view->out;

	if (is_json(out))
		return;
	print_string_in(out, "Tracing \"", NULL,
			settings_get(&view->settings, "targets"), "\"");
	print_setting(view, " for PID ", "pid");
	print_setting(view, " for TID ", "tid");
	if (duration) {
		print_text(out, " for ");
		print_seconds(&out->buf, duration);
		print_text(out, " seconds...\n");
	} else {
		print_text(out, "... Ctrl-C to end.\n");
	}
}

void tree_print_ending(struct view *view)
{
	print_text(&view->out, "\nEnding tracing...\n");
}
