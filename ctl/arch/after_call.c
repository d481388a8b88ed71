// SPDX-License-Identifier: GPL-2.0
/* The calls that compilers put in a kernel, as far as their last bytes tell. */
#include <elf.h>
#include <endian.h>

#include "arch/after_call.h"

/* Of an instruction with one byte of opcode, and then these two. */
static int x86_length(u8 modrm, u8 sib)
{
	int mode = modrm >> 6, base = modrm & 7, length = 2;

	if (mode == 3)
		return length;
	if (base == 4) {
		base = sib & 7;
		length++;
	}
	if (mode == 1)
		return length + 1;
	return mode == 2 || base == 5 ? length + 4 : length;
}

/* call with a distance, or through a register or memory */
static bool x86_calls(const u8 *code)
{
	int i;

	for (i = 1; i < CALL_BYTES - 1; i++) {
		if (code[i] == 0xff && (code[i + 1] & 0x38) == 0x10 &&
		    i + x86_length(code[i + 1], code[(i + 2) % CALL_BYTES]) ==
			    CALL_BYTES)
			return true;
	}
	return code[CALL_BYTES - 5] == 0xe8;
}

/* bl and blx, also in Thumb-2; before ARMv5, a jump behind "mov lr, pc" */
static bool arm_calls(u32 before, u32 last)
{
	return (last & 0x0f000000) == 0x0b000000 ||
	       (last & 0x0ffffff0) == 0x012fff30 ||
	       (last & 0xc000f800) == 0xc000f000 ||
	       (last & 0xff870000) == 0x47800000 || before == 0xe1a0e00f;
}

bool may_end_with_call(u16 elf_machine, bool is_big_endian, const u8 *code)
{
	u32 words[CALL_BYTES / sizeof(u32)], before, last;

	memcpy(words, code, sizeof(words));
	before = is_big_endian ? be32toh(words[0]) : le32toh(words[0]);
	last = le32toh(words[1]);

	switch (elf_machine) {
	case EM_386:
	case EM_X86_64:
		return x86_calls(code);
	case EM_ARM:
		return is_big_endian || arm_calls(before, last);
	case EM_AARCH64: /* bl and blr */
		return last >> 26 == 0x25 || (last & 0xfffffc1f) == 0xd63f0000;
	case EM_MIPS: /* jal and jalr, with their delay slot */
		return before >> 26 == 3 || (before & 0xfc00003f) == 9;
	default:
		return true;
	}
}
