// SPDX-License-Identifier: GPL-2.0
/* Offsets, returns, and functions that ftrace can't reach. */

#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "base/guard.h"
#include "collect/saved.h"
#include "compat/kretprobe.h"
#include "compat/optprobe.h"
#include "compat/probe_kinds.h"
#include "core/delegate.h"
#include "core/stuck.h"
#include "source/dummy.h"
#include "source/kprobe.h"
#include "span/span.h"

/*
 * A probe has room for one open call in this many bytes of the capture's buffer,
 * but no more than eight probes' worth is shared out.
 */
#define STK_BUFFER_PER_OPEN_CALL 1024
#define STK_FULL_SHARES 8U
#define STK_MAX_OPEN_CALLS 65536

/* Probes that are removed together share one wait for RCU. */
#define STK_REMOVE_BATCH 1024

struct stk_probe {
	struct list_head node;
	struct stk_capture *capture;
	const struct stk_source *source;
	struct stk_hook hook;
	size_t memory; /* its share of the capture's @probe_memory */
	bool is_settled; /* armed, or given up on */
	bool met_irqs_off; /* see stk_kprobes_disable_unsafe() */
	/* What stk_kprobe_check_irqs() stands before. */
	kprobe_pre_handler_t unchecked;
	unsigned long missed_nested; /* what has been taken of each so far */
	unsigned long missed_returns;
	/* Of our reads, which the kernel took for missed hits. */
	atomic_long_t faults;
	struct stk_unprobed unprobed;
	kprobe_pre_handler_t take_return; /* the kernel's own handler */
	union {
		struct stk_pointer_site site;
		struct stk_step step;
		const struct stk_knob_setter *setter;
	};
	struct stk_probe *returns; /* see stk_kprobe_add_lead() */
	struct stk_kretprobe ret; /* a plain kprobe uses only @ret.rp.kp */
};

static int stk_kprobe_hit(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);
	const struct stk_origin origin = {
		.kind = probe->hook.offset ? STK_AT_INSTRUCTION : STK_AT_ENTRY,
		.address = probe->hook.address + probe->hook.offset,
		.kprobe = kp,
		.regs = regs,
	};
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return 0;
	/* A trap in a function that a handler called looks like an NMI. */
	if (!guard.outer)
		stk_collect_hit(probe->source, &guard, &origin);
	else if (stk_capture_live(probe->capture))
		stk_capture_lose(probe->capture, STK_LOSS_NESTED, 1);
	stk_guard_exit(&guard);
	return 0;
}

static int stk_kprobe_fault(struct kprobe *kp, struct pt_regs *regs, int trap)
{
	atomic_long_inc(&container_of(kp, struct stk_probe, ret.rp.kp)->faults);
	return 0;
}
NOKPROBE_SYMBOL(stk_kprobe_fault);

/* NULL while the probe is being removed. */
static struct stk_probe *stk_kprobe_of(struct kretprobe_instance *ri)
{
	struct kretprobe *rp = get_kretprobe(ri);

	return rp ? container_of(rp, struct stk_probe, ret.rp) : NULL;
}

/* For a source that saves. It follows the flag of stk_kretprobe_stacked(). */
static struct stk_saved *stk_kprobe_saved(struct kretprobe_instance *ri)
{
	return (void *)PTR_ALIGN(ri->data + sizeof(bool), STK_ALIGN);
}

static noinline bool stk_kprobe_save(const struct stk_probe *probe,
				     struct kretprobe_instance *ri,
				     struct pt_regs *regs)
{
	const struct stk_origin origin = { STK_AT_ENTRY, probe->hook.address,
					   .regs = regs };
	struct stk_guard guard;
	bool is_saved;

	if (!stk_guard_enter(&guard))
		return false;
	is_saved = stk_saved_take(stk_kprobe_saved(ri), probe->source, &guard,
				  &origin);
	stk_guard_exit(&guard);
	return is_saved;
}

/* Tasks that can never pass the filter must not use up the open calls. */
static int stk_kprobe_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct stk_probe *probe = stk_kprobe_of(ri);

	*(bool *)ri->data = stk_kretprobe_stacked(regs);
	if (!probe)
		return 1;
	if (stk_filter_ids(&probe->capture->filter, current))
		return probe->source->saves &&
		       !stk_kprobe_save(probe, ri, regs);
	if (stk_capture_live(probe->capture))
		stk_capture_reject(probe->capture, STK_REJECT_TASK);
	return 1;
}

