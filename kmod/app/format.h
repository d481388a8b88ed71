/* SPDX-License-Identifier: GPL-2.0 */
/* Describes an application's event in the syntax of tracefs's format files. */
#ifndef STK_APP_FORMAT_H
#define STK_APP_FORMAT_H

#include "app/event.h"

/* Enough for the hundred fields that the longest description can have. */
#define STK_APP_FORMAT_MAX (15U << 10)

/* Any context. @to has room for STK_APP_FORMAT_MAX bytes. */
void stk_app_format(char *to, const struct stk_app_event *event);

#endif /* STK_APP_FORMAT_H */
