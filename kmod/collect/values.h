/* SPDX-License-Identifier: GPL-2.0 */
/* The parts that tell what fired, and with which values. Inside the guard. */
#ifndef STK_COLLECT_VALUES_H
#define STK_COLLECT_VALUES_H

#include "program/program.h"

#define STK_VALUES_ROOM                                                  \
	(sizeof(struct stk_hit) + sizeof(struct stk_raw) + STK_MAX_RAW + \
	 (STK_MAX_VALUES + 1) * STK_VALUE_ROOM)

struct stk_guard;
struct stk_source;

/* Runs the source's filter, which may use STK_VALUE_ROOM bytes of @room. */
bool stk_values_pass(const struct stk_source *source,
		     const struct stk_guard *guard,
		     const struct stk_origin *origin, void *room);

/* Returns the end of the parts. Clears *@wants_stacks if the source's program says so. */
void *stk_values_put(const struct stk_source *source,
		     const struct stk_guard *guard,
		     const struct stk_origin *origin, void *room,
		     bool *wants_stacks);

#endif /* STK_COLLECT_VALUES_H */
