// SPDX-License-Identifier: GPL-2.0
/* Lists the architectures, and applies their calling conventions. */
#include <fnmatch.h>
#include <sys/utsname.h>

#include "arch/abi.h"

#include <stk/record.h>

static const struct abi *const abis[] = {
	[STK_ABI_X86_64] = &abi_x86_64, [STK_ABI_I386] = &abi_i386,
	[STK_ABI_ARM64] = &abi_arm64,	[STK_ABI_ARM] = &abi_arm,
	[STK_ABI_MIPS] = &abi_mips,	[STK_ABI_RISCV64] = &abi_riscv64,
};

static const struct abi unknown_32 = { .word = 4 }, unknown_64 = { .word = 8 };

const struct abi *abi_of(u32 id)
{
	return id < ARRAY_SIZE(abis) ? abis[id] : NULL;
}

const struct abi *abi_of_machine(u32 machine, u32 word)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(abis); i++) {
		if (abis[i] && abis[i]->machine == machine &&
		    (!abis[i]->shares_machine || abis[i]->word == word))
			return abis[i];
	}
	return word == 8 ? &unknown_64 : &unknown_32;
}

const struct abi *abi_of_kernel(u32 word)
{
	struct utsname names = {};
	size_t i, j;

	uname(&names);
	for (i = 0; i < ARRAY_SIZE(abis); i++) {
		for (j = 0; abis[i] && j < ARRAY_SIZE(abis[i]->kernels); j++) {
			if (abis[i]->word == word && abis[i]->kernels[j] &&
			    !fnmatch(abis[i]->kernels[j], names.machine, 0))
				return abis[i];
		}
	}
	return word == 8 ? &unknown_64 : &unknown_32;
}

int abi_argument_in(const struct abi *abi, u64 number)
{
	int i;

	for (i = 0; i < abi->convention.nr_arguments; i++) {
		if (number == abi->convention.arguments[i])
			return i;
	}
	return -1;
}

/* Returns the first of @count words. */
static u64 take_words(struct abi_layout *layout, u64 count, bool in_pair)
{
	const struct convention *rules = &layout->abi->convention;
	u64 *next = &layout->next, registers = rules->nr_arguments;

	if (rules->backfills) {
		if (count > 2 || *next + count > registers)
			next = &layout->next_on_stack;
		else
			in_pair = false;
	}
	if (in_pair && !(rules->packs_registers && *next < registers))
		*next = ALIGN(*next, 2);
	if (!rules->splits && *next + count > registers)
		*next = max_u64(*next, registers);
	*next += count;
	return *next - count;
}

bool abi_place_result(struct abi_layout *layout, const struct abi *abi,
		      struct abi_value result)
{
	const struct convention *rules = &abi->convention;
	bool in_memory = result.has_members &&
			 (rules->structs_in_memory ||
			  result.size >
				  (rules->largest_result ?: 2U * abi->word));
	bool is_odd = result.size && !result.alignment;

	*layout = (struct abi_layout){ abi, 0, rules->nr_arguments,
				       !rules->nr_arguments };
	/* The caller says where, in a first argument. */
	if (in_memory && !rules->has_result_register)
		layout->next++;
	else if (is_odd && result.has_members)
		layout->is_unsure |= rules->odd_result_varies;
	return !in_memory && !is_odd;
}

bool abi_place_parameter(struct abi_layout *layout, struct abi_value parameter,
			 struct abi_words *words)
{
	u64 word = layout->abi->word,
	    count = ALIGN(parameter.size, word) / word;

	layout->is_unsure |= !parameter.alignment;
	if (layout->is_unsure)
		return false;
	words->by_address = layout->abi->convention.large_by_address &&
			    count > 2;
	words->count = words->by_address ? 1 : count;
	words->first = take_words(layout, words->count,
				  !words->by_address &&
					  parameter.alignment > word);
	return true;
}
