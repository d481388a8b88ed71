// SPDX-License-Identifier: GPL-2.0
/* Hardware watchpoints: the counters that fire at an access to the kernel's memory. */

#include <linux/hw_breakpoint.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch/nofault.h"
#include "compat/watchpoint.h"
#include "source/hook.h"
#include "source/perf_counter.h"
#include "span/span.h"

#define STK_WATCHPOINT_FLAGS                       \
	(STK_COUNTER_F_READS | STK_COUNTER_F_FIT | \
	 0xfU << STK_COUNTER_LENGTH_SHIFT)

struct stk_watchpoint {
	struct list_head node;
	struct stk_perf_counter *counter;
	char *module; /* these two are NULL unless it follows a module */
	char *variable;
	u64 offset;
	bool fits;
	bool is_armed;
	struct kprobe kp; /* with STK_WATCHPOINT_NEEDS_STEP */
};

/* Taken before the lock of a counter. */
static DEFINE_MUTEX(stk_watchpoints_lock);
static LIST_HEAD(stk_watchpoints);

static void stk_watchpoint_fire(const struct stk_perf_counter *counter,
				const struct perf_event *event,
				struct pt_regs *regs)
{
	u64 value = 0;
	struct stk_origin origin = { STK_AT_SAMPLE, instruction_pointer(regs),
				     .regs = regs, .raw_size = sizeof(value) };
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return;
	/* Both architectures have watchpoints off here, and are little-endian in practice. */
	if ((counter->source->has_values ||
	     counter->capture->collector.what & STK_COLLECT_RAW) &&
	    !IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) &&
	    __stk_read_kernel(&value, event->attr.bp_addr, event->attr.bp_len))
		origin.raw = &value;
	else
		origin.raw_size = 0;
	stk_collect_hit(counter->source, &guard, &origin);
	stk_guard_exit(&guard);
}

void stk_watchpoint_hit(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	stk_watchpoint_fire(event->overflow_handler_context, event, regs);
}

/* Where the event must keep perf's handler, this listens at perf_bp_event(). */
static int stk_watchpoint_overhear(struct kprobe *kp, struct pt_regs *regs)
{
	const struct stk_perf_counter *counter =
		container_of(kp, struct stk_watchpoint, kp)->counter;
	const struct stk_origin origin = { STK_AT_ENTRY, .regs = regs };
	struct perf_event *event = (void *)stk_span_argument(&origin, 0);

	if (event == READ_ONCE(counter->events[raw_smp_processor_id()]))
		stk_watchpoint_fire(counter, event,
				    (void *)stk_span_argument(&origin, 1));
	return 0;
}

int stk_watchpoint_create(struct stk_perf_counter *counter,
			  const struct stk_counter *request,
			  struct nlattr **attrs, struct netlink_ext_ack *extack)
{
	u32 length = request->flags >> STK_COUNTER_LENGTH_SHIFT;
	const struct nlattr *module = attrs[STK_A_MODULE];
	struct stk_watchpoint *watchpoint;
	const char *hazard;

	if (request->flags & ~STK_WATCHPOINT_FLAGS ||
	    !module != !attrs[STK_A_PATTERN] ||
	    (request->config < TASK_SIZE_MAX && (request->config || !module)) ||
	    request->config != (unsigned long)request->config)
		return stk_refuse(extack, -EINVAL,
				  "a watchpoint needs an address of the kernel");
	if (!is_power_of_2(length) || length > sizeof(long) ||
	    request->config & (length - 1))
		return stk_refuse(
			extack, -EINVAL,
			"a watchpoint has 1, 2 or 4 bytes, or 8 on 64 bits, and its address is a multiple of that");
	hazard = stk_watchpoint_hazard(request->config,
				       request->flags & STK_COUNTER_F_READS);
	if (hazard) {
		if (extack)
			extack->_msg = hazard;
		return -EOPNOTSUPP;
	}
	counter->attr.config = 0;
	counter->attr.bp_addr = request->config;
	counter->attr.bp_len = length;
	counter->attr.bp_type = request->flags & STK_COUNTER_F_READS ?
					HW_BREAKPOINT_RW :
					HW_BREAKPOINT_W;

