/* SPDX-License-Identifier: GPL-2.0 */
/* What lets "stkctl recover" find the open captures, and their names, in an image of memory. */
#ifndef STK_CRASH_VMCORE_H
#define STK_CRASH_VMCORE_H

#include <net/netlink.h>

struct module;
struct stk_capture;

/* All of these may sleep, and are there only with STK_HAS_PART(RECOVER). */

/* Under the capture's lock: STK_CMD_KEEP, and its undoing. */
int stk_vmcore_keep(struct stk_capture *capture, const struct nlattr *records,
		    struct netlink_ext_ack *extack);
void stk_vmcore_forget(struct stk_capture *capture);

/* The names of modules are kept between these two. */
void stk_vmcore_hold_names(void);
void stk_vmcore_release_names(void);
/* For the module notifier, once the new epoch has begun. */
void stk_vmcore_note_module(struct module *mod, unsigned long state);

#endif /* STK_CRASH_VMCORE_H */
