/* SPDX-License-Identifier: GPL-2.0 */
/* Turns any event into stacks with values, for every format that is made of those. */
#ifndef STKCTL_VIEW_PATH_H
#define STKCTL_VIEW_PATH_H

#include "flame/profile.h"
#include "record/symtab.h"

struct view;

/* One frame of a path. */
struct step {
	const char *name;
	enum frame_kind kind;
	/* These are the view's. A timed call has no @frame, a task or note neither. */
	const struct function *function;
	const struct frame *frame;
};

/* Outermost first. It lasts only for the call that it is passed to. */
struct path {
	const struct step *steps;
	size_t nr_steps; /* at least 1 */
	size_t nr_kept; /* so many at the start are as in the path before */
	u64 value; /* not yet scaled by meaning_scale() */
};

/* Zero it, then call paths_init(). */
struct paths {
	struct view *view;
	const struct event *event; /* that the path is of */
	bool offsets;
	bool delimited;
	bool user_only;
	bool per_thread;
	bool takes_unfinished; /* calls, with a value of 0 */
	struct map
		files; /* struct buf: "[file]", by a function that has no name */
	size_t nr_kept;
	struct buf steps;
	struct buf stack;
	struct buf task, waker, phase, label; /* names that are made up */
};

void paths_init(struct paths *paths, struct view *view);

/* Calls the view's path() for each path of @event: none, one, or one for each call. */
void paths_add(struct paths *paths, const struct event *event);

/* The name, with its offset if those were asked for; valid until the next call. */
const char *paths_label(struct paths *paths, const struct step *step);

void paths_free(struct paths *paths);

#endif /* STKCTL_VIEW_PATH_H */
