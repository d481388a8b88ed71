/* SPDX-License-Identifier: GPL-2.0 */
/* One read() of data that lies in many pieces. */
#ifndef STK_SINK_READOUT_H
#define STK_SINK_READOUT_H

#include <linux/uaccess.h>

struct stk_readout {
	u64 skip; /* what earlier reads have had */
	char __user *to;
	size_t room;
	bool faulted;
};

/* Offers the next piece. May sleep. */
static inline void stk_readout_add(struct stk_readout *out, const void *piece,
				   size_t size)
{
	size_t skipped = min_t(u64, out->skip, size);

	out->skip -= skipped;
	size = min(size - skipped, out->room);
	if (size && copy_to_user(out->to, piece + skipped, size))
		out->faulted = true;
	out->to += size;
	out->room -= size;
}

#endif /* STK_SINK_READOUT_H */
