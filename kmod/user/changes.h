/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks that tell a capture of new mappings. They need STK_HAS_MMAP_HOOK, and may sleep. */
#ifndef STK_USER_CHANGES_H
#define STK_USER_CHANGES_H

#include "user/space.h"

int stk_spaces_hook(struct stk_spaces *spaces, struct netlink_ext_ack *extack);
/* False if the hook is stuck. */
bool stk_spaces_unhook(struct stk_spaces *spaces);

#endif /* STK_USER_CHANGES_H */