static __always_inline struct stk_origin stk_kprobe_at_return(
	const struct stk_probe *probe, struct kretprobe_instance *ri,
	struct pt_regs *regs, bool stacked)
{
	return (struct stk_origin){
		.kind = STK_AT_RETURN,
		.address = probe->hook.address,
		.caller = stk_kretprobe_caller(ri, regs),
		.regs = regs,
		.returning = stk_kretprobe_returning(ri, stacked),
	};
}

static int stk_kprobe_return(struct kretprobe_instance *ri,
			     struct pt_regs *regs)
{
	struct stk_probe *probe = stk_kprobe_of(ri);
	struct stk_guard guard;

	if (probe && stk_guard_enter(&guard)) {
		struct stk_origin origin = stk_kprobe_at_return(
			probe, ri, regs, *(bool *)ri->data);

		if (probe->source->saves) {
			struct stk_saved *saved = stk_kprobe_saved(ri);

			saved->duration = max_t(s64,
						ktime_get_mono_fast_ns() -
							saved->duration,
						0);
			origin.saved = saved;
		}
		stk_collect_hit(probe->source, &guard, &origin);
		stk_guard_exit(&guard);
	}
	return 0;
}

const struct stk_hook *stk_kprobe_hook(struct kretprobe_instance *ri,
				       const struct stk_source **source)
{
	struct stk_probe *probe = stk_kprobe_of(ri);

	if (!probe)
		return NULL;
	*source = probe->source;
	return &probe->hook;
}

static bool stk_kprobe_call_span(struct stk_probe *probe, struct pt_regs *regs,
				 struct stk_call_note *note)
{
	const struct stk_origin origin = {
		.kind = STK_AT_ENTRY,
		.address = probe->hook.address,
		.regs = regs,
	};
	struct stk_span_source *spans = probe->capture->span;
	struct stk_guard guard;
	bool wanted;

	if (!stk_span_enter(spans, &guard))
		return false;
	wanted = spans->ops->called(spans, &guard, &origin, probe->hook.kind,
				    note);
	stk_guard_exit(&guard);
	return wanted;
}

static int stk_kprobe_hit_span(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_call_note note;

	stk_kprobe_call_span(container_of(kp, struct stk_probe, ret.rp.kp),
			     regs, &note);
	return 0;
}

static int stk_kprobe_enter_span(struct kretprobe_instance *ri,
				 struct pt_regs *regs)
{
	struct stk_call_note *note = (struct stk_call_note *)ri->data;
	struct stk_probe *probe = stk_kprobe_of(ri);

	note->stacked = stk_kretprobe_stacked(regs);
	return !probe || !stk_kprobe_call_span(probe, regs, note);
}

static int stk_kprobe_return_span(struct kretprobe_instance *ri,
				  struct pt_regs *regs)
{
	const struct stk_call_note *note = (struct stk_call_note *)ri->data;
	struct stk_probe *probe = stk_kprobe_of(ri);
	struct stk_guard guard;

	if (probe && stk_span_enter(probe->capture->span, &guard)) {
		const struct stk_origin origin =
			stk_kprobe_at_return(probe, ri, regs, note->stacked);
		struct stk_span_source *spans = probe->capture->span;

		spans->ops->returned(spans, &guard, &origin, note);
		stk_guard_exit(&guard);
	}
	return 0;
}

static const struct stk_return_ops *stk_kprobe_return_ops(
	const struct stk_span_source *spans)
{
	static const struct stk_return_ops plain = { sizeof(bool),
						     stk_kprobe_enter,
						     stk_kprobe_return };
	static const struct stk_return_ops noted = {
		sizeof(struct stk_call_note), stk_kprobe_enter_span,
		stk_kprobe_return_span
	};

	if (!spans)
		return &plain;
	return spans->ops->kretprobe ?: &noted;
}

/* The kernel calls no handler of a kretprobe that has no room for another call. */
static int stk_kprobe_take_return(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);
	struct stk_span_source *spans = probe->capture->span;
	int missed = READ_ONCE(probe->ret.rp.nmissed);
	int result = probe->take_return(kp, regs);

	if (READ_ONCE(probe->ret.rp.nmissed) != missed)
		spans->ops->kretprobe->miss(spans, &probe->hook, regs);
	return result;
}

/* What is available shrinks as the sum grows, so they meet at half of what there was. */
static bool stk_kprobe_affords(size_t sum)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return sum >> PAGE_SHIFT <=
	       min_t(unsigned long, si_mem_available(),
		     (memory.totalram - memory.totalhigh) / 2);
}

