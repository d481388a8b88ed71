// SPDX-License-Identifier: GPL-2.0
/* Narrows the hooks from every function to those that have been seen in trees. */

#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/pattern.h"
#include "span/tree.h"

#define STK_SEEN_SITES_TIME (HZ + 1) /* at least a second */

static int stk_tree_check_look(const struct stk_seen_sites *seen,
			       struct netlink_ext_ack *extack)
{
	if (!seen || seen->over)
		return stk_refuse(extack, -EINVAL,
				  "the capture is not looking for children");
	/* Pairs with stk_seen_sites_add_tree(). */
	if (!smp_load_acquire(&seen->begun) ||
	    time_before(jiffies, READ_ONCE(seen->since) + STK_SEEN_SITES_TIME))
		return stk_refuse(extack, -EAGAIN, "the look is not over yet");
	if (stk_ftrace_went_off())
		return stk_refuse(extack, -EAGAIN, STK_FTRACE_IS_OFF);
	return 0;
}

/* Stops adding sites. @seen is then complete. */
static int stk_tree_close_seen_sites(struct stk_seen_sites *seen,
				     struct netlink_ext_ack *extack)
{
	/* Again, since the wait for the lock can be long. */
	int err = stk_tree_check_look(seen, extack);

	if (err)
		return err;
	WRITE_ONCE(seen->over, true);
	stk_guard_wait();
	if (seen->overflow)
		return stk_refuse(
			extack, -E2BIG,
			"there are too many children to narrow to; use a smaller depth");
	return 0;
}

/* Each goes through the usual checks, since its module may be gone by now. */
static int stk_tree_hook_seen(struct stk_capture *capture,
			      struct netlink_ext_ack *extack)
{
	const struct stk_seen_sites *seen = stk_to_tree(capture->span)->seen;
	struct stk_name *name = &capture->hooks->name;
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < ARRAY_SIZE(seen->sites); i++) {
		struct stk_hook request = { .kind = STK_HOOK_CHILD };

		if (!seen->sites[i] || !stk_symbol_lookup(name, seen->sites[i]))
			continue;
		request.address = name->start;
		/* The module's next build may call other children. */
		if (*name->module)
			err = stk_pattern_add(&capture->hooks->patterns,
					      &(struct stk_pattern){
						      .source = &capture->plain,
						      .function = "*",
						      .module = name->module,
						      .kind = STK_HOOK_CHILD,
					      },
					      extack);
		if (!err)
			err = stk_hook_add(&capture->plain, &request, 1,
					   extack);
		cond_resched();
	}
	return err;
}

static int stk_tree_unhook_rest(struct stk_hooks *hooks,
				struct stk_tree_span *span)
{
	struct stk_source *source = &hooks->capture->plain;
	unsigned long *sites;
	unsigned int count;
	int err;

	/* Every function seen was in a module that has gone. */
	if (!source->unarmed)
		return 0;
	sites = stk_hooks_take_sites(hooks, source, &count);
	if (!sites)
		return -ENOMEM;

	if (!STK_FTRACE_SETS_MANY)
		WRITE_ONCE(span->generation, 1);
	err = stk_ftrace_narrow(source->ftrace, sites, count);
	span->spans.hooks_all = false;
	if (!STK_FTRACE_SETS_MANY)
		WRITE_ONCE(span->generation, 2);
	kvfree(sites);
	return err;
}

int stk_tree_narrow(struct stk_span_source *spans,
		    struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = spans->capture->hooks;
	struct stk_tree_span *span = stk_to_tree(spans);
	int err = stk_tree_check_look(span->seen, extack);

	if (err)
		return err;

	/* Narrowing leaves the functions to measure on hooked. */
	err = stk_cost_lock(span, extack);
	if (err)
		return err == -EBUSY ? -EAGAIN : err;
	err = stk_tree_close_seen_sites(span->seen, extack);
	mutex_lock(&hooks->lock);
	if (!err)
		err = stk_tree_hook_seen(spans->capture, extack);
	if (!err)
		err = stk_tree_unhook_rest(hooks, span);
	if (!err)
		err = hooks->site_count + hooks->kprobe_count;
	mutex_unlock(&hooks->lock);
	stk_cost_unlock();

	/* What our handlers call, such as the clock, may have been hooked until now. */
	if (err >= 0)
		stk_cost_calibrate(span);
	return err;
}
