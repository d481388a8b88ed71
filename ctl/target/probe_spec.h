/* SPDX-License-Identifier: GPL-2.0 */
/* What to filter and to take at each hit, compiled for each place where one can come. */
#ifndef STKCTL_TARGET_PROBE_SPEC_H
#define STKCTL_TARGET_PROBE_SPEC_H

#include "debuginfo/debug.h"
#include "module/capture.h"
#include "target/target.h"
#include "util/map.h"

/* Zero it, and set the first group. The strings must outlive it. */
struct probe_spec {
	const char *filter; /* these two may be NULL */
	const char *stack_if;
	struct buf arguments; /* const char *: "EXPR" or "LABEL=EXPR" */
	bool describes; /* events say which source they are of */
	bool only_counts; /* with that: names are whole targets, and there are no values */
	bool has_roots; /* entries are the roots of trees */
	bool failing; /* which are kept if they fail */
	struct debug *debug;
	unsigned int kernel_word;

	struct buf
		records; /* for the caller to put in the stream, and to empty */
	struct buf unkept; /* the same, for capture_keep() */
	/* The rest is private. */
	struct map sources;
	struct map reasons;
	bool has_strings;
	bool has_guessed;
	bool has_read_clone;
	/* The text of a target whose matches all get @same. */
	const char *same_for;
	const struct source *same;
};

/* Checks the syntax of what has been set. */
int probe_spec_check(const struct probe_spec *probe_spec);

/*
 * Sets *@source, which @probe_spec owns, to NULL if the match needs none. If it does not suit a
 * match of a wildcard, that gets a reason instead. @match is NULL for what has yet to come.
 * It may be called again for a module that was reloaded, after debug_forget_module().
 */
int probe_spec_compile(struct probe_spec *probe_spec,
		       const struct target *target, struct match *match,
		       const struct source **source);

void probe_spec_free(struct probe_spec *probe_spec);

#endif /* STKCTL_TARGET_PROBE_SPEC_H */
