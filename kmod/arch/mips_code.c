// SPDX-License-Identifier: GPL-2.0
/* 32-bit MIPS: what instructions do to the stack, and the frame that a function has at its calls. */

#include <linux/kprobes.h>
#include <asm/break.h>
#include <asm/inst.h>

#include "arch/link.h"
#include "base/kallsyms.h"

#define STK_T9 25
#define STK_SP 29
#define STK_FP 30
#define STK_RA 31

#define stk_opcode(word) ((word) >> 26)
#define stk_rs(word) ((word) >> 21 & 31)
#define stk_rt(word) ((word) >> 16 & 31)
#define stk_rd(word) ((word) >> 11 & 31)
#define stk_function(word) ((word) & 63)

#define STK_KPROBE (BRK_KPROBE_BP << 6 | break_op)
/* The upper bits of these. */
#define STK_LUI_V1 0x3c03
#define STK_BRANCH 0x1000
#define STK_MOVE_AT_RA 0x03e008
#define STK_ERET 0x42000018
/* addiu sp, sp, -8. In a delay slot it marks a call of _mcount, which undoes it. */
#define STK_MCOUNT_PUSH 0x27bdfff8

/*
 * A rule tells of the frame at a return address. It is one word, so that it is never seen half
 * written, and holds those bits of the address that its place in the cache does not tell.
 */
#define STK_RULE_COUNT 1024
#define STK_RULE_ADDRESS (~(u32)(STK_RULE_COUNT * sizeof(u32) - 1))
#define STK_RULE_SIZE 0xff8
#define STK_RULE_FROM_FP 1 /* the frame begins at fp, and sp may be lower */
#define STK_RULE_SAVES_FP 2

static u32 stk_mips_rules[STK_RULE_COUNT];

static bool stk_mips_fetch(struct stk_walker *walker, unsigned long pc,
			   u32 *word)
{
	const u32 *code = pc % sizeof(u32) ? NULL : stk_link_code(walker, pc);

	if (!code)
		return false;
	*word = *code;
#ifdef CONFIG_KPROBES
	if (walker->kprobe && pc == (unsigned long)walker->kprobe->addr)
		*word = walker->kprobe->opcode.word;
#endif
	return true;
}

static void stk_mips_decode_special(struct stk_link_insn *insn, u32 word)
{
	bool is_move = !stk_rt(word) && (stk_function(word) == or_op ||
					 stk_function(word) == addu_op);

	/* These have a code in place of the registers. */
	if (stk_function(word) >= tge_op || stk_function(word) == break_op)
		return;
	if (stk_rd(word) == STK_SP)
		insn->effect = is_move && stk_rs(word) == STK_FP ?
				       STK_LINK_SP_FROM_FP :
				       STK_LINK_LOSE_SP;
	else if (stk_rd(word) == STK_FP && is_move && stk_rs(word) == STK_SP)
		insn->effect = STK_LINK_FP_FROM_SP;
}

static void stk_mips_decode_effect(struct stk_link_insn *insn, u32 word)
{
	unsigned int op = stk_opcode(word), rt = stk_rt(word);
	bool from_sp = stk_rs(word) == STK_SP;
	enum stk_link_effect effect = STK_LINK_NONE;

	if (op == spec_op) {
		stk_mips_decode_special(insn, word);
		return;
	}
	if (op == addiu_op && rt == STK_SP && from_sp)
		effect = STK_LINK_SP_FROM_SP;
	else if (op == addiu_op && rt == STK_SP && stk_rs(word) == STK_FP)
		effect = STK_LINK_SP_FROM_FP;
	else if (rt == STK_SP && (op == lw_op || op == spec3_op ||
				  (op >= addi_op && op <= lui_op)))
		effect = STK_LINK_LOSE_SP;
	else if (from_sp && op == sw_op && rt >= STK_FP)
		effect = rt == STK_RA ? STK_LINK_STORE_RA : STK_LINK_STORE_FP;
	else if (from_sp && op == lw_op && rt >= STK_FP)
		effect = rt == STK_RA ? STK_LINK_LOAD_RA : STK_LINK_LOAD_FP;
	stk_link_set_effect(insn, effect, (s16)word);
}

