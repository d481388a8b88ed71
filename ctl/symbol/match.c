// SPDX-License-Identifier: GPL-2.0
/* Decides which kernel symbols a target means. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/record.h"
#include "symbol/match.h"
#include "util/map.h"

#define MAX_NAME 512 /* the kernel's KSYM_NAME_LEN */

struct match *target_add_symbol(struct target *target, const char *name,
				const char *module, u64 address)
{
	struct match match = {
		.address = address,
		.name = xzalloc(strlen(name) + strlen(module) + 2),
		.serial = buf_count(&target->matches, match),
	};

	memcpy(stpcpy(match.name, name) + 1, module, strlen(module));
	return memcpy(buf_extend(&target->matches, sizeof(match)), &match,
		      sizeof(match));
}

void target_forget_matches(struct target *target)
{
	struct match *match;

	buf_for_each(match, &target->matches) {
		free(match->name);
		free(match->format);
	}
	buf_free(&target->matches);
	target->rejected = NULL;
}

bool target_name_matches(const struct target *target, const char *name)
{
	regmatch_t where;

	if (target->regex)
		return !regexec(target->regex, name, 1, &where, 0) &&
		       !where.rm_so;
	if (target->is_exact)
		return !strcmp(target->pattern, name);
	return !fnmatch(target->pattern, name, 0);
}

static bool stem_matches(const struct target *target, const char *name,
			 size_t length)
{
	char stem[MAX_NAME];

	if (!name[length] || length >= sizeof(stem))
		return false;
	memcpy(stem, name, length);
	stem[length] = '\0';
	return target_name_matches(target, stem);
}

bool target_module_matches(const struct target *target, const char *module)
{
	char pattern[MAX_NAME], *at;

	if (!target->module)
		return !*module || !(target->flags & TARGET_BUILT_IN);
	if (!*module || strlen(target->module) >= sizeof(pattern))
		return false;
	if (!fnmatch(target->module, module, 0))
		return true;

	/* The kernel names the module in snd-pcm.ko snd_pcm. */
	memcpy(pattern, target->module, strlen(target->module) + 1);
	for (at = pattern; (at = strchr(at, '-'));)
		*at = '_';
	return !fnmatch(pattern, module, 0);
}

void target_offer(struct target *target, const struct ksym *symbol)
{
	const char *name = symbol->name, *reason;
	bool is_part, is_clone;
	struct match *match;
	size_t stem;

	if (strncmp(name, target->pattern, target->prefix) || target->line ||
	    !target_module_matches(target, symbol->module))
		return;
	stem = ksym_stem(name, &is_part);
	is_clone = !target_name_matches(target, name);
	if (is_clone && !stem_matches(target, name, stem))
		return;
	reason = ksym_rejects(symbol);
	if (reason) {
		target->rejected = reason;
		return;
	}

	match = target_add_symbol(target, name, symbol->module,
				  ksym_address(symbol));
	match->is_part = is_part;
	match->is_clone = is_clone;
}

bool target_offer_records(const struct buf *records, struct target *target)
{
	struct cursor cursor = cursor_of(records);
	char address[sizeof(u64) * 2 + 1];

	while (cursor.left) {
		const struct stk_symbol *symbol = (void *)cursor_next(&cursor);
		struct event none;

		if (!symbol || symbol->header.type != STK_REC_SYMBOL ||
		    record_check(&symbol->header, &none))
			return false;
		snprintf(address, sizeof(address), "%llx", symbol->address);
		target_offer(target,
			     &(struct ksym){ address, 't', symbol->text,
					     record_module(symbol->text) });
	}
	return true;
}

/* Fills @key with what a function and its parts have in common. */
static void family_key(const struct match *match, struct buf *key)
{
	bool is_part;

	key->size = 0;
	buf_add(key, match->name, ksym_stem(match->name, &is_part));
	buf_add_char(key, '\0');
	buf_add_str(key, record_module(match->name));
}

/* Only foo and its inlined copies call foo.part.N, so it would count twice. */
static void drop_parts(struct target *target)
{
	struct map __free(map) split = {};
	struct buf __free(buf) key = {};
	struct match *match;
	bool *has_whole;

	buf_for_each(match, &target->matches) {
		if (!match->is_part)
			continue;
		family_key(match, &key);
		map_get(&split, key.data, key.size, sizeof(*has_whole));
	}
	buf_for_each(match, &target->matches) {
		family_key(match, &key);
		has_whole = map_find(&split, key.data, key.size);
		if (has_whole && !match->is_part)
			*has_whole = true;
	}
	buf_for_each(match, &target->matches) {
		if (!match->is_part)
			continue;
		family_key(match, &key);
		has_whole = map_find(&split, key.data, key.size);
		if (*has_whole)
			match->address = 0;
	}
}

/* An offset is into one piece of code: the one of that very name, if any. */
static void drop_clones(struct target *target)
{
	bool has_original = false;
	struct match *match;

	buf_for_each(match, &target->matches)
		has_original |= !match->is_clone;
	buf_for_each(match, &target->matches) {
		if (has_original && match->is_clone)
			match->address = 0;
	}
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       compare_u64(a->serial, b->serial);
}

void target_settle(struct target *target, u64 init_start, u64 init_end)
{
	struct buf kept = {};
	struct match *match;
	u64 previous = 0;

	if (target->has_offset)
		drop_clones(target);
	if (!(target->flags & TARGET_PARTS))
		drop_parts(target);

	buf_sort(&target->matches, sizeof(*match), compare_matches);
	buf_for_each(match, &target->matches) {
		/* A module can be loaded where the init text was. */
		if (match->address >= init_start && match->address < init_end &&
		    !*record_module(match->name)) {
			target->rejected =
				"is init code, which was freed after boot";
			match->address = 0;
		}
		if (!match->address) {
			free(match->name);
			continue;
		}
		match->is_alias = match->address == previous;
		previous = match->address;
		buf_add(&kept, match, sizeof(*match));
	}
	buf_free(&target->matches);
	target->matches = kept;
}
