// SPDX-License-Identifier: GPL-2.0
/*
 * Allocators under prefixes, and a new that calls no malloc(), as in tcmalloc. They throw,
 * jump and switch stacks. A function called leak_* keeps the number of bytes in its name.
 */
#include <new>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define FRAME extern "C" __attribute__((noipa))
#define TIMES 10
#define TOO_MUCH (1 << 20)
#define YIELDS 77

static char pool[1 << 20] __attribute__((aligned(16))), *top = pool;
static void *volatile kept;
static ucontext_t home, away;
static jmp_buf rescue;

FRAME void *carve(size_t size)
{
	char *block = top;

	top += (size + 15) / 16 * 16;
	return block;
}

FRAME void *je_malloc(size_t size)
{
	if (size == TOO_MUCH)
		longjmp(rescue, 1);
	if (size == YIELDS)
		swapcontext(&away, &home);
	return carve(size);
}

FRAME void je_free(void *block)
{
	kept = block;
}

FRAME void *pool_malloc(size_t size)
{
	return carve(size);
}

FRAME void pool_free(void *block)
{
	kept = block;
}

__attribute__((noipa)) void *operator new(size_t size)
{
	if (size == TOO_MUCH)
		throw std::bad_alloc();
	return carve(size);
}

__attribute__((noipa)) void operator delete(void *block) noexcept
{
	kept = block;
}

FRAME void leak_prefixed_100(void)
{
	kept = je_malloc(100);
}

FRAME void leak_pool_200(void)
{
	kept = pool_malloc(200);
}

FRAME void leak_new_300(void)
{
	kept = operator new(300);
}

FRAME void leak_yielding_77(void)
{
	kept = je_malloc(YIELDS);
}

FRAME void clean_all(void)
{
	je_free(je_malloc(10));
	pool_free(pool_malloc(10));
	operator delete(operator new(10));
	try {
		kept = operator new(TOO_MUCH);
	} catch (std::bad_alloc &) {
	}
	if (!setjmp(rescue))
		kept = je_malloc(TOO_MUCH);
}

/* What a jump has left on the stack would look like a call that is still going on. */
FRAME void wipe_stack(void)
{
	volatile char room[1024];

	for (size_t i = 0; i < sizeof(room); i++)
		room[i] = 0;
}

FRAME void deeper(void)
{
	leak_prefixed_100();
	kept = NULL;
}

int main(void)
{
	static char stack[64 << 10];

	for (int i = 0; i < TIMES; i++) {
		getcontext(&away);
		away.uc_stack.ss_sp = stack;
		away.uc_stack.ss_size = sizeof(stack);
		away.uc_link = &home;
		makecontext(&away, leak_yielding_77, 0);
		swapcontext(&home, &away);
		leak_new_300();
		swapcontext(&home, &away);
		leak_pool_200();
		clean_all();
		wipe_stack();
		deeper();
	}
	puts("intact");
	return 0;
}
