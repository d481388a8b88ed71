/* SPDX-License-Identifier: GPL-2.0 */
/* A task's name as two words, to compare and to hash without a loop. */
#ifndef STK_CORE_COMM_H
#define STK_CORE_COMM_H

#include <linux/string.h>
#include <stk/record.h>

struct stk_comm {
	__le64 word[STK_COMM_LEN / sizeof(__le64)];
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
	struct stk_comm comm;

	__builtin_memcpy(&comm, name, sizeof(comm));
	comm.word[1] &= cpu_to_le64(~0ULL >> 8);
	if (stk_comm_cut(&comm.word[0]))
		comm.word[1] = 0;
	else
		stk_comm_cut(&comm.word[1]);
	return comm;
}

#endif /* STK_CORE_COMM_H */
