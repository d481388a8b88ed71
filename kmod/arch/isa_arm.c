// SPDX-License-Identifier: GPL-2.0
/* The calls in the code of 32-bit ARM, in A32 and in Thumb-2. */

#include <stk/arm_decode.h>

#include "arch/code.h"

#define STK_A32_BREAKPOINT 0x07f001f8
#define STK_T16_BREAKPOINT 0xde18
#define STK_T32_BREAKPOINT 0xf7f0a018

#define STK_IS(word, mask, value) (((word) & (mask)) == (value))

static u32 stk_arm_offset(u32 base, bool adds, u32 offset)
{
	return adds ? base + offset : base - offset;
}

/* The @size bytes at @address, or 0 if they are not in the function. */
static u32 stk_arm_peek(const struct stk_code *code, u32 address, u32 size)
{
	u32 word;

	if (!stk_code_has(code, address))
		return 0;
	word = stk_code_le32(code->bytes + (address - code->start));
	return size == 4 ? word : word & ((1U << 8 * size) - 1);
}

/* A load of the pc from there is a jump, as in a PLT behind a module's last function. */
static void stk_arm_literal(struct stk_code *code, u32 address, u32 to)
{
	stk_code_mark_data(code, address & ~3, 4);
	if (to != STK_ARM_PC)
		return;
	code->insn.goes_on = false;
	if (code->insn.is_sure && stk_code_has(code, address))
		stk_insn_branch(&code->insn, false,
				stk_arm_peek(code, address, 4) & ~1);
}

static void stk_arm_through(struct stk_insn *insn, bool is_call, u32 base)
{
	if (is_call || (base != STK_ARM_LR && base != STK_ARM_PC))
		stk_insn_through(insn, is_call, base);
	else
		insn->goes_on = false;
}

static void stk_arm_load_pc(struct stk_insn *insn, u32 base, long offset)
{
	insn->goes_on = false;
	if (base == STK_ARM_SP)
		return;
	stk_insn_through(insn, false, base);
	insn->pointer.loads = true;
	insn->pointer.offset = offset;
}

static void stk_arm_load_pc_indexed(struct stk_insn *insn, u32 base, u32 index,
				    u32 shift)
{
	stk_arm_load_pc(insn, base, 0);
	insn->pointer.index = index;
	insn->pointer.shift = shift;
}

/* Returns whether a table of addresses in this function is at @table. */
static bool stk_arm_address_table(struct stk_code *code, u32 table)
{
	u32 at;

	for (at = table; stk_code_has(code, stk_arm_peek(code, at, 4));
	     at += 4) {
		stk_code_mark_data(code, at, 4);
		stk_code_mark_target(code, stk_arm_peek(code, at, 4) & ~1);
	}
	return at != table;
}

static void stk_a32_branch_table(struct stk_code *code, u32 at)
{
	for (; stk_arm_peek(code, at, 4) >> 24 == 0xea; at += 4)
		stk_code_mark_target(code, at);
}

static void stk_a32_load(struct stk_code *code, u32 word, u32 pc)
{
	u32 base = word >> 16 & 15, to = word >> 12 & 15;
	bool is_indexed = word >> 25 & 1, is_before = word >> 24 & 1;
	bool adds = word >> 23 & 1;
	struct stk_insn *insn = &code->insn;

	if (base == STK_ARM_PC && !is_indexed) {
		stk_arm_literal(code, stk_arm_offset(pc, adds, word & 0xfff),
				to);
	} else if (to != STK_ARM_PC) {
		return;
	} else if (base == STK_ARM_PC) {
		insn->goes_on = false;
		stk_arm_address_table(code, pc);
	} else if (!is_before) {
		stk_arm_load_pc(insn, base, 0);
	} else if (!is_indexed) {
		stk_arm_load_pc(insn, base,
				(s32)stk_arm_offset(0, adds, word & 0xfff));
	} else {
		stk_arm_load_pc_indexed(insn, base, word & 15, word >> 7 & 31);
		/* A pointer can't express the other forms. */
		insn->is_fragile = !adds || word & 0x60;
	}
}

/* "adr", and then a load of two registers from there. */
static void stk_a32_wide_literal(struct stk_code *code, u32 word, u32 next,
				 u32 pc)
{
	u32 offset = stk_arm_rotate(word & 0xff, word >> 7 & 30);

	if ((next >> 16 & 15) == (word >> 12 & 15) &&
	    (STK_IS(next, 0x0ff00fff, 0x01c000d0) ||
	     STK_IS(next, 0x0ff00000, 0x08900000)))
		stk_code_mark_data(code, pc + offset, 8);
}

