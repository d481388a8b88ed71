/* SPDX-License-Identifier: GPL-2.0 */
/* Where a software event or a tracepoint fired, which perf does not tell on old 32-bit ARM. */
#ifndef STK_COMPAT_PERF_H
#define STK_COMPAT_PERF_H

#include <stk/record.h>

#include "base/kallsyms.h"

#if defined(CONFIG_ARM) && defined(CONFIG_PERF_EVENTS)

/* The frame that called perf, among those up to @end; or 0. Inside the guard. */
static noinline __maybe_unused unsigned long stk_perf_caller(const u64 *frame,
							     const u64 *end)
{
	struct stk_name name;

	for (; frame + 1 < end; frame++) {
		if (*frame < STK_MARK_MIN &&
		    stk_symbol_lookup(&name, *frame - 1) &&
		    (strstr(name.function, "__perf_sw_event") ||
		     strstarts(name.function, "perf_trace_")))
			return frame[1];
	}
	return 0;
}
#else
#define stk_perf_caller(frame, end) 0
#endif

#endif /* STK_COMPAT_PERF_H */
