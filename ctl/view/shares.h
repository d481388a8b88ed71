/* SPDX-License-Identifier: GPL-2.0 */
/* What each function, object or task has of a stream's values, by itself and in all. */
#ifndef STKCTL_VIEW_SHARES_H
#define STKCTL_VIEW_SHARES_H

#include "view/view.h"

enum share_by {
	BY_FUNCTION,
	BY_OBJECT,
	BY_TASK,
};

struct share {
	const char *name;
	/* A path, "[kernel]" or "[module]"; empty if it is no function. */
	const char *object;
	const struct function *function; /* or NULL */
	u32 pid; /* these two for a task */
	u32 tid;
	bool is_task;
	u64 self;
	u64 total;
	u64 counted_in; /* the latest path, so that recursion counts once */
};

/* A distinct stack. Its key is its struct share pointers, outermost first. */
struct route {
	u64 value;
	size_t length;
};

/* The first member of the state of a view that has these. */
struct shares {
	struct view view;
	enum share_by by;
	struct map all; /* struct share */
	struct map routes;
	u64 sum;
	/* The rest is private. */
	u64 nr_paths;
};

/* Reads a value of --by. */
int shares_parse_by(const char *name, enum share_by *by);

/* For struct view_ops. */
void shares_begin(struct view *view);
void shares_path(struct view *view, const struct path *path);
void shares_free(struct view *view);

/* Sets every value to 0. The shares themselves stay. */
void shares_clear(struct shares *shares);

/* Orders @all by self, and then by total. Returns how many have a value. */
size_t shares_sort(struct shares *shares);

/* "# 123 samples", then the titles; and a row. */
void shares_print_sum(const struct shares *shares, struct printer *out);
void shares_print_titles(const struct shares *shares, struct printer *out);
void shares_print_row(const struct shares *shares, struct printer *out,
		      const struct share *share);

/* Its object and its name, as they end a row. */
void share_print_name(struct printer *out, const struct share *share,
		      int object_width);

/* Whether a function's @name is the wildcard, maybe with parameters or a clone's suffix. */
bool function_matches(const char *pattern, const char *name);
bool share_matches(const char *pattern, const struct share *share);

#endif /* STKCTL_VIEW_SHARES_H */
