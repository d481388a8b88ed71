// SPDX-License-Identifier: GPL-2.0
/* In place of this folder, if STK_WITHOUT names crash. */

#include "crash/crash.h"

void stk_crash_init(void)
{
}

void stk_crash_exit(void)
{
}

void stk_crash_add(struct stk_capture *capture)
{
}

void stk_crash_remove(struct stk_capture *capture)
{
}
