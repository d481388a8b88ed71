/* SPDX-License-Identifier: GPL-2.0 */
/* Go, as one of the runtimes that describe the code of a file. */
#ifndef STKCTL_RUNTIME_GO_OPS_H
#define STKCTL_RUNTIME_GO_OPS_H

#include "elf/object.h"
#include "runtime/runtime.h"

extern const struct runtime_ops go_ops;

/* Whether runtime_load() has found a Go function table that it could verify. */
static inline bool go_has_table(const struct object *object)
{
	return object->runtime == &go_ops;
}

#endif /* STKCTL_RUNTIME_GO_OPS_H */
