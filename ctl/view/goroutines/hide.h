/* SPDX-License-Identifier: GPL-2.0 */
/* What Go's own dump leaves out. */
#ifndef STKCTL_VIEW_GOROUTINES_HIDE_H
#define STKCTL_VIEW_GOROUTINES_HIDE_H

#include "view/goroutines/dump.h"

/* @callee is NULL if there is none. @is_first: nothing has been shown yet. */
bool go_hides_call(const struct go_program *program, const struct go_call *call,
		   const struct go_call *callee, bool is_first);

bool go_hides_goroutine(const struct go_runtime *runtime,
			const struct go_dump *dump,
			const struct goroutine *goroutine);

#endif /* STKCTL_VIEW_GOROUTINES_HIDE_H */
