// SPDX-License-Identifier: GPL-2.0
/* What a program can read: registers, fields, and memory without a fault. */

#include <linux/string.h>

#include "arch/arch.h"
#include "arch/nofault.h"
#include "arch/user.h"
#include "compat/memory.h"
#include "program/read.h"

/* Text is read in pieces that never cross a page, and seldom far past its end. */
#define STK_STRING_PIECE 64

union stk_number {
	u8 byte;
	u16 half;
	u32 word;
	u64 whole;
};

static u64 stk_number_of(const union stk_number *number, unsigned int size)
{
	if (size == sizeof(u64))
		return number->whole;
	if (size == sizeof(u32))
		return number->word;
	return size == sizeof(u16) ? number->half : number->byte;
}

static bool stk_read_memory(void *to, u64 address, size_t size)
{
	if (address > ULONG_MAX - size)
		return false;
	if (address >= TASK_SIZE_MAX)
		return __stk_read_kernel(to, address, size);
	return current->mm &&
	       stk_arch_user_read(to,
				  (const void __user *)(unsigned long)address,
				  size);
}

bool stk_read_number(u64 address, unsigned int size, u64 *value)
{
	union stk_number number;

	if (!stk_read_memory(&number, address, size))
		return false;
	*value = stk_number_of(&number, size);
	return true;
}

bool stk_read_field(const struct stk_origin *origin, u64 offset,
		    unsigned int size, u64 *value)
{
	union stk_number number;

	if (offset + size > origin->raw_size)
		return false;
	memcpy(&number, origin->raw + offset,
	       min_t(size_t, size, sizeof(number)));
	*value = stk_number_of(&number, size);
	return true;
}

static noinline bool stk_read_user_register(const struct stk_origin *origin,
					    const struct stk_op *op, u64 *value)
{
	bool at_return = origin->address;
	struct stk_user_regs regs;
	int index = op->value;

	/* An application's event is a system call, whose registers tell nothing. */
	if (origin->raw || at_return != (op->code == STK_OP_RETVAL))
		return false;
	if (at_return)
		regs = *origin->user;
	else if (!stk_arch_user_regs(&regs, current))
		return false;
	if (op->code == STK_OP_ARGUMENT)
		index = stk_argument_register(regs.abi, op->value);
	if (index < 0)
		return stk_read_number(regs.sp + stk_argument_offset(regs.abi,
								     op->value),
				       stk_word_size(regs.abi), value);
	if (regs.abi == STK_ABI_ARM64 && index == regs.count)
		*value = regs.sp;
	else if (index < regs.count)
		*value = stk_word_size(regs.abi) == sizeof(u32) ?
				 (u32)regs.values[index] :
				 regs.values[index];
	else
		return false;
	return true;
}

bool stk_read_register(const struct stk_origin *origin, const struct stk_op *op,
		       u64 *value)
{
	enum stk_origin_kind kind = origin->kind;
	unsigned long word = 0;
	bool found;

	if (kind == STK_AT_USER)
		return stk_read_user_register(origin, op, value);
	if (op->code == STK_OP_ARGUMENT) {
		found = (kind == STK_AT_FTRACE || kind == STK_AT_ENTRY) &&
			stk_arch_stack_argument(origin, op->value, &word);
	} else if (op->code == STK_OP_REGISTER) {
		found = (kind == STK_AT_ENTRY || kind == STK_AT_INSTRUCTION) &&
			stk_arch_register(origin->regs, op->value, &word);
	} else {
		found = kind == STK_AT_RETURN;
		word = found ? regs_return_value(origin->regs) : 0;
	}
	*value = word;
	return found;
}

void stk_string_set(struct stk_string *string, const char *text,
		    unsigned int size)
{
	unsigned int length = strnlen(text, size);

	string->cut = length >= STK_MAX_STRING;
	string->length = min_t(unsigned int, length, STK_MAX_STRING - 1);
	memcpy(string->text, text, string->length);
	string->text[string->length] = '\0';
}

/* A __data_loc has the length in its upper half, and the offset in its lower. */
bool stk_read_field_string(const struct stk_origin *origin,
			   const struct stk_op *op, struct stk_string *string)
{
	u64 offset = op->value, size = op->size, place;

	if (op->code == STK_OP_FIELD_DYNAMIC) {
		if (!stk_read_field(origin, offset, sizeof(u32), &place))
			return false;
		size = place >> 16;
		offset = (u16)place + (op->flags & STK_OP_F_RELATIVE ?
					       offset + sizeof(u32) :
					       0);
	} else if (!size && offset < origin->raw_size) {
		size = origin->raw_size - offset;
	}
	if (!origin->raw || offset + size > origin->raw_size)
		return false;
	stk_string_set(string, origin->raw + offset, size);
	return true;
}

bool stk_read_string(u64 address, unsigned int size, struct stk_string *string)
{
	unsigned int most = size && size < STK_MAX_STRING ? size :
							    STK_MAX_STRING,
		     done = 0;
	bool ended = false;

	while (!ended && done < most) {
		unsigned int piece =
			min(most - done,
			    STK_STRING_PIECE -
				    (u32)(address + done) % STK_STRING_PIECE);
		unsigned int length;

		if (!stk_read_memory(string->text + done, address + done,
				     piece))
			return false;
		length = strnlen(string->text + done, piece);
		ended = length < piece;
		done += length;
	}
	string->cut = done == STK_MAX_STRING;
	string->length = done - string->cut;
	string->text[string->length] = '\0';
	return true;
}
