// SPDX-License-Identifier: GPL-2.0
/* Setting up and taking down a capture's trees, and those that never finish. */

#include <linux/sched/task.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "base/guard.h"
#include "base/task_state.h"
#include "source/accepted.h"
#include "source/dummy.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "span/children.h"
#include "span/shared_kretprobe.h"
#include "symbol/retired.h"

/* Open trees get as much memory as the rings, within these bounds. */
#define STK_MIN_CHUNKS 512
#define STK_MAX_CHUNKS 65536
/* Each is allocated on its own, so they cost more to set up than chunks do. */
#define STK_CALLS_PER_CHUNK 2
#define STK_MIN_CALLS 2048U
#define STK_MAX_CALLS 65536U

#define STK_REAP_INTERVAL (HZ / 10)

static const struct nla_policy stk_tree_policy[STK_TREE_A_MAX + 1] = {
	[STK_TREE_A_DEPTH] = { .type = NLA_U32 },
	[STK_TREE_A_ALL_CHILDREN] = { .type = NLA_FLAG },
	[STK_TREE_A_OFF_CPU] = { .type = NLA_FLAG },
	[STK_TREE_A_SLOWER_THAN] = { .type = NLA_U64 },
	[STK_TREE_A_FAILING] = { .type = NLA_FLAG },
	[STK_TREE_A_RAW_TIMES] = { .type = NLA_FLAG },
	[STK_TREE_A_LOOK] = { .type = NLA_FLAG },
	[STK_TREE_A_KPROBES] = { .type = NLA_FLAG },
	[STK_TREE_A_CALLERS] = { .type = NLA_FLAG },
	[STK_TREE_A_ARGUMENTS] = { .type = NLA_FLAG },
	[STK_TREE_A_STEPS] = { .type = NLA_FLAG },
};

/*
 * Finishes the tree in @way if its task is dead, or with @stopped in any case.
 *
 * A task that is seen in a key is alive or referenced, and either way outlasts
 * the RCU section. Once it is dead and off its CPU, the key can't change again.
 */
static void stk_tree_reap_way(struct stk_tree_span *span, struct stk_way *way,
			      bool stopped)
{
	struct task_struct *task;
	struct stk_guard guard;
	unsigned long key;
	bool dead;

	rcu_read_lock();
	key = READ_ONCE(way->key);
	task = (struct task_struct *)(key & ~STK_KEY_CONTEXT);
	dead = task && stk_task_dead(task);
	/* It was on a CPU when it died, so ask in this order. */
	smp_rmb();
	if (!stopped &&
	    (!dead || stk_task_on_cpu(task) || READ_ONCE(way->key) != key))
		task = NULL;
	rcu_read_unlock();

	if (task && stk_guard_enter(&guard)) {
		stk_tree_finish(span, way->slot, &guard, NULL,
				dead ? STK_TREE_EXITED : 0);
		stk_guard_exit(&guard);
		put_task_struct(task);
	}
}

static void stk_tree_reap(struct stk_tree_span *span, bool stopped)
{
	struct stk_bucket *bucket = span->slots.buckets;
	struct stk_bucket *end = bucket + BIT(32 - span->slots.bucket_shift);
	unsigned int way;

	for (; bucket < end; bucket++) {
		if (!READ_ONCE(bucket->used))
			continue;
		for (way = 0; way < STK_BUCKET_WAYS; way++)
			stk_tree_reap_way(span, &bucket->ways[way], stopped);
		cond_resched();
	}
}

/* Looking for the dead needs no hook on exit, which not every kernel has. */
static void stk_tree_reaper(struct work_struct *work)
{
	struct stk_tree_span *span = container_of(work, struct stk_tree_span,
						  reaper.work);

	stk_tree_reap(span, false);
	stk_cost_check(span);
	queue_delayed_work(system_dfl_wq, &span->reaper, STK_REAP_INTERVAL);
}

static void stk_tree_parse_notes(struct stk_tree_span *span, struct nlattr **tb)
{
	int word;

	span->has_steps = STK_READS_CODE && tb[STK_TREE_A_STEPS];
	span->has_notes = tb[STK_TREE_A_CALLERS] || tb[STK_TREE_A_ARGUMENTS] ||
			  tb[STK_TREE_A_STEPS];
	if (span->has_notes)
		stk_retired_keep_code(1);
	while (tb[STK_TREE_A_ARGUMENTS] &&
	       span->argument_count < STK_NOTED_ARGUMENTS &&
	       (word = stk_arch_argument_index(span->argument_count)) >= 0)
		span->argument_words[span->argument_count++] = word;
}

