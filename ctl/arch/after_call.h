/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a return address by the instruction before it. */
#ifndef STKCTL_ARCH_AFTER_CALL_H
#define STKCTL_ARCH_AFTER_CALL_H

#include "util/util.h"

#define CALL_BYTES 8

/* Whether the CALL_BYTES at @code may end with a call. True for a machine that is not known. */
bool may_end_with_call(u16 elf_machine, bool is_big_endian, const u8 *code);

#endif /* STKCTL_ARCH_AFTER_CALL_H */
