// SPDX-License-Identifier: GPL-2.0
/*
 * Remembers module text that is freed, so that an event drained later is named
 * after the code that ran, and never after the module that took its place.
 */

#include <linux/list.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <net/netlink.h>
#include <stk/netlink.h>

#include "arch/nofault.h"
#include "symbol/build_id.h"
#include "symbol/retired.h"
#include "symbol/symbol.h"

/* Readers ask within a second, so these cover a storm of unloads. */
#define STK_RETIRED_MAX_RANGES 1024
#define STK_RETIRED_MAX_BYTES (4 << 20)
#define STK_RETIRED_MAX_CODE (STK_RETIRED_MAX_BYTES / 4)
#define STK_RETIRED_MAX_ID 32

struct stk_retired_name {
	u32 offset;
	u32 name; /* bytes from the start of the table */
};

struct stk_retired {
	struct list_head node;
	unsigned long start;
	unsigned long size;
	u32 epoch; /* the last one in which the text was there */
	bool freed; /* and not just what was in the place of a module that came */
	bool unloaded; /* and not just done with its init */
	unsigned int count;
	size_t bytes;
	struct stk_retired_name *table; /* followed by the strings; or NULL */
	void *code; /* behind those; or NULL */
	u8 id_size;
	u8 build_id[STK_RETIRED_MAX_ID];
	char module[MODULE_NAME_LEN];
};

u32 stk_epoch __read_mostly;

static DEFINE_MUTEX(stk_retired_lock);
static LIST_HEAD(stk_retired_list); /* oldest first */
static unsigned int stk_retired_ranges;
static size_t stk_retired_bytes;
static unsigned int stk_retired_holders;
static atomic_t stk_retired_code_users;
/* For epochs before this one, the list is incomplete. */
static u32 stk_retired_since;

static void stk_retired_copy_names(struct stk_retired *text, struct module *mod)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod, true);
	size_t count = 0, strings = 0, code = 0;
	const Elf_Sym *sym, *end;
	const char *name;

	if (!kallsyms)
		return;
	end = kallsyms->symtab + kallsyms->num_symtab;
	for (sym = kallsyms->symtab; sym < end; sym++) {
		name = stk_symbol_in_text(kallsyms, sym, text->start,
					  text->size);
		count += !!name;
		strings += name ? strlen(name) + 1 : 0;
	}
	if (STK_HAS_PART(TREES) && atomic_read(&stk_retired_code_users) &&
	    text->size <= STK_RETIRED_MAX_CODE)
		code = text->size;
	text->table = kvmalloc(count * sizeof(*text->table) + strings + code,
			       GFP_KERNEL | __GFP_NOWARN);
	if (!text->table)
		return;

	text->bytes = count * sizeof(*text->table);
	for (sym = kallsyms->symtab; sym < end; sym++) {
		name = stk_symbol_in_text(kallsyms, sym, text->start,
					  text->size);
		if (!name)
			continue;
		text->table[text->count].offset = stk_sym_address(sym) -
						  text->start;
		text->table[text->count++].name = text->bytes;
		memcpy((char *)text->table + text->bytes, name,
		       strlen(name) + 1);
		text->bytes += strlen(name) + 1;
	}
	if (code && stk_read_pages((void *)text->table + text->bytes,
				   text->start, code))
		text->code = (void *)text->table + text->bytes;
	text->bytes += code;
	stk_retired_bytes += text->bytes;
}

static void stk_retired_copy_id(struct stk_retired *text,
				const struct module *mod)
{
	const struct stk_build_id *id = stk_build_id_find(mod);

	if (!id || id->note.n_descsz > sizeof(text->build_id))
		return;
	text->id_size = id->note.n_descsz;
	memcpy(text->build_id, id + 1, text->id_size);
}

static void stk_retired_drop_names(struct stk_retired *text)
{
	stk_retired_bytes -= text->bytes;
	kvfree(text->table);
	text->table = NULL;
	text->code = NULL;
	text->bytes = 0;
	text->count = 0;
}

static void stk_retired_drop_oldest(void)
{
	struct stk_retired *text = list_first_entry(&stk_retired_list,
						    struct stk_retired, node);

	stk_retired_since = max(stk_retired_since, text->epoch + 1);
	stk_retired_drop_names(text);
	list_del(&text->node);
	stk_retired_ranges--;
	kfree(text);
}

static void stk_retired_add(struct module *mod, bool init, bool freed)
{
	struct stk_retired *text, *old;
	unsigned long start, size;

	stk_module_text(mod, init, &start, &size);
	if (!size)
		return;
	stk_arch_forget_text(start, size);

	text = kzalloc(sizeof(*text), GFP_KERNEL);
	if (!text) {
		stk_retired_since = stk_epoch + 1;
		return;
	}
	text->start = start;
	text->size = size;
	text->epoch = stk_epoch;
	text->unloaded = mod->state == MODULE_STATE_GOING;
	memcpy(text->module, mod->name, sizeof(text->module));
	text->freed = freed;
	if (freed && stk_retired_holders)
		stk_retired_copy_names(text, mod);
	if (STK_HAS_PART(HOOKS) && text->unloaded && stk_retired_holders)
		stk_retired_copy_id(text, mod);

	list_for_each_entry(old, &stk_retired_list, node) {
		if (stk_retired_bytes <= STK_RETIRED_MAX_BYTES)
			break;
		stk_retired_drop_names(old);
	}
	list_add_tail(&text->node, &stk_retired_list);
	if (++stk_retired_ranges > STK_RETIRED_MAX_RANGES)
		stk_retired_drop_oldest();
}

