/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the call trees that funcgraph and function_graph print. */
#ifndef GUEST_TREES_H
#define GUEST_TREES_H

#include "run.h"

struct call {
	char *name;
	int depth;
	double us; /* negative if there is no duration */
	char mark; /* the delay mark, or 0 */
	int cpu_in, cpu_out;
	char *closing; /* the line that ends the call */
};

struct tree {
	struct call *calls; /* in order of entry, the root first */
	int n;
	char *shape; /* "a(b c)" if a() calls b() and then c() */
	bool is_incomplete; /* it says that calls may be missing */
};

struct trees {
	struct tree *at;
	int n;
};

/* Fails the test unless each tree is whole, and indented by its depth. */
struct trees parse_trees(const char *text);
/* By the braces alone: an interrupt inside that tracer's hook is indented wrongly. */
struct trees parse_function_graph(const char *text);
struct trees trees_of(const struct run *run);
/* Fails the test unless there is exactly one. */
struct tree only_tree(const struct run *run);

int count_shape(struct trees trees, const char *shape);
/* The first call of this name. Fails the test if there is none. */
struct call call_of(struct tree tree, const char *name);

#endif /* GUEST_TREES_H */
