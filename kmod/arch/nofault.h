/* SPDX-License-Identifier: GPL-2.0 */
/* Reading at most a page of the kernel's memory, and none of a device, at any address. */
#ifndef STK_ARCH_NOFAULT_H
#define STK_ARCH_NOFAULT_H

#include "arch/arch.h"
#include "compat/memory.h"

/* With interrupts off. */
static inline bool __stk_read_kernel(void *to, unsigned long address,
				     size_t size)
{
	return address >= TASK_SIZE_MAX && address <= ULONG_MAX - size &&
	       stk_arch_is_memory(address) &&
	       (offset_in_page(address) + size <= PAGE_SIZE ||
		stk_arch_is_memory(address + size - 1)) &&
	       stk_kernel_read_nofault(to, address, size);
}

/* Any context. */
static inline bool stk_read_kernel(void *to, unsigned long address, size_t size)
{
	unsigned long flags;
	bool ok;

	/* The test for a device uses a register of the CPU, or walks page tables. */
	local_irq_save(flags);
	ok = __stk_read_kernel(to, address, size);
	local_irq_restore(flags);
	return ok;
}

#endif /* STK_ARCH_NOFAULT_H */
