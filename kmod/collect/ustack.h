/* SPDX-License-Identifier: GPL-2.0 */
/* The parts that a user stack is unwound from. record.h tells what is in them. */
#ifndef STK_COLLECT_USTACK_H
#define STK_COLLECT_USTACK_H

#include "arch/user.h"
#include "user/space.h"

/* The kernel's MAX_URETPROBE_DEPTH. */
#define STK_MAX_URETURNS 64
#define STK_EVENT_WORDS 2048
#define STK_DUMP_WORDS 32768
/* The stack is read in pieces of this size, which never cross a page. */
#define STK_USTACK_PIECE 4096

/* The most that the parts take, and the room that it takes to build them. */
#define STK_USTACK_MAX(words)                                     \
	(sizeof(struct stk_uregs) + STK_MAX_UREGS * sizeof(u64) + \
	 2 * sizeof(struct stk_words) +                           \
	 (STK_MAX_URETURNS + (words)) * sizeof(struct stk_word))
#define STK_USTACK_ROOM(words) (STK_USTACK_MAX(words) + STK_USTACK_PIECE)

struct stk_ustack {
	struct task_struct *task;
	struct mm_struct *mm;
	const struct stk_space *space;
	const struct stk_exec_bitmap
		*exec_bitmap; /* NULL: keep whatever may be a pointer */
	unsigned int size; /* STK_A_USTACK_SIZE */
	unsigned int max_words;
	unsigned long returned_from;
	u16 flags; /* STK_UREGS_* */
	bool remote; /* not the current task, or not in an atomic context */
	struct stk_user_regs regs;
};

/* Fills in @regs. False if the task has no user stack. As stk_arch_user_regs(). */
bool stk_ustack_begin(struct stk_ustack *stack);

/* Returns the end of the parts. May sleep if @remote; else runs in any context. */
void *stk_ustack_put(struct stk_ustack *stack, void *room);

#endif /* STK_COLLECT_USTACK_H */
