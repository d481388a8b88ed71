// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a capture a page list that tells where its buffers are, and keeps what its owner says of it.
 * That is done ahead, because no code of ours runs before kdump, or when a machine hangs.
 */

#include <linux/timekeeping.h>

#include "crash/vmcore.h"
#include "span/span.h"

static void stk_vmcore_add_buffers(struct stk_capture *capture,
				   struct stk_vmcore_capture *own)
{
	struct stk_pagelist *pagelist = &capture->pagelist;
	int cpu;

	for_each_cpu(cpu, capture->sink.cpus) {
		const struct stk_ring *ring =
			&per_cpu_ptr(capture->sink.percpu, cpu)->ring;

		stk_pagelist_add_memory(pagelist, STK_VMCORE_COUNTERS, cpu,
					per_cpu_ptr(capture->counters, cpu),
					sizeof(struct stk_counters));
		stk_pagelist_add_memory(pagelist, STK_VMCORE_RING, cpu,
					ring->control, PAGE_SIZE + ring->size);
	}
	if (stk_span_ops(capture)->locate_open)
		stk_span_ops(capture)->locate_open(capture->span, own);
}

static void stk_vmcore_publish(struct stk_capture *capture)
{
	struct stk_vmcore_capture *own = stk_pagelist_begin(&capture->pagelist,
							    STK_VMCORE_CAPTURE,
							    sizeof(*own));

	if (!own)
		return;
	*own = (struct stk_vmcore_capture){
		.sink = capture->sink.kind,
		.is_black_box = capture->sink.overwrites,
		.owner = task_tgid_nr(current),
		.time = ktime_get_ns(),
		.real_time = ktime_to_ns(ktime_get_real()),
		.word_size = sizeof(long),
		.loss_kinds = STK_LOSS_KINDS,
	};
	if (capture->sink.kind == STK_SINK_RING) {
		stk_vmcore_hold_names();
		stk_vmcore_add_buffers(capture, own);
	}
}

int stk_vmcore_keep(struct stk_capture *capture, const struct nlattr *records,
		    struct netlink_ext_ack *extack)
{
	struct stk_vmcore_item item = { STK_VMCORE_RECORDS };
	struct stk_pagelist *pagelist = &capture->pagelist;

	if (!records || nla_len(records) % STK_ALIGN)
		return stk_refuse(extack, -EINVAL,
				  "the command needs a multiple of 8 bytes");
	if (capture->state == STK_CAPTURE_STOPPED)
		return 0;
	if (!pagelist->first && !pagelist->err)
		stk_vmcore_publish(capture);

	item.size = nla_len(records);
	stk_pagelist_add(pagelist, &item, sizeof(item));
	stk_pagelist_add(pagelist, nla_data(records), nla_len(records));
	if (stk_pagelist_publish(pagelist))
		return stk_refuse(extack, pagelist->err,
				  "no memory, or more than 16 MiB to keep");
	return 0;
}

void stk_vmcore_forget(struct stk_capture *capture)
{
	bool holds_names = capture->pagelist.first &&
			   capture->sink.kind == STK_SINK_RING;

	stk_pagelist_free(&capture->pagelist);
	if (holds_names)
		stk_vmcore_release_names();
}
