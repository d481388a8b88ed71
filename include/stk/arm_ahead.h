/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 32-bit ARM: the state of a frame at any instruction, for the module and for stkctl.
 *
 * EXIDX and frame pointers describe only a function's body. So this follows the code from the
 * pc until it returns, begins a frame or makes a call, and notes what it does to the stack.
 * Compiled code does the same on every path, so any one will do.
 */
#ifndef STK_ARM_AHEAD_H
#define STK_ARM_AHEAD_H

#include <stk/arm_decode.h>

#define STK_ARM_MAX_STEPS 96
#define STK_ARM_MAX_FRAME (1 << 24)
#define STK_ARM_MAX_BACK 32 /* bytes */

struct stk_arm_code {
	/* Gets what stk_arm_decode() takes. */
	bool (*read)(const void *context, __u32 address, __u32 *code);
	const void *context;
	bool is_thumb;
};

/* The value that register @base has at the pc, plus @offset. */
struct stk_arm_value {
	__u32 base;
	__s32 offset;
};

/* What sp and the frame pointer will be when the prologue has ended. */
struct stk_arm_body {
	__s32 sp; /* from its value at the pc */
	__u32 fp_reg;
	struct stk_arm_value fp;
};

enum stk_arm_place {
	STK_ARM_IN_BODY, /* or there is no telling; the table applies to @body */
	STK_ARM_AT_CALLER, /* @sp is the caller's, and lr leads there once it is loaded */
	STK_ARM_LOST, /* the return address is neither in lr nor on the stack */
};

struct stk_arm_ahead {
	struct stk_arm_body body;
	struct stk_arm_value sp, fp;
	__u32 loaded; /* a bit for each register that is on the stack */
	__s32 at[STK_ARM_LR + 1]; /* where, from the base of @sp */
	bool is_leaving, has_popped_lr, has_lost_lr;
};

static inline struct stk_arm_op stk_arm_fetch(const struct stk_arm_code *code,
					      __u32 address)
{
	__u32 word;

	if (code->read(code->context, address, &word))
		return stk_arm_decode(word, code->is_thumb);
	return (struct stk_arm_op){ .kind = STK_ARM_UNKNOWN,
				    .condition = STK_ARM_ALWAYS };
}

static inline __s32 stk_arm_sp_step(const struct stk_arm_op *op)
{
	if (op->kind == STK_ARM_MOVE)
		return op->to == STK_ARM_SP && op->from == op->to ? op->step :
								    0;
	return op->kind == STK_ARM_PUSH || op->kind == STK_ARM_LOAD ? op->step :
								      0;
}

/*
 * With -pg, a push of lr and a call that pops it follow the prologue. ftrace replaces the
 * call with a pop. Returns the end of such a pair at @address, or 0.
 */
static inline __u32 stk_arm_skip_mcount(const struct stk_arm_code *code,
					__u32 address)
{
	struct stk_arm_op op = stk_arm_fetch(code, address);

	if (op.kind != STK_ARM_PUSH || op.regs != 1 << STK_ARM_LR ||
	    op.step != -4)
		return 0;
	address += op.size;
	op = stk_arm_fetch(code, address);
	if (op.kind != STK_ARM_CALL &&
	    (stk_arm_sp_step(&op) != 4 || op.regs >> STK_ARM_PC))
		return 0;
	return address + op.size;
}

/* The last change of sp in the straight code shortly before *@address, which is set to it. */
static inline struct stk_arm_op stk_arm_look_back(
	const struct stk_arm_code *code, __u32 *address)
{
	__u32 unit = code->is_thumb ? 2 : 4, back;

	for (back = unit; back <= STK_ARM_MAX_BACK; back += unit) {
		struct stk_arm_op op = stk_arm_fetch(code, *address - back);

		/* In Thumb, a long one may be the halves of two others. */
		if (op.regs >> STK_ARM_PC ||
		    (op.kind >= STK_ARM_CALL && op.size == unit))
			break;
		if (stk_arm_sp_step(&op)) {
			*address -= back;
			return op;
		}
	}
	return (struct stk_arm_op){};
}

/* The room that a function makes for r0 to r3, before its first push at @address. */
static inline __s32 stk_arm_argument_room(const struct stk_arm_code *code,
					  __u32 address)
{
	struct stk_arm_op op = stk_arm_look_back(code, &address);

	return op.step < 0 && op.step >= -16 && op.regs < 1 << 4 ? -op.step : 0;
}

/* Tuned for strd, a prologue begins with r4 and stores lr later. */
static inline bool stk_arm_begins_frame(const struct stk_arm_op *op)
{
	return op->regs >> STK_ARM_LR & 1 ||
	       (op->regs & ~(1 << 3 | 1 << 5)) == 1 << 4;
}

/* The size of the frame so far if the store of lr at @address belongs to such a prologue, or 0. */
static inline __s32 stk_arm_half_frame(const struct stk_arm_code *code,
				       __u32 address)
{
	struct stk_arm_op op = stk_arm_look_back(code, &address);

	if (op.kind != STK_ARM_PUSH || op.regs >> STK_ARM_LR ||
	    !stk_arm_begins_frame(&op))
		return 0;
	return stk_arm_argument_room(code, address) - op.step;
}

/* Whether the jump to @reg at @address leaves the function. */
static inline bool stk_arm_jumps_out(const struct stk_arm_code *code,
				     __u32 address, __u32 reg)
{
	struct stk_arm_op op = stk_arm_fetch(code, address - 2);

	/* In Thumb, a switch adds an offset to the address of its table. */
	if (code->is_thumb && op.kind == STK_ARM_ADD && op.to == reg)
		return false;
	return reg == STK_ARM_LR || stk_arm_look_back(code, &address).step > 0;
}

