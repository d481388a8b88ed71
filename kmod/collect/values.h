/* SPDX-License-Identifier: GPL-2.0 */
/* The parts that tell what fired, and with which values. Inside the guard. */
#ifndef STK_COLLECT_VALUES_H
#define STK_COLLECT_VALUES_H

#include "base/guard.h"
#include "program/program.h"

#define STK_VALUES_ROOM                                                  \
	(sizeof(struct stk_hit) + sizeof(struct stk_raw) + STK_MAX_RAW + \
	 (STK_MAX_VALUES + 1) * STK_VALUE_ROOM)

struct stk_source;

/* False if it rejects the hit. */
static __always_inline bool stk_values_run(const struct stk_program *program,
					   const struct stk_guard *guard,
					   struct stk_run *run)
{
	bool passed;

	if (program->reads)
		stk_guard_allow_faults(guard);
	passed = stk_program_run(program, run);
	if (program->reads)
		stk_guard_end_faults(guard);
	return passed;
}

/* Moves @run->out past the parts. */
void stk_values_put(const struct stk_source *source,
		    const struct stk_guard *guard, struct stk_run *run);

#endif /* STK_COLLECT_VALUES_H */
