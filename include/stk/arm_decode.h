/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction of A32 or Thumb-2 does to the stack and to the flow of control. */
#ifndef STK_ARM_DECODE_H
#define STK_ARM_DECODE_H

#include <linux/types.h>

#define STK_ARM_IP 12
#define STK_ARM_SP 13
#define STK_ARM_LR 14
#define STK_ARM_PC 15
#define STK_ARM_ALWAYS 14

enum stk_arm_kind {
	STK_ARM_OTHER,
	STK_ARM_MOVE, /* @to = @from + @step */
	STK_ARM_ADD, /* @to += a register */
	STK_ARM_PUSH, /* @regs; sp += @step */
	STK_ARM_STORE, /* @regs, at sp + @at */
	STK_ARM_LOAD, /* @regs, from sp + @at upwards; sp += @step */
	STK_ARM_CALL,
	STK_ARM_BRANCH, /* by @step */
	STK_ARM_LEAVE, /* a return through lr, or a tail call */
	STK_ARM_INDIRECT, /* to the register @to: a return, a tail call or a switch */
	STK_ARM_UNKNOWN, /* a trap, or any other change of sp or pc */
};

struct stk_arm_op {
	enum stk_arm_kind kind;
	__u8 size, condition, to, from;
	__u16 regs;
	__s32 step, at;
};

static inline __s32 stk_arm_signed(__u32 value, int bits)
{
	return (__s32)(value << (32 - bits)) >> (32 - bits);
}

static inline __u32 stk_arm_rotate(__u32 value, int bits)
{
	return value >> bits | value << (-bits & 31);
}

static inline enum stk_arm_kind stk_arm_move(struct stk_arm_op *op, __u32 to,
					     __u32 from, __u32 step)
{
	op->to = to;
	op->from = from;
	op->step = step;
	if (to != STK_ARM_PC)
		return STK_ARM_MOVE;
	return from == STK_ARM_LR && !step ? STK_ARM_LEAVE : STK_ARM_UNKNOWN;
}

/* A load or a store at sp, with the indexing of ldr and str. */
static inline enum stk_arm_kind stk_arm_transfer(struct stk_arm_op *op,
						 bool is_load, __u32 regs,
						 __s32 offset, bool is_before,
						 bool writes_back)
{
	op->regs = regs;
	op->at = is_before ? offset : 0;
	op->step = writes_back ? offset : 0;
	if (is_load)
		return regs >> STK_ARM_SP & 1 ? STK_ARM_UNKNOWN : STK_ARM_LOAD;
	return writes_back ? STK_ARM_PUSH : STK_ARM_STORE;
}

static inline enum stk_arm_kind stk_arm_list(struct stk_arm_op *op, bool is_pop,
					     __u32 regs, bool writes_back)
{
	__s32 size = 0;
	__u32 left;

	for (left = regs; left; left &= left - 1)
		size += 4;
	return stk_arm_transfer(op, is_pop, regs, is_pop ? size : -size,
				!is_pop, writes_back);
}