static int stk_kprobe_register(struct stk_probe *probe, unsigned int share,
			       struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = probe->capture;
	const struct stk_return_ops *ops = stk_kprobe_return_ops(capture->span);
	struct kretprobe *rp = &probe->ret.rp;
	size_t sum;
	int err;

	rp->kp.addr = (kprobe_opcode_t *)(unsigned long)probe->hook.address;
	rp->kp.offset = probe->hook.offset;
	rp->kp.flags = KPROBE_FLAG_DISABLED;
	if (probe->hook.method == STK_METHOD_KPROBE) {
		rp->kp.pre_handler = capture->span ? stk_kprobe_hit_span :
						     stk_kprobe_hit;
		return register_kprobe(&rp->kp);
	}

	/* See stk_kprobe_add_lead(). */
	if (stk_arch_site_size(probe->hook.address)) {
		rp->kp.addr = (kprobe_opcode_t *)stk_dummy_anchor;
		probe->is_settled = true;
	}
	rp->maxactive = 4 * num_present_cpus() +
			min_t(u32, STK_MAX_OPEN_CALLS,
			      capture->sink.size / STK_BUFFER_PER_OPEN_CALL *
				      STK_FULL_SHARES /
				      max(share, STK_FULL_SHARES));
	rp->data_size = ops->data_size;
	if (!capture->span && probe->source->saves)
		rp->data_size += STK_ALIGN + stk_saved_size(probe->source);
	rp->entry_handler = ops->enter;
	rp->handler = ops->leave;
	probe->memory = stk_kretprobe_memory(rp);
	sum = capture->probe_memory + probe->memory;
	if (!stk_kprobe_affords(sum))
		return stk_refuse(
			extack, -ENOMEM,
			"so many return probes would take half of the free memory; use a narrower pattern");
	err = stk_kretprobe_register(&probe->ret);
	if (err)
		return err;
	capture->probe_memory = sum;
	if (ops->miss) {
		probe->take_return = rp->kp.pre_handler;
		rp->kp.pre_handler = stk_kprobe_take_return;
	}
	return 0;
}

static int stk_kprobe_hit_lead(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *lead = container_of(kp, struct stk_probe, ret.rp.kp);
	struct kprobe *returns = &lead->returns->ret.rp.kp;

	return returns->pre_handler(returns, regs);
}

/*
 * Some kernels refuse a kprobe on the ftrace site that a function begins with, and a kretprobe
 * anywhere else. So the kretprobe @returns stays disabled, on a function of our own, and a kprobe
 * right after the site calls it. That one comes first in @probes, so that it is removed first.
 */
static int stk_kprobe_add_lead(struct list_head *probes,
			       struct stk_probe *returns)
{
	struct stk_probe *lead = kzalloc(sizeof(*lead), GFP_KERNEL);
	struct kprobe *kp;
	int err;

	if (!lead)
		return -ENOMEM;
	lead->capture = returns->capture;
	lead->hook = returns->hook;
	lead->hook.method = STK_METHOD_KPROBE;
	lead->returns = returns;
	kp = &lead->ret.rp.kp;
	kp->addr = (kprobe_opcode_t *)(unsigned long)lead->hook.address;
	kp->flags = KPROBE_FLAG_DISABLED;
	kp->pre_handler = stk_kprobe_hit_lead;
	err = register_kprobe(kp);
	if (err)
		kfree(lead);
	else
		list_add_tail(&lead->node, probes);
	return err;
}

int stk_kprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct stk_hook *request, unsigned int share,
		   struct netlink_ext_ack *extack)
{
	struct stk_probe *probe;
	int err;

	if (!stk_arch_can_probe(request->address + request->offset)) {
		request->refusal = STK_REFUSAL_INSTRUCTION;
		return 0;
	}
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return -ENOMEM;
	probe->capture = source->capture;
	probe->source = source;
	probe->hook = *request;

	err = stk_kprobe_register(probe, share, extack);
	if (!err && probe->is_settled) {
		err = stk_kprobe_add_lead(probes, probe);
		if (err) {
			unregister_kretprobe(&probe->ret.rp);
			stk_kretprobe_release(&probe->ret);
			probe->capture->probe_memory -= probe->memory;
		}
	}
	if (!err) {
		stk_kprobe_on_fault(&probe->ret.rp.kp, stk_kprobe_fault);
		if (!kprobe_ftrace(&probe->ret.rp.kp))
			stk_unprobed_note(&probe->unprobed,
					  probe->ret.rp.kp.addr);
		list_add_tail(&probe->node, probes);
		return 0;
	}

