/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the retired names, and then the hooks, of modules that come and go. */
#ifndef STK_SOURCE_NOTIFIER_H
#define STK_SOURCE_NOTIFIER_H

/* Both may sleep. */
int stk_notifier_init(void);
void stk_notifier_exit(void);

#endif /* STK_SOURCE_NOTIFIER_H */
