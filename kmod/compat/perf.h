/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a software event or a tracepoint fired. perf does not tell for a system call, nor on old
 * 32-bit ARM, and on old x86 that is built for size it names a place in a helper's caller.
 */
#ifndef STK_COMPAT_PERF_H
#define STK_COMPAT_PERF_H

#include <stk/record.h>

#include "base/kallsyms.h"

/*
 * @told if that is among the frames up to @end, or else the one that called perf. perf tells
 * another on ARM and on old x86, and where its helper was not inlined. Inside the guard.
 */
static noinline __maybe_unused unsigned long stk_perf_caller(unsigned long told,
							     const u64 *frame,
							     const u64 *end)
{
	struct stk_name name;
	const u64 *at;

	if (!IS_ENABLED(CONFIG_PERF_EVENTS))
		return told;
	for (at = frame; told && at < end; at++) {
		if (*at == (told & ~STK_THUMB_BIT))
			return told;
	}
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