static inline enum stk_arm_kind stk_arm_a32(struct stk_arm_op *op, __u32 code)
{
	__u32 rn = code >> 16 & 15, rd = code >> 12 & 15, imm = code & 0xfff;
	bool is_load = code >> 20 & 1, is_before = code >> 24 & 1;
	bool writes_back = code >> 21 & 1 || !is_before;
	bool is_special = rd == STK_ARM_SP || rd == STK_ARM_PC;
	int sign = code >> 23 & 1 ? 1 : -1;

	if (code >> 25 == 0x7d) /* blx */
		return STK_ARM_CALL;
	if (code >> 25 == 0x7c || (code & 0x0ff000f0) == 0x07f000f0)
		return STK_ARM_UNKNOWN; /* rfe, srs, udf */
	if (code >> 28 > STK_ARM_ALWAYS)
		return STK_ARM_OTHER;
	op->condition = code >> 28;
	code &= 0x0fffffff;

	if (code >> 25 == 5) { /* b, bl */
		op->step = 8 + 4 * stk_arm_signed(code, 24);
		return code >> 24 & 1 ? STK_ARM_CALL : STK_ARM_BRANCH;
	}
	if ((code & ~0x2f) == 0x012fff10) { /* bx, blx */
		op->to = code & 15;
		return code & 0x20 ? STK_ARM_CALL : STK_ARM_INDIRECT;
	}
	if (code >> 16 == 0x92d ||
	    (code >> 16 & ~0x20) == 0x89d) /* push, pop */
		return stk_arm_list(op, is_load, code & 0xffff, code >> 21 & 1);
	if (code >> 25 == 4) /* any other ldm or stm */
		return (is_load && code & 0xa000) ||
				       (rn == STK_ARM_SP && code >> 21 & 1) ?
			       STK_ARM_UNKNOWN :
			       STK_ARM_OTHER;
	if ((code & 0x0e2f0e00) == 0x0c2d0a00) /* vpush, vpop */
		return stk_arm_move(op, rn, rn, sign * 4 * (imm & 0xff));
	if ((code & 0x0e4f0000) == 0x040d0000) /* ldr, str */
		return stk_arm_transfer(op, is_load, 1 << rd, sign * (int)imm,
					is_before, writes_back);
	if ((code & 0x0e5f00d0) == 0x004d00d0) /* ldrd, strd */
		return stk_arm_transfer(op, !(code & 0x20), 3 << rd,
					sign * (int)((imm >> 4 & 0xf0) |
						     (imm & 15)),
					is_before, writes_back);
	/* The jump of a PLT entry or a veneer. */
	if (code >> 12 == 0x5bcf || (code >> 12 & ~0x800) == 0x51ff)
		return STK_ARM_LEAVE;
	if (code >> 26 == 1 && (code & 0x02000010) != 0x02000010) /* ldr */
		return is_load && is_special ? STK_ARM_UNKNOWN : STK_ARM_OTHER;

	imm = stk_arm_rotate(imm & 0xff, imm >> 8 << 1);
	if (code >> 21 == 0x14 || code >> 21 == 0x12) /* add, sub */
		return stk_arm_move(op, rd, rn, sign * imm);
	if ((code & 0x0fff0ff0) == 0x01a00000) /* mov */
		return stk_arm_move(op, rd, code & 15, 0);
	/* Other arithmetic, apart from comparisons and multiplications. */
	return is_special && code >> 26 == 0 && (code >> 23 & 3) != 2 &&
			       (code & 0x02000090) != 0x90 ?
		       STK_ARM_UNKNOWN :
		       STK_ARM_OTHER;
}

static inline enum stk_arm_kind stk_arm_t16(struct stk_arm_op *op, __u32 code)
{
	__u32 low = code >> 8 & 7, imm = code & 0xff;
	__u32 rd = (code >> 4 & 8) | (code & 7), rm = code >> 3 & 15;

	switch (code >> 8) {
	case 0x30 ... 0x3f: /* adds, subs */
		return stk_arm_move(op, low, low, code & 0x800 ? -imm : imm);
	case 0x44: /* add */
		op->to = rd;
		return rd == STK_ARM_SP || rd == STK_ARM_PC ? STK_ARM_UNKNOWN :
							      STK_ARM_ADD;
	case 0x46: /* mov */
		return stk_arm_move(op, rd, rm, 0);
	case 0x47: /* blx, bx; that to the pc opens a PLT entry */
		if (code & 0x80)
			return STK_ARM_CALL;
		op->to = rm;
		return rm == STK_ARM_PC ? STK_ARM_LEAVE : STK_ARM_INDIRECT;
	case 0x98 ... 0x9f: /* ldr */
		return stk_arm_transfer(op, true, 1 << low, 4 * imm, true,
					false);
	case 0xa8 ... 0xaf: /* add */
		return stk_arm_move(op, low, STK_ARM_SP, 4 * imm);
	case 0xb0: /* add, sub */
		return stk_arm_move(op, STK_ARM_SP, STK_ARM_SP,
				    (imm & 0x7f) * (imm & 0x80 ? -4 : 4));
	case 0xb4 ... 0xb5: /* push */
		return stk_arm_list(op, false, imm | (low & 1) << STK_ARM_LR,
				    true);
	case 0xbc ... 0xbd: /* pop */
		return stk_arm_list(op, true, imm | (low & 1) << STK_ARM_PC,
				    true);
	case 0xde: /* udf */
		return STK_ARM_UNKNOWN;
	case 0xe0 ... 0xe7: /* b */
		op->step = 4 + 2 * stk_arm_signed(code, 11);
		return STK_ARM_BRANCH;
	default:
		return STK_ARM_OTHER;
	}
}

