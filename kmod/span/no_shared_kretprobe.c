// SPDX-License-Identifier: GPL-2.0
/* In place of span/shared_kretprobe.c: a tree has a kretprobe for each function. */

#include "span/shared_kretprobe.h"

const char *stk_shared_kretprobe_needs(void)
{
	return IS_ENABLED(CONFIG_KRETPROBES) ? STK_ARCH_CHILDREN_NEEDS :
					       "CONFIG_KPROBES";
}

int stk_shared_kretprobe_create(struct stk_kretprobe **result,
				unsigned int calls, size_t data_size,
				stk_return_handler handler)
{
	return 0;
}

void stk_shared_kretprobe_destroy(struct stk_kretprobe *shared)
{
}

bool stk_shared_kretprobe_busy(void)
{
	return false;
}

void stk_shared_kretprobe_settle(void)
{
}
