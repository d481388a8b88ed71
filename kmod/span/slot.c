// SPDX-License-Identifier: GPL-2.0
/* Slots, and the pool of chunks that they are made of. No locks. */

#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "collect/saved.h"
#include "span/slot.h"
#include "span/trampoline.h"

/* Each CPU keeps a few chunks, so that usual trees never touch @taken. */
#define STK_SPARE_CHUNKS 8

struct stk_spare_chunks {
	unsigned int count;
	void *chunks[STK_SPARE_CHUNKS];
};

int stk_slots_init(struct stk_slots *slots, unsigned int chunk_count)
{
	chunk_count += STK_SPARE_CHUNKS * num_present_cpus();
	slots->chunk_count = chunk_count;
	/* With every chunk a slot, one bucket in 1,000 overflows at most. */
	slots->bucket_shift = 32 - ilog2(chunk_count);

	slots->buckets = vzalloc(sizeof(*slots->buckets) << ilog2(chunk_count));
	slots->chunks = vmalloc((size_t)chunk_count * STK_CHUNK_SIZE);
	slots->taken = kcalloc(BITS_TO_LONGS(chunk_count), sizeof(long),
			       GFP_KERNEL);
	slots->spares = alloc_percpu(struct stk_spare_chunks);
	if (!slots->buckets || !slots->chunks || !slots->taken ||
	    !slots->spares)
		return -ENOMEM;
	return 0;
}

void stk_slots_destroy(struct stk_slots *slots)
{
	free_percpu(slots->spares);
	kfree(slots->taken);
	vfree(slots->chunks);
	vfree(slots->buckets);
}

static void *stk_chunk_take(struct stk_slots *slots)
{
	struct stk_spare_chunks *spares = raw_cpu_ptr(slots->spares);
	unsigned long index = 0;

	if (likely(spares->count))
		return spares->chunks[--spares->count];

	do {
		index = find_next_zero_bit(slots->taken, slots->chunk_count,
					   index);
		if (index >= slots->chunk_count)
			return NULL;
	} while (test_and_set_bit_lock(index, slots->taken));
	return slots->chunks + index * STK_CHUNK_SIZE;
}

/* @inside is any address in the chunk. */
static void stk_chunk_give(struct stk_slots *slots, void *inside)
{
	struct stk_spare_chunks *spares = raw_cpu_ptr(slots->spares);
	unsigned long index = (inside - slots->chunks) / STK_CHUNK_SIZE;

	if (likely(spares->count < STK_SPARE_CHUNKS))
		spares->chunks[spares->count++] = slots->chunks +
						  index * STK_CHUNK_SIZE;
	else
		clear_bit_unlock(index, slots->taken);
}

struct stk_slot *stk_slot_open(struct stk_slots *slots,
			       enum stk_context context)
{
	struct stk_bucket *bucket = stk_slots_bucket(slots, current);
	struct stk_slot *slot = stk_chunk_take(slots);
	unsigned int way = 0;

	if (!slot)
		return NULL;
	while (test_and_set_bit_lock(way, &bucket->used)) {
		if (++way == STK_BUCKET_WAYS) {
			stk_chunk_give(slots, slot);
			return NULL;
		}
	}

	get_task_struct(current);
	*slot = (struct stk_slot){
		.task = current,
		.way = &bucket->ways[way],
		.last = &slot->first,
		.first.free = stk_chunk_data(&slot->first),
		.first.end = (void *)slot + STK_CHUNK_SIZE,
	};
	slot->way->slot = slot;
	WRITE_ONCE(slot->way->key, stk_slot_key(current, context));
	if (STK_HAS_TRAMPOLINE)
		stk_trampoline_open();
	return slot;
}

static __always_inline void stk_chunks_give(struct stk_slots *slots,
					    struct stk_chunk *chunk)
{
	struct stk_chunk *next;

	for (; chunk; chunk = next) {
		next = chunk->next;
		stk_chunk_give(slots, chunk);
	}
}

void stk_slot_drop_notes(struct stk_slots *slots, struct stk_slot *slot)
{
	stk_chunks_give(slots, slot->notes);
	slot->notes = NULL;
	slot->last_notes = NULL;
	slot->notes_size = 0;
}

void stk_slot_close(struct stk_slots *slots, struct stk_slot *slot)
{
	struct stk_bucket *bucket = stk_slots_bucket(slots, slot->task);

	WRITE_ONCE(slot->way->key, 0);
	clear_bit_unlock(slot->way - bucket->ways, &bucket->used);
	if (unlikely(slot->saved))
		stk_chunk_give(slots, slot->saved);
	stk_chunks_give(slots, slot->notes);
	stk_chunks_give(slots, &slot->first);
}

static struct stk_chunk *stk_chunk_begin(struct stk_slots *slots)
{
	struct stk_chunk *chunk = stk_chunk_take(slots);

	if (chunk)
		*chunk = (struct stk_chunk){ NULL, stk_chunk_data(chunk),
					     (void *)chunk + STK_CHUNK_SIZE };
	return chunk;
}

bool stk_slot_grow(struct stk_slots *slots, struct stk_slot *slot)
{
	struct stk_chunk *chunk = stk_chunk_begin(slots);

	if (!chunk)
		return false;
	slot->last->next = chunk;
	slot->last = chunk;
	return true;
}

bool stk_slot_add_saved(struct stk_slots *slots, struct stk_slot *slot)
{
	BUILD_BUG_ON(STK_SAVED_MAX > STK_CHUNK_SIZE);
	slot->saved = stk_chunk_take(slots);
	return slot->saved;
}

struct stk_note *stk_slot_add_notes(struct stk_slots *slots,
				    struct stk_slot *slot, unsigned int count)
{
	struct stk_chunk *last = slot->last_notes;
	u32 size = count * sizeof(struct stk_note);

	if (!last || last->free + size > last->end) {
		last = stk_chunk_begin(slots);
		if (!last)
			return NULL;
		*(slot->notes ? &slot->last_notes->next : &slot->notes) = last;
		slot->last_notes = last;
	}
	last->free += size;
	slot->size += size;
	slot->notes_size += size;
	return last->free - size;
}

bool stk_slot_append(struct stk_slots *slots, struct stk_slot *slot,
		     const void *bytes, u32 size)
{
	while (size) {
		u32 piece = min_t(u32, size, STK_CHUNK_SIZE / 4);
		void *room = stk_slot_extend(slots, slot, piece);

		if (!room)
			return false;
		memcpy(room, bytes, piece);
		bytes += piece;
		size -= piece;
	}
	return true;
}
