// SPDX-License-Identifier: GPL-2.0
/* Puts a note into each capture that takes them. */

#include <linux/slab.h>
#include <stk/events.h>

#include "app/listener.h"
#include "app/mark.h"
#include "capture/capture.h"

struct stk_marking {
	const struct nlattr *text;
	struct stk_event *event; /* has room for the mark, and ends in zeros */
	u32 count;
};

static void stk_mark_put(struct stk_capture *capture, void *data)
{
	struct stk_marking *marking = data;
	struct stk_event *event = marking->event;
	int length = nla_len(marking->text);
	struct stk_mark *mark;
	struct stk_guard guard;

	if (!(capture->collector.what & STK_COLLECT_MARKS) ||
	    !stk_guard_enter(&guard))
		return;
	if (stk_capture_admit(capture)) {
		mark = stk_collect_who(
			stk_collect_head(event, raw_smp_processor_id()),
			current, STK_COLLECT_WHO, capture->collector.ns);
		mark->header = (struct stk_header){
			STK_PART_MARK, 0,
			sizeof(*mark) + ALIGN(length, STK_ALIGN)
		};
		memcpy(mark->text, nla_data(marking->text), length);
		event->header.size = (void *)mark + mark->header.size -
				     (void *)event;
		stk_sink_put(capture, event);
		marking->count++;
	}
	stk_guard_exit(&guard);
}

int stk_app_mark(const struct nlattr *text, struct sk_buff *reply,
		 struct netlink_ext_ack *extack)
{
	struct stk_marking marking = { .text = text };

	if (!text || nla_len(text) > STK_MAX_MARK)
		return stk_refuse(extack, -EINVAL,
				  "a mark is a text of up to 1023 bytes");
	marking.event = kzalloc(sizeof(struct stk_event) +
					sizeof(struct stk_who) +
					sizeof(struct stk_mark) + STK_MAX_MARK,
				GFP_KERNEL);
	if (!marking.event)
		return -ENOMEM;
	stk_listeners_each(stk_mark_put, &marking);
	kfree(marking.event);
	return nla_put_u32(reply, STK_A_COUNT, marking.count);
}
