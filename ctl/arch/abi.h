/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Describes an architecture: its registers, its instructions and its calling convention.
 * Each has a file here, with a struct abi that abi.c lists.
 */
#ifndef STKCTL_ARCH_ABI_H
#define STKCTL_ARCH_ABI_H

#include "util/util.h"

struct frame_state;
struct insn;

/* How a kernel's functions take integers and return them. Zeroed if that is not known. */
struct convention {
	u8 nr_arguments;
	u8 arguments[8]; /* their registers */
	u8 nr_hooked; /* a kprobe has the registers below this */
	u8 largest_result; /* bytes of a struct that come back in registers; 0 for two words */
	bool structs_in_memory; /* none does, however small */
	bool has_result_register; /* for the address of a larger one */
	bool odd_result_varies; /* a small struct with rules of its own may go either way */
	bool large_by_address; /* a value of more than two words */
	bool splits; /* a value may lie partly in registers, and partly on the stack */
	bool backfills; /* registers that a value on the stack leaves over are used */
	bool packs_registers; /* a value of two words may begin in an odd one */
	bool has_home_words; /* the stack also has room for the words in registers */
	bool hooks_read_stack;
};

/* Registers have DWARF's numbers. */
struct abi {
	u16 machine; /* EM_* */
	bool shares_machine; /* with an ABI whose words have another size */
	const char *kernels[2]; /* patterns for uname(), under any personality */
	u8 word; /* in bytes */
	u8 sp, fp;
	u8 link; /* 0 if calls push their return address */
	u8 pushed; /* the bytes that they push */
	u8 pc; /* its number in expressions */
	u8 nr_regs; /* those from here on are of no use in unwinding */
	u8 insn_unit; /* instructions that can be decoded are aligned to this */
	u8 thumb_bit; /* in a pointer to code, and no part of the address */
	u8 entry_padding; /* bytes that DWARF may leave out at a function's start */
	u16 relative_reloc; /* the relocation that adds the load address */
	u16 signal_regs; /* their offset in a signal's frame, if the vDSO has no CFI */
	bool has_exidx; /* ARM's tables, and no chain of frame pointers */
	bool lacks_fp_chain; /* fp does not point at the caller's, with the return address next */
	bool joins_delay_slots; /* @decode does, so it can't say where a probe may go */
	struct convention convention;

	/* Decodes the start of the @size bytes of @code, at @pc. False if it is not known. */
	bool (*decode)(const struct abi *abi, struct insn *insn, const u8 *code,
		       size_t size, u64 pc);
	/* Applies @insn to all of @frame but its pc. Any of these three may be NULL. */
	void (*follow)(const struct abi *abi, struct frame_state *frame,
		       const struct insn *insn);
	/* Whether a function with a frame pointer, or a thunk, may begin here. @size is not 0. */
	bool (*is_prologue)(const struct abi *abi, const u8 *code, size_t size,
			    u64 pc);
};

extern const struct abi abi_x86_64, abi_i386, abi_arm64, abi_arm;
extern const struct abi abi_mips, abi_riscv64;

/* What a convention needs to know of a type. */
struct abi_value {
	u64 size;
	u64 alignment; /* 0 for what has rules of its own */
	bool has_members;
};

/* The words of the arguments that hold a parameter, or its address. */
struct abi_words {
	u64 first;
	u64 count;
	bool by_address;
};

/* How far a function's parameters have been placed. */
struct abi_layout {
	const struct abi *abi;
	u64 next; /* word */
	u64 next_on_stack; /* for a convention that backfills */
	bool is_unsure;
};

/* For STK_ABI_*. NULL if it is not known. */
const struct abi *abi_of(u32 id);

/* For an ELF machine, or the running kernel. Of one that is not known, only @word is set. */
const struct abi *abi_of_machine(u32 machine, u32 word);
const struct abi *abi_of_kernel(u32 word);

/* Which word of the arguments comes in the register of DWARF's @number, or -1. */
int abi_argument_in(const struct abi *abi, u64 number);

/* Begins @layout. Returns whether @result comes back in a general register. */
bool abi_place_result(struct abi_layout *layout, const struct abi *abi,
		      struct abi_value result);

/* Places the next parameter. False if the rules for it are not known. */
bool abi_place_parameter(struct abi_layout *layout, struct abi_value parameter,
			 struct abi_words *words);

#endif /* STKCTL_ARCH_ABI_H */
