/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Slots: where a tree grows while its root is open.
 *
 * A slot belongs to one task in one context, and only that task changes it,
 * inside the guard and never in an NMI. Others touch it only when the task can't:
 * it is being switched in, it is dead, or the capture has stopped.
 */
#ifndef STK_SPAN_SLOT_H
#define STK_SPAN_SLOT_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/sched.h>
#include <stk/record.h>

#include "base/origin.h"

#define STK_CHUNK_SIZE 4096
#define STK_BUCKET_WAYS 7
#define STK_KEY_CONTEXT 3UL

/* A piece of the event, whose bytes follow. */
struct stk_chunk {
	struct stk_chunk *next;
	void *free;
	void *end;
} __aligned(STK_ALIGN);

struct stk_source;

struct stk_way {
	unsigned long key; /* the task and the context; 0 if unused */
	struct stk_slot *slot;
};

/* A task hashes to one bucket, so "it has no slot" is nearly always one load. */
struct stk_bucket {
	unsigned long used; /* bit n: @ways[n] is taken */
	struct stk_way ways[STK_BUCKET_WAYS];
} __aligned(16 * sizeof(long));

struct stk_slot {
	struct task_struct
		*task; /* holds a reference, so the key is not reused */
	struct stk_way *way;
	struct stk_chunk *last;
	u32 size; /* of the event so far */
	u32 max_depth;

	struct stk_tree *tree;
	struct stk_call *root;
	struct stk_call *top; /* the innermost open call that is listed */
	u32 root_size; /* of its function */
	u8 root_flags; /* STK_HOOK_F_* */
	u32 excluded; /* open calls that hide what they call */
	u32 interrupted; /* open edges of interrupts, which do too */
	bool blind; /* a call was lost, so until @top returns depths are unknown */
	u32 lost;
	u32 lacks; /* bit n: a call may lack children, by enum stk_loss n */
	unsigned int generation; /* the span's, when the root was entered */
	u64 overhead; /* as in struct stk_cost */
	u64 off_cpu;
	u64 switched_out;

	/* The rest is zero unless it was asked for. */
	const struct stk_source *source; /* of the root, if that has programs */
	struct stk_saved *saved; /* in a chunk of its own */
	struct stk_chunk *notes, *last_notes;
	u32 notes_size; /* the part of @size that is in those */

	struct stk_chunk first;
};

struct stk_spare_chunks;

struct stk_slots {
	struct stk_bucket *buckets;
	unsigned int bucket_shift; /* from a 32-bit hash to an index */
	unsigned int chunk_count;
	void *chunks;
	unsigned long *taken;
	struct stk_spare_chunks __percpu *spares;
};

/* Both may sleep. Slots whose init failed are still to be destroyed. */
int stk_slots_init(struct stk_slots *slots, unsigned int chunk_count);
void stk_slots_destroy(struct stk_slots *slots);

/* The rest runs inside the guard. NULL or false means that there is no room. */
struct stk_slot *stk_slot_open(struct stk_slots *slots,
			       enum stk_context context);
/* Hands the reference to the slot's task to the caller. */
void stk_slot_close(struct stk_slots *slots, struct stk_slot *slot);
bool stk_slot_grow(struct stk_slots *slots, struct stk_slot *slot);
bool stk_slot_append(struct stk_slots *slots, struct stk_slot *slot,
		     const void *bytes, u32 size);
bool stk_slot_add_saved(struct stk_slots *slots, struct stk_slot *slot);
struct stk_note *stk_slot_add_notes(struct stk_slots *slots,
				    struct stk_slot *slot, unsigned int count);
void stk_slot_drop_notes(struct stk_slots *slots, struct stk_slot *slot);

/* Room for @size bytes in one piece, at the end of the event: in two steps, or one. */
static __always_inline bool stk_slot_reserve(struct stk_slots *slots,
					     struct stk_slot *slot, u32 size)
{
	return likely(slot->last->free + size <= slot->last->end) ||
	       stk_slot_grow(slots, slot);
}

static __always_inline void *stk_slot_take(struct stk_slot *slot, u32 size)
{
	void *room = slot->last->free;

	slot->last->free += size;
	slot->size += size;
	return room;
}

static __always_inline void *stk_slot_extend(struct stk_slots *slots,
					     struct stk_slot *slot, u32 size)
{
	return stk_slot_reserve(slots, slot, size) ? stk_slot_take(slot, size) :
						     NULL;
}

/* There was no room for a call or a step of the top call. */
static __always_inline void stk_slot_lose(struct stk_slot *slot)
{
	slot->top->lost++;
	slot->lost++;
}

/* The top call may lack children. */
static inline void stk_slot_lack(struct stk_slot *slot, enum stk_loss cause)
{
	slot->top->incomplete = 1;
	slot->lacks |= BIT(cause);
}

static __always_inline void *stk_chunk_data(struct stk_chunk *chunk)
{
	return chunk + 1;
}

static __always_inline struct stk_bucket *stk_slots_bucket(
	const struct stk_slots *slots, const struct task_struct *task)
{
	u32 hash = __hash_32((unsigned long)task >> L1_CACHE_SHIFT);

	return &slots->buckets[hash >> slots->bucket_shift];
}

static __always_inline unsigned long stk_slot_key(
	const struct task_struct *task, enum stk_context context)
{
	return (unsigned long)task | context;
}

/* For the current task's slot in STK_IN_TASK. Handlers do not find it while it is hidden. */
static __always_inline void stk_slot_hide(struct stk_slot *slot)
{
	WRITE_ONCE(slot->way->key, 0);
}

static __always_inline void stk_slot_show(struct stk_slot *slot)
{
	WRITE_ONCE(slot->way->key, stk_slot_key(current, STK_IN_TASK));
}

static __always_inline struct stk_slot *stk_bucket_find(
	const struct stk_bucket *bucket, const struct task_struct *task,
	enum stk_context context)
{
	unsigned long used = READ_ONCE(bucket->used);
	const struct stk_way *way;

	for (way = bucket->ways; used; used >>= 1, way++) {
		if (likely(READ_ONCE(way->key) == stk_slot_key(task, context)))
			return way->slot;
	}
	return NULL;
}

static __always_inline struct stk_slot *stk_slot_find(
	const struct stk_slots *slots, const struct task_struct *task,
	enum stk_context context)
{
	return stk_bucket_find(stk_slots_bucket(slots, task), task, context);
}

#endif /* STK_SPAN_SLOT_H */
