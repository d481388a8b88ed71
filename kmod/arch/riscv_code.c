// SPDX-License-Identifier: GPL-2.0
/* 64-bit RISC-V: what instructions do to the stack. */

#include <linux/bitops.h>
#include <linux/kprobes.h>

#include "arch/link.h"

#define STK_RA 1
#define STK_SP 2
#define STK_T1 6
#define STK_FP 8

#define STK_OP_LOAD 0x03
#define STK_OP_IMMEDIATE 0x13
#define STK_OP_STORE 0x23
#define STK_OP_REGISTERS 0x33
#define STK_OP_BRANCH 0x63
#define STK_OP_JALR 0x67
#define STK_OP_JAL 0x6f
#define STK_DOUBLEWORD 3

#define STK_NOP 0x00000013
#define STK_AUIPC_T0 0x297
#define STK_EBREAK 0x00100073
#define STK_SRET 0x10200073

/* Bits @high to @low of @word, moved to bit @to. */
#define stk_bits(word, high, low, to) \
	(((word) >> (low) & (BIT((high) - (low) + 1) - 1)) << (to))

static bool stk_riscv_is_long(u32 word)
{
	return (word & 3) == 3;
}

static bool stk_riscv_fetch(struct stk_walker *walker, unsigned long pc,
			    u32 *word)
{
	const __le16 *code;

#ifdef CONFIG_KPROBES
	if (walker->kprobe && pc == (unsigned long)walker->kprobe->addr) {
		*word = walker->kprobe->opcode;
		return true;
	}
#endif
	code = pc % sizeof(u16) ? NULL : stk_link_code(walker, pc);
	if (!code)
		return false;
	*word = le16_to_cpu(*code);
	if (!stk_riscv_is_long(*word))
		return true;
	code = stk_link_code(walker, pc + sizeof(u16));
	if (code)
		*word |= (u32)le16_to_cpu(*code) << 16;
	return code;
}

static void stk_riscv_add(struct stk_link_insn *insn, unsigned int to,
			  unsigned int from, long offset)
{
	if (to == STK_SP && from == STK_SP)
		stk_link_set_effect(insn, STK_LINK_SP_FROM_SP, offset);
	else if (to == STK_SP && from == STK_FP)
		stk_link_set_effect(insn, STK_LINK_SP_FROM_FP, offset);
	else if (to == STK_FP && from == STK_SP)
		stk_link_set_effect(insn, STK_LINK_FP_FROM_SP, offset);
	else if (to == STK_SP)
		insn->effect = STK_LINK_LOSE_SP;
}

static void stk_riscv_load(struct stk_link_insn *insn, unsigned int reg,
			   long offset)
{
	if (reg == STK_RA)
		stk_link_set_effect(insn, STK_LINK_LOAD_RA, offset);
	else if (reg == STK_FP)
		stk_link_set_effect(insn, STK_LINK_LOAD_FP, offset);
	else if (reg == STK_SP)
		insn->effect = STK_LINK_LOSE_SP;
}

static void stk_riscv_store(struct stk_link_insn *insn, unsigned int reg,
			    long offset)
{
	if (reg == STK_RA)
		stk_link_set_effect(insn, STK_LINK_STORE_RA, offset);
	else if (reg == STK_FP)
		stk_link_set_effect(insn, STK_LINK_STORE_FP, offset);
}

/*
 * Only ftrace's call links another register than ra, and it changes nothing. A tail call goes
 * through t1, and a switch through any other.
 */
static enum stk_link_flow stk_riscv_jalr(unsigned int link, unsigned int base)
{
	if (link)
		return link == STK_RA ? STK_LINK_CALL : STK_LINK_NEXT;
	return base == STK_RA || base == STK_T1 ? STK_LINK_LEAVE :
						  STK_LINK_DEAD_END;
}

static void stk_riscv_go(struct stk_link_insn *insn, enum stk_link_flow flow,
			 u32 distance, unsigned int sign_bit)
{
	insn->flow = flow;
	insn->target += sign_extend32(distance, sign_bit);
}

static void stk_riscv_decode_long(struct stk_link_insn *insn, u32 word)
{
	unsigned int rd = stk_bits(word, 11, 7, 0);
	unsigned int kind = stk_bits(word, 14, 12, 0);
	unsigned int rs1 = stk_bits(word, 19, 15, 0);
	bool is_slot = rs1 == STK_SP && kind == STK_DOUBLEWORD;
	long immediate = (s32)word >> 20;

	switch (word & 0x7f) {
	case STK_OP_IMMEDIATE:
		stk_riscv_add(insn, rd, kind ? 0 : rs1, immediate);
		break;
	case STK_OP_REGISTERS:
		stk_riscv_add(insn, rd, 0, 0);
		break;
	case STK_OP_LOAD:
		if (is_slot || rd == STK_SP)
			stk_riscv_load(insn, rd, immediate);
		break;
	case STK_OP_STORE:
		if (is_slot)
			stk_riscv_store(insn, stk_bits(word, 24, 20, 0),
					(immediate & ~31L) | rd);
		break;
	case STK_OP_BRANCH:
		stk_riscv_go(insn, STK_LINK_BRANCH,
			     stk_bits(word, 31, 31, 12) |
				     stk_bits(word, 30, 25, 5) |
				     stk_bits(word, 11, 8, 1) |
				     stk_bits(word, 7, 7, 11),
			     12);
		break;
	case STK_OP_JAL:
		stk_riscv_go(insn, rd ? stk_riscv_jalr(rd, 0) : STK_LINK_JUMP,
			     stk_bits(word, 31, 31, 20) |
				     stk_bits(word, 30, 21, 1) |
				     stk_bits(word, 20, 20, 11) |
				     stk_bits(word, 19, 12, 12),
			     20);
		break;
	case STK_OP_JALR:
		insn->flow = stk_riscv_jalr(rd, rs1);
		break;
	default:
		if (word == STK_EBREAK)
			insn->flow = STK_LINK_BREAKPOINT;
		else if (word == STK_SRET)
			insn->flow = STK_LINK_DEAD_END;
	}
}

