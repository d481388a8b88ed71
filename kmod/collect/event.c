// SPDX-License-Identifier: GPL-2.0
/* Builds an event from what a capture asked to keep. */

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "capture.h"
#include "collect/event.h"
#include "comm.h"
#include "governor.h"
#include "guard.h"
#include "retired.h"

int stk_collector_init(struct stk_collector *collector, u32 what,
		       const struct cpumask *cpus,
		       struct netlink_ext_ack *extack)
{
	int cpu;

	if (what & ~(STK_COLLECT_WHO | STK_COLLECT_KSTACK |
		     STK_COLLECT_PLAIN_UNWIND)) {
		NL_SET_ERR_MSG(extack, "unknown thing to collect");
		return -EINVAL;
	}
	collector->what = what;
	collector->ns = get_pid_ns(task_active_pid_ns(current));

	collector->scratch = alloc_percpu(void *);
	if (!collector->scratch)
		return -ENOMEM;
	for_each_cpu(cpu, cpus) {
		void *scratch = kvmalloc_node(2 * STK_EVENT_MAX, GFP_KERNEL,
					      cpu_to_node(cpu));

		if (!scratch)
			return -ENOMEM;
		*per_cpu_ptr(collector->scratch, cpu) = scratch;
	}
	return 0;
}

void stk_collector_destroy(struct stk_collector *collector)
{
	int cpu;

	if (collector->scratch) {
		for_each_possible_cpu(cpu)
			kvfree(*per_cpu_ptr(collector->scratch, cpu));
		free_percpu(collector->scratch);
	}
	if (collector->ns)
		put_pid_ns(collector->ns);
}

void *stk_collect_head(struct stk_event *event, unsigned int cpu)
{
	*event = (struct stk_event){
		.header.type = STK_REC_EVENT,
		.count = 1,
		.cpu = cpu,
		.epoch = stk_epoch_now(),
	};
	return event + 1;
}

void *stk_collect_who(struct stk_who *who, struct task_struct *task, u32 what,
		      struct pid_namespace *ns)
{
	/* The plain fields also outlast the task's struct pid. */
	bool global = ns == &init_pid_ns;
	struct stk_comm comm = {};

	who->header = (struct stk_header){ STK_PART_WHO, 0, sizeof(*who) };
	who->tgid = 0;
	who->tid = 0;
	if (what & STK_COLLECT_TGID)
		who->tgid = global ? task->tgid : task_tgid_nr_ns(task, ns);
	if (what & STK_COLLECT_TID)
		who->tid = global ? task->pid : task_pid_nr_ns(task, ns);
	if (what & STK_COLLECT_COMM)
		comm = stk_comm_read(task->comm);
	__builtin_memcpy(who->comm, &comm, sizeof(comm));
	return who + 1;
}

struct stk_event *stk_collect_event(struct stk_capture *capture,
				    const struct stk_guard *guard,
				    const struct stk_origin *origin)
{
	const struct stk_collector *collector = &capture->collector;
	void *start = raw_cpu_read(*collector->scratch), *end;
	struct stk_event *event;

	if (unlikely(!start)) {
		stk_capture_lose(capture, STK_LOSS_NEW_CPU, 1);
		return NULL;
	}
	if (unlikely(guard->outer)) {
		if (!is_power_of_2(guard->outer)) {
			stk_capture_lose(capture, STK_LOSS_NESTED, 1);
			return NULL;
		}
		start += STK_EVENT_MAX;
	}

	event = start;
	end = stk_collect_head(event, raw_smp_processor_id());
	if (collector->what & STK_COLLECT_WHO)
		end = stk_collect_who(end, current, collector->what,
				      collector->ns);
	if (collector->what & STK_COLLECT_KSTACK) {
		struct stk_frames frames;

		stk_frames_begin(&frames, end);
		frames.plain = collector->what & STK_COLLECT_PLAIN_UNWIND;
		stk_frames_add(&frames, origin->address, true);
		stk_arch_unwind_callers(&frames, origin);
		end = stk_frames_end(&frames, end);
	}
	event->header.size = end - start;
	return event;
}

void stk_collect_hit(struct stk_capture *capture, const struct stk_guard *guard,
		     const struct stk_origin *origin)
{
	enum stk_context context = stk_context(origin->kind);
	bool governed = context != STK_IN_TASK;
	struct stk_event *event;

	if (!stk_capture_admit(capture) ||
	    !stk_filter_pass(&capture->filter, current, raw_smp_processor_id(),
			     context != STK_IN_TASK))
		return;
	/* The code that enters and leaves an interrupt counts as the task's. */
	if ((governed || raw_irqs_disabled_flags(guard->irq_flags)) &&
	    stk_governor_paused()) {
		stk_capture_lose(capture, STK_LOSS_OVERLOAD, 1);
		return;
	}

	if (governed)
		stk_governor_enter();
	event = stk_collect_event(capture, guard, origin);
	if (event)
		stk_sink_put(capture, event);
	if (governed)
		stk_governor_exit();
}
