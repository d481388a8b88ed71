// SPDX-License-Identifier: GPL-2.0
/* Function entry through ftrace, with an ftrace_ops of the capture's own. */

#include <linux/slab.h>

#include "arch/arch.h"
#include "guard.h"
#include "source/dummy.h"
#include "source/ftrace.h"
#include "source/safety.h"
#include "span/tree.h"

/* Allocated, which is how ftrace knows to wait for running handlers. */
struct stk_ftrace {
	struct ftrace_ops ops;
};

static void stk_ftrace_event(unsigned long ip, unsigned long parent_ip,
			     struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	const struct stk_origin origin = { STK_AT_FTRACE, ip, parent_ip,
					   stk_ftrace_regs(fregs) };
	struct stk_guard guard;

	if (stk_guard_enter(&guard)) {
		stk_collect_hit(ops->private, &guard, &origin);
		stk_guard_exit(&guard);
	}
}

/* With every function hooked, this is on every path of the kernel. */
static void stk_ftrace_call(unsigned long ip, unsigned long parent_ip,
			    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	if (stk_tree_may_want(ops->private, ip))
		stk_tree_ftrace_hit(ip, parent_ip, ops->private,
				    stk_ftrace_regs(fregs));
}

/* Only setting a filter tells whether ftrace has a record of an address. */
unsigned long stk_ftrace_site(unsigned long function)
{
	unsigned long site = stk_arch_ftrace_site(function);
	struct ftrace_ops ops = {};

	if (!site || ftrace_set_filter_ip(&ops, site, 0, 1))
		site = 0;
	ftrace_free_filter(&ops);
	return site;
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

static int stk_ftrace_register(struct stk_ftrace **result,
			       ftrace_func_t handler, void *data,
			       unsigned long *sites, unsigned int count)
{
	struct stk_ftrace *ftrace = kzalloc(sizeof(*ftrace), GFP_KERNEL);
	int err;

	if (!ftrace)
		return -ENOMEM;
	ftrace->ops.func = handler;
	ftrace->ops.private = data;
	/* Without PERMANENT, a sysctl would make all counts a silent 0. */
	ftrace->ops.flags = STK_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT;

	err = sites ? ftrace_set_filter_ips(&ftrace->ops, sites, count, 0, 0) :
		      stk_ftrace_set_all(&ftrace->ops);
	if (!err)
		err = register_ftrace_function(&ftrace->ops);
	if (err) {
		ftrace_free_filter(&ftrace->ops);
		kfree(ftrace);
		return err;
	}
	*result = ftrace;
	return 0;
}

int stk_ftrace_arm(struct stk_ftrace **result, struct stk_capture *capture,
		   unsigned long *sites, unsigned int count,
		   struct netlink_ext_ack *extack)
{
	int err = capture->span ?
			  stk_ftrace_register(result, stk_ftrace_call,
					      capture->span, sites, count) :
			  stk_ftrace_register(result, stk_ftrace_event, capture,
					      sites, count);

	if (err == -EBUSY)
		NL_SET_ERR_MSG(
			extack,
			"ftrace is switched off; run sysctl kernel.ftrace_enabled=1");
	else if (err == -ENODEV)
		NL_SET_ERR_MSG(
			extack,
			"ftrace has shut itself down after a fault; see dmesg, and reboot");
	return err;
}

void stk_ftrace_drop(struct stk_ftrace *ftrace, unsigned long site)
{
	ftrace_set_filter_ip(&ftrace->ops, site, 1, 0);
}

void stk_ftrace_disarm(struct stk_ftrace *ftrace)
{
	if (!ftrace)
		return;
	unregister_ftrace_function(&ftrace->ops);
	ftrace_free_filter(&ftrace->ops);
	kfree(ftrace);
}

int stk_ftrace_try(ftrace_func_t handler, void *data, long value, long *result)
{
	unsigned long site = stk_ftrace_site((unsigned long)stk_dummy);
	struct stk_ftrace *ftrace;
	int err = stk_ftrace_register(&ftrace, handler, data, &site, 1);

	if (err)
		return err;
	*result = stk_dummy(value);
	stk_ftrace_disarm(ftrace);
	return 0;
}
