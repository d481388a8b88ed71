/* SPDX-License-Identifier: GPL-2.0 */
/* Adds and removes the enable bits of the calling process. */
#ifndef STK_APP_ENABLE_H
#define STK_APP_ENABLE_H

#include "app/bit.h"

/* These may sleep, and take stk_app_lock. */
bool stk_app_enable_has(const struct stk_app_bit *bit);
int stk_app_enable_add(const struct stk_app_bit *bit);
int stk_app_enable_remove(const struct stk_app_bit *bit);

#endif /* STK_APP_ENABLE_H */
