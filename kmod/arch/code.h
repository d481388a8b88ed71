/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the calls in a copy of a function's code. This touches nothing of the
 * kernel, so the unit tests run it on the code of every architecture.
 */
#ifndef STK_ARCH_CODE_H
#define STK_ARCH_CODE_H

#include <linux/types.h>

/* A decoder may read this many bytes from any place in a function or a stub. */
#define STK_CODE_WINDOW 32

#define STK_NO_REGISTER 0xff

enum stk_flow {
	STK_FLOW_NONE, /* it names no other code */
	STK_FLOW_CALL, /* to @target */
	STK_FLOW_JUMP,
	STK_FLOW_CALL_POINTER, /* to @pointer */
	STK_FLOW_JUMP_POINTER,
	STK_FLOW_ADDRESS, /* it computes @target, which may be for a later call */
	STK_FLOW_BREAKPOINT, /* as of a kprobe */
	STK_FLOW_INVALID, /* not even its size is known */
};

/* @base + (@index << @shift) + @offset, or the word there. Registers have DWARF's numbers. */
struct stk_pointer {
	unsigned long offset;
	u8 base, index, shift;
	bool loads;
};

struct stk_insn {
	unsigned long address;
	unsigned long target;
	struct stk_pointer pointer;
	/* An earlier instruction, after which @pointer has its value already; or 0. */
	unsigned long stand_in;
	enum stk_flow flow;
	u8 size;
	bool goes_on; /* the next instruction can follow it, maybe after a call */
	bool is_sure; /* it is known to be an instruction, and not data */
	bool is_fragile; /* some kernels accept a kprobe on it, and then go wrong */
};

struct stk_mips_decoder {
	u32 values[32]; /* the constant that each register last got */
	u32 known; /* bit n: register n is sure to hold that still */
	u32 written; /* the same: it has changed since @plain */
	u32 plain; /* the last instruction that can have a probe, and must run before this; or 0 */
	bool has_branched;
};

/* What a decoder remembers from one instruction to the next. */
union stk_decoder {
	struct {
		unsigned long compared_at; /* where a switch's bound was tested */
		u32 cases;
		u8 in_it; /* instructions that are left of a Thumb IT block */
		bool has_linked; /* the last instruction set lr */
	} arm;
	struct stk_mips_decoder mips32; /* the compiler defines "mips" */
	bool x86_has_ended; /* the last instruction does not go on */
};

struct stk_code {
	const struct stk_isa *isa;
	unsigned long start;
	u32 size;
	u8 *bytes; /* STK_CODE_WINDOW more than @size */
	u8 *marks; /* @size of them, zeroed at first */
	u32 fragile_tail; /* this many bytes at the end are read as code, but may be data */
	/* The rest is the sweep's. */
	struct stk_insn insn;
	union stk_decoder decoder;
	unsigned long block; /* where the run that holds @insn begins */
	bool has_new_marks;
};

struct stk_isa {
	/* Fills in @code->insn, which has its address, and is otherwise a plain one. */
	void (*decode)(struct stk_code *code, const u8 *bytes);
	/*
	 * Whether @bytes are a stub that only passes a call on, such as a veneer, an
	 * entry of a PLT or a retpoline. @insn has its address, and gets the jump.
	 * NULL if there are none.
	 */
	bool (*stub)(struct stk_insn *insn, const u8 *bytes);
	/* Puts back what a kprobe has saved of the instruction at @bytes. */
	void (*restore)(u8 *bytes, u32 opcode);
	/*
	 * The load and the store of an atomic loop, as a little-endian word under @mask. A trap between
	 * them fails the store for ever. Zeroed if there are none, or if kprobes refuse that place.
	 */
	struct {
		u32 mask, load, store;
	} exclusive;
	u8 jump_size; /* of an optimised kprobe, if it can cover several instructions */
	bool has_data; /* the compiler puts it between instructions */
	/* Where a call has no kprobe, one on the instruction before it serves as well. */
	bool probes_before;
};

extern const struct stk_isa stk_isa_arm, stk_isa_arm64, stk_isa_i386,
	stk_isa_mips, stk_isa_mipsel, stk_isa_riscv64, stk_isa_thumb,
	stk_isa_x86_64;

/* Tells code from data, and finds the targets of jumps. Again after @bytes change. */
void stk_code_map(struct stk_code *code);

/* Then these put each instruction in @code->insn in turn. */
void stk_code_rewind(struct stk_code *code);
bool stk_code_next(struct stk_code *code);

#define stk_code_for_each(code) \
	for (stk_code_rewind(code); stk_code_next(code);)

static inline bool stk_code_has(const struct stk_code *code,
				unsigned long address)
{
	return address - code->start < code->size;
}

/* The rest is for decoders. An address may lie outside the function. */
void stk_code_mark_data(struct stk_code *code, unsigned long address, u32 size);
void stk_code_mark_target(struct stk_code *code, unsigned long address);
bool stk_code_is_target(const struct stk_code *code, unsigned long address);

/* The low @bits of @value, as a signed number. */
static inline long stk_code_signed(u32 value, unsigned int bits)
{
	return (s32)(value << (32 - bits)) >> (32 - bits);
}

static inline u32 stk_code_le16(const u8 *bytes)
{
	return bytes[0] | bytes[1] << 8;
}

static inline u32 stk_code_le32(const u8 *bytes)
{
	return stk_code_le16(bytes) | stk_code_le16(bytes + 2) << 16;
}

static inline void stk_code_put_le(u8 *bytes, u32 value, unsigned int size)
{
	for (; size--; value >>= 8)
		*bytes++ = value;
}

/* These two return true. A jump ends the flow, so a decoder then undoes that if it has a condition. */
static inline bool stk_insn_branch(struct stk_insn *insn, bool is_call,
				   unsigned long target)
{
	insn->flow = is_call ? STK_FLOW_CALL : STK_FLOW_JUMP;
	insn->goes_on = is_call;
	insn->target = target;
	return true;
}

static inline bool stk_insn_through(struct stk_insn *insn, bool is_call,
				    u8 base)
{
	insn->flow = is_call ? STK_FLOW_CALL_POINTER : STK_FLOW_JUMP_POINTER;
	insn->goes_on = is_call;
	insn->pointer = (struct stk_pointer){ .base = base,
					      .index = STK_NO_REGISTER };
	return true;
}

/* A stub's jump through the word at @address. */
static inline bool stk_insn_through_word(struct stk_insn *insn,
					 unsigned long address)
{
	stk_insn_through(insn, false, STK_NO_REGISTER);
	insn->pointer.offset = address;
	insn->pointer.loads = true;
	return true;
}

#endif /* STK_ARCH_CODE_H */
