/* SPDX-License-Identifier: GPL-2.0 */
/* What stk prints at an oops, a warning or a panic. */
#ifndef STK_CRASH_CRASH_H
#define STK_CRASH_CRASH_H

#include "capture/capture.h"

#define stk_crash_print(format, ...) \
	pr_alert("stk: " format "\n", ##__VA_ARGS__)

/* These may sleep. A capture that is removed may be read until the next stk_guard_wait(). */
void stk_crash_init(void);
void stk_crash_exit(void);
void stk_crash_add(struct stk_capture *capture);
void stk_crash_remove(struct stk_capture *capture);

/* With interrupts off, in any context, and one at a time. It takes no lock, and trusts no ring. */
void stk_crash_print_events(const struct stk_capture *capture);

#endif /* STK_CRASH_CRASH_H */
