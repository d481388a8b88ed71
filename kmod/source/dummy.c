// SPDX-License-Identifier: GPL-2.0
/* The only functions of stk that have ftrace sites. */

#include <linux/kernel.h>

#include "arch/arch.h"
#include "source/dummy.h"

noinline long stk_dummy(long value)
{
	stk_arch_room_for_probe();
	OPTIMIZER_HIDE_VAR(value);
	barrier();
	return value;
}

#ifdef STK_FTRACE
/* The second operand keeps the compiler from merging them. */
#define STK_DUMMY_TWIN(n)                                           \
	static noinline long stk_dummy_##n(long value)              \
	{                                                           \
		asm volatile("" : "+r"(value) : "i"(n) : "memory"); \
		return value;                                       \
	}

STK_DUMMY_TWIN(0)
STK_DUMMY_TWIN(1)
STK_DUMMY_TWIN(2)
STK_DUMMY_TWIN(3)
STK_DUMMY_TWIN(4)
STK_DUMMY_TWIN(5)
STK_DUMMY_TWIN(6)
STK_DUMMY_TWIN(7)

long (*const stk_dummy_twins[STK_DUMMY_TWINS])(long value) = {
	stk_dummy_0, stk_dummy_1, stk_dummy_2, stk_dummy_3,
	stk_dummy_4, stk_dummy_5, stk_dummy_6, stk_dummy_7,
};
#endif

noinline unsigned long stk_dummy_caller(void)
{
	unsigned long address = _RET_IP_;

	stk_arch_room_for_probe();
	stk_thumb_push_more();
	OPTIMIZER_HIDE_VAR(address);
	barrier();
	return address;
}

noinline long stk_dummy_tail(long value)
{
	stk_arch_room_for_probe();
	return stk_dummy_caller();
}

/* The store makes one long enough for the jump of an optimised kprobe; @n keeps them apart. */
#define STK_DUMMY_BODY(value, n)                                    \
	do {                                                        \
		asm volatile("" : "+m"(value) : "i"(n) : "memory"); \
		stk_thumb_push_more();                              \
		value = _RET_IP_;                                   \
		OPTIMIZER_HIDE_VAR(value);                          \
	} while (0)

noinline long stk_dummy_child(long value)
{
	STK_DUMMY_BODY(value, 0);
	return value;
}

noinline notrace long stk_dummy_bare(long value)
{
	STK_DUMMY_BODY(value, 1);
	return value;
}

noinline long stk_dummy_gauge(long value)
{
	STK_DUMMY_BODY(value, 2);
	return value;
}

/*
 * An asm would take the address of the copy, and that rules out a tail call. With WRITE_ONCE(),
 * GCC drops the store.
 */
noinline long stk_dummy_child_tail(long value)
{
	volatile long copy = value;

	return stk_dummy_child(copy);
}

noinline void stk_dummy_anchor(void)
{
	stk_arch_room_for_probe();
	barrier();
}
