/* SPDX-License-Identifier: GPL-2.0 */
/* Reads in a function's code what it does with the result of one of its calls. */
#ifndef STKCTL_ARCH_FATE_H
#define STKCTL_ARCH_FATE_H

#include "arch/code_reader.h"
#include "record/debug.h"

/*
 * For a call that has returned @result to @address in the running kernel, in a function that then
 * returned @caller_result. Each is an error, or 0. The thin build always says FATE_UNKNOWN.
 */
enum fate fate_find(struct code_reader *reader, u64 address, s32 result,
		    s32 caller_result);

#endif /* STKCTL_ARCH_FATE_H */
