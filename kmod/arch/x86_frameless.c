// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 with frame pointers: in a prologue, at a return, and in most assembly code, bp is still
 * the caller's. The return address is then on top of the stack. Elsewhere that word may be left
 * from an older call, so the function's instructions decide whether to believe it.
 */

#include "arch/nofault.h"
#include "arch/x86_frameless.h"
#include "base/kallsyms.h"

#define STK_MOV_SP_TO_BP 0x4889e5
#define STK_POP_BP 0x5d
#define STK_LEAVE 0xc9
#define STK_RET 0xc3
#define STK_CALL 0xe8
#define STK_JMP 0xe9
#define STK_MAX_CALL 7 /* bytes, without a prefix */

/* Whether the code from @start up to @ip sets up a frame. True if it can't be read. */
static bool stk_x86_sets_frame(unsigned long start, unsigned long ip)
{
	u32 latest = 0;
	u8 code[64];

	while (start < ip) {
		size_t size = min(ip - start, sizeof(code)), i;

		if (!stk_read_kernel(code, start, size))
			return true;
		for (i = 0; i < size; i++) {
			latest = (latest << 8 | code[i]) & 0xffffff;
			if (latest == STK_MOV_SP_TO_BP)
				return true;
		}
		start += size;
	}
	return false;
}

/* With return thunks, a return is a jump. */
static bool stk_x86_returns_at(unsigned long ip)
{
	u8 code[2];

	return stk_read_kernel(code, ip - 1, sizeof(code)) &&
	       (code[1] == STK_RET ||
		(code[1] == STK_JMP &&
		 (code[0] == STK_POP_BP || code[0] == STK_LEAVE)));
}

static bool stk_x86_follows_call(unsigned long address)
{
	u8 code[STK_MAX_CALL];
	int i;

	if (!stk_read_kernel(code, address - sizeof(code), sizeof(code)))
		return false;
	/* An indirect call is 0xff, and then a 2 in the middle bits of the next byte. */
	for (i = 0; i + 1 < STK_MAX_CALL; i++) {
		if (code[i] == 0xff && (code[i + 1] & 0x38) == 0x10)
			return true;
	}
	return code[STK_MAX_CALL - 5] == STK_CALL;
}

void stk_x86_add_frameless(struct stk_frames *frames,
			   const struct pt_regs *regs)
{
	struct stk_name name = {};
	unsigned long top[2], caller;

	/* A cold part runs in the frame that its function has set up. */
	if (regs->sp == regs->bp || !stk_symbol_lookup(&name, regs->ip) ||
	    (!stk_x86_returns_at(regs->ip) &&
	     (strstr(name.function, ".cold") ||
	      stk_x86_sets_frame(name.start, regs->ip))) ||
	    !stk_read_kernel(top, regs->sp, sizeof(top)))
		return;
	/* bp may have been pushed already. */
	caller = top[0] == regs->bp ? top[1] : top[0];
	if (stk_symbol_lookup(&name, caller) && stk_x86_follows_call(caller))
		stk_frames_add(frames, caller, false);
}
