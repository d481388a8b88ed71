/* SPDX-License-Identifier: GPL-2.0 */
/* Machine code as text, by capstone. */
#ifndef STKCTL_VIEW_ANNOTATE_DISASSEMBLE_H
#define STKCTL_VIEW_ANNOTATE_DISASSEMBLE_H

#include "util/buf.h"

enum instruction_set {
	SET_UNKNOWN,
	SET_X86_64,
	SET_I386,
	SET_ARM64,
	SET_ARM,
	SET_THUMB,
};

struct disassembler;

int disassembler_open(struct disassembler **disassembler,
		      enum instruction_set set);
/* Takes NULL. */
void disassembler_close(struct disassembler *disassembler);

/*
 * Appends the instruction that starts the @size bytes of @code to @text, and returns its size.
 * What is none is shown as data, so that is never 0. *@target is where it branches to, or 0.
 */
size_t disassemble(struct disassembler *disassembler, const u8 *code,
		   size_t size, u64 address, struct buf *text, u64 *target);

#endif /* STKCTL_VIEW_ANNOTATE_DISASSEMBLE_H */
