/* SPDX-License-Identifier: GPL-2.0 */
/* Any other architecture: see arch.h. */
#ifndef STK_ARCH_GENERIC_H
#define STK_ARCH_GENERIC_H

#define STK_ARCH_UNWINDER NULL
#define STK_ARCH_CAN_HOOK_RETURN false
#define STK_ARCH_NEVER_CHILDREN
#define STK_ARCH_NEVER_STACKS

#define stk_arch_in_trap() false

#endif /* STK_ARCH_GENERIC_H */
