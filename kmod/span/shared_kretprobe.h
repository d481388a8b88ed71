/* SPDX-License-Identifier: GPL-2.0 */
/* Catches the return of any function, from its ftrace hook. */
#ifndef STK_SPAN_SHARED_KRETPROBE_H
#define STK_SPAN_SHARED_KRETPROBE_H

#include <linux/kprobes.h>

#include "arch/arch.h"

/* How the entry handler tells that it ran: the pool can be empty. */
DECLARE_PER_CPU(void *, stk_shared_kretprobe_data);

#define STK_RETURNS_DECLINED \
	"this kernel catches returns only from optimised kprobes; run sysctl debug.kprobes-optimization=1, or try again"

typedef int (*stk_return_handler)(struct kretprobe_instance *ri,
				  struct pt_regs *regs);

/* What this kernel lacks for it, as far as is known yet; or NULL. */
const char *stk_shared_kretprobe_needs(void);

/*
 * Makes room for @calls open calls, with @data_size bytes each for @handler.
 * Leaves *@result NULL if the kernel can't do this, and returns -ECANCELED if it declines to for
 * now. May sleep.
 */
int stk_shared_kretprobe_create(struct stk_kretprobe **result,
				unsigned int calls, size_t data_size,
				stk_return_handler handler);
/* Sleeps until catching a return costs what it will from then on. */
void stk_shared_kretprobe_settle(void);
/* Takes NULL. Afterwards open calls return without the handler. May sleep. */
void stk_shared_kretprobe_destroy(struct stk_kretprobe *shared);

/*
 * From an ftrace hook, inside the guard, not in an NMI. Returns the data that the
 * handler will get when the hooked function returns, or NULL if there is no room.
 * Sets *@busy if that is because kprobes made the call, which the second tells too.
 */
static __always_inline void *stk_shared_kretprobe_return(
	struct stk_kretprobe *shared, unsigned long site,
	struct ftrace_regs *fregs, bool *busy)
{
	if (!STK_HAS_FTRACE || !IS_ENABLED(CONFIG_KRETPROBES))
		return NULL;
	raw_cpu_write(stk_shared_kretprobe_data, NULL);
	*busy = !stk_arch_hook_return(shared, site, fregs);
	return raw_cpu_read(stk_shared_kretprobe_data);
}

bool stk_shared_kretprobe_busy(void);

#endif /* STK_SPAN_SHARED_KRETPROBE_H */