	kfree(probe);
	if (err == -ENOMEM)
		return err;
	if (err == -EILSEQ || request->offset % sizeof(kprobe_opcode_t))
		request->refusal = STK_REFUSAL_BAD_OFFSET;
	else
		request->refusal = STK_REFUSAL_BLACKLIST;
	return 0;
}

static int stk_kprobe_hit_site(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);
	struct stk_span_source *spans = probe->capture->span;

	spans->ops->site_hit(spans, &probe->site, regs);
	return 0;
}

static void stk_kprobe_passed_site(struct kprobe *kp, struct pt_regs *regs,
				   unsigned long flags)
{
	stk_kprobe_hit_site(kp, regs);
}

static void stk_kprobe_ignore(struct kprobe *kp, struct pt_regs *regs,
			      unsigned long flags)
{
}

static struct stk_probe *stk_kprobe_create_plain(struct stk_capture *capture)
{
	struct stk_probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);

	if (probe) {
		probe->capture = capture;
		probe->hook.method = STK_METHOD_KPROBE;
	}
	return probe;
}

/* Takes over @probe, which has its handlers. */
static int stk_kprobe_add_inner(struct list_head *probes,
				struct stk_probe *probe, unsigned long address)
{
	int err;

	probe->hook.address = address;
	probe->hook.kind = STK_HOOK_CHILD;
	probe->ret.rp.kp.addr = (kprobe_opcode_t *)address;
	err = stk_arch_can_probe(address) ? register_kprobe(&probe->ret.rp.kp) :
					    -EINVAL;
	if (err)
		kfree(probe);
	else
		list_add_tail(&probe->node, probes);
	return err;
}

int stk_kprobe_add_site(struct list_head *probes, struct stk_capture *capture,
			unsigned long address,
			const struct stk_pointer_site *site)
{
	struct stk_probe *probe = stk_kprobe_create_plain(capture);
	struct kprobe *kp;
	int err;

	if (!probe)
		return -ENOMEM;
	probe->site = *site;
	kp = &probe->ret.rp.kp;
	kp->flags = KPROBE_FLAG_DISABLED;
	if (site->is_after)
		kp->post_handler = stk_kprobe_passed_site;
	else
		kp->pre_handler = stk_kprobe_hit_site;
	err = stk_kprobe_add_inner(probes, probe, address);
	if (err)
		return err;
	if (site->is_after)
		return stk_kprobe_skips_post(kp) ? -EBUSY : 0;
	stk_unprobed_note(&probe->unprobed, kp->addr);
	return 0;
}

static int stk_kprobe_hit_step(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);
	struct stk_span_source *spans = probe->capture->span;

	spans->ops->step_hit(spans, &probe->step);
	return 0;
}

struct stk_step *stk_kprobe_add_step(struct list_head *probes,
				     struct stk_capture *capture,
				     unsigned long address)
{
	struct stk_probe *probe = stk_kprobe_create_plain(capture);
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->ret.rp.kp.flags = KPROBE_FLAG_DISABLED;
	probe->ret.rp.kp.pre_handler = stk_kprobe_hit_step;
	/* With this, every one stays a breakpoint, and so they all cost about the same. */
	probe->ret.rp.kp.post_handler = stk_kprobe_ignore;
	err = stk_kprobe_add_inner(probes, probe, address);
	return err ? ERR_PTR(err) : &probe->step;
}

int stk_kprobe_borrow(struct list_head *probes, unsigned long address,
		      u32 *opcode)
{
	struct stk_probe *probe = stk_kprobe_create_plain(NULL);
	int err;

	if (!probe)
		return -ENOMEM;
	/* A jump has no way to call this, so the kernel takes the jump out. */
	probe->ret.rp.kp.post_handler = stk_kprobe_ignore;
	err = stk_kprobe_add_inner(probes, probe, address);
	if (!err)
		*opcode = stk_kprobe_opcode(&probe->ret.rp.kp);
	return err;
}

struct stk_trial {
	struct kprobe kp;
	bool fired;
};

static int stk_kprobe_trial_hit(struct kprobe *kp, struct pt_regs *regs)
{
	container_of(kp, struct stk_trial, kp)->fired = true;
	return 0;
}

static void stk_kprobe_end_trial(void *kp)
{
	unregister_kprobe(kp);
}

