// SPDX-License-Identifier: GPL-2.0
/* The ftrace sites that are something other than a child to a tree. */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "span/kinds.h"

/* Most lookups should end at the first entry. */
#define STK_KINDS_SPARSENESS 4

int stk_kinds_reserve(struct stk_kinds **kinds, unsigned int more)
{
	struct stk_kinds *old = *kinds, *new;
	unsigned int count = (old ? old->count : 0) + more;
	unsigned int bits = order_base_2(count * STK_KINDS_SPARSENESS), i;

	if (old && BIT(bits) - 1 <= old->mask)
		return 0;
	new = kvzalloc(sizeof(*new) + BIT(bits) * sizeof(*new->table),
		       GFP_KERNEL);
	if (!new)
		return -ENOMEM;
	new->outgrown = old;
	new->shift = 32 - bits;
	new->mask = BIT(bits) - 1;
	for (i = 0; old && i <= old->mask; i++) {
		if (old->table[i].site && old->table[i].kind != STK_HOOK_CHILD)
			stk_kinds_set(new, &old->table[i]);
	}
	/* Pairs with the READ_ONCE() of each lookup. */
	smp_store_release(kinds, new);
	return 0;
}

void stk_kinds_destroy(struct stk_kinds *kinds)
{
	while (kinds) {
		struct stk_kinds *outgrown = kinds->outgrown;

		kvfree(kinds);
		kinds = outgrown;
	}
}

void stk_kinds_set(struct stk_kinds *kinds, const struct stk_kind *kind)
{
	unsigned int at = __hash_32(kind->site) >> kinds->shift;
	struct stk_kind *entry;

	while (kinds->table[at].site && kinds->table[at].site != kind->site)
		at = (at + 1) & kinds->mask;
	entry = &kinds->table[at];
	kinds->count += !entry->site;
	entry->size = kind->size;
	entry->flags = kind->flags;
	/* A handler that is about to read it may have seen the old kind. */
	if (kind->source)
		WRITE_ONCE(entry->source, kind->source);
	WRITE_ONCE(entry->kind, kind->kind);
	__set_bit(stk_kinds_filter_bit(kind->site), kinds->filter);
	/* Pairs with stk_kinds_find(). */
	smp_store_release(&entry->site, kind->site);
}
