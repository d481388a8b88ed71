// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps track of which functions have all their children hooked, and hooks more.
 *
 * What a root can reach is far more than it calls, and code does not tell where a
 * pointer leads. So span/callees.c goes only so far ahead. A call that goes further
 * is marked in its tree and leaves a wish, and a worker hooks what was lacking for
 * the trees that follow.
 *
 * A hooked function is timed only if the innermost timed call is its caller. That
 * keeps it from showing at a wrong level beneath a function that has no hook. It
 * also keeps out what the kernel calls while it handles a timed return, which
 * would otherwise recurse without end.
 */

#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch/nofault.h"
#include "compat/hijack.h"
#include "core/glob.h"
#include "source/accepted.h"
#include "source/safety.h"
#include "span/children.h"

/* With those that were skipped, and the roots. */
#define STK_MAX_FUNCTIONS (2 * STK_MAX_KPROBES)

/* A handler can't wake a worker, since it may run under the scheduler's locks. */
#define STK_WISH_INTERVAL (HZ / 50)
/* By then the kernel has optimised the probes that it can. */
#define STK_SETTLE_TIME (HZ / 2)

struct stk_skipped {
	struct list_head node;
	char entry[]; /* as in the reply to STK_CMD_SKIPPED */
};

static struct stk_hooks *stk_children_hooks(const struct stk_children *children)
{
	return children->span->spans.capture->hooks;
}

static struct hlist_head *stk_children_bucket(struct stk_children *children,
					      unsigned long address)
{
	return &children->functions[hash_32(address, STK_FUNCTION_HASH_BITS)];
}

struct stk_callee *stk_children_find(struct stk_children *children,
				     unsigned long address)
{
	struct hlist_head *bucket = stk_children_bucket(children, address);
	struct hlist_node *node = rcu_dereference_raw(hlist_first_rcu(bucket));

	for (; node; node = rcu_dereference_raw(hlist_next_rcu(node))) {
		struct stk_callee *function =
			hlist_entry(node, struct stk_callee, node);

		if (function->address == address)
			return function;
	}
	return NULL;
}

static bool stk_callee_has(const struct stk_callee *function,
			   unsigned long address)
{
	return address - function->address < function->size ||
	       address - READ_ONCE(function->cold) <
		       READ_ONCE(function->cold_size);
}

/* The calls that span/cost.c measures must take the same path as real ones. */
static __always_inline const struct stk_callee *stk_children_top(
	struct stk_children *children, const struct stk_slot *slot)
{
	const struct stk_callee *top = stk_children_find(children,
							 slot->top->address);

	return top || slot->root->address ? top : &children->own;
}

bool stk_children_is_direct(struct stk_children *children,
			    const struct stk_slot *slot, unsigned long caller)
{
	const struct stk_callee *top = stk_children_top(children, slot);

	/* A call that never returns may be a function's last instruction. */
	if (top && stk_callee_has(top, (caller & ~STK_THUMB_BIT) - 1))
		return true;
	/* A tail call gets the return address that a tracer has put in. */
	if (caller == children->span->trampoline)
		return true;
	return stk_hijack_in_graph_trampoline(current, caller);
}

/* If all entries are taken, a later tree will wish again. */
static void stk_children_wish(struct stk_children *children,
			      unsigned long address, u16 depth)
{
	struct stk_wish *wish;

	for (wish = children->wishes; wish < children->wishes + STK_WISHES;
	     wish++) {
		unsigned long there = READ_ONCE(wish->address);

		if (there == address)
			return;
		if (!there && !cmpxchg(&wish->address, 0, address)) {
			WRITE_ONCE(wish->depth, depth);
			return;
		}
	}
}

void stk_children_check(struct stk_children *children, struct stk_slot *slot)
{
	const struct stk_call *call = slot->top;
	const struct stk_callee *function = stk_children_top(children, slot);
	u8 lacks = function ? READ_ONCE(function->lacks) : STK_LOSS_UNHOOKED;

	if (!lacks || call->depth + 1 >= slot->max_depth)
		return;
	stk_slot_lack(slot, lacks);
	if (lacks == STK_LOSS_UNHOOKED)
		stk_children_wish(children, call->address, call->depth);
}

