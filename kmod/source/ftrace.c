// SPDX-License-Identifier: GPL-2.0
/* Function entry through ftrace, with an ftrace_ops of the capture's own. */

#include <linux/slab.h>
#include <linux/workqueue.h>

#include "arch/arch.h"
#include "base/guard.h"
#include "core/delegate.h"
#include "core/hog.h"
#include "core/stuck.h"
#include "source/dummy.h"
#include "source/ftrace.h"
#include "source/safety.h"
#include "span/span.h"
#include "span/trampoline.h"

/* Allocated, which is how ftrace knows to wait for tasks in its trampoline. */
struct stk_ftrace {
	struct ftrace_ops ops;
	void *private; /* next to @ops, for stk_ftrace_private() */
	struct stk_deferred removal;
	/* An older one: for sites that came earlier, or if one can't take them all. */
	struct stk_ftrace *next;
	unsigned long *sites; /* those that it was given, and still has */
	unsigned int count;
	bool is_parked;
	bool has_trampoline; /* stk's own */
};

struct stk_ftrace_trial {
	void (*handler)(const struct stk_origin *origin, void *data);
	void *data;
	struct task_struct *task;
	bool fired;
	struct stk_deferred release;
};

void *stk_ftrace_trampoline_user;

static void stk_ftrace_event(unsigned long ip, unsigned long parent_ip,
			     struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	const struct stk_origin origin = { STK_AT_FTRACE, ip,
					   .caller = parent_ip,
					   .fregs = fregs };

	stk_collect_fire(stk_ftrace_private(ops), &origin);
}

unsigned long stk_ftrace_site(unsigned long function, unsigned long size)
{
	unsigned long site = stk_arch_ftrace_site(function, size);

	return site && stk_ftrace_has_record(site) ? site : 0;
}

static int stk_ftrace_set_all(struct ftrace_ops *ops)
{
	const char *const *pattern;

	for (pattern = stk_safety_never_children; *pattern; pattern++) {
		/* ftrace writes into the pattern. */
		char *copy = kstrdup(*pattern, GFP_KERNEL);
		int err = -ENOMEM;

		if (copy)
			err = ftrace_set_notrace(ops, copy, strlen(copy), 0);
		kfree(copy);
		/* -EINVAL: nothing has such a name. */
		if (err && err != -EINVAL)
			return err;
	}
	return 0;
}

/* A filter with no site would hook everything, so each has the anchor; and maybe an @own site. */
static int stk_ftrace_set_anchor(struct ftrace_ops *ops, unsigned long own)
{
	unsigned long sites[] = { stk_ftrace_own_site(stk_dummy_anchor), own };

	return ftrace_set_filter_ips(ops, sites, own ? 2 : 1, 0, 0);
}

int stk_ftrace_hook_own(struct stk_ftrace *ftrace, bool on)
{
	unsigned long sites[3 + STK_DUMMY_TWINS] = {
		[STK_DUMMY_TWINS] = stk_ftrace_own_site(stk_dummy),
		stk_ftrace_own_site(stk_dummy_tail),
		stk_ftrace_own_site(stk_dummy_caller),
	};
	unsigned int i;

	for (i = 0; i < STK_DUMMY_TWINS; i++)
		sites[i] = stk_ftrace_own_site(stk_dummy_twins[i]);
	return ftrace_set_filter_ips(&ftrace->ops, sites, ARRAY_SIZE(sites),
				     !on, 0);
}

static void stk_ftrace_mark(unsigned long ip, unsigned long parent_ip,
			    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct stk_ftrace_trial *trial = stk_ftrace_private(ops);

	WRITE_ONCE(trial->fired, true);
}

/* For one that has no sites yet. */
static int stk_ftrace_set_sites(struct stk_ftrace *ftrace,
				const unsigned long *sites, unsigned int count)
{
	ftrace->sites = kvmalloc_array(count, sizeof(*sites), GFP_KERNEL);
	if (!ftrace->sites)
		return -ENOMEM;
	memcpy(ftrace->sites, sites, count * sizeof(*sites));
	ftrace->count = count;
	return ftrace_set_filter_ips(&ftrace->ops, ftrace->sites, count, 0, 0);
}

static void stk_ftrace_free(struct stk_ftrace *ftrace)
{
	if (ftrace->has_trampoline)
		WRITE_ONCE(stk_ftrace_trampoline_user, NULL);
	ftrace_free_filter(&ftrace->ops);
	kvfree(ftrace->sites);
	kfree(ftrace);
}

