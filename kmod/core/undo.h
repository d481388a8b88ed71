/* SPDX-License-Identifier: GPL-2.0 */
/* Changing probes where neither a lack of memory nor a signal can cut that short. */
#ifndef STK_CORE_UNDO_H
#define STK_CORE_UNDO_H

/* Has a kernel thread call @undo, and waits for it. */
void stk_undo(void (*undo)(void *data), void *data);

#endif /* STK_CORE_UNDO_H */
