// SPDX-License-Identifier: GPL-2.0
/* The ftrace sites that are something other than a child to a tree. */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "span/kinds.h"

/* Nearly every lookup is a miss, and should end at the first entry. */
#define STK_KINDS_SPARSENESS 4

int stk_kinds_reserve(struct stk_kinds *kinds, unsigned int more)
{
	struct stk_kinds grown = {
		.bits = order_base_2((kinds->count + more) *
				     STK_KINDS_SPARSENESS),
	};
	unsigned int i;

	if (grown.bits <= kinds->bits)
		return 0;
	grown.shift = 32 - grown.bits;
	grown.table = kvmalloc_array(BIT(grown.bits), sizeof(*grown.table),
				     GFP_KERNEL);
	if (!grown.table)
		return -ENOMEM;

	for (i = 0; i < BIT(grown.bits); i++)
		grown.table[i] = (struct stk_kind){ .kind = STK_HOOK_CHILD };
	for (i = 0; kinds->table && i < BIT(kinds->bits); i++) {
		if (kinds->table[i].site)
			stk_kinds_set(&grown, &kinds->table[i]);
	}
	kvfree(kinds->table);
	*kinds = grown;
	return 0;
}

void stk_kinds_destroy(struct stk_kinds *kinds)
{
	kvfree(kinds->table);
}

void stk_kinds_set(struct stk_kinds *kinds, const struct stk_kind *kind)
{
	struct stk_kind *entry = stk_kinds_find(kinds, kind->site);

	kinds->count += !entry->site;
	*entry = *kind;
}