static inline void stk_arm_load(struct stk_arm_ahead *ahead,
				const struct stk_arm_op *op)
{
	__s32 at = ahead->sp.offset + op->at;
	int i;

	for (i = 0; i <= STK_ARM_PC; i++) {
		int reg = i == STK_ARM_PC ? STK_ARM_LR : i;

		if (!(op->regs >> i & 1))
			continue;
		/* What has yet to be pushed is still in its register. */
		if (ahead->sp.base == STK_ARM_SP && at < 0)
			ahead->loaded &= ~(1 << reg);
		else
			ahead->loaded |= 1 << reg;
		ahead->at[reg] = at;
		at += 4;
	}
	if (op->regs >> STK_ARM_LR) {
		ahead->has_popped_lr = op->step;
		ahead->has_lost_lr = false;
	}
}

/* Returns false if sp gets a value that is not known. */
static inline bool stk_arm_assign(struct stk_arm_ahead *ahead,
				  const struct stk_arm_op *op)
{
	struct stk_arm_value value = { op->from, 0 };
	__u32 fp_reg = ahead->body.fp_reg;

	if (op->from == STK_ARM_SP)
		value = ahead->sp;
	else if (op->from == fp_reg)
		value = ahead->fp;
	/* No frame is that large, and the sum of all steps can't overflow. */
	if (op->step < -STK_ARM_MAX_FRAME || op->step > STK_ARM_MAX_FRAME)
		return op->to != STK_ARM_SP;
	value.offset += op->step;

	if (op->to == STK_ARM_SP) {
		if (op->from != STK_ARM_SP && op->from != fp_reg)
			return false;
		if (value.base != ahead->sp.base)
			ahead->loaded = 0;
		ahead->sp = value;
	} else if (op->to == fp_reg) {
		ahead->fp = value;
		/* With APCS frames, ip holds the sp of the entry. */
		if (op->from == STK_ARM_SP || op->from == STK_ARM_IP)
			ahead->body.fp = value;
	} else if (op->to == STK_ARM_LR) {
		ahead->has_lost_lr = true;
	}
	return true;
}

/* Returns true at the caller, and false where it can't go on. */
static inline bool stk_arm_follow(struct stk_arm_ahead *ahead,
				  const struct stk_arm_code *code, __u32 pc)
{
	/* Once sp has moved under a condition, that is taken to hold. */
	__u32 holds = STK_ARM_ALWAYS, end;
	int steps, size;

	for (steps = 0; steps < STK_ARM_MAX_STEPS; steps++) {
		struct stk_arm_op op = stk_arm_fetch(code, pc);
		bool is_taken = op.condition == STK_ARM_ALWAYS ||
				op.condition == holds;

		switch (op.kind) {
		case STK_ARM_MOVE:
			if (!stk_arm_assign(ahead, &op))
				return false;
			break;
		case STK_ARM_PUSH:
			end = stk_arm_skip_mcount(code, pc);
			if (end) {
				pc = end;
				continue;
			}
			if (stk_arm_begins_frame(&op)) {
				ahead->sp.offset += stk_arm_argument_room(code,
									  pc);
				return true;
			}
			ahead->sp.offset += op.step;
			break;
		case STK_ARM_STORE:
			size = op.regs >> STK_ARM_LR ?
				       stk_arm_half_frame(code, pc) :
				       0;
			ahead->sp.offset += size;
			if (size)
				return true;
			break;
		case STK_ARM_LOAD:
			stk_arm_load(ahead, &op);
			ahead->sp.offset += op.step;
			if (op.regs >> STK_ARM_PC)
				return op.step;
			break;
		case STK_ARM_BRANCH:
			if (!is_taken)
				break;
			pc += op.step;
			continue;
		case STK_ARM_LEAVE:
			return true;
		case STK_ARM_INDIRECT:
			return stk_arm_jumps_out(code, pc, op.to);
		case STK_ARM_UNKNOWN:
			if (!is_taken)
				break;
			return false;
		case STK_ARM_CALL:
			return false;
		default:
			break;
		}
		if (stk_arm_sp_step(&op))
			holds = op.condition;
		if (ahead->sp.base != STK_ARM_SP ||
		    ahead->sp.offset > ahead->body.sp)
			ahead->is_leaving = true;
		if (!ahead->is_leaving)
			ahead->body.sp = ahead->sp.offset;
		pc += op.size;
	}
	return false;
}

/* Fills in @ahead for the instruction at @pc, which has yet to run. Bounded; any context. */
static inline enum stk_arm_place stk_arm_look_ahead(
	struct stk_arm_ahead *ahead, const struct stk_arm_code *code, __u32 pc)
{
	__u32 end = stk_arm_skip_mcount(code, pc - (code->is_thumb ? 2 : 4));
	__u32 fp_reg = code->is_thumb ? 7 : 11;
	__s32 sp = end ? 4 : 0;

	*ahead = (struct stk_arm_ahead){ .body = { sp, fp_reg, { fp_reg, 0 } },
					 .sp = { STK_ARM_SP, sp },
					 .fp = { fp_reg, 0 } };
	if (!stk_arm_follow(ahead, code, end ?: pc) && !ahead->has_popped_lr)
		return STK_ARM_IN_BODY;
	if (ahead->has_lost_lr ||
	    (ahead->sp.base == STK_ARM_SP && ahead->sp.offset < 0))
		return STK_ARM_LOST;
	return STK_ARM_AT_CALLER;
}

#endif /* STK_ARM_AHEAD_H */
