/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The jump of an optimised kprobe outlasts the probe, until a worker takes it out.
 * If its module is unloaded meanwhile, the kernel keeps a dead entry, and warns and
 * refuses the next probe at that address. So wait until the text is as it was.
 */
#ifndef STK_COMPAT_OPTPROBE_H
#define STK_COMPAT_OPTPROBE_H

#include <linux/jiffies.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched.h>

struct stk_unprobed {
	const void *address; /* NULL if there is nothing to wait for */
	u32 text;
};

/* Before the probe at @address is enabled. */
static inline void stk_unprobed_note(struct stk_unprobed *note,
				     const void *address)
{
	if (IS_ENABLED(CONFIG_OPTPROBES) && !virt_addr_valid(address) &&
	    !copy_from_kernel_nofault(&note->text, address, sizeof(note->text)))
		note->address = address;
}

/* Another probe may keep the text changed, so the wait ends a second after @start. */
static inline void stk_unprobed_wait(const struct stk_unprobed *note,
				     unsigned long start)
{
	u32 text;

	while (note->address && time_before(jiffies, start + HZ) &&
	       !copy_from_kernel_nofault(&text, note->address, sizeof(text)) &&
	       text != note->text)
		schedule_timeout_uninterruptible(1);
}

#endif /* STK_COMPAT_OPTPROBE_H */
