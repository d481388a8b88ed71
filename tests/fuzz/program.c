// SPDX-License-Identifier: GPL-2.0
/* The module's checker and interpreter. An input is a count, those operations, and constants. */
#include <stk/program.h>

#include "lib/fuzz.h"
#include "lib/module.h"

void fuzz(const u8 *data, size_t size)
{
	struct nlattr ops, constants;

	if (!size || *data * sizeof(struct stk_op) >= size)
		return;
	ops = (struct nlattr){ data + 1, *data * sizeof(struct stk_op) };
	constants = (struct nlattr){ data + 1 + ops.size, size - 1 - ops.size };
	module_try_program(&ops, &constants, true, data, size);
	module_try_program(&ops, &constants, false, data, size);
}