/* Not the comparisons, multiplications and others that share this space. */
static bool stk_a32_computes_pc(u32 word)
{
	return STK_IS(word, 0x0c00f000, 0x0000f000) &&
	       !STK_IS(word, 0x01800000, 0x01000000) &&
	       !STK_IS(word, 0x02000090, 0x00000090);
}

static void stk_a32_classify(struct stk_code *code, u32 word, u32 next)
{
	struct stk_insn *insn = &code->insn;
	u32 pc = insn->address + 8;

	if (STK_IS(word, 0x0fffffff, STK_A32_BREAKPOINT)) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if (STK_IS(word, 0x0e000000, 0x0a000000)) { /* b, bl */
		stk_insn_branch(insn, word >> 24 & 1,
				(u32)(pc + stk_code_signed(word, 24) * 4));
	} else if (STK_IS(word, 0x0fffffd0, 0x012fff10)) { /* bx, blx */
		stk_arm_through(insn, word & 0x20, word & 15);
	} else if (STK_IS(word, 0x0ffffff0, 0x01a0f000)) { /* mov pc */
		stk_arm_through(insn, false, word & 15);
	} else if (STK_IS(word, 0x0c100000, 0x04100000) && /* ldr */
		   !STK_IS(word, 0x02000010, 0x02000010)) {
		stk_a32_load(code, word, pc);
	} else if (STK_IS(word, 0x0f6f0090, 0x014f0090) && word & 0x60) {
		/* ldrd, ldrh and their like, of a literal */
		u32 at = stk_arm_offset(pc, word >> 23 & 1,
					(word >> 4 & 0xf0) | (word & 15));

		stk_code_mark_data(code, at & ~3, word >> 20 & 1 ? 4 : 8);
	} else if (STK_IS(word, 0x0ffffff0, 0x008ff100)) { /* add pc, pc */
		insn->goes_on = false;
		stk_a32_branch_table(code, pc);
	} else if (stk_a32_computes_pc(word) ||
		   STK_IS(word, 0x0e108000, 0x08108000) || /* ldm with pc */
		   STK_IS(word, 0x0ff000f0, 0x07f000f0)) { /* udf */
		insn->goes_on = false;
	} else if (STK_IS(word, 0x0fff0000, 0x028f0000)) {
		stk_a32_wide_literal(code, word, next, pc);
	}
}

static void stk_a32_decode(struct stk_code *code, const u8 *bytes)
{
	u32 word = stk_code_le32(bytes), condition = word >> 28;
	struct stk_insn *insn = &code->insn;

	if (condition != 15)
		stk_a32_classify(code, word, stk_code_le32(bytes + 4));
	/* Before ARMv5, "mov lr, pc" makes a call of the jump that follows. */
	if (code->decoder.arm.has_linked && insn->flow == STK_FLOW_JUMP_POINTER)
		insn->flow = STK_FLOW_CALL_POINTER;
	insn->goes_on |= condition < 14 || code->decoder.arm.has_linked;
	code->decoder.arm.has_linked = STK_IS(word, 0x0fffffff, 0x01a0e00f);
}

/* Only the comparison just before it tells where the table of tbb or tbh ends. */
static void stk_thumb_offset_table(struct stk_code *code, u32 size)
{
	u32 table = code->insn.address + 4, i;

	code->insn.goes_on = false;
	if (code->insn.address - code->decoder.arm.compared_at > 8)
		return;
	stk_code_mark_data(code, table,
			   (code->decoder.arm.cases * size + 1) & ~1);
	for (i = 0; i < code->decoder.arm.cases; i++)
		stk_code_mark_target(
			code,
			table + 2 * stk_arm_peek(code, table + i * size, size));
}

static void stk_thumb_compare(struct stk_code *code, u32 last)
{
	code->decoder.arm.compared_at = code->insn.address;
	code->decoder.arm.cases = last + 1;
}

/* As for A32. @next follows the "adr". */
static void stk_thumb_wide_literal(struct stk_code *code, u32 to, u32 address,
				   const u8 *next)
{
	if (stk_code_le16(next) == (0xe9d0 | to) && !next[2])
		stk_code_mark_data(code, address, 8);
}

