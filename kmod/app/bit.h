/* SPDX-License-Identifier: GPL-2.0 */
/* An enable bit in a program's memory, and the set of them that a process has. */
#ifndef STK_APP_BIT_H
#define STK_APP_BIT_H

#include <linux/atomic.h>

#include "app/event.h"

struct mm_struct;

struct stk_app_bit {
	struct stk_app_event *event;
	unsigned long address;
	u8 size; /* of the word */
	u8 number;
};

/* A set never changes, so a fork, which can't sleep, only takes a reference. */
struct stk_app_bits {
	atomic_t references;
	unsigned int count;
	struct stk_app_bit at[];
};

/*
 * May sleep for as long as the program likes. @mm has a user. With @lazy, a page that
 * has the right value stays shared.
 */
bool stk_app_bit_write(struct mm_struct *mm, const struct stk_app_bit *bit,
		       bool on, bool lazy);

/* NULL is the empty set. These two need stk_app_lock. */
struct stk_app_bits *stk_app_bits_edit(const struct stk_app_bits *bits,
				       const struct stk_app_bit *add,
				       const struct stk_app_bit *remove);
void stk_app_bits_put(struct stk_app_bits *bits);

/* The member with the address and the number of @bit, or NULL. */
const struct stk_app_bit *stk_app_bits_find(const struct stk_app_bits *bits,
					    const struct stk_app_bit *bit);

#endif /* STK_APP_BIT_H */
