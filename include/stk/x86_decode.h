/* SPDX-License-Identifier: GPL-2.0 */
/* Splits an instruction of x86-64 or i386 into its fields. */
#ifndef STK_X86_DECODE_H
#define STK_X86_DECODE_H

#include <linux/string.h>
#include <linux/types.h>

#define STK_X86_MAX_SIZE 15
#define STK_X86_REX_W 8

/* The fields that it lacks are 0. */
struct stk_x86_op {
	__u8 size;
	__u8 map; /* 1 after 0x0f, 2 after 0x0f 0x38, and so on */
	__u8 rex, opcode, modrm, sib;
	bool is_vex; /* or EVEX or XOP */
	bool is_relative; /* the displacement is from the next instruction */
	bool is_64, short_operand, short_address, has_repeat, is_untracked;
	__s64 displacement, immediate;
	/* Padded, so that the size needs only one check, at the end. */
	__u8 code[3 * STK_X86_MAX_SIZE];
};

/*
 * What follows each opcode:
 *	.  nothing		m  ModRM		!  it is invalid
 *	b  a byte		B  ModRM and a byte	p  it is a prefix
 *	z  a word or dword	Z  ModRM and that	v  the same or a qword
 *	w  a word		e  a word and a byte	a  an address
 *	t  ModRM, and for "test" a byte or z
 */
static inline char stk_x86_form(bool has_two_bytes, __u8 opcode)
{
	static const char one_byte[16][17] = {
		"mmmmbz..mmmmbz.!", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.",
		"mmmmbzp.mmmmbzp.", "................", "................",
		"..mmppppzZbB....", "bbbbbbbbbbbbbbbb", "BZ!Bmmmmmmmmmmmm",
		"..........!.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
		"BBw.mmBZe.!!.b.!", "mmmmbb!.mmmmmmmm", "bbbbbbbbzz!b....",
		"p.pp..tt......mm",
	};
	static const char two_bytes[16][17] = {
		"mmmm!.....!.!m.B", "mmmmmmmmmmmmmmmm", "mmmm!!!!mmmmmmmm",
		"......!.!!!!!!!!", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
		"mmmmmmmmmmmmmmmm", "BBBBmmm.!!!!mmmm", "zzzzzzzzzzzzzzzz",
		"mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
		"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
		"mmmmmmmmmmmmmmmm",
	};

	return (has_two_bytes ? two_bytes : one_byte)[opcode / 16][opcode % 16];
}

static inline __s64 stk_x86_take(struct stk_x86_op *op, unsigned int size)
{
	unsigned int spare = 64 - 8 * size, i;
	__u64 value = 0;

	for (i = 0; i < size; i++)
		value |= (__u64)op->code[op->size++] << 8 * i;
	return size ? (__s64)(value << spare) >> spare : 0;
}

static inline void stk_x86_take_prefixes(struct stk_x86_op *op)
{
	for (; op->size < STK_X86_MAX_SIZE; op->size++) {
		__u8 byte = op->code[op->size];
		bool is_rex = op->is_64 && byte >> 4 == 4;

		if (!is_rex && stk_x86_form(false, byte) != 'p')
			return;
		op->rex = is_rex ? byte : 0;
		op->short_operand |= byte == 0x66;
		op->short_address |= byte == 0x67;
		op->has_repeat |= byte == 0xf3;
		op->is_untracked |= byte == 0x3e;
	}
}

/* Returns the size of the rest of a VEX, EVEX or XOP prefix, or 0. */
static inline unsigned int stk_x86_vex_size(const struct stk_x86_op *op,
					    __u8 first)
{
	__u8 next = op->code[op->size];

	if (first == 0x8f)
		return (next & 0x1f) >= 8 ? 2 : 0;
	if (!op->is_64 && next >> 6 != 3)
		return 0;
	return first == 0xc5 ? 1 : first == 0xc4 ? 2 : first == 0x62 ? 3 : 0;
}

/* Returns the opcode's form, as in the tables. */
static inline char stk_x86_take_opcode(struct stk_x86_op *op)
{
	__u8 first = stk_x86_take(op, 1), next = op->code[op->size];
	unsigned int vex = stk_x86_vex_size(op, first);

	if (vex) {
		op->is_vex = true;
		op->map = vex == 1 ? 1 : next & (vex == 2 ? 0x1f : 7);
		op->size += vex;
	} else if (first == 0x0f) {
		op->map = next == 0x38 ? 2 : next == 0x3a ? 3 : 1;
		op->size += op->map > 1;
	} else {
		op->opcode = first;
		/* That is APX's prefix. */
		return first == 0xd5 ? '!' : stk_x86_form(false, first);
	}
	op->opcode = stk_x86_take(op, 1);
	if (op->map == 1 && vex && op->opcode >> 2 == 0x78 >> 2)
		return 'm';
	if (op->map == 1)
		return stk_x86_form(true, op->opcode);
	return op->map <= 9 ? "!!mB!mm!Bm"[op->map] : '!';
}

static inline void stk_x86_take_modrm(struct stk_x86_op *op)
{
	unsigned int mod, base;

	op->modrm = stk_x86_take(op, 1);
	mod = op->modrm >> 6;
	base = op->modrm & 7;
	if (mod == 3)
		return;
	if (base == 4) {
		op->sib = stk_x86_take(op, 1);
		base = op->sib & 7;
	}
	if (mod || base == 5)
		op->displacement = stk_x86_take(op, mod == 1 ? 1 : 4);
	op->is_relative = op->is_64 && (op->modrm & 0xc7) == 5;
}

static inline unsigned int stk_x86_immediate_size(const struct stk_x86_op *op,
						  char form)
{
	bool is_wide = op->rex & STK_X86_REX_W;
	unsigned int z = op->short_operand && !is_wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'z':
	case 'Z':
		return z;
	case 'v':
		return is_wide ? 8 : z;
	case 'a':
		return op->is_64 && !op->short_address ? 8 : 4;
	case 't':
		return op->modrm & 0x30 ? 0 : op->opcode & 1 ? z : 1;
	default:
		return 0;
	}
}

/* False if the @size bytes at @code don't begin with an instruction that is known. */
static inline bool stk_x86_decode(struct stk_x86_op *op, const __u8 *code,
				  size_t size, bool is_64)
{
	char form;

	memset(op, 0, sizeof(*op));
	op->is_64 = is_64;
	if (size > STK_X86_MAX_SIZE)
		size = STK_X86_MAX_SIZE;
	memcpy(op->code, code, size);
	stk_x86_take_prefixes(op);
	form = stk_x86_take_opcode(op);
	if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
		stk_x86_take_modrm(op);
	op->immediate = stk_x86_take(op, stk_x86_immediate_size(op, form));
	return form != '!' && op->size <= size && (is_64 || !op->short_address);
}

#endif /* STK_X86_DECODE_H */
