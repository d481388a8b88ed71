/* SPDX-License-Identifier: GPL-2.0 */
/* Steps from a frame to its caller, over the words that the module has kept. */
#ifndef STKCTL_UNWIND_UNWIND_H
#define STKCTL_UNWIND_UNWIND_H

#include "arch/abi.h"
#include "elf/object.h"

#include <stk/arm_ahead.h>

/* arm64's x0 to x30 and sp; x86's return address is 16. */
#define NR_REGS 32

/* A register's value is loaded only if it is needed, which is rare. */
struct regs {
	u64 values[NR_REGS];
	u32 known;
	u32 saved; /* the value is the address that it was saved at */
};

struct unwinder {
	const struct abi *abi;
	u64 pc;
	bool is_return; /* so the call is in the byte before */
	struct regs regs;
	bool hit_hole; /* a word was needed from a page that was not in memory */
	bool is_sorted; /* @words are known to be in order of address */
	const struct stk_word *words; /* the event's own, or @sorted */
	size_t nr_words;
	struct buf sorted;
};

enum rule_kind {
	RULE_NONE, /* nothing is known, so the stack is cut here */
	RULE_OUTERMOST,
	RULE_DWARF,
	RULE_EXIDX,
	RULE_FRAME_SIZE, /* from a language runtime */
	RULE_LINK, /* no frame yet: the link register has the caller */
	RULE_FRAME_POINTER,
	RULE_SIGNAL_REGS, /* all are in the frame, in order, and then the pc */
};

/* How to step from one instruction. */
struct rule {
	enum rule_kind kind;
	bool is_signal; /* the caller was interrupted, and made no call */
	bool is_intricate; /* DWARF: it takes more than offsets from the CFA */
	u32 number; /* DWARF: the return address's register. Or the frame's size. */
	/* EXIDX: what is left of the prologue; zeroed at a return address. */
	struct stk_arm_body body;
	struct buf program; /* as the kind has it */
};

/* @unwinder is zeroed, or has been used before. */
void unwind_begin(struct unwinder *unwinder, const struct abi *abi,
		  const struct event *event);
/* Whether there is a caller to be found. The registers are then its. */
bool unwind_step(struct unwinder *unwinder, const struct rule *rule);

/* Fills in the zeroed @rule for @pc, an address of the loaded @object. */
void rule_find(struct rule *rule, const struct abi *abi, struct object *object,
	       u64 pc, bool is_return);

/* For the kinds of rule. A value that the module has dropped can't be had. */
bool unwind_load(struct unwinder *unwinder, u64 address, u64 *value);
bool unwind_get(struct unwinder *unwinder, const struct regs *regs,
		unsigned int reg, u64 *value);

static inline void regs_set(struct regs *regs, unsigned int reg, u64 value,
			    bool is_address)
{
	regs->values[reg] = value;
	regs->known |= 1U << reg;
	regs->saved = (regs->saved & ~(1U << reg)) | (u32)is_address << reg;
}

bool cfi_find(struct rule *rule, const struct abi *abi, struct object *object,
	      u64 address);
/* Make a rule by hand: the CFA is @base plus @offset, and @reg is at it plus @offset. */
void cfi_begin(struct rule *rule, unsigned int base, s64 offset,
	       unsigned int link);
void cfi_add_saved(struct rule *rule, unsigned int reg, s64 offset);
bool arm_code_find(struct rule *rule, struct object *object, u64 pc);
bool arm64_code_find(struct rule *rule, const struct object *object, u64 pc);
bool no_tables_find(struct rule *rule, const struct abi *abi,
		    struct object *object, u64 pc, bool is_return);
bool cfi_step(struct unwinder *unwinder, const struct rule *rule);
bool exidx_find(struct rule *rule, struct object *object, u64 address);
bool exidx_step(struct unwinder *unwinder, const struct rule *rule);

#endif /* STKCTL_UNWIND_UNWIND_H */
