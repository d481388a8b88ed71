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

noinline long stk_dummy_tail(long value)
{
	stk_arch_room_for_probe();
	return stk_dummy(value);
}

noinline unsigned long stk_dummy_caller(void)
{
	unsigned long address = _RET_IP_;

	stk_arch_room_for_probe();
	stk_thumb_push_more();
	OPTIMIZER_HIDE_VAR(address);
	barrier();
	return address;
}

/* The store makes these two long enough for the jump of an optimised kprobe. */
noinline long stk_dummy_child(long value)
{
	asm volatile("" : "+m"(value) : : "memory");
	stk_thumb_push_more();
	value = _RET_IP_;
	OPTIMIZER_HIDE_VAR(value);
	return value;
}

noinline long stk_dummy_child_tail(long value)
{
	asm volatile("" : "+m"(value) : : "memory");
	return stk_dummy_child(value);
}

noinline void stk_dummy_anchor(void)
{
	stk_arch_room_for_probe();
	barrier();
}
