// SPDX-License-Identifier: GPL-2.0
/*
 * Measures the cost of calls that each have a kretprobe of their own.
 *
 * That depends on whether the probe is a jump or a trap, so there is a function of
 * each kind to measure with.
 */

#include "source/accepted.h"
#include "source/dummy.h"
#include "span/children.h"

static noinline long stk_cost_trap(long value)
{
	asm volatile("" : "+m"(value) : : "memory");
	stk_kprobe_keep_trap();
	return value;
}

static long (*stk_cost_target)(long) = stk_cost_plain;

static noinline long stk_cost_pointer(long value)
{
	value = READ_ONCE(stk_cost_target)(value);
	OPTIMIZER_HIDE_VAR(value);
	return value;
}

static unsigned long stk_cost_address(long (*function)(long))
{
	return (unsigned long)function & ~STK_THUMB_BIT;
}

/* It is watched just as a child would be. */
static void stk_cost_watch_pointer(struct stk_tree_span *span)
{
	struct stk_hooks *hooks = span->spans.capture->hooks;
	struct stk_callee function = {
		.address = stk_cost_address(stk_cost_pointer),
		.is_wanted = true,
		.is_own = true,
	};

	if (!stk_symbol_lookup(&hooks->name, function.address))
		return;
	function.size = hooks->name.size;
	stk_callees_hook(span->children, &function);
	hooks->is_stuck |= !stk_kprobes_remove(&span->children->borrowed);
	if (!function.will_lack)
		span->measured_site =
			&span->site_cost[span->children->watches_after];
}

static int stk_cost_add_probe(struct stk_tree_span *span,
			      long (*function)(long), enum stk_hook_kind kind,
			      struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = span->spans.capture;
	struct stk_hook hook = { .address = stk_cost_address(function),
				 .kind = kind,
				 .method = STK_METHOD_KRETPROBE };
	int err = stk_kprobe_add(&capture->hooks->kprobes, &capture->plain,
				 &hook, UINT_MAX, extack);

	if (!err && hook.refusal)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"the kernel refuses the kprobes that measure the cost of tracing; see dmesg");
	return err;
}

int stk_probe_cost_add_gauge(struct stk_tree_span *span,
			     struct netlink_ext_ack *extack)
{
	return stk_cost_add_probe(span, stk_dummy_gauge, STK_HOOK_EXCLUDE,
				  extack);
}

int stk_probe_cost_add(struct stk_tree_span *span,
		       struct netlink_ext_ack *extack)
{
	/* The last is the one to wait for. */
	long (*const functions[])(long) = { stk_cost_trap, stk_dummy_child_tail,
					    stk_dummy_child };
	unsigned int i;
	int err = 0;

	if (stk_tree_reads_code(span))
		stk_cost_watch_pointer(span);
	for (i = 0; !err && i < ARRAY_SIZE(functions); i++)
		err = stk_cost_add_probe(span, functions[i], STK_HOOK_CHILD,
					 extack);
	return err;
}

/* A worker replaces breakpoints with jumps, unless that is switched off, with no notice. */
void stk_probe_cost_settle(void)
{
	unsigned long deadline = jiffies + HZ;

	while (stk_kprobe_awaits_jump(stk_cost_address(stk_dummy_child)) &&
	       time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
}

static void stk_cost_measure_kind(struct stk_tree_span *span,
				  struct stk_slot *slot, long (*function)(long),
				  s32 plain, s32 bare)
{
	/* Handlers add the cost of the kind that they find, so that is the one to correct. */
	struct stk_cost *cost = stk_tree_cost(span, stk_cost_address(function));
	s32 timed, inside;

	slot->root->depth = slot->max_depth;
	stk_cost_correct(&cost->untimed,
			 stk_cost_measure(span, slot, function, NULL) - bare);
	slot->root->depth = 0;
	timed = stk_cost_measure(span, slot, function, &inside) - bare;
	stk_cost_correct(&cost->timed, timed);
	/* Afresh, since in a build without tail calls no measurement would keep it in bounds. */
	WRITE_ONCE(cost->tail, cost->timed);
	/* The function's own instructions are no cost. */
	stk_cost_correct(&cost->inside, inside - (bare - plain));
}

static void stk_cost_measure_sites(struct stk_tree_span *span,
				   struct stk_slot *slot, s32 plain)
{
	u32 trap =
		stk_tree_cost(span, stk_cost_address(stk_cost_trap))->untimed;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(span->site_cost); i++) {
		if (&span->site_cost[i] != span->measured_site)
			WRITE_ONCE(span->site_cost[i], trap);
	}
	if (span->measured_site)
		stk_cost_correct(span->measured_site,
				 stk_cost_measure(span, slot, stk_cost_pointer,
						  NULL) -
					 plain);
}

void stk_probe_cost_measure(struct stk_tree_span *span, struct stk_slot *slot)
{
	s32 plain = stk_cost_measure(span, slot, stk_cost_plain, NULL);
	s32 bare = stk_cost_measure(span, slot, stk_dummy_bare, NULL);
	s32 tail;

	stk_cost_measure_kind(span, slot, stk_dummy_child, plain, bare);
	if (stk_kprobe_traps(stk_cost_address(stk_cost_trap)))
		stk_cost_measure_kind(span, slot, stk_cost_trap, plain, bare);

	if (!span->trampoline)
		span->trampoline = stk_cost_call(span, slot, stk_dummy_child);
	tail = stk_cost_measure(span, slot, stk_dummy_child_tail, NULL) - bare;
	stk_cost_correct(&span->cost.tail, tail);
	stk_cost_correct(&span->trap_cost.tail, tail);
	stk_cost_measure_sites(span, slot, plain);
}
