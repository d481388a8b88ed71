// SPDX-License-Identifier: GPL-2.0
/* In place of span/borrow.c: a tree has a kretprobe for each function. */

#include "span/borrow.h"

const char *stk_borrow_needs(void)
{
	return IS_ENABLED(CONFIG_KRETPROBES) ? STK_FTRACE_NEEDS :
					       "CONFIG_KPROBES";
}

int stk_borrow_create(struct stk_kretprobe **result, unsigned int calls,
		      size_t data_size, stk_return_handler handler)
{
	return 0;
}

void stk_borrow_destroy(struct stk_kretprobe *borrow)
{
}

bool stk_borrow_busy(void)
{
	return false;
}

void stk_borrow_settle(void)
{
}