static int stk_tree_parse(struct stk_tree_span *span, const struct nlattr *attr,
			  struct netlink_ext_ack *extack)
{
	struct nlattr *tb[STK_TREE_A_MAX + 1];
	int err = nla_parse_nested(tb, STK_TREE_A_MAX, attr, stk_tree_policy,
				   extack);

	if (err)
		return err;
	span->max_depth = stk_attr_u32(tb[STK_TREE_A_DEPTH], STK_MAX_DEPTH);
	if (!span->max_depth || span->max_depth > STK_MAX_DEPTH)
		return stk_refuse(extack, -ERANGE,
				  "the depth is from 1 to " __stringify(
					  STK_MAX_DEPTH));
	span->slower_than = stk_attr_u64(tb[STK_TREE_A_SLOWER_THAN], 0);
	span->spans.hooks_all = tb[STK_TREE_A_ALL_CHILDREN];
	span->off_cpu = tb[STK_TREE_A_OFF_CPU];
	span->failing = tb[STK_TREE_A_FAILING];
	span->raw_times = tb[STK_TREE_A_RAW_TIMES];
	span->by_kprobes = tb[STK_TREE_A_KPROBES];
	stk_tree_parse_notes(span, tb);
	if (!tb[STK_TREE_A_LOOK])
		return 0;

	if (!span->spans.hooks_all)
		return stk_refuse(
			extack, -EINVAL,
			"only a capture of all children can look for them");
	span->seen = kvzalloc(sizeof(*span->seen), GFP_KERNEL);
	return span->seen ? 0 : -ENOMEM;
}

/* Each function gets a kretprobe of its own, so there are no hooks to narrow. */
static int stk_tree_use_kprobes(struct stk_tree_span *span,
				struct netlink_ext_ack *extack)
{
	if (!span->spans.hooks_all)
		return 0;
	span->spans.hooks_all = false;
	kvfree(span->seen);
	span->seen = NULL;
	if (!STK_READS_CODE)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"stk can't read this kernel's instructions; name the children with --include");
	return stk_children_create(span);
}

static int stk_tree_add_site(struct stk_span_source *spans,
			     const struct stk_kind *kind)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	if (kind->kind == STK_HOOK_CHILD)
		return 0;
	if (stk_kinds_reserve(&span->kinds, 1 + STK_MAX_LEFT_OUT))
		return -ENOMEM;
	stk_kinds_set(span->kinds, kind);

	if (kind->kind == STK_HOOK_ENTRY) {
		WRITE_ONCE(span->roots_start,
			   min(span->roots_start, kind->site));
		WRITE_ONCE(span->roots_end,
			   max(span->roots_end, kind->site + 1));
		if (STK_HAS_TRAMPOLINE)
			stk_trampoline_add_root(span, kind->site);
	}
	return 0;
}

/* The worker of another capture reads it too, and may be in a tree of this one. */
static int stk_tree_exclude_gauge(struct stk_span_source *spans)
{
	const struct stk_kind gauge = { stk_ftrace_own_site(stk_dummy_gauge), 0,
					STK_HOOK_EXCLUDE };

	return stk_tree_add_site(spans, &gauge);
}

static int stk_tree_create(struct stk_span_source *spans,
			   const struct nlattr *attr,
			   struct netlink_ext_ack *extack)
{
	const struct stk_sink *sink = &spans->capture->sink;
	struct stk_tree_span *span = stk_to_tree(spans);
	unsigned int chunks, calls;
	int err;

	INIT_DELAYED_WORK(&span->reaper, stk_tree_reaper);
	if (!IS_ENABLED(CONFIG_KRETPROBES))
		return stk_refuse(extack, -EOPNOTSUPP,
				  "timing calls needs CONFIG_KPROBES");
	if (sink->kind != STK_SINK_RING)
		return stk_refuse(extack, -EINVAL, "trees go to a ring");
	span->roots_start = ULONG_MAX;
	/* The largest tree still fits a ring that its reader is late for. */
	span->max_size = sink->size / 2;

	chunks = clamp_t(u64,
			 (u64)(sink->size / STK_CHUNK_SIZE) *
				 cpumask_weight(sink->cpus),
			 STK_MIN_CHUNKS, STK_MAX_CHUNKS);
	calls = chunks * STK_CALLS_PER_CHUNK;

	err = stk_tree_parse(span, attr, extack);
	if (!err)
		err = stk_slots_init(&span->slots, chunks);
	if (!err)
		err = stk_kinds_reserve(&span->kinds, STK_MAX_LEFT_OUT);
	if (err)
		return err;

