// SPDX-License-Identifier: GPL-2.0
/* The parts that tell what fired, and with which values. */

#include "arch/arch.h"
#include "capture/capture.h"
#include "compat/hijack.h"
#include "compat/watchpoint.h"

/* The unwinder knows what a trampoline stands for, on every architecture. */
static noinline unsigned long stk_values_unwind_caller(
	const struct stk_origin *origin)
{
	u64 caller[2] = {};
	struct stk_frames frames = { .next = caller,
				     .end = caller + 1,
				     .plain = true };

	stk_arch_unwind_callers(&frames, origin);
	return caller[0];
}

static noinline unsigned long stk_values_caller(const struct stk_origin *origin)
{
	struct stk_hijacks hijacks = { current };
	unsigned long caller = origin->caller, key;

	if (origin->kind == STK_AT_INSTRUCTION)
		return 0;
	if (origin->kind == STK_AT_ENTRY)
		caller = stk_arch_return_address(origin->regs, &key);
	if (likely(stk_hijack_undo(&hijacks, caller, 0) == caller))
		return caller;
	return stk_values_unwind_caller(origin);
}

static void *stk_values_put_hit(struct stk_hit *hit,
				const struct stk_source *source,
				const struct stk_origin *origin)
{
	*hit = (struct stk_hit){ { STK_PART_HIT, 0, sizeof(*hit) },
				 source->id };
	if (origin->kind < STK_AT_SAMPLE) {
		hit->address = origin->address;
		hit->caller = stk_values_caller(origin);
	} else if (STK_HAS_WATCHPOINTS && origin->kind == STK_AT_SAMPLE) {
		*(STK_WATCHPOINT_IS_LATE ? &hit->caller :
					   &hit->address) = origin->address;
	}
	return hit + 1;
}

static void *stk_values_put_raw(struct stk_raw *raw,
				const struct stk_origin *origin)
{
	u32 size = sizeof(*raw) + ALIGN(origin->raw_size, STK_ALIGN);

	*(u64 *)((void *)raw + size - sizeof(u64)) = 0;
	*raw = (struct stk_raw){ { STK_PART_RAW, 0, size }, origin->raw_size };
	memcpy(raw->data, origin->raw, origin->raw_size);
	return (void *)raw + size;
}

void stk_values_put(const struct stk_source *source,
		    const struct stk_guard *guard, struct stk_run *run)
{
	u32 what = source->capture->collector.what;

	if (what & STK_COLLECT_HIT)
		run->out = stk_values_put_hit(run->out, source, run->origin);
	if (what & STK_COLLECT_RAW && run->origin->raw)
		run->out = stk_values_put_raw(run->out, run->origin);
	if (source->values.count)
		stk_values_run(&source->values, guard, run);
}
