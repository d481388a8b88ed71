/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the record that names a frame. */
#ifndef STKCTL_UNWIND_DESCRIBE_H
#define STKCTL_UNWIND_DESCRIBE_H

#include "runtime/jit/jit.h"
#include "elf/object.h"

/*
 * Builds in @buf a copy of @head with its names filled in. They come from @jit if
 * that is not NULL, or else from @object, if that is not NULL and loads.
 */
const struct stk_header *describe_frame(struct buf *buf,
					const struct rec_frame *head,
					struct object *object,
					const struct jit_symbol *jit,
					bool with_lines);

#endif /* STKCTL_UNWIND_DESCRIBE_H */