	if (span->by_kprobes)
		return stk_tree_use_kprobes(span, extack);
	err = stk_shared_kretprobe_create(
		&span->shared_kretprobe,
		clamp(calls, STK_MIN_CALLS, STK_MAX_CALLS),
		sizeof(struct stk_frame), stk_tree_return);
	if (err == -ECANCELED)
		NL_SET_ERR_MSG(extack, STK_RETURNS_DECLINED);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, STK_SWITCHED_OFF);
	if (err)
		return err;
	spans->uses_ftrace = span->shared_kretprobe;
	return spans->uses_ftrace ? stk_tree_exclude_gauge(spans) :
				    stk_tree_use_kprobes(span, extack);
}

static void stk_tree_release(struct stk_span_source *spans)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	stk_shared_kretprobe_destroy(span->shared_kretprobe);
	if (stk_tree_reads_code(span))
		stk_children_destroy(span->children);
	if (span->has_notes)
		stk_retired_keep_code(-1);
	kvfree(span->seen);
	stk_kinds_destroy(span->kinds);
	stk_slots_destroy(&span->slots);
}

static void stk_tree_drop_site(struct stk_span_source *spans,
			       unsigned long site)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	if (stk_kinds_find(span->kinds, site)->site)
		stk_kinds_set(span->kinds,
			      &(struct stk_kind){ site, 0, STK_HOOK_CHILD });
}

static int stk_tree_add_steps(struct stk_span_source *spans,
			      struct stk_hook *request,
			      struct netlink_ext_ack *extack)
{
	if (STK_READS_CODE && stk_to_tree(spans)->has_steps)
		return stk_steps_add(spans, request, extack);
	request->refusal = STK_REFUSAL_UNSUPPORTED;
	return 0;
}

static void stk_tree_hooked_late(struct stk_span_source *spans)
{
	struct stk_tree_span *span = stk_to_tree(spans);
	struct netlink_ext_ack unheard = {};

	if (stk_tree_reads_code(span))
		stk_children_update(span->children, &unheard);
}

static void stk_tree_drop_text(struct stk_span_source *spans,
			       unsigned long start, unsigned long size)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	if (stk_tree_reads_code(span))
		stk_children_drop(span->children, start, size);
}

static void stk_tree_tell_skipped(struct stk_span_source *spans,
				  struct sk_buff *reply)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	if (stk_tree_reads_code(span))
		stk_children_tell_skipped(span->children, reply);
}

/* See stk_call_rehearse(). */
static bool stk_tree_rehearse(struct stk_tree_span *span)
{
	unsigned long start, end;

	span->rehearsal.dummy = stk_ftrace_own_site(stk_dummy);
	/* A module that comes or goes changes the range and the kinds too. */
	mutex_lock(&span->spans.capture->hooks->lock);
	start = span->roots_start;
	end = span->roots_end;
	local_irq_disable();
	WRITE_ONCE(span->roots_start, 0);
	WRITE_ONCE(span->roots_end, ULONG_MAX);
	WRITE_ONCE(span->rehearsal.task, current);
	if (STK_HAS_TRAMPOLINE)
		stk_trampoline_open();
	stk_dummy(0);
	WRITE_ONCE(span->rehearsal.task, NULL);
	WRITE_ONCE(span->roots_start, start);
	WRITE_ONCE(span->roots_end, end);
	local_irq_enable();
	mutex_unlock(&span->spans.capture->hooks->lock);

	/* A handler that saw the table change has left before we go live. */
	if (span->rehearsal.count)
		stk_guard_wait();
	return !span->rehearsal.failed;
}

/* Before the probes to measure on, so that the children have their jumps when those do. */
static int stk_tree_add_kprobes(struct stk_tree_span *span,
				struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = span->spans.capture->hooks;
	int err = 0;

	mutex_lock(&hooks->lock);
	if (stk_tree_reads_code(span))
		err = stk_children_update(span->children, extack);
	if (!err)
		err = stk_probe_cost_add_gauge(span, extack);
	mutex_unlock(&hooks->lock);
	return err;
}

static int stk_tree_start(struct stk_span_source *spans,
			  struct netlink_ext_ack *extack)
{
	struct stk_tree_span *span = stk_to_tree(spans);
	bool recurses;
	int err = 0;

	if (!span->shared_kretprobe)
		err = stk_tree_add_kprobes(span, extack);
	else if (STK_KRETPROBE_HAS_GATE)
		err = stk_hooks_watch_kprobes(spans->capture->hooks);
	if (!err)
		err = stk_cost_lock(span, extack);
	if (err)
		return err;
	recurses = span->shared_kretprobe && !stk_tree_rehearse(span);
	stk_cost_unlock();
	if (recurses)
		return stk_refuse(
			extack, -ELOOP,
			"this kernel calls that function whenever a timed call returns; trace one of its callers");
	/* Then nothing was learnt, and a later return could recurse without end. */
	if (span->rehearsal.declined)
		return stk_refuse(extack, -ECANCELED, STK_RETURNS_DECLINED);

