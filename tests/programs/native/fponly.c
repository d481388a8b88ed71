// SPDX-License-Identifier: GPL-2.0
/* Spins in inner(), which has no frame once it is optimised. Built without unwind tables. */
#include <stdio.h>

#define FRAME __attribute__((noipa))

static FRAME void inner(void)
{
	for (;;)
		asm volatile("");
}

/* Its stack pointer is known only at run time. */
static FRAME void outer(int size)
{
	char room[size];

	asm volatile("" : : "r"(room) : "memory");
	inner();
}

int main(int argc, char **argv)
{
	puts("ready");
	fflush(stdout);
	outer(argc * 100);
	return 0;
}
