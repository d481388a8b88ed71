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
 * The kernel emulates a short push or pop with a long one, which the architecture leaves
 * unpredictable for a single register. A CPU may take that for an undefined instruction.
 */
static inline bool stk_thumb_moves_one(u16 insn)
{
	return (insn & 0xf600) == 0xb400 && hweight16(insn & 0x1ff) == 1;
}

/* In a function of stk's own that gets a probe, so that it does not start with such a push. */
#define stk_thumb_push_more() asm volatile("" ::: "r4", "r5")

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
	for (;;) {
		if (copy_from_kernel_nofault(&half, (void *)address + at,
					     sizeof(half)))
			return -EFAULT;
		half = __mem_to_opcode_thumb16(half);
		if (at >= kp->offset)
			break;
		at += half >= STK_THUMB_WIDE ? 4 : 2;
	}
	if (at != kp->offset)
		return -EILSEQ;
	if (stk_thumb_moves_one(half))
		return -EINVAL;
	address |= IS_ENABLED(HAVE_ARM_PROBES_INSN) ?
			   stk_kallsyms_bit(address) :
			   STK_THUMB_BIT;
	kp->addr = (kprobe_opcode_t *)address;
	return 0;
}
#else
#define stk_thumb_prepare(kp) 0
#define stk_thumb_push_more() ((void)0)
#endif

#endif /* STK_COMPAT_THUMB_H */