static enum stk_link_flow stk_mips_flow(u32 word)
{
	switch (stk_opcode(word)) {
	case spec_op:
		if (stk_function(word) == break_op)
			return word == STK_KPROBE ? STK_LINK_BREAKPOINT :
						    STK_LINK_DEAD_END;
		if (stk_function(word) == jalr_op)
			return STK_LINK_CALL;
		if (stk_function(word) != jr_op)
			return STK_LINK_NEXT;
		/* A jump through any other register is that of a switch. */
		return stk_rs(word) == STK_RA || stk_rs(word) == STK_T9 ?
			       STK_LINK_LEAVE :
			       STK_LINK_DEAD_END;
	case bcond_op:
		if (stk_rt(word) <= bgezl_op)
			return STK_LINK_BRANCH;
		return stk_rt(word) >= bltzal_op && stk_rt(word) <= bgezall_op ?
			       STK_LINK_CALL :
			       STK_LINK_NEXT;
	case j_op:
		return STK_LINK_JUMP;
	case jal_op:
		return STK_LINK_CALL;
	case beq_op:
		return stk_rs(word) == stk_rt(word) ? STK_LINK_JUMP :
						      STK_LINK_BRANCH;
	case bne_op ... bgtz_op:
	case beql_op ... bgtzl_op:
		return STK_LINK_BRANCH;
	}
	return word == STK_ERET ? STK_LINK_DEAD_END : STK_LINK_NEXT;
}

void stk_link_decode(struct stk_walker *walker, unsigned long pc,
		     struct stk_link_insn *insn)
{
	u32 word, slot;

	insn->flow = stk_mips_fetch(walker, pc, &word) ? stk_mips_flow(word) :
							 STK_LINK_DEAD_END;
	insn->next = pc + sizeof(u32);
	if (insn->flow == STK_LINK_NEXT)
		stk_mips_decode_effect(insn, word);
	if (insn->flow == STK_LINK_NEXT || insn->flow >= STK_LINK_BREAKPOINT)
		return;

	if (!stk_mips_fetch(walker, insn->next, &slot))
		insn->flow = STK_LINK_DEAD_END;
	else if (insn->flow == STK_LINK_CALL && slot == STK_MCOUNT_PUSH)
		insn->flow = STK_LINK_NEXT;
	else
		stk_mips_decode_effect(insn, slot);

	if (stk_opcode(word) == j_op)
		insn->target = (insn->next & 0xf0000000) | word << 6 >> 4;
	else
		insn->target = insn->next + (s16)word * sizeof(u32);
	insn->effect_if_taken = stk_opcode(word) >= beql_op ||
				(stk_opcode(word) == bcond_op &&
				 insn->flow == STK_LINK_BRANCH &&
				 stk_rt(word) >= bltzl_op);
	insn->next += sizeof(u32);
}

#ifdef STK_ARCH_SKIPS_SITES
/*
 * In a module, a function without a frame begins with its call of _mcount. That loads the address
 * into v1, or while ftrace is off branches to its end, and then copies ra.
 */
unsigned int stk_arch_site_size(unsigned long function)
{
	struct stk_walker walker = {};
	u32 code[6];
	int i;

	for (i = 0; i < ARRAY_SIZE(code); i++) {
		if (!stk_mips_fetch(&walker, function + i * sizeof(u32),
				    &code[i]))
			return 0;
	}
	if ((code[0] >> 16 != STK_LUI_V1 && code[0] >> 16 != STK_BRANCH) ||
	    code[2] >> 8 != STK_MOVE_AT_RA)
		return 0;
	for (i = 4; i < ARRAY_SIZE(code); i++) {
		if (code[i] == STK_MCOUNT_PUSH)
			return (i + 1) * sizeof(u32);
	}
	return 0;
}
#endif

/*
 * The kernel gets a probed branch wrong. If its delay slot is empty, kprobes stay busy and
 * interrupts stay off for good. Otherwise a second such probe, in an interrupt, changes its target.
 */
bool stk_mips_can_probe(unsigned long address)
{
	struct stk_walker walker = {};
	enum stk_link_flow flow;
	u32 word;

	address += stk_arch_site_size(address);
	/* The kernel refuses what can't be read, or is not aligned. */
	if (!stk_mips_fetch(&walker, address, &word))
		return true;
	flow = stk_mips_flow(word);
	return flow == STK_LINK_NEXT || flow == STK_LINK_BREAKPOINT;
}

static u32 *stk_mips_rule_home(unsigned long address)
{
	return &stk_mips_rules[address / sizeof(u32) % STK_RULE_COUNT];
}

