/* SPDX-License-Identifier: GPL-2.0 */
/* What works on this kernel, and how. */
#ifndef STK_CONTROL_FEATURE_H
#define STK_CONTROL_FEATURE_H

struct sk_buff;

/* Adds the attributes of STK_CMD_INFO's reply. */
int stk_feature_report(struct sk_buff *reply);

#endif /* STK_CONTROL_FEATURE_H */
