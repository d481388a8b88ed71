// SPDX-License-Identifier: GPL-2.0
/*
 * Code that grows or shrinks moves all that is linked after it. So these functions are spread
 * from the start of the kernel's text to its end, and every configuration exports them.
 */

#include <linux/delay.h>
#include <linux/device.h>
#include <linux/file.h>
#include <linux/rbtree.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>
#include <net/netlink.h>
#include <stk/netlink.h>
#include <stk/record.h>

#include "symbol/landmarks.h"

#define STK_LANDMARK(function) { (const void *)function, #function }
#define STK_LANDMARK_NAME 24

static const struct stk_landmark {
	const void *address;
	const char *name;
} stk_landmarks[] = {
	STK_LANDMARK(flush_signals),
	STK_LANDMARK(wake_up_process),
	STK_LANDMARK(msleep),
	STK_LANDMARK(vfree),
	STK_LANDMARK(fput),
	STK_LANDMARK(seq_read),
	STK_LANDMARK(put_device),
	STK_LANDMARK(skb_push),
	STK_LANDMARK(netlink_unicast),
	STK_LANDMARK(rb_erase),
	STK_LANDMARK(vsnprintf),
	STK_LANDMARK(schedule),
	STK_LANDMARK(schedule_timeout),
};

int stk_landmarks_report(struct sk_buff *reply)
{
	u64 room[(sizeof(struct stk_symbol) + STK_LANDMARK_NAME) / sizeof(u64)];
	struct stk_symbol *symbol = (void *)room;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stk_landmarks); i++) {
		const struct stk_landmark *landmark = &stk_landmarks[i];

		memset(room, 0, sizeof(room));
		symbol->header.type = STK_REC_SYMBOL;
		symbol->header.size = sizeof(room);
		symbol->address = (unsigned long)landmark->address &
				  ~STK_THUMB_BIT;
		symbol->start = symbol->address;
		strscpy(symbol->text, landmark->name, STK_LANDMARK_NAME - 1);
		if (nla_put(reply, STK_A_RECORDS, sizeof(room), room))
			return -EMSGSIZE;
	}
	return 0;
}
