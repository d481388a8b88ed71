/* SPDX-License-Identifier: GPL-2.0 */
/* The ftrace sites that are something other than a child to a tree. */
#ifndef STK_SPAN_KINDS_H
#define STK_SPAN_KINDS_H

#include <linux/hash.h>
#include <stk/netlink.h>

/* Beyond enum stk_hook_kind: called on the way back from every timed call. */
#define STK_KIND_RETURN_PATH 0xff

struct stk_kind {
	unsigned long site; /* 0 in a free entry, which is that of a child */
	u32 size; /* of the function */
	u8 kind;
	u8 flags; /* STK_HOOK_F_* */
};

struct stk_kinds {
	struct stk_kind *table;
	unsigned int bits;
	unsigned int shift; /* from a 32-bit hash to an index */
	unsigned int count;
};

/* These may sleep, and must not race with a lookup. */
int stk_kinds_reserve(struct stk_kinds *kinds, unsigned int more);
void stk_kinds_destroy(struct stk_kinds *kinds);

/* Any context, once there is room. */
void stk_kinds_set(struct stk_kinds *kinds, const struct stk_kind *kind);

static __always_inline struct stk_kind *stk_kinds_find(
	const struct stk_kinds *kinds, unsigned long site)
{
	unsigned int at = __hash_32(site) >> kinds->shift;

	while (unlikely(kinds->table[at].site) && kinds->table[at].site != site)
		at = (at + 1) & (BIT(kinds->bits) - 1);
	return &kinds->table[at];
}

#endif /* STK_SPAN_KINDS_H */