static int stk_ftrace_register(struct stk_ftrace **list, ftrace_func_t handler,
			       void *data, unsigned long own,
			       unsigned long *sites, unsigned int count)
{
	struct stk_ftrace *ftrace = kzalloc(sizeof(*ftrace), GFP_KERNEL);
	struct ftrace_ops *ops;
	int err;

	if (!ftrace)
		return -ENOMEM;
	ops = &ftrace->ops;
	ops->func = handler;
	ftrace->private = data;
	/* Without PERMANENT, a sysctl would make all counts a silent 0. */
	ops->flags = STK_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT;
	if (handler == stk_ftrace_mark)
		ops->flags &= ~FTRACE_OPS_FL_SAVE_REGS;

	ftrace->has_trampoline = !sites && stk_arch_trampoline() &&
				 !cmpxchg(&stk_ftrace_trampoline_user, NULL,
					  data);
	if (STK_HAS_TRAMPOLINE && ftrace->has_trampoline) {
		stk_trampoline_reset();
		stk_ftrace_set_trampoline(ops, stk_arch_trampoline());
	}

	if (!sites)
		err = stk_ftrace_set_all(ops);
	else
		err = stk_ftrace_set_anchor(ops, own);
	if (!err && count)
		err = stk_ftrace_set_sites(ftrace, sites, count);
	if (!err)
		err = register_ftrace_function(ops);
	/* An ftrace that shuts itself down half way leaves its sites as they are. */
	if (err && !(ops->flags & FTRACE_OPS_FL_ENABLED)) {
		stk_ftrace_free(ftrace);
		return err;
	}
	ftrace->next = *list;
	*list = ftrace;
	return err;
}

static void stk_ftrace_free_trial(struct stk_deferred *release)
{
	kfree(container_of(release, struct stk_ftrace_trial, release));
}

/* Hooks one call of stk_dummy() with @hit, which gets a copy of @plan. */
static int stk_ftrace_run_trial(ftrace_func_t hit,
				const struct stk_ftrace_trial *plan,
				long *value)
{
	struct stk_ftrace_trial *trial = kmemdup(plan, sizeof(*plan),
						 GFP_KERNEL);
	struct stk_ftrace *ftrace = NULL;
	unsigned long none;
	int err;

	if (!trial)
		return -ENOMEM;
	err = stk_ftrace_register(&ftrace, hit, trial,
				  stk_ftrace_own_site(stk_dummy), &none, 0);
	if (!err) {
		*value = stk_dummy(*value);
		WRITE_ONCE(trial->task, NULL);
		err = READ_ONCE(trial->fired) ? 0 : -EBUSY;
	}
	if (stk_ftrace_disarm(ftrace))
		stk_hog_follow(&trial->release, stk_ftrace_free_trial);
	return err;
}

/*
 * A hook with registers that comes and goes while ftrace is off leaves a flag on
 * its site, and ftrace shuts itself down for good when it finds that. So where
 * such a hook would not be refused, one without registers goes first.
 */
int stk_ftrace_check_on(void)
{
	const struct stk_ftrace_trial plan = {};
	long value = 0;

	return STK_FTRACE_OFF_IS_SILENT ?
		       stk_ftrace_run_trial(stk_ftrace_mark, &plan, &value) :
		       0;
}

/*
 * A trial would pile up while a real-time thread puts off its removal. But a tree hooks one
 * of these sites at least, and a call is relative to its site, so only no-ops are alike.
 */
bool stk_ftrace_went_off(void)
{
	unsigned long anchor, gauge;

	if (!STK_FTRACE_OFF_IS_SILENT)
		return false;
	anchor = stk_ftrace_own_site(stk_dummy_anchor);
	gauge = stk_ftrace_own_site(stk_dummy_gauge);
	return anchor && gauge &&
	       !memcmp((void *)anchor, (void *)gauge, MCOUNT_INSN_SIZE);
}

static int stk_ftrace_register_all(struct stk_source *source,
				   unsigned long *sites, unsigned int count)
{
	struct stk_span_source *spans = source->capture->span;
	ftrace_func_t handler = stk_span_ops(source->capture)->ftrace_call;
	void *data = handler ? (void *)spans : source;
	unsigned long gauge = handler && spans->uses_ftrace &&
					      !spans->own_ftrace ?
				      stk_ftrace_own_site(stk_dummy_gauge) :
				      0;
	int err;

	do {
		unsigned int part = min(count, STK_FTRACE_SITES_PER_OPS);

		err = stk_ftrace_register(&source->ftrace,
					  handler ?: stk_ftrace_event, data,
					  gauge, sites, part);
		if (!err && gauge)
			spans->own_ftrace = source->ftrace;
		gauge = 0;
		sites += part;
		count -= part;
	} while (!err && count);
	return err;
}

int stk_ftrace_arm(struct stk_source *source, unsigned long *sites,
		   unsigned int count, struct netlink_ext_ack *extack)
{
	int err = stk_ftrace_check_on();

	if (!err)
		err = stk_ftrace_register_all(source, sites, count);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, STK_FTRACE_IS_OFF);
	else if (err == -ENODEV)
		NL_SET_ERR_MSG(
			extack,
			"ftrace has shut itself down after a fault; see dmesg, and reboot");
	return err;
}

int stk_ftrace_narrow(struct stk_ftrace *ftrace, unsigned long *sites,
		      unsigned int count)
{
	int err = stk_ftrace_set_sites(ftrace, sites, count);

	if (!err)
		err = stk_ftrace_set_anchor(
			&ftrace->ops, stk_ftrace_own_site(stk_dummy_gauge));
	return err ?: stk_ftrace_hook_own(ftrace, true);
}