	if (span->off_cpu || stk_ftrace_has_trampoline(spans)) {
		err = stk_span_attach(spans, "sched_switch",
				      stk_ftrace_has_trampoline(spans) ?
					      stk_trampoline_switch :
					      stk_tree_switch);
		if (err == -EOPNOTSUPP)
			NL_SET_ERR_MSG(extack,
				       "on-CPU time needs CONFIG_TRACEPOINTS");
		if (err)
			return err;
	}
	queue_delayed_work(system_dfl_wq, &span->reaper, STK_REAP_INTERVAL);
	return 0;
}

static int stk_tree_seed(struct stk_span_source *spans)
{
	struct stk_tree_span *span = stk_to_tree(spans);
	int err;

	if (span->shared_kretprobe)
		stk_shared_kretprobe_settle();
	err = stk_cost_calibrate(span);
	if (!err && stk_tree_reads_code(span))
		stk_children_start(span->children);
	return err;
}

/* The hooked functions that turned out to be on the return path. */
static int stk_tree_report(struct stk_span_source *spans, struct sk_buff *reply)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	if (!span->rehearsal.count)
		return 0;
	return nla_put(reply, STK_A_ADDRESSES,
		       span->rehearsal.count * sizeof(u64),
		       span->rehearsal.sites);
}

/* Delivers the open trees. */
static void stk_tree_stop(struct stk_span_source *spans)
{
	struct stk_tree_span *span = stk_to_tree(spans);

	cancel_delayed_work_sync(&span->reaper);
	if (stk_tree_reads_code(span))
		stk_children_stop(span->children);
	if (span->slots.buckets)
		stk_tree_reap(span, true);
	stk_cost_disown(span);
}

static enum stk_hook_method stk_tree_method(unsigned int kind)
{
	if (kind == STK_HOOK_STEP)
		return STK_METHOD_KPROBE;
	return kind == STK_HOOK_ENTRY || stk_hook_is_inner(kind) ?
		       STK_METHOD_KRETPROBE :
		       STK_METHOD_NONE;
}

/* With every function hooked, this is on every path of the kernel. */
static void stk_tree_ftrace_call(unsigned long site, unsigned long caller,
				 struct ftrace_ops *ops,
				 struct ftrace_regs *fregs)
{
	struct stk_tree_span *span = stk_ftrace_private(ops);
	struct stk_bucket *bucket = stk_slots_bucket(&span->slots, current);

	if (stk_tree_may_want(span, bucket, site))
		stk_tree_ftrace_hit(site, caller, span, fregs, bucket);
}

static int stk_tree_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct stk_source *source;
	const struct stk_hook *hook = stk_kprobe_hook(ri, &source);

	return !hook ||
	       !stk_tree_kprobe_hit(stk_to_tree(source->capture->span), source,
				    hook, regs, (struct stk_frame *)ri->data);
}

static void stk_tree_miss(struct stk_span_source *spans,
			  const struct stk_hook *hook, struct pt_regs *regs)
{
	if (hook->kind == STK_HOOK_CHILD || hook->kind == STK_HOOK_ENTRY)
		stk_tree_kprobe_hit(stk_to_tree(spans), NULL, hook, regs, NULL);
}

static const struct stk_return_ops stk_tree_return_ops = {
	sizeof(struct stk_frame), stk_tree_enter, stk_tree_return, stk_tree_miss
};

const struct stk_span_ops stk_tree_ops = {
	.size = sizeof(struct stk_tree_span),
	.needs_hooks = true,
	.sees_all_hits = true,
	.takes_sources = true,
	.create = stk_tree_create,
	.arm = stk_tree_start,
	.seed = stk_tree_seed,
	.report = stk_tree_report,
	.narrow = stk_tree_narrow,
	.stop = stk_tree_stop,
	.release = stk_tree_release,
	.method = stk_tree_method,
	.add_site = stk_tree_add_site,
	.drop_site = stk_tree_drop_site,
	.add_steps = stk_tree_add_steps,
	.hooked_late = stk_tree_hooked_late,
	.drop_text = stk_tree_drop_text,
	.tell_skipped = stk_tree_tell_skipped,
	.site_hit = stk_tree_site_hit,
	.print_open = stk_tree_print_open,
	.locate_open = stk_tree_locate_open,
	.step_hit = stk_tree_step_hit,
	.ftrace_call = stk_tree_ftrace_call,
	.kretprobe = &stk_tree_return_ops,
};
