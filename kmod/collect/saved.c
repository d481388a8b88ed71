// SPDX-License-Identifier: GPL-2.0
/*
 * The values that a call takes at its entry, and keeps for its return.
 *
 * The registers alone would be smaller, but by the return, what they point to may have been
 * changed or freed.
 */

#include "collect/saved.h"

static void stk_saved_add(struct stk_saved *saved,
			  const struct stk_header *value)
{
	struct stk_header *copy = (void *)saved->values + saved->size;
	u32 size = min_t(u32, value->size,
			 sizeof(*value) + STK_MAX_SAVED_STRING);

	memcpy(copy, value, size);
	if (size < value->size) {
		copy->size = size;
		copy->flags |= STK_VALUE_CUT;
		((char *)copy)[size - 1] = '\0';
	}
	saved->size += size;
}

bool stk_saved_take(struct stk_saved *saved, const struct stk_source *source,
		    const struct stk_guard *guard,
		    const struct stk_origin *origin)
{
	void *at = stk_collect_scratch(source->capture, guard);
	struct stk_run run = { origin, source->capture->collector.ns, at };

	if (!at)
		return false;
	stk_values_run(&source->entry, guard, &run);
	for (saved->size = 0; at < run.out;
	     at += ((struct stk_header *)at)->size)
		stk_saved_add(saved, at);
	saved->duration = ktime_get_mono_fast_ns();
	return true;
}