int stk_kprobes_try(struct netlink_ext_ack *extack)
{
	struct stk_trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	struct stk_unprobed unprobed = {};
	int err;

	if (!trial)
		return -ENOMEM;
	trial->kp.addr = (kprobe_opcode_t *)stk_dummy;
	trial->kp.pre_handler = stk_kprobe_trial_hit;
	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		stk_unprobed_note(&unprobed, trial->kp.addr);
	err = register_kprobe(&trial->kp);
	if (!err) {
		stk_dummy(0);
		stk_delegate(stk_kprobe_end_trial, &trial->kp);
		stk_unprobed_wait(&unprobed, jiffies);
		err = trial->fired ? 0 : -EBUSY;
		if (stk_kprobe_is_stuck(&trial->kp))
			trial = NULL;
	}
	kfree(trial);

	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, STK_SWITCHED_OFF);
	return err;
}

static int stk_kprobe_check_irqs(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);

	/* Our own functions, which measure the cost, protect nothing by that. */
	if (stk_arch_had_irqs_off(regs) &&
	    !within_module((unsigned long)kp->addr, THIS_MODULE))
		WRITE_ONCE(probe->met_irqs_off, true);
	return probe->unchecked ? probe->unchecked(kp, regs) : 0;
}

void stk_kprobes_disable_unsafe(struct list_head *probes)
{
	struct stk_probe *probe;

	list_for_each_entry(probe, probes, node) {
		struct kprobe *kp = &probe->ret.rp.kp;

		if (!READ_ONCE(probe->met_irqs_off) || kprobe_disabled(kp) ||
		    disable_kprobe(kp))
			continue;
		stk_capture_lose(probe->capture, STK_LOSS_IRQS_OFF, 1);
		pr_notice(
			"stk: stopped probing %pS, which runs with interrupts off\n",
			kp->addr);
	}
}

int stk_kprobes_arm(struct list_head *probes, bool killable,
		    struct netlink_ext_ack *extack)
{
	struct stk_probe *probe;

	list_for_each_entry(probe, probes, node) {
		struct kprobe *kp = &probe->ret.rp.kp;
		int err;

		if (probe->is_settled)
			continue;
		if (killable && fatal_signal_pending(current))
			return -EINTR;
		if (STK_ARCH_TRAP_ENABLES_IRQS &&
		    kp->pre_handler != stk_kprobe_check_irqs) {
			probe->unchecked = kp->pre_handler;
			kp->pre_handler = stk_kprobe_check_irqs;
		}
		err = enable_kprobe(kp);
		if (err)
			return stk_refuse(
				extack, err,
				"a kprobe could not be armed; see dmesg");
		probe->is_settled = true;
		cond_resched();
	}
	return 0;
}

unsigned int stk_kprobes_give_up(struct list_head *probes)
{
	struct stk_probe *probe;
	unsigned int count = 0;

	list_for_each_entry(probe, probes, node) {
		count += !probe->is_settled;
		probe->is_settled = true;
	}
	return count;
}

static int stk_kprobe_hit_setter(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_probe *probe = container_of(kp, struct stk_probe, ret.rp.kp);
	const struct stk_origin origin = { STK_AT_ENTRY, .regs = regs };
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return 0;
	stk_guard_allow_faults(&guard);
	if (stk_capture_live(probe->capture) &&
	    !probe->setter->stays_on(&origin))
		stk_capture_lose(probe->capture, STK_LOSS_SWITCHED_OFF, 1);
	stk_guard_end_faults(&guard);
	stk_guard_exit(&guard);
	return 0;
}

static int stk_kprobe_add_setter(struct list_head *probes,
				 struct stk_capture *capture,
				 const struct stk_knob_setter *setter)
{
	struct stk_probe *probe = stk_kprobe_create_plain(capture);
	int err;

	if (!probe)
		return -ENOMEM;
	probe->is_settled = true;
	probe->setter = setter;
	probe->ret.rp.kp.symbol_name = setter->function;
	probe->ret.rp.kp.pre_handler = stk_kprobe_hit_setter;
	err = register_kprobe(&probe->ret.rp.kp);
	if (err)
		kfree(probe);
	else
		list_add_tail(&probe->node, probes);
	return err;
}

int stk_kprobe_watch(struct list_head *probes, struct stk_capture *capture,
		     enum stk_knob which)
{
	const struct stk_knob_setter *setter = stk_knob_setters(which);

