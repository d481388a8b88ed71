/* SPDX-License-Identifier: GPL-2.0 */
/* The values that a call takes at its entry, and keeps for its return. */
#ifndef STK_COLLECT_SAVED_H
#define STK_COLLECT_SAVED_H

#include "capture/capture.h"

#define STK_SAVED_MAX               \
	(sizeof(struct stk_saved) + \
	 STK_MAX_VALUES * (sizeof(struct stk_header) + STK_MAX_SAVED_STRING))

static inline size_t stk_saved_size(const struct stk_source *source)
{
	return sizeof(struct stk_saved) + source->entry.saved_size;
}

/* Inside the guard. False if the call has been counted as lost. */
bool stk_saved_take(struct stk_saved *saved, const struct stk_source *source,
		    const struct stk_guard *guard,
		    const struct stk_origin *origin);

#endif /* STK_COLLECT_SAVED_H */