/* The first halfword is the upper one. */
static inline enum stk_arm_kind stk_arm_t32(struct stk_arm_op *op, __u32 code)
{
	__u32 rn = code >> 16 & 15, rt = code >> 12 & 15, rd = code >> 8 & 15;
	__u32 imm = (code >> 15 & 0x800) | (code >> 4 & 0x700) | (code & 0xff);
	bool is_load = code >> 20 & 1;
	int byte = code & 0xff;

	/* ldm, stm, vpush and vpop are encoded as in A32. */
	if ((code & 0xfe400000) == 0xe8000000 || code >> 25 == 0x76)
		return stk_arm_a32(op, code);
	if ((code & 0xf800c000) == 0xf000c000) /* bl, blx */
		return STK_ARM_CALL;
	if ((code & 0xf800d000) == 0xf0009000) { /* b */
		imm = (code >> 3 & 0x800000) | (code << 9 & 0x400000) |
		      (code << 10 & 0x200000) | (code >> 5 & 0x1ff800) |
		      (code & 0x7ff);
		imm ^= code >> 26 & 1 ? 0 : 0x600000;
		op->step = 4 + 2 * stk_arm_signed(imm, 24);
		return STK_ARM_BRANCH;
	}
	if ((code & 0xfff0f000) == 0xf7f0a000 || /* udf */
	    (code & 0xfff0ffe0) == 0xe8d0f000 || /* tbb, tbh */
	    code >> 8 == 0xf3de8f) /* the return from an exception */
		return STK_ARM_UNKNOWN;
	if ((code & 0xfe4f0000) == 0xe84d0000 &&
	    code & 0x01200000) /* ldrd, strd */
		return stk_arm_transfer(op, is_load, 1 << rt | 1 << rd,
					byte * (code >> 23 & 1 ? 4 : -4),
					code >> 24 & 1, code >> 21 & 1);
	if (code >> 16 == 0xf8dd) /* ldr */
		return stk_arm_transfer(op, true, 1 << rt, code & 0xfff, true,
					false);
	if ((code & 0xffef0800) == 0xf84d0800) /* ldr, str */
		return stk_arm_transfer(op, is_load, 1 << rt,
					code & 0x200 ? byte : -byte,
					code & 0x400, code & 0x100);
	if ((code & 0xff70d000) == 0xf850d000) /* any other ldr of sp or pc */
		return STK_ARM_UNKNOWN;

	if ((code & 0xfbf08000) == 0xf2000000 || /* addw, subw */
	    (code & 0xfbf08000) == 0xf2a00000)
		return stk_arm_move(op, rd, rn, code >> 23 & 1 ? -imm : imm);
	if (((code & 0xfbe08000) == 0xf1000000 || /* add, sub */
	     (code & 0xfbe08000) == 0xf1a00000) &&
	    rd != STK_ARM_PC && (imm < 0x100 || imm >= 0x400)) {
		if (imm >= 0x400)
			imm = stk_arm_rotate(byte | 0x80, imm >> 7);
		return stk_arm_move(op, rd, rn, code >> 23 & 1 ? -imm : imm);
	}
	/* Other arithmetic. */
	return rd == STK_ARM_SP && (code >> 25 == 0x75 ||
				    (code & 0xf8008000) == 0xf0000000) ?
		       STK_ARM_UNKNOWN :
		       STK_ARM_OTHER;
}

/*
 * @code is the four bytes at the instruction, as a little-endian word. Thumb's conditional
 * branches count as STK_ARM_OTHER, and what is in an IT block as unconditional.
 */
static inline struct stk_arm_op stk_arm_decode(__u32 code, bool is_thumb)
{
	struct stk_arm_op op = { .size = 4, .condition = STK_ARM_ALWAYS };

	if (!is_thumb) {
		op.kind = stk_arm_a32(&op, code);
	} else if ((code & 0xffff) >= 0xe800) {
		op.kind = stk_arm_t32(&op, stk_arm_rotate(code, 16));
	} else {
		op.size = 2;
		op.kind = stk_arm_t16(&op, code & 0xffff);
	}
	return op;
}

#endif /* STK_ARM_DECODE_H */
