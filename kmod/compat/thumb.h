/* SPDX-License-Identifier: GPL-2.0 */
/* What a kprobe needs in a Thumb-2 kernel. */
#ifndef STK_COMPAT_THUMB_H
#define STK_COMPAT_THUMB_H

#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "compat/modules.h"

#if defined(CONFIG_THUMB2_KERNEL) && defined(CONFIG_KPROBES)
#include <asm/opcodes.h>

/* An instruction that starts with this or more has two halfwords. */
#define STK_THUMB_WIDE 0xe800

/*
 * The kernel would put a breakpoint in the middle of an instruction, so this refuses such an
 * offset. It also gives the address the form that kallsyms has, since the kernel checks a
 * kretprobe against that. Before Linux 3.15, kprobes reckon the pc from an address with the bit.
 */
static inline int stk_thumb_prepare(struct kprobe *kp)
{
	unsigned long address = (unsigned long)kp->addr & ~STK_THUMB_BIT;
	unsigned int at = 0;
	u16 half;

	if (!address)
		return 0;
	while (at < kp->offset) {
		if (copy_from_kernel_nofault(&half, (void *)address + at,
					     sizeof(half)))
			return -EFAULT;
		at += __mem_to_opcode_thumb16(half) >= STK_THUMB_WIDE ? 4 : 2;
	}
	if (at != kp->offset)
		return -EILSEQ;
	address |= IS_ENABLED(HAVE_ARM_PROBES_INSN) ?
			   stk_kallsyms_bit(address) :
			   STK_THUMB_BIT;
	kp->addr = (kprobe_opcode_t *)address;
	return 0;
}
#else
#define stk_thumb_prepare(kp) 0
#endif

#endif /* STK_COMPAT_THUMB_H */
