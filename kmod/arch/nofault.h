/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the kernel's memory, and none of a device, at any address. */
#ifndef STK_ARCH_NOFAULT_H
#define STK_ARCH_NOFAULT_H

#include "arch/arch.h"
#include "compat/memory.h"

/* At most a page, with interrupts off. */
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

/* The same for any size. */
static inline bool stk_read_pages(void *to, unsigned long address, size_t size)
{
	size_t done, piece;

	for (done = 0; done < size; done += piece) {
		piece = min_t(size_t, size - done,
			      PAGE_SIZE - offset_in_page(address + done));
		if (!stk_read_kernel(to + done, address + done, piece))
			return false;
	}
	return true;
}

#endif /* STK_ARCH_NOFAULT_H */