static bool stk_children_register(const struct pt_regs *regs, u8 number,
				  unsigned long *value)
{
	*value = 0;
	return number == STK_NO_REGISTER ||
	       stk_arch_register(regs, number, value);
}

/* 0 if it can't be told. The call is about to load the same word. */
static unsigned long stk_children_target(const struct stk_pointer *pointer,
					 const struct pt_regs *regs)
{
	unsigned long base, index, target;

	if (!stk_children_register(regs, pointer->base, &base) ||
	    !stk_children_register(regs, pointer->index, &index))
		return 0;
	target = base + (index << pointer->shift) + pointer->offset;
	if (pointer->loads &&
	    !__stk_read_kernel(&target, target, sizeof(target)))
		return 0;
	return target & ~STK_THUMB_BIT;
}

void stk_children_follow(struct stk_children *children, struct stk_slot *slot,
			 const struct stk_pointer_site *site,
			 struct pt_regs *regs)
{
	const struct stk_callee *caller, *callee;
	unsigned long target;

	caller = stk_children_find(children, site->function);
	if (!caller || slot->top->address != site->function ||
	    (site->is_after && !site->is_early &&
	     instruction_pointer(regs) != site->address))
		return;
	target = stk_children_target(&site->pointer, regs);
	/* A switch jumps through a pointer too, and NULL may have yet to be tested for. */
	if (stk_callee_has(caller, target) || (!target && site->is_early))
		return;

	callee = stk_children_find(children, target);
	if (callee && READ_ONCE(callee->is_settled))
		return;
	if (!target) {
		stk_slot_lack(slot, STK_LOSS_UNWATCHED);
	} else if (!callee && READ_ONCE(children->is_full)) {
		stk_slot_lack(slot, STK_LOSS_PROBE_LIMIT);
	} else {
		stk_slot_lack(slot, STK_LOSS_UNHOOKED);
		stk_children_wish(children, target, slot->top->depth + 1);
	}
}

void stk_children_skip(struct stk_children *children, unsigned long address,
		       enum stk_hook_refusal refusal)
{
	struct stk_name *name = &stk_children_hooks(children)->name;
	const char *text = stk_symbol_lookup(name, address) ? name->function :
							      "[unknown]";
	size_t size = strlen(text) + 1;
	/* A function that is left out must be told of, so this must not fail. */
	struct stk_skipped *skipped = kmalloc(sizeof(*skipped) + 1 + size,
					      GFP_KERNEL | __GFP_NOFAIL);

	skipped->entry[0] = refusal;
	memcpy(skipped->entry + 1, text, size);
	list_add_tail(&skipped->node, &children->skipped);
}

void stk_children_tell_skipped(struct stk_children *children,
			       struct sk_buff *reply)
{
	struct stk_hooks *hooks = stk_children_hooks(children);
	struct stk_skipped *skipped, *next;

	mutex_lock(&hooks->lock);
	list_for_each_entry_safe(skipped, next, &children->skipped, node) {
		if (nla_put_string(reply, STK_A_DATA, skipped->entry))
			break;
		list_del(&skipped->node);
		kfree(skipped);
	}
	mutex_unlock(&hooks->lock);
}

bool stk_children_take_probe(struct stk_children *children)
{
	if (children->probe_count == STK_MAX_CHILD_PROBES)
		WRITE_ONCE(children->is_full, true);
	children->probe_count += !children->is_full;
	return !children->is_full;
}

static bool stk_children_is_rare(const char *name)
{
	static const char *const patterns[] = { "*printk*", "*warn*", "panic",
						"dump_stack*",
						"__stack_chk_fail" };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (stk_glob(patterns[i], name))
			return true;
	}
	return false;
}