/* c.jr, c.mv, c.ebreak, c.jalr and c.add */
static void stk_riscv_decode_registers(struct stk_link_insn *insn, u16 word)
{
	unsigned int rd = stk_bits(word, 11, 7, 0);
	unsigned int rs2 = stk_bits(word, 6, 2, 0);
	bool is_second = word & BIT(12);

	if (rs2)
		stk_riscv_add(insn, rd, is_second ? 0 : rs2, 0);
	else if (rd)
		insn->flow = stk_riscv_jalr(is_second ? STK_RA : 0, rd);
	else
		insn->flow = STK_LINK_BREAKPOINT;
}

static void stk_riscv_decode_short(struct stk_link_insn *insn, u16 word)
{
	unsigned int rd = stk_bits(word, 11, 7, 0);
	u32 bits;

	switch (word & 0xe003) {
	case 0x0000: /* c.addi4spn */
		bits = stk_bits(word, 12, 11, 4) | stk_bits(word, 10, 7, 6) |
		       stk_bits(word, 6, 6, 2) | stk_bits(word, 5, 5, 3);
		if (bits)
			stk_riscv_add(insn, STK_FP + stk_bits(word, 4, 2, 0),
				      STK_SP, bits);
		else
			insn->flow = STK_LINK_DEAD_END;
		break;
	case 0x0001: /* c.addi */
		bits = stk_bits(word, 12, 12, 5) | stk_bits(word, 6, 2, 0);
		stk_riscv_add(insn, rd, rd, sign_extend32(bits, 5));
		break;
	case 0x6001: /* c.addi16sp, or c.lui for another register */
		bits = stk_bits(word, 12, 12, 9) | stk_bits(word, 6, 6, 4) |
		       stk_bits(word, 5, 5, 6) | stk_bits(word, 4, 3, 7) |
		       stk_bits(word, 2, 2, 5);
		stk_riscv_add(insn, rd, rd, sign_extend32(bits, 9));
		break;
	case 0xa001: /* c.j */
		bits = stk_bits(word, 12, 12, 11) | stk_bits(word, 11, 11, 4) |
		       stk_bits(word, 10, 9, 8) | stk_bits(word, 8, 8, 10) |
		       stk_bits(word, 7, 7, 6) | stk_bits(word, 6, 6, 7) |
		       stk_bits(word, 5, 3, 1) | stk_bits(word, 2, 2, 5);
		stk_riscv_go(insn, STK_LINK_JUMP, bits, 11);
		break;
	case 0xc001: /* c.beqz */
	case 0xe001: /* c.bnez */
		bits = stk_bits(word, 12, 12, 8) | stk_bits(word, 11, 10, 3) |
		       stk_bits(word, 6, 5, 6) | stk_bits(word, 4, 3, 1) |
		       stk_bits(word, 2, 2, 5);
		stk_riscv_go(insn, STK_LINK_BRANCH, bits, 8);
		break;
	case 0x6002: /* c.ldsp */
		bits = stk_bits(word, 12, 12, 5) | stk_bits(word, 6, 5, 3) |
		       stk_bits(word, 4, 2, 6);
		stk_riscv_load(insn, rd, bits);
		break;
	case 0x8002:
		stk_riscv_decode_registers(insn, word);
		break;
	case 0xe002: /* c.sdsp */
		bits = stk_bits(word, 12, 10, 3) | stk_bits(word, 9, 7, 6);
		stk_riscv_store(insn, stk_bits(word, 6, 2, 0), bits);
		break;
	}
}

void stk_link_decode(struct stk_walker *walker, unsigned long pc,
		     struct stk_link_insn *insn)
{
	u32 word;

	insn->target = pc;
	if (!stk_riscv_fetch(walker, pc, &word)) {
		insn->flow = STK_LINK_DEAD_END;
	} else if (stk_riscv_is_long(word)) {
		insn->next = pc + sizeof(u32);
		stk_riscv_decode_long(insn, word);
	} else {
		insn->next = pc + sizeof(u16);
		stk_riscv_decode_short(insn, word);
	}
}

bool stk_link_follows_call(struct stk_walker *walker, unsigned long address)
{
	unsigned int size;

	for (size = sizeof(u32); size; size -= sizeof(u16)) {
		struct stk_link_insn insn = {};

		stk_link_decode(walker, address - size, &insn);
		if (insn.next == address && (insn.flow == STK_LINK_CALL ||
					     insn.flow == STK_LINK_BREAKPOINT))
			return true;
	}
	return false;
}

#ifdef STK_ARCH_SKIPS_SITES
/* Two no-ops, or a call through t0. After them, all other registers are as at the entry. */
unsigned int stk_arch_site_size(unsigned long function)
{
	struct stk_walker walker = {};
	u32 word;

	return stk_riscv_fetch(&walker, function, &word) &&
			       (word == STK_NOP ||
				(word & 0xfff) == STK_AUIPC_T0) ?
		       2 * sizeof(u32) :
		       0;
}
#endif
