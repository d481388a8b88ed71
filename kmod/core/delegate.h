/* SPDX-License-Identifier: GPL-2.0 */
/* Changing probes where neither a lack of memory nor a signal can cut that short. */
#ifndef STK_CORE_DELEGATE_H
#define STK_CORE_DELEGATE_H

/* Has a kernel thread call @step, and waits for it. */
void stk_delegate(void (*step)(void *data), void *data);

#endif /* STK_CORE_DELEGATE_H */
