/* SPDX-License-Identifier: GPL-2.0 */
/* A task's name as two words, to compare and to hash without a loop. */
#ifndef STK_CORE_COMM_H
#define STK_CORE_COMM_H

#include <linux/string.h>
#include <stk/record.h>

struct stk_comm {
	__le64 low, high;
};

/* Clears the bytes from the first NUL on, and tells whether there was one. */
static __always_inline bool stk_comm_cut(__le64 *word)
{
	u64 bytes = le64_to_cpu(*word);
	u64 nuls = (bytes - 0x0101010101010101ULL) & ~bytes &
		   0x8080808080808080ULL;

	/* With no NUL, the mask is all ones. */
	*word = cpu_to_le64(bytes & (((nuls & -nuls) >> 7) - 1));
	return nuls;
}

/*
 * Any context. The result is NUL-padded and NUL-terminated, even if the name is
 * being changed or has the tail of an older one behind it.
 */
static __always_inline struct stk_comm stk_comm_read(const char *name)
{
	__le64 low, high;

	BUILD_BUG_ON(sizeof(struct stk_comm) != STK_COMM_LEN);
	__builtin_memcpy(&low, name, sizeof(low));
	if (stk_comm_cut(&low))
		return (struct stk_comm){ low };
	__builtin_memcpy(&high, name + sizeof(low), sizeof(high));
	high &= cpu_to_le64(~0ULL >> 8);
	stk_comm_cut(&high);
	return (struct stk_comm){ low, high };
}

static __always_inline void stk_comm_write(char *name, struct stk_comm comm)
{
	__builtin_memcpy(name, &comm.low, sizeof(comm.low));
	__builtin_memcpy(name + sizeof(comm.low), &comm.high,
			 sizeof(comm.high));
}

#endif /* STK_CORE_COMM_H */
