// SPDX-License-Identifier: GPL-2.0
/* 32-bit ARM: corrects EXIDX at an instruction that may be outside its function's body. */
#include <endian.h>

#include "elf/symbols.h"
#include "unwind/unwind.h"

#define SAMPLE_WORDS 64

static bool read_code(const void *object, u32 address, u32 *code)
{
	/* A segment may end with an instruction of two bytes. */
	*code = 0;
	if (!object_read(object, address, code, sizeof(*code)) &&
	    !object_read(object, address, code, sizeof(u16)))
		return false;
	*code = le32toh(*code);
	return true;
}

/* Without a symbol: most words of A32 begin with the condition "always", and few of Thumb. */
static bool is_thumb(struct object *object, u64 pc)
{
	const struct elf_symbol *symbol = symbols_find(object, pc);
	u32 words[SAMPLE_WORDS];
	size_t i, always = 0;

	if (symbol)
		return symbol->is_thumb;
	if (pc & 2)
		return true;
	/* Half of them may lie beyond the segment. */
	if (!object_read(object, pc - sizeof(words) / 2, words,
			 sizeof(words)) &&
	    !object_read(object, pc - sizeof(words), words, sizeof(words)) &&
	    !object_read(object, pc, words, sizeof(words)))
		return false;
	for (i = 0; i < SAMPLE_WORDS; i++)
		always += le32toh(words[i]) >> 28 == STK_ARM_ALWAYS;
	return always < SAMPLE_WORDS / 3;
}

bool arm_code_find(struct rule *rule, struct object *object, u64 pc)
{
	struct stk_arm_code code = { read_code, object, is_thumb(object, pc) };
	bool has_table = exidx_find(rule, object, pc);
	struct stk_arm_ahead ahead;
	enum stk_arm_place place;
	unsigned int reg;

	/* A signal's trampoline ends with a system call that does not return. */
	if (rule->is_signal)
		return true;
	place = stk_arm_look_ahead(&ahead, &code, pc);
	if (place == STK_ARM_IN_BODY) {
		rule->body = ahead.body;
		return has_table;
	}

	rule->kind = RULE_NONE;
	rule->program.size = 0;
	if (place == STK_ARM_LOST)
		return true;
	cfi_begin(rule, ahead.sp.base, ahead.sp.offset, STK_ARM_LR);
	for (reg = 0; reg <= STK_ARM_LR; reg++) {
		if (ahead.loaded >> reg & 1)
			cfi_add_saved(rule, reg,
				      (s64)ahead.at[reg] - ahead.sp.offset);
	}
	return true;
}
