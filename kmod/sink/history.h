/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that keeps the latest events, until a trigger freezes it. */
#ifndef STK_SINK_HISTORY_H
#define STK_SINK_HISTORY_H

#include "sink/readout.h"
#include "sink/sink.h"

/* Inside the guard. */
void stk_history_put(struct stk_capture *capture, struct stk_event *event);

/* Any context. */
static inline void stk_history_freeze(struct stk_sink *sink)
{
	WRITE_ONCE(sink->frozen, true);
}

/* The rest needs a frozen history, which the handlers from before have left. */

/* The time of the latest event that was overwritten on any CPU, or 0. */
u64 stk_history_overwritten(const struct stk_sink *sink);
/* May sleep. */
void stk_history_read(const struct stk_sink *sink, struct stk_readout *out);
/* Starts again, empty. */
void stk_history_thaw(struct stk_sink *sink);

#endif /* STK_SINK_HISTORY_H */
