/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the values of an event, and the parameters of a call. */
#ifndef STKCTL_VIEW_VALUES_H
#define STKCTL_VIEW_VALUES_H

#include "view/view.h"

/* Zero it, and set the first four. */
struct value_list {
	struct view *view;
	struct printer *out;
	const struct event *event;
	/* Before each value; a comma is left out before the first. */
	const char *separator;
	unsigned int count;
	struct buf key;
	struct buf
		names; /* for JSON: pairs of strings, a key and the name of its number */
};

/* Begins "label=", and returns the key for JSON. It lasts until the next. */
const char *values_label(struct value_list *list, const char *label);

/* The same, followed by the @number that @label describes, as in struct rec_source. */
void values_add_number(struct value_list *list, const char *label, u64 number);
void values_add_fault(struct value_list *list, const char *name);

/* Those that the event has from its source. */
void values_add_all(struct value_list *list, const struct rec_source *source);
/* Those of a call, as far as they were noted. */
void values_add_parameters(struct value_list *list, const struct node *node);

/* In JSON, puts the names of the numbers so far under @key. Frees @list. */
void values_end(struct value_list *list, const char *key);

/* NULL if it has none. */
const char *view_errno_name(const struct view *view, unsigned int code);

#endif /* STKCTL_VIEW_VALUES_H */
