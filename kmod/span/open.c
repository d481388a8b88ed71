// SPDX-License-Identifier: GPL-2.0
/* The spans that have begun and not ended: a hash table over a fixed pool. */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "guard.h"
#include "span/open.h"

#define STK_MIN_OPEN 16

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
	if (!opens->pool || !opens->buckets)
		return -ENOMEM;
	for (i = 0; i < 1U << opens->bucket_bits; i++)
		opens->buckets[i] =
			(struct stk_open_bucket){ .lock = unlocked };
	return 0;
}

void stk_opens_destroy(struct stk_opens *opens)
{
	vfree(opens->buckets);
	vfree(opens->pool);
}

void *stk_opens_add(struct stk_opens *opens, struct stk_open_bucket *bucket,
		    u64 owner, unsigned long key)
{
	struct stk_open *open;

	arch_spin_lock(&opens->lock);
	open = opens->free;
	if (open)
		opens->free = open->next;
	else if (opens->touched < opens->capacity)
		open = opens->pool + opens->touched++ * opens->size;
	WRITE_ONCE(opens->used, opens->used + !!open);
	arch_spin_unlock(&opens->lock);
	if (!open)
		return NULL;

	memset(open, 0, opens->size);
	*open = (struct stk_open){ bucket->first, key, owner };
	WRITE_ONCE(bucket->first, open);
	return open;
}

void stk_opens_remove(struct stk_opens *opens, struct stk_open_bucket *bucket,
		      struct stk_open *open)
{
	struct stk_open **link = &bucket->first;

	while (*link != open)
		link = &(*link)->next;
	WRITE_ONCE(*link, open->next);

	arch_spin_lock(&opens->lock);
	open->next = opens->free;
	opens->free = open;
	WRITE_ONCE(opens->used, opens->used - 1);
	arch_spin_unlock(&opens->lock);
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