void stk_retired_note(struct module *mod, unsigned long state)
{
	bool coming = state == MODULE_STATE_COMING;

	mutex_lock(&stk_retired_lock);
	/* A module whose init failed goes with its init text still there. */
	stk_retired_add(mod, true, !coming);
	if (state != MODULE_STATE_LIVE)
		stk_retired_add(mod, false, !coming);
	WRITE_ONCE(stk_epoch, stk_epoch + 1);
	mutex_unlock(&stk_retired_lock);
}

bool stk_retired_is_freed(unsigned long address)
{
	const struct stk_retired *text;
	bool freed = false;

	mutex_lock(&stk_retired_lock);
	list_for_each_entry_reverse(text, &stk_retired_list, node) {
		if (address - text->start < text->size) {
			freed = text->freed;
			break;
		}
	}
	mutex_unlock(&stk_retired_lock);
	return freed;
}

/* As kallsyms does it: the nearest name below, reaching up to the next. */
static bool stk_retired_find(const struct stk_retired *text,
			     struct stk_name *name, unsigned long offset)
{
	const struct stk_retired_name *best = NULL, *entry;
	unsigned long end = text->size;
	char *module;

	for (entry = text->table; entry < text->table + text->count; entry++) {
		if (entry->offset > offset)
			end = min_t(unsigned long, end, entry->offset);
		else if (!best || entry->offset > best->offset)
			best = entry;
	}
	if (!best)
		return false;

	name->start = text->start + best->offset;
	name->size = end - best->offset;
	module = name->text + 1 +
		 scnprintf(name->text, KSYM_NAME_LEN, "%s",
			   (const char *)text->table + best->name);
	memcpy(module, text->module, sizeof(text->module));
	name->function = name->text;
	name->module = module;
	return true;
}

/* What was at @address in @epoch, if that has gone since. Under the lock. */
static const struct stk_retired *stk_retired_at(unsigned long address,
						u32 epoch)
{
	const struct stk_retired *text;

	list_for_each_entry(text, &stk_retired_list, node) {
		if (text->epoch >= epoch && address - text->start < text->size)
			return text;
	}
	return NULL;
}

bool stk_retired_correct(struct stk_name *name, bool found,
			 unsigned long address, u32 epoch)
{
	const struct stk_retired *text;

	mutex_lock(&stk_retired_lock);
	text = stk_retired_at(address, epoch);
	if (text)
		found = stk_retired_find(text, name, address - text->start);
	if (epoch < stk_retired_since)
		found = false;
	mutex_unlock(&stk_retired_lock);
	return found;
}

bool stk_retired_read(void *to, unsigned long address, u32 size, u32 epoch)
{
	const struct stk_retired *text;
	bool found;

	mutex_lock(&stk_retired_lock);
	text = stk_retired_at(address, epoch);
	found = text && text->code && epoch >= stk_retired_since &&
		size <= text->start + text->size - address;
	if (found)
		memcpy(to, text->code + (address - text->start), size);
	mutex_unlock(&stk_retired_lock);
	return found;
}

/* The first unloading of a module of that name, in @epoch or later. Under the lock. */
static const struct stk_retired *stk_retired_unloading(const char *module,
						       u32 epoch)
{
	const struct stk_retired *text, *first = NULL;

	list_for_each_entry_reverse(text, &stk_retired_list, node) {
		if (text->epoch < epoch)
			break;
		if (text->unloaded && !strcmp(text->module, module))
			first = text;
	}
	return first;
}

bool stk_retired_unloaded(const char *module, u32 epoch)
{
	bool unloaded;

	mutex_lock(&stk_retired_lock);
	unloaded = stk_retired_unloading(module, epoch);
	mutex_unlock(&stk_retired_lock);
	return unloaded;
}

int stk_retired_put_build_id(struct sk_buff *reply, const char *module,
			     u32 epoch)
{
	const struct stk_retired *text;
	int err = 0;

	mutex_lock(&stk_retired_lock);
	text = stk_retired_unloading(module, epoch);
	if (text)
		err = nla_put(reply, STK_A_DATA,
			      epoch < stk_retired_since ? 0 : text->id_size,
			      text->build_id);
	mutex_unlock(&stk_retired_lock);
	return err;
}

void stk_retired_keep_code(int users)
{
	atomic_add(users, &stk_retired_code_users);
}

void stk_retired_hold(void)
{
	mutex_lock(&stk_retired_lock);
	stk_retired_holders++;
	mutex_unlock(&stk_retired_lock);
}

void stk_retired_release(void)
{
	struct stk_retired *text;

	mutex_lock(&stk_retired_lock);
	if (!--stk_retired_holders) {
		list_for_each_entry(text, &stk_retired_list, node)
			stk_retired_drop_names(text);
	}
	mutex_unlock(&stk_retired_lock);
}

void stk_retired_exit(void)
{
	while (stk_retired_ranges)
		stk_retired_drop_oldest();
}