	if (!setter)
		return 0;
	for (; setter->function; setter++) {
		int err = stk_kprobe_add_setter(probes, capture, setter);

		if (!err || err == -ENOMEM)
			return err;
	}
	if (which == STK_KNOB_KPROBES)
		pr_notice_once(
			"stk: can't notice kprobes being switched off\n");
	else
		pr_notice_once("stk: can't notice ftrace being switched off\n");
	return 0;
}

bool stk_kprobes_remove(struct list_head *probes)
{
	/* Static, because this must not fail. */
	static struct kretprobe *returns[STK_REMOVE_BATCH];
	static struct kprobe *plain[STK_REMOVE_BATCH];
	static DEFINE_MUTEX(batch_lock);
	bool removed_all = true;

	while (!list_empty(probes)) {
		int return_count = 0, plain_count = 0;
		struct stk_probe *probe, *next;
		unsigned long removed;
		LIST_HEAD(batch);

		mutex_lock(&batch_lock);
		list_for_each_entry_safe(probe, next, probes, node) {
			if (probe->hook.method == STK_METHOD_KPROBE)
				plain[plain_count++] = &probe->ret.rp.kp;
			else
				returns[return_count++] = &probe->ret.rp;
			list_move(&probe->node, &batch);
			if (max(plain_count, return_count) == ARRAY_SIZE(plain))
				break;
		}
		unregister_kprobes(plain, plain_count);
		unregister_kretprobes(returns, return_count);
		mutex_unlock(&batch_lock);

		removed = jiffies;
		list_for_each_entry_safe(probe, next, &batch, node) {
			if (stk_kprobe_is_stuck(&probe->ret.rp.kp)) {
				removed_all = false;
				continue;
			}
			stk_unprobed_wait(&probe->unprobed, removed);
			if (probe->hook.method == STK_METHOD_KRETPROBE)
				stk_kretprobe_release(&probe->ret);
			kfree(probe);
		}
	}
	return removed_all;
}

static void stk_kprobe_take(struct stk_probe *probe, enum stk_loss cause,
			    unsigned long *taken, unsigned long now, bool count)
{
	/* The kernel counts without a lock, and so can fall behind our faults. */
	if ((long)(now - *taken) <= 0)
		return;
	if (count)
		stk_capture_lose(probe->capture, cause, now - *taken);
	*taken = now;
}

void stk_kprobes_take_missed(struct list_head *probes, bool count)
{
	struct stk_probe *probe;

	list_for_each_entry(probe, probes, node) {
		/* These only hide calls, or measure; nothing of their own is ever shown. */
		if (probe->hook.kind == STK_HOOK_EXCLUDE ||
		    probe->hook.kind == STK_HOOK_IRQ_EDGE ||
		    within_module(probe->hook.address, THIS_MODULE))
			continue;
		/*
		 * Inside a handler, a root's own kprobe is missed too. So a child
		 * that is missed there is one that the handler has called.
		 */
		if (probe->hook.kind != STK_HOOK_CHILD ||
		    probe->capture->span->uses_ftrace)
			stk_kprobe_take(
				probe, STK_LOSS_NESTED, &probe->missed_nested,
				READ_ONCE(probe->ret.rp.kp.nmissed) -
					atomic_long_read(&probe->faults),
				count);
		stk_kprobe_take(probe, STK_LOSS_RETURNS, &probe->missed_returns,
				(unsigned int)READ_ONCE(probe->ret.rp.nmissed),
				count);
	}
}

bool stk_kprobes_retire(struct list_head *probes, unsigned long start,
			unsigned long size, bool count)
{
	struct stk_probe *probe, *next;
	LIST_HEAD(dead);

	list_for_each_entry_safe(probe, next, probes, node) {
		if (probe->hook.address - start >= size)
			continue;
		probe->capture->probe_memory -= probe->memory;
		list_move(&probe->node, &dead);
	}
	stk_kprobes_take_missed(&dead, count);
	return stk_kprobes_remove(&dead);
}

bool stk_kprobes_remove_own(struct list_head *probes)
{
	struct stk_probe *probe, *next;
	LIST_HEAD(own);

	list_for_each_entry_safe(probe, next, probes, node) {
		if (probe->hook.kind != STK_HOOK_CHILD ||
		    !within_module(probe->hook.address, THIS_MODULE))
			continue;
		probe->capture->probe_memory -= probe->memory;
		list_move_tail(&probe->node, &own);
	}
	return stk_kprobes_remove(&own);
}
