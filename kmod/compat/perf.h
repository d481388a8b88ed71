/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a software event or a tracepoint fired. perf does not tell for a system call, nor on old
 * 32-bit ARM. Where its helper was not inlined, as on old x86 that is built for size, it names a
 * place that is no longer on the stack.
 */
#ifndef STK_COMPAT_PERF_H
#define STK_COMPAT_PERF_H

#include <stk/record.h>

#include "base/kallsyms.h"

/* The frame that called perf, among those up to @end, or 0. Inside the guard. */
static noinline __maybe_unused unsigned long stk_perf_caller(const u64 *frame,
							     const u64 *end)
{
	struct stk_name name;

	if (!IS_ENABLED(CONFIG_PERF_EVENTS))
		return 0;
	for (; frame + 1 < end; frame++) {
		if (*frame < STK_MARK_MIN &&
		    stk_symbol_lookup(&name, *frame - 1) &&
		    (strstr(name.function, "__perf_sw_event") ||
		     strstarts(name.function, "perf_syscall_") ||
		     strstarts(name.function, "perf_trace_")))
			return frame[1];
	}
	return 0;
}

/* They came in Linux 4.1, and have since moved to a private header. */
#ifdef HAVE_RCU_EXPEDITE_GP
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);
#else
#define rcu_expedite_gp() ((void)0)
#define rcu_unexpedite_gp() ((void)0)
#endif

#endif /* STK_COMPAT_PERF_H */
