// SPDX-License-Identifier: GPL-2.0
/*
 * What tests/unit/variables.c takes for a kernel. It is built twice, once with TWIN, and
 * has no libc. Comments in capitals name lines. Nothing may need a relocation.
 */
#include <linux/types.h>

#include "variables.h"

#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif

#ifdef TWIN
struct hidden {
	long padding;
	int secret;
};

WHOLE void keep(const void *pointer, long number)
{
	__asm__ volatile("" : : "r"(pointer), "r"(number) : "memory");
}

static WHOLE void twin(long other, long shared)
{
	keep(0, other + shared);
}

struct hidden *other_file(void)
{
	static struct hidden hidden = { .secret = 1234 };

	twin(1, 2);
	return &hidden;
}
#else
enum mood {
	SAD = -1,
	GLAD = 1
};

struct counter {
	int count;
};

struct __attribute__((packed)) tight {
	char first;
	long across;
	unsigned int low : 5, wide : 30;
};

struct order {
	const char *customer;
	char item[8];
	union {
		unsigned long serial;
		struct {
			__u16 from, to;
		};
	};
	unsigned int priority : 3;
	int balance : 7;
	_Bool paid;
	enum mood mood;
	short grid[2][3];
	struct counter users;
	struct tight tight;
	struct hidden *hidden;
	void (*done)(void);
	struct order *next;
};

struct pair {
	int low, high;
	long rest;
};

struct big {
	long words[3];
};

WHOLE struct order *take(struct order *order, signed char small)
{
	keep(order, small);
	return order->next;
}

/* The result takes a register, so @pair no longer fits, but @after does. */
WHOLE struct big spill(long a, long b, long c, long d, struct pair pair,
		       int after, struct big big, short last)
{
	keep(&big, a + b + c + d + pair.high + pair.rest + after + last);
	return big;
}

WHOLE void wide(unsigned __int128 huge, struct pair pair)
{
	keep(0, (huge >> 64) + pair.high + pair.rest);
}

static WHOLE void twin(long shared)
{
	keep(0, shared);
}

static __attribute__((noinline)) void cloned(long unused, long fixed, long real)
{
	keep(0, fixed);
	keep(0, real);
}

static inline __attribute__((always_inline)) void inlined(long number)
{
	keep(0, number); /* INLINED */
	keep(0, number);
}

WHOLE void locals(long number, long early)
{
	static int calls = 6;
	long on_stack[2] = { number, -number };
	long shifted = number + 100;
	const int fixed = -42;

	calls++;
	keep(on_stack, early);
	keep(&calls, fixed); /* BODY */
	inlined(number * 5); /* CALL */
	inlined(number * 7);
	/* EMPTY */
	for (int i = 0; i < 3; i++) /* LOOP */
		keep(on_stack, shifted + i);
	keep(on_stack, number);
}

WHOLE void escapes(struct pair pair)
{ /* OPENING */
	keep(0, 0);
	keep(&pair, 0); /* LATER */
	keep(0, 0);
}

void _stext(void)
{
	static struct order first = {
		.item = "tea",
		.serial = 0x00500016,
		.priority = 5,
		.balance = -20,
		.paid = 1,
		.mood = SAD,
		.grid = { { 1, 2, 3 }, { 4, 5, -6 } },
		.users = { 3 },
		.tight = { 1, -77, 9, 123456789 },
	};
	static struct order second = { .balance = 9 };
	static volatile long eleven = 11;

	first.customer = "alice";
	first.next = &second;
	first.hidden = other_file();
	take(&first, -3);
	spill(1, 2, 3, 4, (struct pair){ 5, -6, 7 }, 8,
	      (struct big){ { 9, 10, 11 } }, -12);
	wide(eleven, (struct pair){ 1, -2, 3 });
	twin(eleven);
	cloned(eleven, 5, eleven * 2);
	cloned(eleven, 5, eleven * 3);
	locals(eleven, 99);
	escapes((struct pair){ 1, 2, eleven });
	__builtin_trap();
}
#endif
