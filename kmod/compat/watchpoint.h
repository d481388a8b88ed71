/* SPDX-License-Identifier: GPL-2.0 */
/* What the hardware's watchpoints are like. */
#ifndef STK_COMPAT_WATCHPOINT_H
#define STK_COMPAT_WATCHPOINT_H

#include <linux/hardirq.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>

/* x86 traps once the instruction is done. */
#define STK_WATCHPOINT_IS_LATE IS_ENABLED(CONFIG_X86)

/*
 * arm64 traps before it, and steps over it only for an event that has perf's own handler. With
 * any other it traps again, without end. 32-bit ARM can't step in the kernel at all.
 */
#define STK_WATCHPOINT_NEEDS_STEP IS_ENABLED(CONFIG_ARM64)

#define STK_HAS_WATCHPOINTS IS_ENABLED(STK_WITH_WATCHPOINTS)
#define STK_WATCHPOINTS_NEED \
	"CONFIG_HAVE_HW_BREAKPOINT on x86, or on arm64 with CONFIG_KPROBES and CONFIG_ARM64_USE_LSE_ATOMICS"

/* Why a watchpoint there could hang the machine; or NULL. */
static inline const char *stk_watchpoint_hazard(unsigned long address,
						bool has_reads)
{
#if defined(CONFIG_ARM64)
	/* A trap at a store-exclusive makes it fail, so its loop traps for ever. */
	if (!(read_cpuid(ID_AA64ISAR0_EL1) >> 20 & 0xf))
		return "this CPU lacks ARMv8.1's atomics, so an atomic operation on watched memory would never end; trace the functions that use it";
#elif defined(CONFIG_X86) && !defined(CONFIG_GENERIC_ENTRY)
	/* Before Linux 5.9, the trap's own code runs with the watchpoints on. */
	const char *text =
		"on this kernel the trap itself uses per-CPU data and reads the kernel's variables, and would trap again; watch other memory, or only writes";
	unsigned long start = (unsigned long)&init_task - SZ_64M;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (address - (unsigned long)per_cpu_ptr(&irq_stat, cpu) +
			    SZ_256K <
		    SZ_512K)
			return text;
	}
	if (has_reads && address - start < SZ_128M)
		return text;
#endif
	return NULL;
}

#endif /* STK_COMPAT_WATCHPOINT_H */