static u32 stk_mips_known_rule(unsigned long address)
{
	u32 rule = READ_ONCE(*stk_mips_rule_home(address));

	return (rule ^ address) & STK_RULE_ADDRESS || address % sizeof(u32) ?
		       0 :
		       rule;
}

bool stk_link_follows_call(struct stk_walker *walker, unsigned long address)
{
	u32 word;

	return stk_mips_known_rule(address) ||
	       (stk_mips_fetch(walker, address - 2 * sizeof(u32), &word) &&
		(word == STK_KPROBE || stk_mips_flow(word) == STK_LINK_CALL));
}

/*
 * The rule of the function that @address returns to, without the address; or 0.
 *
 * Compilers save ra in the top word of a frame, and fp right below it. So the store of ra tells
 * the size even where a kprobe hides the instruction that makes room, which is often the first.
 */
static noinline u32 stk_mips_read_rule(struct stk_walker *walker,
				       unsigned long address)
{
	bool has_kprobe = false, moves_sp = false;
	bool saves_fp = false, sets_fp = false;
	long room = 0, ra = -1, size;
	struct stk_name name = {};
	unsigned long pc;
	u32 word;

	/* While _mcount runs, sp is lower than the frame says. */
	if (!stk_mips_fetch(walker, address - sizeof(u32), &word) ||
	    word == STK_MCOUNT_PUSH ||
	    !stk_symbol_lookup(&name, address - 2 * sizeof(u32)))
		return 0;

	for (pc = name.start; pc < name.start + name.size; pc += sizeof(u32)) {
		struct stk_link_insn insn = {};

		if (!stk_mips_fetch(walker, pc, &word))
			return 0;
		stk_mips_decode_effect(&insn, word);
		has_kprobe |= word == STK_KPROBE;
		sets_fp |= insn.effect == STK_LINK_FP_FROM_SP;
		moves_sp |= insn.effect == STK_LINK_LOSE_SP ||
			    insn.effect == STK_LINK_SP_FROM_FP;
		if (insn.effect == STK_LINK_SP_FROM_SP && !room &&
		    word != STK_MCOUNT_PUSH && insn.offset < 0)
			room = -insn.offset;
		if (insn.effect == STK_LINK_STORE_RA)
			ra = max(ra, insn.offset);
		/* A kprobe may hide the store, or the load. */
		saves_fp |= insn.effect == STK_LINK_STORE_FP ||
			    insn.effect == STK_LINK_LOAD_FP;
	}

	size = ra + sizeof(long);
	if (size & ~STK_RULE_SIZE || (room != size && (room || !has_kprobe)) ||
	    (moves_sp && !sets_fp))
		return 0;
	return size | (sets_fp ? STK_RULE_FROM_FP : 0) |
	       (saves_fp ? STK_RULE_SAVES_FP : 0);
}

static u32 stk_mips_rule(struct stk_walker *walker, unsigned long address)
{
	u32 rule = stk_mips_known_rule(address);

	if (rule)
		return rule;
	rule = stk_mips_read_rule(walker, address);
	/* Another task's stack may be junk, with an address whose module is just being freed. */
	if (rule && stk_link_follows_call(walker, address) &&
	    (walker->hijacks.task == current ||
	     virt_addr_valid((void *)address)))
		WRITE_ONCE(*stk_mips_rule_home(address),
			   (address & STK_RULE_ADDRESS) | rule);
	return rule;
}

bool stk_link_leave(struct stk_walker *walker)
{
	u32 rule = stk_mips_rule(walker, walker->at.pc);
	struct stk_place at = walker->at;

	at.sp = (rule & STK_RULE_FROM_FP ? at.fp : at.sp) +
		(rule & STK_RULE_SIZE);
	if (!rule || !stk_link_load(walker, at.sp - sizeof(long), &at.pc) ||
	    (rule & STK_RULE_SAVES_FP &&
	     !stk_link_load(walker, at.sp - 2 * sizeof(long), &at.fp)))
		return false;
	walker->at = at;
	return true;
}

void stk_arch_init(void)
{
}

void stk_arch_forget_text(unsigned long start, unsigned long size)
{
	unsigned int i;

	for (i = 0; i < STK_RULE_COUNT; i++) {
		unsigned long address = READ_ONCE(stk_mips_rules[i]) &
					STK_RULE_ADDRESS;

		if (address + i * sizeof(u32) - start <= size)
			WRITE_ONCE(stk_mips_rules[i], 0);
	}
}