static void stk_t16_classify(struct stk_code *code, u32 half, const u8 *next)
{
	struct stk_insn *insn = &code->insn;
	u32 pc = insn->address + 4;

	if (half == STK_T16_BREAKPOINT) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if (half >> 12 == 0xd && half < 0xde00) { /* b<c> */
		stk_insn_branch(insn, false,
				(u32)(pc + stk_code_signed(half, 8) * 2));
		insn->goes_on = true;
	} else if (STK_IS(half, 0xf800, 0xe000)) { /* b */
		stk_insn_branch(insn, false,
				(u32)(pc + stk_code_signed(half, 11) * 2));
	} else if (STK_IS(half, 0xf500, 0xb100)) { /* cbz, cbnz */
		stk_insn_branch(insn, false,
				pc + (half >> 2 & 0x3e) + (half >> 3 & 0x40));
		insn->goes_on = true;
	} else if (half >> 8 == 0x47) { /* bx, blx */
		stk_arm_through(insn, half & 0x80, half >> 3 & 15);
	} else if (STK_IS(half, 0xff87, 0x4687)) { /* mov pc */
		stk_arm_through(insn, false, half >> 3 & 15);
	} else if (half >> 8 == 0xbd || half >> 8 == 0xde || /* pop, udf */
		   STK_IS(half, 0xff87, 0x4487)) { /* add pc */
		insn->goes_on = false;
	} else if (STK_IS(half, 0xf800, 0x4800)) { /* ldr */
		stk_arm_literal(code, (pc & ~3) + (half & 0xff) * 4, 0);
	} else if (STK_IS(half, 0xf800, 0xa000)) { /* adr */
		stk_thumb_wide_literal(code, half >> 8 & 7,
				       (pc & ~3) + (half & 0xff) * 4, next);
	} else if (STK_IS(half, 0xf800, 0x2800)) {
		stk_thumb_compare(code, half & 0xff);
	} else if (half >> 8 == 0xbf && half & 15) { /* it */
		code->decoder.arm.in_it = 4 - __builtin_ctz(half);
	}
}

static void stk_t32_branch(struct stk_insn *insn, u32 word)
{
	u32 sign = word >> 26 & 1, j1 = word >> 13 & 1, j2 = word >> 11 & 1;
	u32 pc = insn->address + 4, low = word & 0x7ff, halves;

	if (word & 0x5000) { /* b, bl, and blx to A32 */
		halves = sign << 23 | (j1 == sign) << 22 | (j2 == sign) << 21 |
			 (word >> 16 & 0x3ff) << 11 | low;
		pc &= word & 0x1000 ? ~0 : ~3;
		stk_insn_branch(insn, word & 0x4000,
				(u32)(pc + stk_code_signed(halves, 24) * 2));
	} else if (!STK_IS(word, 0x03800000, 0x03800000)) { /* b<c> */
		halves = sign << 19 | j2 << 18 | j1 << 17 |
			 (word >> 16 & 0x3f) << 11 | low;
		stk_insn_branch(insn, false,
				(u32)(pc + stk_code_signed(halves, 20) * 2));
		insn->goes_on = true;
	}
}

static void stk_t32_load_pc(struct stk_code *code, u32 word)
{
	struct stk_insn *insn = &code->insn;
	u32 base = word >> 16 & 15;

	insn->goes_on = false;
	if (word >> 23 & 1)
		stk_arm_load_pc(insn, base, word & 0xfff);
	else if (word & 0x800)
		stk_arm_load_pc(insn, base,
				word & 0x400 ?
					(s32)stk_arm_offset(0, word & 0x200,
							    word & 0xff) :
					0);
	else if (!stk_arm_address_table(code, (insn->address + 7) & ~3))
		stk_arm_load_pc_indexed(insn, base, word & 15, word >> 4 & 3);
}

