/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MIPS and RISC-V: a call leaves its return address in a register, and no table describes the
 * frames. The two share a walker, which this joins to what each knows of its code. Any context.
 */
#ifndef STK_ARCH_LINK_H
#define STK_ARCH_LINK_H

#include "arch/arch.h"
#include "compat/hijack.h"

#define STK_LINK_WINDOW 32

/* A value of 0 is not known. */
struct stk_place {
	unsigned long pc, sp, fp, ra;
};

/* A store to the stack that has been followed, but has not been made yet. */
struct stk_store {
	unsigned long address;
	unsigned long value;
};

struct stk_walker {
	struct stk_place at;
	struct stk_frames *frames; /* or NULL */
	struct stk_hijacks hijacks;
	const struct kprobe *kprobe; /* NULL, or the one that was hit */
	bool on_task_stack; /* it has got there, and can't leave again */
	struct stk_store stored_ra, stored_fp;
	unsigned long window_start; /* of the code that was last read */
	u8 window[STK_LINK_WINDOW] __aligned(sizeof(u32));
};

enum stk_link_flow {
	STK_LINK_NEXT,
	STK_LINK_BRANCH, /* to @target, or not */
	STK_LINK_JUMP,
	STK_LINK_CALL,
	STK_LINK_LEAVE, /* a return, or a tail call through a register */
	STK_LINK_BREAKPOINT, /* it may stand for any instruction */
	STK_LINK_DEAD_END,
};

enum stk_link_effect {
	STK_LINK_NONE,
	STK_LINK_SP_FROM_SP, /* these add @offset */
	STK_LINK_SP_FROM_FP,
	STK_LINK_FP_FROM_SP,
	STK_LINK_LOSE_SP,
	STK_LINK_STORE_RA, /* these are at sp plus @offset */
	STK_LINK_STORE_FP,
	STK_LINK_LOAD_RA,
	STK_LINK_LOAD_FP,
};

/* An instruction, with its delay slot. */
struct stk_link_insn {
	enum stk_link_flow flow;
	enum stk_link_effect effect;
	bool effect_if_taken;
	long offset;
	unsigned long next, target;
};

static inline void stk_link_set_effect(struct stk_link_insn *insn,
				       enum stk_link_effect effect, long offset)
{
	insn->effect = effect;
	insn->offset = offset;
}

/* The code at the aligned @address, until the next call; or NULL. */
const void *stk_link_code(struct stk_walker *walker, unsigned long address);
/* A word of the task's stack, or of an interrupt stack that leads there. */
bool stk_link_load(struct stk_walker *walker, unsigned long address,
		   unsigned long *value);

/*
 * Takes @walker from any instruction to the return address of the next call, or out of its
 * function. Returns STK_LINK_CALL or STK_LINK_LEAVE for these, and else STK_LINK_DEAD_END.
 */
enum stk_link_flow stk_link_look_ahead(struct stk_walker *walker);

/* Walks on from the return address @walker->at.pc. Returns whether the stack was whole. */
bool stk_link_walk(struct stk_walker *walker);

/* The architecture provides the rest. */

void stk_link_place_of_regs(struct stk_place *at, const struct pt_regs *regs);
void stk_link_place_of_task(struct stk_place *at, struct task_struct *task);
/* Where this returns to. That place holds for as long as the caller runs. */
void stk_link_place_of_caller(struct stk_place *at);
/* Defines that by its instructions, because in C it could have a frame of its own. */
#define STK_LINK_PLACE_OF_CALLER(body)                                         \
	asm(".pushsection .text\n.balign 4\n.globl stk_link_place_of_caller\n" \
	    ".type stk_link_place_of_caller, @function\n"                      \
	    "stk_link_place_of_caller:\n" body                                 \
	    "\n.size stk_link_place_of_caller, . - stk_link_place_of_caller\n" \
	    ".popsection")
/* The stack pointer of a function's caller, given the registers of its return probe. */
unsigned long stk_link_returned_sp(const struct pt_regs *regs);
/* The key of compat/hijack.h, for a call that returns to @at. */
unsigned long stk_link_call_key(const struct stk_place *at);

/* Fills in the zeroed @insn. */
void stk_link_decode(struct stk_walker *walker, unsigned long pc,
		     struct stk_link_insn *insn);
bool stk_link_follows_call(struct stk_walker *walker, unsigned long address);
/* From a return address to its function's caller. False, with no change, if there is no frame. */
bool stk_link_leave(struct stk_walker *walker);
/* The registers, if the entry code has saved them at this place; else NULL. */
const struct pt_regs *stk_link_exception(struct stk_walker *walker);

#endif /* STK_ARCH_LINK_H */