	watchpoint = kzalloc(sizeof(*watchpoint), GFP_KERNEL);
	if (!watchpoint)
		return -ENOMEM;
	INIT_LIST_HEAD(&watchpoint->node);
	watchpoint->counter = counter;
	counter->watchpoint = watchpoint;
	if (!module)
		return 0;
	watchpoint->module = kstrdup(nla_data(module), GFP_KERNEL);
	watchpoint->variable = kstrdup(nla_data(attrs[STK_A_PATTERN]),
				       GFP_KERNEL);
	if (!watchpoint->module || !watchpoint->variable)
		return -ENOMEM;
	watchpoint->offset = stk_attr_u64(attrs[STK_A_ADDRESS], 0);
	watchpoint->fits = request->flags & STK_COUNTER_F_FIT;
	mutex_lock(&stk_watchpoints_lock);
	list_add(&watchpoint->node, &stk_watchpoints);
	mutex_unlock(&stk_watchpoints_lock);
	return 0;
}

int stk_watchpoint_arm(struct stk_watchpoint *watchpoint,
		       struct netlink_ext_ack *extack)
{
	if (STK_WATCHPOINT_NEEDS_STEP) {
		int err = stk_hooks_need_kprobes(
			watchpoint->counter->capture->hooks, extack);

		if (err)
			return err;
		watchpoint->kp.symbol_name = "perf_bp_event";
		watchpoint->kp.pre_handler = stk_watchpoint_overhear;
		err = register_kprobe(&watchpoint->kp);
		if (err)
			return stk_refuse(
				extack, err,
				"watchpoints need a kprobe on perf_bp_event, which this kernel refuses");
	}
	mutex_lock(&stk_watchpoints_lock);
	watchpoint->is_armed = true;
	mutex_unlock(&stk_watchpoints_lock);
	return 0;
}

void stk_watchpoint_destroy(struct stk_watchpoint *watchpoint)
{
	mutex_lock(&stk_watchpoints_lock);
	list_del(&watchpoint->node);
	mutex_unlock(&stk_watchpoints_lock);
	if (STK_WATCHPOINT_NEEDS_STEP && watchpoint->is_armed) {
		unregister_kprobe(&watchpoint->kp);
		stk_capture_lose(watchpoint->counter->capture, STK_LOSS_NESTED,
				 watchpoint->kp.nmissed);
	}
	kfree(watchpoint->variable);
	kfree(watchpoint->module);
	kfree(watchpoint);
}

/* NULL unless @mod has just one of that name, which outlasts its init. */
static const Elf_Sym *stk_watchpoint_find(const char *variable,
					  struct module *mod)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod, true);
	const Elf_Sym *found = NULL;
	unsigned int i;

	for (i = 0; kallsyms && i < kallsyms->num_symtab; i++) {
		const Elf_Sym *sym = &kallsyms->symtab[i];

		if (strcmp(kallsyms->strtab + sym->st_name, variable))
			continue;
		if (found)
			return NULL;
		found = sym;
	}
	return found && within_module_core(found->st_value, mod) ? found : NULL;
}

/* False if it has no place in @mod. */
static bool stk_watchpoint_place(const struct stk_watchpoint *watchpoint,
				 struct module *mod)
{
	const Elf_Sym *sym = stk_watchpoint_find(watchpoint->variable, mod);
	struct perf_event_attr *attr = &watchpoint->counter->attr;
	unsigned long address;

	if (!sym || watchpoint->offset >= sym->st_size)
		return false;
	address = sym->st_value + watchpoint->offset;
	if (watchpoint->fits) {
		attr->bp_len = sizeof(long);
		while (attr->bp_len > sym->st_size - watchpoint->offset ||
		       address & (attr->bp_len - 1))
			attr->bp_len /= 2;
	}
	if (address & (attr->bp_len - 1))
		return false;
	attr->bp_addr = address;
	return true;
}

static void stk_watchpoint_move(struct stk_watchpoint *watchpoint,
				struct module *mod, bool coming)
{
	struct stk_perf_counter *counter = watchpoint->counter;
	bool is_lost;
	int cpu;

	mutex_lock(&counter->lock);
	counter->attr.bp_addr = 0;
	is_lost = coming && !stk_watchpoint_place(watchpoint, mod);
	for_each_possible_cpu(cpu) {
		if (watchpoint->is_armed &&
		    stk_filter_has_cpu(&counter->capture->filter, cpu))
			is_lost |= !!stk_counter_renew(counter, cpu);
	}
	mutex_unlock(&counter->lock);
	if (is_lost)
		stk_capture_lose(counter->capture, STK_LOSS_WATCHPOINT, 1);
}

void stk_watchpoints_follow(struct module *mod, bool coming)
{
	struct stk_watchpoint *watchpoint;

	mutex_lock(&stk_watchpoints_lock);
	list_for_each_entry(watchpoint, &stk_watchpoints, node) {
		if (!strcmp(watchpoint->module, mod->name))
			stk_watchpoint_move(watchpoint, mod, coming);
	}
	mutex_unlock(&stk_watchpoints_lock);
}
