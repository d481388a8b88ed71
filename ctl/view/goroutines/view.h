/* SPDX-License-Identifier: GPL-2.0 */
/* Prints goroutines in the format of Go's own dump, or as JSON. */
#ifndef STKCTL_VIEW_GOROUTINES_VIEW_H
#define STKCTL_VIEW_GOROUTINES_VIEW_H

#include "view/goroutines/dump.h"
#include "print/print.h"

/* Zero it, and set the first four fields and @out.format. */
struct go_view {
	struct go_runtime *runtime;
	const struct go_dump *dump;
	bool shows_system;
	bool groups;
	struct printer out;

	/* Of the goroutines that were printed. */
	size_t nr_goroutines, nr_cut, nr_unavailable;

	/* The rest is private. */
	struct buf lines;
	struct buf scratch;
	bool has_printed;
};

int go_view_print(struct go_view *view);
void go_view_free(struct go_view *view);

#endif /* STKCTL_VIEW_GOROUTINES_VIEW_H */
