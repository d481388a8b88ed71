// SPDX-License-Identifier: GPL-2.0
/*
 * An event for each switch of tasks. Unlike the tracepoint's record, it has the ids of the
 * capture's namespace, and the filter sees both tasks.
 */

#include "span/span.h"

/* Another CPU may be waking it already, which the kernel's own letter would show as R. */
static char stk_switches_state(void)
{
	char letter = task_state_to_char(current);

	return letter == 'R' && !task_is_running(current) ? 'W' : letter;
}

static void stk_switches_put(struct stk_capture *capture,
			     struct stk_event *event, bool preempted,
			     struct task_struct *next, u16 flags)
{
	struct stk_switch *part = (void *)event + event->header.size;

	*part = (struct stk_switch){
		.header = { STK_PART_SWITCH, flags, sizeof(*part) },
		.prio = current->prio,
		.next_prio = next->prio,
		.state = preempted ? 'R' : stk_switches_state(),
	};
	stk_collect_who(&part->next, next, capture->collector.what,
			capture->collector.ns);
	event->header.size += sizeof(*part);
	stk_sink_put(capture, event);
}

static void stk_switches_probe(void *data, STK_SCHED_SWITCH_ARGS(prev, next))
{
	const struct stk_origin origin = { STK_AT_CALL, .caller = _RET_IP_ };
	struct stk_span_source *spans = data;
	struct stk_capture *capture = spans->capture;
	unsigned int cpu = raw_smp_processor_id();
	struct stk_event *event = NULL;
	struct stk_guard guard;
	bool arrives;

	if (!stk_span_enter(spans, &guard))
		return;
	arrives = stk_filter_pass(&capture->filter, next, cpu, false);
	if (arrives || stk_filter_pass(&capture->filter, prev, cpu, false))
		event = stk_collect_event(capture, &guard, &origin);
	if (event)
		stk_switches_put(capture, event, STK_SCHED_SWITCH_PREEMPTS,
				 next, arrives ? STK_SWITCH_NEXT_PASSES : 0);
	stk_guard_exit(&guard);
}

static int stk_switches_arm(struct stk_span_source *spans,
			    struct netlink_ext_ack *extack)
{
	int err = stk_span_attach(spans, "sched_switch", stk_switches_probe);

	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(extack, "switches need CONFIG_TRACEPOINTS");
	return err;
}

static int stk_switches_create(struct stk_span_source *spans,
			       const struct nlattr *attr,
			       struct netlink_ext_ack *extack)
{
	if (nla_get_u32(attr))
		return stk_refuse(extack, -EINVAL, "unknown flag for switches");
	return stk_span_check_collect(spans->capture, extack);
}

const struct stk_span_ops stk_switches_ops = {
	.size = sizeof(struct stk_span_source),
	.create = stk_switches_create,
	.arm = stk_switches_arm,
};
