// SPDX-License-Identifier: GPL-2.0
/* The spans that have begun and not ended: a hash table over a fixed pool. */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "base/guard.h"
#include "span/open.h"

#define STK_MIN_OPEN 16
#define STK_MAX_BATCH_OPEN 32U
/* At most this fraction of the pool lies spare. */
#define STK_SPARE_SHARE 16

int stk_opens_init(struct stk_opens *opens, size_t size, u64 memory)
{
	const arch_spinlock_t unlocked = __ARCH_SPIN_LOCK_UNLOCKED;
	size_t bytes = min_t(u64, memory, SZ_1G);
	unsigned int i;

	if (bytes >> PAGE_SHIFT > max(si_mem_available(), 0L) / 2)
		return -ENOMEM;
	opens->size = size;
	opens->capacity = max_t(size_t, bytes / size, STK_MIN_OPEN);
	opens->bucket_bits = ilog2(opens->capacity) - 1;
	opens->lock = unlocked;
	opens->pool = vmalloc(opens->capacity * size);
	opens->buckets = vmalloc(sizeof(*opens->buckets) << opens->bucket_bits);
	opens->batch = min(opens->capacity /
				   (2 * STK_SPARE_SHARE * num_possible_cpus()),
			   STK_MAX_BATCH_OPEN);
	opens->spares = alloc_percpu(struct stk_spares);
	if (!opens->pool || !opens->buckets || !opens->spares)
		return -ENOMEM;
	for (i = 0; i < 1U << opens->bucket_bits; i++)
		opens->buckets[i] =
			(struct stk_open_bucket){ .lock = unlocked };
	return 0;
}

void stk_opens_destroy(struct stk_opens *opens)
{
	free_percpu(opens->spares);
	vfree(opens->buckets);
	vfree(opens->pool);
}

static void stk_spares_push(struct stk_spares *spares, struct stk_open *open)
{
	open->next = spares->first;
	spares->first = open;
	spares->count++;
}

static struct stk_open *stk_spares_pop(struct stk_spares *spares)
{
	struct stk_open *open = spares->first;

	spares->first = open->next;
	spares->count--;
	return open;
}

/* Leaves @spares with @count, as far as the pool has them. */
static noinline void stk_opens_restock(struct stk_opens *opens,
				       struct stk_spares *spares,
				       unsigned int count)
{
	arch_spin_lock(&opens->lock);
	while (spares->count > count)
		stk_spares_push(&opens->free, stk_spares_pop(spares));
	while (spares->count < count && opens->free.count)
		stk_spares_push(spares, stk_spares_pop(&opens->free));
	while (spares->count < count && opens->touched < opens->capacity)
		stk_spares_push(spares,
				opens->pool + opens->touched++ * opens->size);
	WRITE_ONCE(opens->used, opens->touched - opens->free.count);
	arch_spin_unlock(&opens->lock);
}

void *stk_opens_add(struct stk_opens *opens, struct stk_open_bucket *bucket,
		    u64 owner, unsigned long key)
{
	struct stk_spares *spares = raw_cpu_ptr(opens->spares);
	struct stk_open *open;

	if (unlikely(!spares->count)) {
		stk_opens_restock(opens, spares, opens->batch + 1);
		if (!spares->count)
			return NULL;
	}
	open = stk_spares_pop(spares);
	memset(open, 0, opens->size);
	*open = (struct stk_open){ bucket->first, key, owner };
	WRITE_ONCE(bucket->first, open);
	return open;
}

void stk_opens_remove(struct stk_opens *opens, struct stk_open_bucket *bucket,
		      struct stk_open *open)
{
	struct stk_spares *spares = raw_cpu_ptr(opens->spares);
	struct stk_open **link = &bucket->first;

	while (*link != open)
		link = &(*link)->next;
	WRITE_ONCE(*link, open->next);

	stk_spares_push(spares, open);
	if (unlikely(spares->count > 2 * opens->batch))
		stk_opens_restock(opens, spares, opens->batch);
}

bool stk_opens_sweep(struct stk_opens *opens, unsigned int index,
		     bool (*ends)(struct stk_open *open, void *data),
		     void *data)
{
	struct stk_open_bucket *bucket = opens->buckets + index;
	struct stk_open *open, *next;
	struct stk_guard guard;

	if (index >> opens->bucket_bits)
		return false;
	if (!READ_ONCE(bucket->first) || !stk_guard_enter(&guard))
		return true;

	arch_spin_lock(&bucket->lock);
	for (open = bucket->first; open; open = next) {
		next = open->next;
		if (ends(open, data))
			stk_opens_remove(opens, bucket, open);
	}
	stk_opens_unlock(bucket);
	stk_guard_exit(&guard);
	cond_resched();
	return true;
}
