// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the names in each module's text to a page list, since a reader without page tables can't
 * follow the module's own tables, and those of a module that has gone are freed.
 */

#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "crash/pagelist.h"
#include "crash/vmcore.h"
#include "symbol/build_id.h"
#include "symbol/retired.h"
#include "symbol/symbol.h"

/* For the names of text that has been freed. Past it, the oldest go. */
#define STK_NAMES_MAX_FREED SZ_4M

struct stk_names {
	struct list_head node;
	const struct module *mod; /* NULL once the text has been freed */
	bool is_init;
	struct stk_vmcore_text *text; /* in @pagelist */
	struct stk_pagelist pagelist;
};

static DEFINE_MUTEX(stk_names_lock);
static LIST_HEAD(stk_names_list); /* what has been freed is in order of that */
static unsigned int stk_names_holders;
static size_t stk_names_freed;

static void stk_names_free(struct stk_names *names)
{
	if (!names->mod)
		stk_names_freed -= names->pagelist.memory;
	stk_pagelist_free(&names->pagelist);
	list_del(&names->node);
	kfree(names);
}

static void stk_names_copy(struct stk_names *names, struct module *mod)
{
	const struct mod_kallsyms *kallsyms =
		stk_module_symbols(mod, names->is_init);
	const struct stk_build_id *id = stk_build_id_find(mod);
	struct stk_vmcore_text *text = names->text;
	unsigned int i;

	BUILD_BUG_ON(sizeof(mod->name) > sizeof(text->module));
	memcpy(text->module, mod->name, sizeof(mod->name));
	if (id && id->note.n_descsz <= sizeof(text->build_id)) {
		text->build_id_size = id->note.n_descsz;
		memcpy(text->build_id, id + 1, id->note.n_descsz);
	}
	for (i = 0; kallsyms && i < kallsyms->num_symtab; i++) {
		const Elf_Sym *sym = &kallsyms->symtab[i];
		const char *name = stk_symbol_in_text(kallsyms, sym,
						      text->start, text->size);
		u32 offset = stk_sym_address(sym) - text->start;

		if (!name)
			continue;
		stk_pagelist_add(&names->pagelist, &offset, sizeof(offset));
		stk_pagelist_add(&names->pagelist, name, strlen(name) + 1);
	}
}

/* For want of memory the text gets no page list, and its addresses are recovered without names. */
static void stk_names_add(struct module *mod, bool is_init, u32 epoch)
{
	struct stk_names *names;
	unsigned long start, size;

	list_for_each_entry(names, &stk_names_list, node) {
		if (names->mod == mod && names->is_init == is_init)
			return;
	}
	stk_module_text(mod, is_init, &start, &size);
	names = size ? kzalloc(sizeof(*names), GFP_KERNEL) : NULL;
	if (!names)
		return;
	list_add(&names->node, &stk_names_list);
	names->mod = mod;
	names->is_init = is_init;
	names->text = stk_pagelist_begin(&names->pagelist, STK_VMCORE_TEXT,
					 sizeof(*names->text));
	if (names->text) {
		*names->text = (struct stk_vmcore_text){ start, size, epoch,
							 U64_MAX };
		stk_names_copy(names, mod);
	}
	if (stk_pagelist_publish(&names->pagelist))
		stk_names_free(names);
}

static void stk_names_retire(const struct module *mod, bool only_init)
{
	struct stk_names *names, *next;

	list_for_each_entry_safe(names, next, &stk_names_list, node) {
		if (names->mod != mod || (only_init && !names->is_init))
			continue;
		names->mod = NULL;
		names->text->last_epoch = stk_epoch_now();
		stk_names_freed += names->pagelist.memory;
		list_move_tail(&names->node, &stk_names_list);
	}
	list_for_each_entry_safe(names, next, &stk_names_list, node) {
		if (!names->mod && stk_names_freed > STK_NAMES_MAX_FREED)
			stk_names_free(names);
	}
}

void stk_vmcore_note_module(struct module *mod, unsigned long state)
{
	mutex_lock(&stk_names_lock);
	if (stk_names_holders && state == MODULE_STATE_COMING) {
		stk_names_add(mod, false, stk_epoch_now());
		stk_names_add(mod, true, stk_epoch_now());
	} else if (stk_names_holders) {
		/* It may have come before the first holder did. */
		if (state == MODULE_STATE_LIVE)
			stk_names_add(mod, false, 0);
		stk_names_retire(mod, state == MODULE_STATE_LIVE);
	}
	mutex_unlock(&stk_names_lock);
}

/* Fills in up to @room of those that are live, and returns how many there are, or may be. */
static unsigned int stk_names_list_modules(struct module **live,
					   unsigned int room)
{
	struct kset *modules = stk_module_kset();
	struct module_kobject *entry;
	unsigned int count = 0;

	if (!modules)
		return 0;
	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		if (!entry->mod)
			continue;
		if (count < room && entry->mod->state == MODULE_STATE_LIVE)
			live[count] = entry->mod;
		count++;
	}
	spin_unlock(&modules->list_lock);
	return count;
}

/* A module's state changes before its notifier runs, which waits for our lock. So these stay. */
static void stk_names_add_live(void)
{
	unsigned int room = stk_names_list_modules(NULL, 0), i;
	struct module **live = kcalloc(room, sizeof(*live), GFP_KERNEL);

	if (!live)
		return;
	stk_names_list_modules(live, room);
	for (i = 0; i < room; i++) {
		if (live[i])
			stk_names_add(live[i], false, 0);
	}
	kfree(live);
}

void stk_vmcore_hold_names(void)
{
	mutex_lock(&stk_names_lock);
	if (!stk_names_holders++)
		stk_names_add_live();
	mutex_unlock(&stk_names_lock);
}

void stk_vmcore_release_names(void)
{
	struct stk_names *names, *next;

	mutex_lock(&stk_names_lock);
	if (!--stk_names_holders) {
		list_for_each_entry_safe(names, next, &stk_names_list, node)
			stk_names_free(names);
	}
	mutex_unlock(&stk_names_lock);
}
