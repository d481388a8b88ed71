// SPDX-License-Identifier: GPL-2.0
/* Plays a vmlinux and a module for unit/kernel_debug, which knows these lines by number. */
#include "driver.h"

static inline __attribute__((always_inline)) void inner(long value)
{
	sink(value);
	sink(0);
}

void outer(long value)
{
	inner(value);
}

unsigned int mask(unsigned int bits, signed char small, char *text)
{
	return bits + small + *text;
}

int status(int code)
{
	return code;
}

void *pointer(void *address)
{
	return address;
}

unsigned long address(unsigned long hint)
{
	return hint;
}

_Bool truth(int value)
{
	return value;
}

void drain(void)
{
#pragma GCC unroll 2
	for (int i = 0; i < 2; i++)
		sink(i);
}

asm(".text\n.globl _stext, sink\n_stext:\nsink: ret");
