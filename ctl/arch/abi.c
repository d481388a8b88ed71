// SPDX-License-Identifier: GPL-2.0
/* The calling conventions of x86-64, arm64 and 32-bit ARM, for integers. */
#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/abi.h"

static const u8 x86_registers[] = { 5, 4, 1, 2, 8, 9 };

struct abi abi_of_kernel(u32 word)
{
	struct abi abi = { EM_NONE, word };
	struct utsname names;

	/* The name alone may be that of a 32-bit personality. */
	if (uname(&names))
		return abi;
	if (strstr(names.machine, "86"))
		abi.machine = word == 8 ? EM_X86_64 : EM_386;
	else if (!strncmp(names.machine, "arm", 3) ||
		 !strcmp(names.machine, "aarch64"))
		abi.machine = word == 8 ? EM_AARCH64 : EM_ARM;
	return abi;
}

static u64 registers_of(struct abi abi)
{
	if (abi.machine == EM_X86_64)
		return ARRAY_SIZE(x86_registers);
	if (abi.machine == EM_AARCH64)
		return 8;
	return abi.machine == EM_ARM ? 4 : 0;
}

int abi_argument_in(struct abi abi, u64 number)
{
	u64 i;

	for (i = 0; i < registers_of(abi); i++) {
		if (number == (abi.machine == EM_X86_64 ? x86_registers[i] : i))
			return i;
	}
	return -1;
}

bool abi_has_register(struct abi abi, u64 number)
{
	return registers_of(abi) &&
	       number < (abi.machine == EM_AARCH64 ? 32 : 16);
}

int abi_first_on_stack(struct abi abi)
{
	return abi.machine == EM_X86_64 ? (int)registers_of(abi) : -1;
}

bool abi_has_argument(struct abi abi, u64 word)
{
	return word < registers_of(abi) || abi_first_on_stack(abi) >= 0;
}

/* Returns the first of @count words. */
static u64 take_words(struct abi_layout *layout, u64 count, bool in_pair)
{
	u64 *next = &layout->next, registers = registers_of(layout->abi);

	if (layout->abi.machine == EM_X86_64) {
		if (count > 2 || *next + count > registers)
			next = &layout->next_on_stack;
		else
			in_pair = false;
	}
	if (in_pair)
		*next = ALIGN(*next, 2);
	/* Only 32-bit ARM splits a value between registers and the stack. */
	if (layout->abi.machine == EM_AARCH64 && *next + count > registers)
		*next = max_u64(*next, registers);
	*next += count;
	return *next - count;
}

bool abi_place_result(struct abi_layout *layout, struct abi abi,
		      struct abi_value result)
{
	u64 most = abi.machine == EM_ARM ? abi.word : 2 * abi.word;
	bool in_memory = result.has_members && result.size > most;
	bool is_odd = result.size && !result.alignment;

	*layout = (struct abi_layout){ abi, 0, registers_of(abi),
				       !registers_of(abi) };
	/* The caller says where, in a first argument; arm64 has a register for it. */
	if (in_memory && abi.machine != EM_AARCH64)
		layout->next++;
	else if (is_odd && result.has_members)
		layout->is_unsure |= abi.machine == EM_X86_64;
	return !in_memory && !is_odd;
}

bool abi_place_parameter(struct abi_layout *layout, struct abi_value parameter,
			 struct abi_words *words)
{
	u64 word = layout->abi.word, count = ALIGN(parameter.size, word) / word;

	layout->is_unsure |= !parameter.alignment;
	if (layout->is_unsure)
		return false;
	words->by_address = layout->abi.machine == EM_AARCH64 && count > 2;
	words->count = words->by_address ? 1 : count;
	words->first = take_words(layout, words->count,
				  !words->by_address &&
					  parameter.alignment > word);
	return true;
}
