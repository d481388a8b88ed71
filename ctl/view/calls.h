/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks of a stream as a tree: of those who call, or of those who are called. */
#ifndef STKCTL_VIEW_CALLS_H
#define STKCTL_VIEW_CALLS_H

#include "view/shares.h"

struct calls_spec {
	bool callers;
	/* Where the trees start. With neither, at the innermost frames or at the tasks. */
	const struct share *root;
	const char *pattern;
	u64 least; /* millionths of the sum, below which branches are only added up */
};

/* False if no stack has such a root. */
bool calls_print(const struct shares *shares, const struct calls_spec *spec,
		 struct printer *out);

#endif /* STKCTL_VIEW_CALLS_H */
