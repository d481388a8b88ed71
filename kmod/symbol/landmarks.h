/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses of some exported functions, by which stkctl tells this kernel's System.map. */
#ifndef STK_SYMBOL_LANDMARKS_H
#define STK_SYMBOL_LANDMARKS_H

#include <linux/skbuff.h>

/* Adds the records of STK_CMD_LANDMARKS. Any context. */
int stk_landmarks_report(struct sk_buff *reply);

#endif /* STK_SYMBOL_LANDMARKS_H */
