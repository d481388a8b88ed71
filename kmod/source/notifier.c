// SPDX-License-Identifier: GPL-2.0
/* Tells the retired names, and then the hooks, of modules that come and go. */

#include <linux/module.h>
#include <linux/notifier.h>

#include "base/module_list.h"
#include "compat/init_unwind.h"
#include "compat/watchpoint.h"
#include "crash/vmcore.h"
#include "source/counter.h"
#include "source/hook.h"
#include "source/notifier.h"
#include "symbol/retired.h"

static void stk_notify_names(struct module *mod, unsigned long state)
{
	stk_retired_note(mod, state);
	if (STK_HAS_PART(RECOVER))
		stk_vmcore_note_module(mod, state);
}

/*
 * What was in the place of the text, such as a trampoline, went unannounced. This comes
 * after the kernel's own notifiers, which give the module its BTF and its kprobe blacklist.
 */
static int stk_notify_coming(struct notifier_block *block, unsigned long state,
			     void *mod)
{
	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	stk_notify_names(mod, state);
	if (STK_HAS_WATCHPOINTS)
		stk_watchpoints_follow(mod, true);
	stk_hooks_welcome(mod);
	return NOTIFY_OK;
}

/*
 * LIVE and GOING are announced after the text last ran, and before it is freed. This comes
 * before the kernel kills the kprobes there, since many kernels leave those in ftrace's filter.
 */
static int stk_notify_freeing(struct notifier_block *block, unsigned long state,
			      void *mod)
{
	if (state != MODULE_STATE_LIVE && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	if (state == MODULE_STATE_LIVE)
		stk_init_unwind_drop(mod);
	/* In this order, so that no hook can be added once they have been dropped. */
	stk_notify_names(mod, state);
	stk_hooks_retire(mod, state == MODULE_STATE_GOING);
	if (STK_HAS_WATCHPOINTS && state == MODULE_STATE_GOING)
		stk_watchpoints_follow(mod, false);
	return NOTIFY_OK;
}

static struct notifier_block stk_notifier_coming = {
	.notifier_call = stk_notify_coming,
};

static struct notifier_block stk_notifier_freeing = {
	.notifier_call = stk_notify_freeing,
	.priority = 1,
};

int __init stk_notifier_init(void)
{
	int err = register_module_notifier(&stk_notifier_coming);

	if (err)
		return err;
	err = register_module_notifier(&stk_notifier_freeing);
	if (err)
		goto no_freeing;
	stk_init_unwind_drop_all();
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		err = stk_module_list_init();
	if (!err)
		return 0;

	unregister_module_notifier(&stk_notifier_freeing);
no_freeing:
	unregister_module_notifier(&stk_notifier_coming);
	return err;
}

void stk_notifier_exit(void)
{
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		stk_module_list_exit();
	unregister_module_notifier(&stk_notifier_freeing);
	unregister_module_notifier(&stk_notifier_coming);
	stk_retired_exit();
}