void stk_ftrace_refresh(struct stk_ftrace *ftrace, bool has_unsafe)
{
	if (has_unsafe)
		stk_ftrace_set_all(&ftrace->ops);
	/*
	 * Before Linux 5.9, ftrace hooks a new module without registers, and then passes
	 * over a handler that needs them. Setting the filter, to what it is, mends that.
	 */
	if (STK_FTRACE_REGS_FLAG)
		ftrace_set_filter(&ftrace->ops, NULL, 0, 0);
}

/* Moves the sites in the range behind the others, and returns how many those are. */
static unsigned int stk_ftrace_split(struct stk_ftrace *ftrace,
				     unsigned long start, unsigned long size)
{
	unsigned int kept = 0, i;

	for (i = 0; i < ftrace->count; i++) {
		if (ftrace->sites[i] - start < size)
			continue;
		swap(ftrace->sites[kept], ftrace->sites[i]);
		kept++;
	}
	return kept;
}

void stk_ftrace_drop(struct stk_ftrace **list, unsigned long start,
		     unsigned long size)
{
	while (*list) {
		struct stk_ftrace *ftrace = *list, *next = ftrace->next;
		unsigned int kept = stk_ftrace_split(ftrace, start, size);

		/* The oldest stays. It keeps ftrace on, and may have functions of our own. */
		if (!kept && next) {
			ftrace->next = NULL;
			if (stk_ftrace_disarm(ftrace)) {
				*list = next;
				continue;
			}
			ftrace->next = next;
		}
		if (kept < ftrace->count)
			ftrace_set_filter_ips(&ftrace->ops,
					      ftrace->sites + kept,
					      ftrace->count - kept, 1, 0);
		ftrace->count = kept;
		list = &ftrace->next;
	}
}

static void stk_ftrace_nothing(struct work_struct *work)
{
}

/*
 * When removing an ops patches no text, older kernels don't wait for the CPUs that
 * are walking the list of ops. That happens in idle too, where RCU would not see it.
 */
static void stk_ftrace_wait(void)
{
	struct work_struct work;
	int cpu;

	INIT_WORK_ONSTACK(&work, stk_ftrace_nothing);
	for_each_online_cpu(cpu) {
		schedule_work_on(cpu, &work);
		flush_work(&work);
	}
	destroy_work_on_stack(&work);
}

static bool stk_ftrace_remove(struct stk_ftrace *ftrace)
{
	struct stk_ftrace *next;
	bool is_stuck = false;

	for (next = ftrace; next; next = next->next)
		is_stuck |= !!unregister_ftrace_function(&next->ops);
	if (is_stuck) {
		stk_stuck();
		return false;
	}
	if (ftrace)
		stk_ftrace_wait();

	for (; ftrace; ftrace = next) {
		next = ftrace->next;
		stk_ftrace_free(ftrace);
	}
	return true;
}

static void stk_ftrace_remove_late(struct stk_deferred *removal)
{
	/* Others may share the anchor. Then no text is patched, and old kernels skip this wait. */
	stk_trampoline_wait();
	if (!stk_ftrace_remove(
		    container_of(removal, struct stk_ftrace, removal)))
		stk_hog_give_up();
}

/* Unhooks every site but the anchor, which unlike a removal waits for no thread. */
static void stk_ftrace_park(void *data)
{
	unsigned long anchor = stk_ftrace_own_site(stk_dummy_anchor);
	struct stk_ftrace *first = data, *ftrace;

	for (ftrace = first; ftrace; ftrace = ftrace->next) {
		if (!anchor || ftrace_set_filter_ip(&ftrace->ops, anchor, 0, 1))
			return;
	}
	first->is_parked = true;
}

bool stk_ftrace_disarm(struct stk_ftrace *ftrace)
{
	if (ftrace && stk_hog_exists())
		stk_delegate(stk_ftrace_park, ftrace);
	if (!ftrace || !ftrace->is_parked)
		return stk_ftrace_remove(ftrace);
	stk_hog_defer(&ftrace->removal, stk_ftrace_remove_late);
	return true;
}

static void stk_ftrace_trial_hit(unsigned long ip, unsigned long parent_ip,
				 struct ftrace_ops *ops,
				 struct ftrace_regs *fregs)
{
	const struct stk_origin origin = { STK_AT_FTRACE, ip,
					   .caller = parent_ip,
					   .fregs = fregs };
	struct stk_ftrace_trial *trial = stk_ftrace_private(ops);
	struct stk_guard guard;

	if (current != READ_ONCE(trial->task) || !stk_guard_enter(&guard))
		return;
	trial->fired = true;
	trial->handler(&origin, trial->data);
	stk_guard_exit(&guard);
}

int stk_ftrace_try(void (*handler)(const struct stk_origin *origin, void *data),
		   void *data, long value, long *result)
{
	const struct stk_ftrace_trial plan = { handler, data, current };
	int err;

	*result = value;
	err = stk_ftrace_check_on();
	if (err)
		return err;
	return stk_ftrace_run_trial(stk_ftrace_trial_hit, &plan, result);
}
