/* SPDX-License-Identifier: GPL-2.0 */
/* Taking probes out where that can't run out of memory. */
#ifndef STK_UNDO_H
#define STK_UNDO_H

/* Has a kernel thread call @undo, and waits for it. */
void stk_undo(void (*undo)(void *data), void *data);

#endif /* STK_UNDO_H */
