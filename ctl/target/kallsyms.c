// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/kallsyms in one pass, keeping only what the targets match. */
#include <limits.h>

#include "module/symbols.h"
#include "symbol/suggest.h"
#include "target/freed.h"
#include "target/kallsyms.h"
#include "util/error.h"
#include "util/file.h"

struct search {
	struct buf *targets;
	const char *last; /* the symbol to stop at, or NULL */
	bool reached_last;
	/* Most lines are passed over on their first letter alone. */
	bool initials[UCHAR_MAX + 1];
	bool has_addresses;
	u64 init_start;
	u64 init_end;
};

static void visit_symbol(const struct ksym *symbol, void *context)
{
	struct search *search = context;
	const char *name = symbol->name;
	struct target *target;

	if (!search->has_addresses)
		search->has_addresses = ksym_address(symbol);
	if (name[0] == '_' && name[1] != '_' && !*symbol->module) {
		if (!strcmp(name, "_sinittext"))
			search->init_start = ksym_address(symbol);
		else if (!strcmp(name, "_einittext"))
			search->init_end = ksym_address(symbol);
		else if (search->last && !strcmp(name, search->last))
			search->reached_last = true;
	}
	if (!search->initials[(u8)*name])
		return;
	buf_for_each(target, search->targets)
		target_offer(target, symbol);
}

static int search_file(const char *path, struct search *search)
{
	int err = kallsyms_scan(path, search->last, visit_symbol, search);

	if (!err && !search->has_addresses)
		return fail(
			"%s hides its addresses; run as root, after 'sysctl kernel.kptr_restrict=1'",
			path);
	return err;
}

int kallsyms_check_addresses(const char *path)
{
	struct search search = {};

	return search_file(path, &search);
}

static size_t count_addresses(const struct target *target)
{
	const struct match *match;
	size_t count = 0;

	buf_for_each(match, &target->matches)
		count += !match->is_alias;
	return count;
}

int kallsyms_check_ambiguous(const struct target *target)
{
	size_t count = count_addresses(target);

	if (count > 1 && target->has_offset)
		return fail(
			"'%s' is ambiguous, as %zu functions have that name; add :mod:MODULE, or name one clone",
			target->text, count);
	return 0;
}

static int check_matches(const char *path, const struct target *target)
{
	if (target->matches.size)
		return kallsyms_check_ambiguous(target);
	if (target->flags & TARGET_OPTIONAL || target->waits)
		return 0;

	if (target->regex)
		return fail(
			"no function matches '%s' from the start of its name; see 'stkctl list'",
			target->text);
	if (!target->is_exact)
		return fail("no function matches '%s'; %ssee 'stkctl list'",
			    target->text,
			    target->module ? "load the module, or " : "");
	if (target->is_freed)
		return fail(
			"'%s' is init code, which was freed once its module had been loaded; name the module, as in %s:mod:MODULE, to catch its next load",
			target->text, target->pattern);
	if (target->rejected)
		return fail("'%s' %s; see 'stkctl list' for what can be traced",
			    target->text, target->rejected);
	return suggest_names(path, target);
}

static int search_targets(const char *path, struct search *search)
{
	bool is_needed = false;
	struct target *target;

	buf_for_each(target, search->targets) {
		if (target->line)
			continue;
		is_needed = true;
		if (target->prefix)
			search->initials[(u8)*target->pattern] = true;
		else
			memset(search->initials, true,
			       sizeof(search->initials));
	}
	return is_needed ? search_file(path, search) : 0;
}

int kallsyms_find(const char *path, struct buf *targets)
{
	struct search search = { .targets = targets };
	int err = search_targets(path, &search);
	struct target *target;

	buf_for_each(target, targets) {
		if (err)
			break;
		if (target->line)
			continue;
		freed_drop(target);
		target_settle(target, search.init_start, search.init_end);
		err = check_matches(path, target);
	}
	return err;
}

/* stk.ko finds modules in /sys, where one that has just come is not yet. */
static bool is_module_coming(void)
{
	struct buf __free(buf) list = {};

	return strstr(file_read_all("/proc/modules", &list), " Loading ");
}

/*
 * Most of the list is the kernel's data, which lies between its text and the
 * modules. So ask stk.ko for the modules' names, and stop at the end of the text.
 */
static bool find_quickly(struct netlink *nl, struct buf *targets)
{
	struct search search = { .targets = targets, .last = "_etext" };
	struct target *target;

	buf_for_each(target, targets) {
		if (!target->line &&
		    (!target->prefix || !module_symbols_offer(nl, target)))
			return false;
	}
	if (search_targets(KALLSYMS_PATH, &search) || !search.reached_last)
		return false;

	buf_for_each(target, targets) {
		size_t count;

		if (target->line)
			continue;
		target_settle(target, search.init_start, search.init_end);
		count = count_addresses(target);
		if (target->flags & TARGET_OPTIONAL || target->waits)
			continue;
		if (!count || (count > 1 && target->has_offset))
			return false;
	}
	return true;
}

/* To say what is wrong with a target takes the whole list. */
int kallsyms_find_live(struct netlink *nl, struct buf *targets)
{
	struct target *target;

	if (!is_module_coming() && find_quickly(nl, targets))
		return 0;
	buf_for_each(target, targets) {
		if (!target->line)
			target_forget_matches(target);
	}
	return kallsyms_find(KALLSYMS_PATH, targets);
}