/* It is not in the table yet. Leaves its name in the hooks' @name. */
static struct stk_callee *stk_callee_create(struct stk_children *children,
					    unsigned long address)
{
	struct stk_name *name = &stk_children_hooks(children)->name;
	struct stk_callee *function = NULL;

	if (children->function_count < STK_MAX_FUNCTIONS)
		function = kzalloc(sizeof(*function), GFP_KERNEL);
	if (!function)
		return NULL;
	INIT_LIST_HEAD(&function->queued);
	function->address = address;
	function->lacks = STK_LOSS_UNHOOKED;
	function->will_lack = STK_LOSS_UNHOOKED;
	function->depth = STK_MAX_DEPTH;
	if (stk_symbol_lookup(name, address) && name->start == address) {
		function->size = name->size;
		function->is_rare = stk_children_is_rare(name->function);
	}
	return function;
}

static void stk_children_insert(struct stk_children *children,
				struct stk_callee *function)
{
	hlist_add_head_rcu(&function->node,
			   stk_children_bucket(children, function->address));
	children->function_count++;
}

struct stk_callee *stk_children_hook(struct stk_children *children,
				     unsigned long address)
{
	struct stk_hook request = { .address = address,
				    .kind = STK_HOOK_CHILD,
				    .flags = STK_HOOK_F_KPROBE };
	struct stk_hooks *hooks = stk_children_hooks(children);
	struct netlink_ext_ack unheard = {};
	struct stk_callee *function;
	int err = 0;

	if (!stk_children_take_probe(children))
		return NULL;
	function = stk_callee_create(children, address);
	if (!function)
		err = -ENOMEM;
	else if (function->size &&
		 stk_safety_forbids_unasked(hooks->name.function))
		request.refusal = STK_REFUSAL_UNSAFE;
	else /* Those near the root come first, and get room for the most calls. */
		err = stk_hook_add(&hooks->capture->plain, &request,
				   2 * children->probe_count, &unheard);
	if (err) {
		WRITE_ONCE(children->is_full, true);
		kfree(function);
		return NULL;
	}

	if (request.refusal) {
		stk_children_skip(children, address, request.refusal);
		children->probe_count--;
		function->will_lack = 0;
	} else {
		function->probes = 1;
	}
	stk_children_insert(children, function);
	return function;
}

void stk_children_queue(struct stk_children *children,
			struct stk_callee *function, unsigned int depth)
{
	bool is_news = function->is_wanted ||
		       (depth < function->depth && !function->is_rare);

	function->depth = min_t(unsigned int, function->depth, depth);
	if (is_news && function->depth + 1 < children->span->max_depth &&
	    list_empty(&function->queued))
		list_add_tail(&function->queued, &children->queue);
}

/* Those that the owner has hooked. Only roots have their children looked for. */
static void stk_children_adopt(struct stk_children *children)
{
	struct stk_hooks *hooks = stk_children_hooks(children);
	struct stk_callee *function;
	struct stk_accepted *hook;
	int bucket;

	hash_for_each(hooks->accepted, bucket, hook, node)
	{
		if (hook->kind == STK_HOOK_STEP ||
		    stk_children_find(children, hook->address))
			continue;
		function = stk_callee_create(children, hook->address);
		if (!function)
			continue;
		function->is_rare = false;
		if (hook->kind == STK_HOOK_ENTRY)
			stk_children_queue(children, function, 0);
		else if (hook->kind != STK_HOOK_CHILD)
			function->will_lack = 0;
		stk_children_insert(children, function);
	}
}

static void stk_children_grant(struct stk_children *children)
{
	struct stk_callee *function;
	struct stk_wish *wish;

	for (wish = children->wishes; wish < children->wishes + STK_WISHES;
	     wish++) {
		unsigned long address = READ_ONCE(wish->address);

		if (!address)
			continue;
		function = stk_children_find(children, address);
		if (!function)
			function = stk_children_hook(children, address);
		if (function) {
			function->is_wanted = true;
			stk_children_queue(children, function,
					   READ_ONCE(wish->depth));
		}
		WRITE_ONCE(wish->address, 0);
	}
}

static void stk_children_publish(struct stk_children *children)
{
	struct stk_callee *function;
	int bucket;

	hash_for_each(children->functions, bucket, function, node)
	{
		WRITE_ONCE(function->lacks, function->will_lack);
		WRITE_ONCE(function->is_settled, true);
	}
}

