// SPDX-License-Identifier: GPL-2.0
/* The only functions of stk that have ftrace sites. */

#include <linux/compiler.h>

#include "source/dummy.h"

noinline long stk_dummy(long value)
{
	OPTIMIZER_HIDE_VAR(value);
	return value;
}

noinline void stk_dummy_anchor(void)
{
	barrier();
}
