// SPDX-License-Identifier: GPL-2.0
/* What a tree tells beside its calls: where each came from, its arguments, and its steps. */

#include "base/guard.h"
#include "compat/hijack.h"
#include "source/kprobe.h"
#include "span/tree.h"

bool stk_tree_note_call(struct stk_tree_span *span, struct stk_slot *slot,
			const struct stk_origin *origin, u16 depth)
{
	struct stk_note *note = stk_slot_add_notes(&span->slots, slot,
						   1 + span->argument_count);
	const unsigned long *words = (const unsigned long *)origin->regs;
	unsigned int i;

	if (!note)
		return false;
	*note = (struct stk_note){ STK_NOTE_CALL, depth };
	if (origin->caller == span->trampoline)
		note->kind = depth ? STK_NOTE_TAIL_CALL : STK_NOTE_CALL;
	else if (!stk_hijack_in_graph_trampoline(current, origin->caller))
		note->value = origin->caller & ~STK_THUMB_BIT;
	for (i = 0; i < span->argument_count; i++)
		*++note = (struct stk_note){
			STK_NOTE_ARGUMENT, depth,
			.value = words[span->argument_words[i]]
		};
	return true;
}

static bool stk_tree_note_block(struct stk_tree_span *span,
				struct stk_slot *slot, enum stk_note_kind kind,
				const struct stk_text_range *block)
{
	struct stk_note *note = stk_slot_add_notes(&span->slots, slot, 1);

	if (note)
		*note = (struct stk_note){ kind, slot->top->depth, block->size,
					   block->start };
	return note;
}

/* False if there is no room. */
static bool stk_tree_note_step(struct stk_tree_span *span,
			       struct stk_slot *slot,
			       const struct stk_step *step)
{
	unsigned int i;

	if (slot->blind || slot->size >= span->max_size ||
	    !stk_tree_note_block(span, slot, STK_NOTE_STEP, &step->block))
		return false;
	for (i = 0; i < ARRAY_SIZE(step->unprobed); i++) {
		if (step->unprobed[i].start &&
		    !stk_tree_note_block(span, slot, STK_NOTE_UNPROBED,
					 &step->unprobed[i]))
			return false;
	}
	return !step->jumps_anywhere ||
	       stk_tree_note_block(span, slot, STK_NOTE_TABLE_JUMP,
				   &step->block);
}

/* Steps are as deep as children, so a recursive call that is too deep can't pass for its parent. */
static bool stk_tree_takes_step(const struct stk_slot *slot,
				const struct stk_step *step)
{
	return !slot->interrupted && !slot->excluded &&
	       slot->top->address - step->function.start <
		       step->function.size &&
	       slot->top->depth + 1 < slot->max_depth;
}

void stk_tree_step_hit(struct stk_span_source *spans,
		       const struct stk_step *step)
{
	enum stk_context context = stk_context(STK_AT_INSTRUCTION);
	struct stk_tree_span *span = stk_to_tree(spans);
	struct stk_slot *slot = NULL;
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return;
	if (stk_capture_live(spans->capture) && stk_guard_watched() &&
	    !guard.outer && context != STK_IN_NMI)
		slot = stk_slot_find(&span->slots, current, context);
	if (slot) {
		slot->overhead += span->step_cost;
		if (stk_tree_takes_step(slot, step) &&
		    !stk_tree_note_step(span, slot, step))
			stk_slot_lose(slot);
	}
	stk_guard_exit(&guard);
}