int stk_children_update(struct stk_children *children,
			struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = stk_children_hooks(children);
	/* A module whose loader is killed runs all the same. */
	bool killable = !READ_ONCE(children->span->spans.open);
	struct stk_callee *function;
	int err;

	stk_children_adopt(children);
	stk_children_grant(children);
	while (!list_empty(&children->queue)) {
		function = list_first_entry(&children->queue, struct stk_callee,
					    queued);
		list_del_init(&function->queued);
		if (function->will_lack == STK_LOSS_UNHOOKED &&
		    !(killable && fatal_signal_pending(current)))
			stk_callees_hook(children, function);
		cond_resched();
	}
	hooks->is_stuck |= !stk_kprobes_remove(&children->borrowed);

	/* If this fails, trees stay marked, and the next wish tries again. */
	err = stk_kprobes_arm(&hooks->kprobes, killable, extack);
	if (!err)
		stk_children_publish(children);
	return err;
}

static bool stk_children_has_wishes(const struct stk_children *children)
{
	unsigned int i;

	for (i = 0; i < STK_WISHES; i++) {
		if (READ_ONCE(children->wishes[i].address))
			return true;
	}
	return false;
}

static void stk_children_work(struct work_struct *work)
{
	struct stk_children *children = container_of(work, struct stk_children,
						     work.work);
	struct stk_hooks *hooks = stk_children_hooks(children);
	struct netlink_ext_ack unheard = {};
	bool has_grown = false;

	if (stk_children_has_wishes(children)) {
		unsigned int before;

		mutex_lock(&hooks->lock);
		before = children->probe_count;
		stk_children_update(children, &unheard);
		has_grown = children->probe_count != before;
		mutex_unlock(&hooks->lock);
	}
	/* A new probe may be on what our handlers call, such as the clock, and then get a jump. */
	if (has_grown)
		children->settles_at = jiffies + STK_SETTLE_TIME;
	if (has_grown || (children->is_settling &&
			  time_after(jiffies, children->settles_at))) {
		children->is_settling = has_grown;
		stk_cost_calibrate(children->span);
	}
	stk_children_start(children);
}

void stk_children_start(struct stk_children *children)
{
	queue_delayed_work(system_dfl_wq, &children->work, STK_WISH_INTERVAL);
}

void stk_children_stop(struct stk_children *children)
{
	cancel_delayed_work_sync(&children->work);
}

void stk_children_drop(struct stk_children *children, unsigned long start,
		       unsigned long size)
{
	struct stk_callee *function, *other;
	struct hlist_node *next;
	LIST_HEAD(dead);
	int bucket, i;

	/* The next module may have another function there. */
	for (i = 0; i < STK_WISHES; i++) {
		if (READ_ONCE(children->wishes[i].address) - start < size)
			WRITE_ONCE(children->wishes[i].address, 0);
	}
	hash_for_each_safe(children->functions, bucket, next, function, node) {
		if (function->address - start >= size)
			continue;
		hash_del_rcu(&function->node);
		list_add(&function->queued, &dead);
		children->function_count--;
		children->probe_count -= function->probes;
	}
	if (!list_empty(&dead))
		stk_guard_wait();
	list_for_each_entry_safe(function, other, &dead, queued)
		kfree(function);
}

int stk_children_create(struct stk_tree_span *span)
{
	struct stk_children *children = kvzalloc(sizeof(*children), GFP_KERNEL);
	unsigned long size;

	if (!children)
		return -ENOMEM;
	children->span = span;
	stk_module_text(THIS_MODULE, false, &children->own.address, &size);
	children->own.size = size;
	INIT_DELAYED_WORK(&children->work, stk_children_work);
	INIT_LIST_HEAD(&children->queue);
	INIT_LIST_HEAD(&children->borrowed);
	INIT_LIST_HEAD(&children->skipped);
	span->children = children;
	return 0;
}

void stk_children_destroy(struct stk_children *children)
{
	struct stk_skipped *skipped, *other;
	struct stk_callee *function;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(children->functions, bucket, next, function, node)
		kfree(function);
	list_for_each_entry_safe(skipped, other, &children->skipped, node)
		kfree(skipped);
	kvfree(children);
}
