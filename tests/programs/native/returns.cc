// SPDX-License-Identifier: GPL-2.0
/* Functions that end in every way. It prints "intact" if all have returned what they should. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define FRAME extern "C" __attribute__((noipa))
#define TIMES 10

static ucontext_t home, coroutines[2];
static int running;
static volatile int sink;

static void expect(long wanted, long got)
{
	if (wanted != got)
		abort();
}

FRAME int probed_yields(int number)
{
	swapcontext(&coroutines[running], &home);
	return number + 100;
}

FRAME void coroutine(void)
{
	for (int i = running; i < TIMES; i += 2)
		expect(i + 100, probed_yields(i));
}

static void switch_stacks(void)
{
	static char stacks[2][64 << 10];

	for (int i = 0; i < 2; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack.ss_sp = stacks[i];
		coroutines[i].uc_stack.ss_size = sizeof(stacks[i]);
		coroutines[i].uc_link = &home;
		makecontext(&coroutines[i], coroutine, 0);
	}
	for (int turn = 0; turn < TIMES + 2; turn++) {
		running = turn % 2;
		swapcontext(&home, &coroutines[running]);
	}
}

FRAME int probed_throws(int number)
{
	if (number % 2)
		throw number;
	return number + 200;
}

FRAME int probed_catches(int number)
{
	try {
		return probed_throws(number) + 100;
	} catch (int) {
		return number + 300;
	}
}

FRAME int callee(int number)
{
	if (number < 0)
		throw number;
	return number + 400;
}

FRAME int probed_tail(int number)
{
	return number == 3 ? 403 : callee(number);
}

FRAME __attribute__((cold)) void seldom(void)
{
	sink = 0;
}

FRAME int probed_switch(int number)
{
	switch (number) {
	case 0:
		return sink = 500;
	case 1:
		return callee(101);
	case 2:
		seldom();
		return 502;
	case 3:
		return sink * 0 + 503;
	case 4:
		return callee(4) + 100;
	case 5:
		sink += 5;
		return 505;
	case 6:
		sink ^= 6;
		return 506;
	default:
		return number + 500;
	}
}

FRAME int probed_deep(int depth)
{
	return sink = depth ? probed_deep(depth - 1) + 1 : 0;
}

FRAME long probed_leaves(const char *text)
{
	return *text ? atol(text) : 0;
}

FRAME int probed_forwards(int (*function)(int))
{
	return function(1);
}

/* Returns a constant that lies among its instructions, and looks like returns. */
extern "C" unsigned int probed_data(void);
#if defined(__x86_64__)
#define CONSTANT "0xc3c3c3c3"
#define BODY "mov 1f(%rip), %eax; jmp 2f; 1: .long " CONSTANT "; 2: ret"
#elif defined(__i386__)
#define CONSTANT "0xc3c3c3c3"
#define BODY                                                                \
	"call own_pc; 3: mov 1f-3b(%eax), %eax; jmp 2f; 1: .long " CONSTANT \
	"; 2: ret"
asm(".pushsection .text; .type own_pc, @function; own_pc: mov (%esp), %eax; ret;"
    ".size own_pc, . - own_pc; .popsection");
#elif defined(__aarch64__)
#define CONSTANT "0xd65f03c0"
#define BODY "ldr w0, 1f; b 2f; 1: .long " CONSTANT "; 2: ret"
#else
#define CONSTANT "0xe12fff1e"
#define BODY "ldr r0, 1f; b 2f; 1: .long " CONSTANT "; 2: bx lr"
#endif
asm(".pushsection .text; .balign 4; .globl probed_data;"
    ".type probed_data, %function; probed_data:" BODY
    "; .size probed_data, . - probed_data; .popsection");

/* The same behind a jump that might be a switch's. */
#if defined(__x86_64__)
#define JUMP "mov 1f(%rip), %eax; jmp *%rdi"
#elif defined(__i386__)
#define JUMP "call own_pc; 3: mov 1f-3b(%eax), %eax; jmp *%ecx"
#endif
#ifdef JUMP
asm(".pushsection .text; .globl jumps_over_data; .type jumps_over_data, @function;"
    "jumps_over_data:" JUMP "; 1: .long " CONSTANT "; ret;"
    ".size jumps_over_data, . - jumps_over_data; .popsection");
#endif

int main(int argc, char **argv)
{
	/* With an argument, it does nothing that would be its end under a uretprobe. */
	if (argc > 1)
		return probed_tail(0) != 400;
	switch_stacks();
	for (int i = 0; i < TIMES; i++) {
		expect(i + 300, probed_catches(i));
		try {
			probed_tail(-1);
		} catch (int) {
			expect(450, callee(50));
		}
		expect(i + 400, probed_tail(i));
		expect(i + 500, probed_switch(i));
		expect(i % 2, probed_leaves(i % 2 ? "1" : ""));
		expect(401, probed_forwards(callee));
		expect(strtoul(CONSTANT, NULL, 0), probed_data());
	}
	expect(99, probed_deep(99));
	puts("intact");
	return 0;
}
