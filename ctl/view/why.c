// SPDX-License-Identifier: GPL-2.0
/* Chooses among a failed call's children, by what its code does with their results. */
#include "view/view.h"
#include "view/why.h"

struct inquiry {
	struct view *view;
	const struct event *event;
	u64 max_depth; /* of the capture */
	bool lacks_children;
};

/* An error, or the 0 that may be a NULL or a false. */
static bool failure_of(const struct inquiry *inquiry, const struct node *node,
		       struct call_result *result)
{
	return node_is_finished(node) &&
	       node_result(node, inquiry->view, inquiry->event, result) &&
	       (result->error ||
		!(result->type.kind ? result->value : (u32)result->value));
}

static bool may_be_null(const struct call_result *result)
{
	return !result->type.kind || result->type.kind == WORD_POINTER ||
	       result->type.size == sizeof(bool);
}

/* Without the code, only what the caller did next is a hint: after a failure it merely cleans up. */
static enum fate guess_fate(const struct call_result *own,
			    const struct call_result *callers, bool goes_on)
{
	if (own->error && own->error == callers->error)
		return goes_on ? FATE_POSSIBLE : FATE_LIKELY;
	return own->error || (!goes_on && may_be_null(own)) ? FATE_POSSIBLE :
							      FATE_HANDLED;
}

/* @last is the last of its siblings that has a result. */
static enum fate fate_of(const struct inquiry *inquiry, const struct node *node,
			 const struct node *last,
			 const struct call_result *callers)
{
	const struct stk_note *note = node->notes ? node->notes->call : NULL;
	enum fate fate = FATE_UNKNOWN;
	struct call_result own;

	if (!failure_of(inquiry, node, &own))
		return FATE_HANDLED;
	if (note && note->kind == STK_NOTE_TAIL_CALL && node == last &&
	    own.error == callers->error)
		return FATE_DECIDES;
	if (note && note->value)
		fate = symtab_fate(&inquiry->view->symbols, note->value - 1,
				   inquiry->event->head->epoch, -own.error,
				   -callers->error);
	return fate ?: guess_fate(&own, callers, node != last);
}

/* The one that is sure to be the cause; or NULL, after setting *@is_unsure if there are candidates. */
static struct node *choose(const struct inquiry *inquiry, struct node *node,
			   const struct node *last,
			   const struct call_result *result, bool *is_unsure)
{
	struct node *child, *likely = NULL, *keeps = NULL;

	*is_unsure = false;
	for_each_child(child, node) {
		enum fate fate = fate_of(inquiry, child, last, result);

		/* What comes after that is cleaning up. */
		if (fate == FATE_DECIDES)
			return child;
		if (fate == FATE_KEEPS && !keeps)
			keeps = child;
		/* Of the tries of one function, the last counts. */
		*is_unsure |= fate == FATE_POSSIBLE ||
			      (fate == FATE_LIKELY && likely &&
			       likely->function != child->function);
		if (fate == FATE_LIKELY)
			likely = child;
	}
	return *is_unsure ? NULL : likely ?: keeps;
}

static bool is_retried(const struct node *child, const struct node *end)
{
	const struct node *next = child + child->size;

	return next < end && next->function == child->function &&
	       next->call->retval == child->call->retval;
}

static void blame(const struct inquiry *inquiry, struct node *node,
		  unsigned int inherited)
{
	struct node *child, *last = NULL, *cause;
	struct call_result result;
	bool is_unsure;

	node->blame = BLAME_ON_PATH | inherited;
	for_each_child(child, node) {
		if (node_result(child, inquiry->view, inquiry->event, &result))
			last = child;
	}
	/* A plain 0, as from strcmp(), is an answer, and has no cause. */
	if (!failure_of(inquiry, node, &result) ||
	    (!result.error && !may_be_null(&result))) {
		node->blame |= BLAME_ORIGIN;
		return;
	}

	cause = choose(inquiry, node, last, &result, &is_unsure);
	if (cause) {
		blame(inquiry, cause, inherited);
		return;
	}
	node->blame |= is_unsure ? BLAME_UNSURE : BLAME_ORIGIN;
	if (inquiry->lacks_children || node->call->lost ||
	    node->call->incomplete ||
	    node->call->depth + 1U == inquiry->max_depth)
		node->blame |= BLAME_UNSEEN;
	for_each_child(child, node) {
		if (is_unsure &&
		    fate_of(inquiry, child, last, &result) != FATE_HANDLED &&
		    !is_retried(child, node + node->size))
			blame(inquiry, child, BLAME_CANDIDATE);
	}
}

void why_blame(struct view *view, const struct event *event, struct node *root)
{
	const struct inquiry inquiry = {
		view, event, settings_number(&view->settings, "max-depth"),
		view_has(view, "include") || view_has(view, "exclude") ||
			view_has(view, "narrow")
	};

	if (node_is_finished(root))
		blame(&inquiry, root, 0);
}
