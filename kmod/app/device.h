/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/stk_events. include/uapi/stk/events.h is its reference. */
#ifndef STK_APP_DEVICE_H
#define STK_APP_DEVICE_H

int stk_app_init(void);
void stk_app_exit(void);

#endif /* STK_APP_DEVICE_H */
