// SPDX-License-Identifier: GPL-2.0
/*
 * Without kallsyms, nothing that is exported tells which module an address is in, so stk keeps
 * a list. Modules that were loaded before stk come from sysfs; without that they stay unknown.
 */

#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "base/module_list.h"

struct stk_listed {
	struct list_head node;
	struct module *mod;
};

static DEFINE_MUTEX(stk_listed_lock);
static LIST_HEAD(stk_listed_modules);

static struct stk_listed *stk_listed_find(const struct module *mod)
{
	struct stk_listed *listed;

	list_for_each_entry(listed, &stk_listed_modules, node) {
		if (listed->mod == mod)
			return listed;
	}
	return NULL;
}

/* For want of memory, a module stays unknown, and stacks that reach it count as cut. */
static void stk_listed_add(struct module *mod, gfp_t flags)
{
	struct stk_listed *listed;

	if (stk_listed_find(mod))
		return;
	listed = kmalloc(sizeof(*listed), flags | __GFP_NOWARN);
	if (!listed)
		return;
	listed->mod = mod;
	list_add_rcu(&listed->node, &stk_listed_modules);
}

static void stk_listed_remove(const struct module *mod)
{
	struct stk_listed *listed = stk_listed_find(mod);

	if (!listed)
		return;
	list_del_rcu(&listed->node);
	synchronize_rcu();
	kfree(listed);
}

static int stk_listed_notify(struct notifier_block *block, unsigned long state,
			     void *mod)
{
	mutex_lock(&stk_listed_lock);
	if (state == MODULE_STATE_GOING)
		stk_listed_remove(mod);
	else
		stk_listed_add(mod, GFP_KERNEL);
	mutex_unlock(&stk_listed_lock);
	return NOTIFY_OK;
}

static struct notifier_block stk_listed_notifier = {
	.notifier_call = stk_listed_notify,
};

int stk_module_list_init(void)
{
	int err = register_module_notifier(&stk_listed_notifier);
	struct kset *modules = stk_module_kset();
	struct module_kobject *entry;

	if (err || !modules)
		return err;

	/* A module's state changes before the notifier runs, so a live one has its end to come. */
	mutex_lock(&stk_listed_lock);
	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		if (entry->mod && entry->mod->state == MODULE_STATE_LIVE)
			stk_listed_add(entry->mod, GFP_ATOMIC);
	}
	spin_unlock(&modules->list_lock);
	mutex_unlock(&stk_listed_lock);
	return 0;
}

void stk_module_list_exit(void)
{
	struct stk_listed *listed, *next;

	unregister_module_notifier(&stk_listed_notifier);
	list_for_each_entry_safe(listed, next, &stk_listed_modules, node)
		kfree(listed);
}

bool stk_module_list_find(struct stk_name *name, unsigned long address)
{
	unsigned long start = 0, size = 0;
	const struct stk_listed *listed;

	/* On old kernels, synchronize_rcu() here waits only for such sections. */
	rcu_read_lock_sched();
	list_for_each_entry_rcu(listed, &stk_listed_modules, node) {
		stk_module_text(listed->mod, false, &start, &size);
		if (address - start >= size &&
		    listed->mod->state == MODULE_STATE_COMING)
			stk_module_text(listed->mod, true, &start, &size);
		if (address - start >= size)
			continue;
		if (name) {
			name->start = start;
			name->size = size;
			name->function = "[unknown]";
			name->module = memcpy(name->text, listed->mod->name,
					      MODULE_NAME_LEN);
		}
		break;
	}
	rcu_read_unlock_sched();
	return address - start < size;
}
