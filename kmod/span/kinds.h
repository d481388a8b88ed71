/* SPDX-License-Identifier: GPL-2.0 */
/* The ftrace sites that are something other than a child to a tree. */
#ifndef STK_SPAN_KINDS_H
#define STK_SPAN_KINDS_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <stk/netlink.h>

/* Beyond enum stk_hook_kind: called on the way back from every timed call. */
#define STK_KIND_RETURN_PATH 0xff

#define STK_KINDS_FILTER_BITS 12

struct stk_source;

struct stk_kind {
	unsigned long site; /* 0 in a free entry */
	u32 size; /* of the function */
	u8 kind;
	u8 flags; /* STK_HOOK_F_* */
	const struct stk_source *source;
} __aligned(4 * sizeof(long));

/* Handlers read it where RCU is not watching, so one that is outgrown is kept. */
struct stk_kinds {
	struct stk_kinds *outgrown;
	unsigned int shift; /* from a 32-bit hash to an index */
	unsigned int mask;
	unsigned int count;
	/* By hash. It keeps the cost of a child, which is subtracted, the same at any address. */
	DECLARE_BITMAP(filter, 1 << STK_KINDS_FILTER_BITS);
	struct stk_kind table[];
};

/* These may sleep. *@kinds starts as NULL. */
int stk_kinds_reserve(struct stk_kinds **kinds, unsigned int more);
void stk_kinds_destroy(struct stk_kinds *kinds);

/* Any context, once there is room. Lookups may go on meanwhile. */
void stk_kinds_set(struct stk_kinds *kinds, const struct stk_kind *kind);

static __always_inline unsigned int stk_kinds_filter_bit(unsigned long site)
{
	return __hash_32(site) >> (32 - STK_KINDS_FILTER_BITS);
}

static __always_inline const struct stk_kind *stk_kinds_find(
	const struct stk_kinds *kinds, unsigned long site)
{
	static const struct stk_kind child = { .kind = STK_HOOK_CHILD };
	unsigned long there;
	unsigned int at;

	if (likely(!test_bit(stk_kinds_filter_bit(site), kinds->filter)))
		return &child;
	at = __hash_32(site) >> kinds->shift;
	while ((there = READ_ONCE(kinds->table[at].site))) {
		if (there == site) {
			/* Pairs with stk_kinds_set(). */
			smp_rmb();
			return &kinds->table[at];
		}
		at = (at + 1) & kinds->mask;
	}
	return &child;
}

#endif /* STK_SPAN_KINDS_H */