static void stk_t32_classify(struct stk_code *code, u32 word, const u8 *next)
{
	struct stk_insn *insn = &code->insn;
	u32 pc = (insn->address + 4) & ~3, to = word >> 12 & 15;
	bool adds = word >> 23 & 1;

	if (word == STK_T32_BREAKPOINT) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if (STK_IS(word, 0xfff0f000, 0xf7f0a000) || /* udf */
		   STK_IS(word, 0xfe508000, 0xe8108000)) { /* ldm with pc */
		insn->goes_on = false;
	} else if (STK_IS(word, 0xf8008000, 0xf0008000)) {
		stk_t32_branch(insn, word);
	} else if (STK_IS(word, 0xffffffe0, 0xe8dff000)) {
		stk_thumb_offset_table(code, word & 0x10 ? 2 : 1);
	} else if (STK_IS(word, 0xff7f0000, 0xe95f0000)) { /* ldrd */
		stk_code_mark_data(code,
				   stk_arm_offset(pc, adds, (word & 0xff) * 4),
				   8);
	} else if (STK_IS(word, 0xfe1f0000, 0xf81f0000)) { /* ldr, or pld */
		if (to != STK_ARM_PC || word & 0x00400000)
			stk_arm_literal(code,
					stk_arm_offset(pc, adds, word & 0xfff),
					to);
	} else if (STK_IS(word, 0xff70f000, 0xf850f000)) {
		stk_t32_load_pc(code, word);
	} else if (STK_IS(word, 0xfbff8000, 0xf20f0000)) { /* adr */
		stk_thumb_wide_literal(code, word >> 8 & 15,
				       pc + (word >> 15 & 0x800) +
					       (word >> 4 & 0x700) +
					       (word & 0xff),
				       next);
	} else if (STK_IS(word, 0xfff0ff00, 0xf1b00f00)) {
		stk_thumb_compare(code, word & 0xff);
	}
}

static u32 stk_t32_word(const u8 *bytes)
{
	return stk_code_le16(bytes) << 16 | stk_code_le16(bytes + 2);
}

static void stk_thumb_decode(struct stk_code *code, const u8 *bytes)
{
	bool is_conditional = code->decoder.arm.in_it;
	u32 half = stk_code_le16(bytes);

	code->decoder.arm.in_it -= is_conditional;
	if (half < 0xe800) {
		code->insn.size = 2;
		stk_t16_classify(code, half, bytes + 2);
	} else {
		stk_t32_classify(code, stk_t32_word(bytes), bytes + 4);
	}
	code->insn.goes_on |= is_conditional;
}

/* A module's PLT and the linker's veneers. Thumb code can call those in A32 too. */
static bool stk_arm_stub(struct stk_insn *insn, const u8 *bytes)
{
	u32 at = insn->address, word = stk_t32_word(bytes), next;

	if (STK_IS(word, 0xff7ff000, 0xf85ff000)) /* ldr.w pc, [pc, #n] */
		return stk_insn_through_word(
			insn, stk_arm_offset((at + 4) & ~3, word >> 23 & 1,
					     word & 0xfff));
	if (word >> 16 == 0x4778) { /* bx pc */
		at += 4;
		bytes += 4;
	}
	word = stk_code_le32(bytes);
	next = stk_code_le32(bytes + 4);
	if (STK_IS(word, 0xff7ff000, 0xe51ff000)) /* ldr pc, [pc, #n] */
		return stk_insn_through_word(
			insn,
			stk_arm_offset(at + 8, word >> 23 & 1, word & 0xfff));
	/* "ldr ip, [pc, #n]", which is then added to the pc. */
	if ((word == 0xe59fc000 && next == 0xe08ff00c) ||
	    (word == 0xe59fc004 && next == 0xe08fc00c))
		return stk_insn_branch(
			insn, false,
			(at + 12 + stk_code_le32(bytes + 8 + (word & 4))) & ~1);
	return false;
}

static void stk_a32_restore(u8 *bytes, u32 opcode)
{
	stk_code_put_le(bytes, opcode, 4);
}

static void stk_thumb_restore(u8 *bytes, u32 opcode)
{
	if (opcode >> 16)
		stk_code_put_le(bytes, opcode << 16 | opcode >> 16, 4);
	else
		stk_code_put_le(bytes, opcode, 2);
}

const struct stk_isa stk_isa_arm = {
	.decode = stk_a32_decode,
	.stub = stk_arm_stub,
	.restore = stk_a32_restore,
	.exclusive = { 0x0f9000f0, 0x01900090, 0x01800090 },
	.has_data = true,
};

const struct stk_isa stk_isa_thumb = {
	.decode = stk_thumb_decode,
	.stub = stk_arm_stub,
	.restore = stk_thumb_restore,
	.exclusive = { 0xff70, 0xe850, 0xe840 },
	.has_data = true,
};
