/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The spans that have begun and not ended, of whichever kind, by a key of two words.
 *
 * They begin and end on different CPUs, so there are locks. Those are taken only
 * inside the guard, by a handler that has interrupted no other, and nothing under them
 * takes a lock of the kernel's. So no traced code can hold one, or wait for what we do.
 */
#ifndef STK_SPAN_OPEN_H
#define STK_SPAN_OPEN_H

#include <linux/hash.h>
#include <linux/spinlock.h>

/* The first member of each kind's own state. */
struct stk_open {
	struct stk_open *next;
	unsigned long key;
	u64 owner;
};

struct stk_open_bucket {
	arch_spinlock_t lock;
	struct stk_open *first;
};

/* Free ones that a CPU keeps, so that it seldom needs the pool's lock. */
struct stk_spares {
	struct stk_open *first;
	unsigned int count;
};

struct stk_opens {
	struct stk_open_bucket *buckets;
	unsigned int bucket_bits;
	size_t size; /* of one */
	void *pool;
	unsigned int capacity;
	struct stk_spares __percpu *spares;
	unsigned int batch; /* a CPU keeps up to twice as many */

	arch_spinlock_t lock
		____cacheline_aligned; /* the rest; inside a bucket's */
	struct stk_spares free;
	unsigned int touched; /* those after this many have never been used */
	unsigned int used; /* with the spares */
};

/* Both may sleep. Takes about @memory bytes. Zeroed @opens can be destroyed. */
int stk_opens_init(struct stk_opens *opens, size_t size, u64 memory);
void stk_opens_destroy(struct stk_opens *opens);

/*
 * May sleep. Calls @ends inside the guard and under the lock for each one in the bucket
 * of this @index, and removes it if that says so. False if there is no such bucket.
 */
bool stk_opens_sweep(struct stk_opens *opens, unsigned int index,
		     bool (*ends)(struct stk_open *open, void *data),
		     void *data);

/* The rest runs inside the guard. */
static __always_inline struct stk_open_bucket *stk_opens_bucket(
	struct stk_opens *opens, u64 owner, unsigned long key)
{
	return &opens->buckets[hash_64(owner ^ key, opens->bucket_bits)];
}

static __always_inline struct stk_open_bucket *stk_opens_lock(
	struct stk_opens *opens, u64 owner, unsigned long key)
{
	struct stk_open_bucket *bucket = stk_opens_bucket(opens, owner, key);

	arch_spin_lock(&bucket->lock);
	return bucket;
}

static __always_inline void stk_opens_unlock(struct stk_open_bucket *bucket)
{
	arch_spin_unlock(&bucket->lock);
}

/* These need the bucket's lock, and so does the use of what they return. */
static __always_inline void *stk_opens_find(
	const struct stk_open_bucket *bucket, u64 owner, unsigned long key)
{
	struct stk_open *open = bucket->first;

	while (open && (open->key != key || open->owner != owner))
		open = open->next;
	return open;
}

/* Returns a zeroed one, or NULL if there is no room. */
void *stk_opens_add(struct stk_opens *opens, struct stk_open_bucket *bucket,
		    u64 owner, unsigned long key);
void stk_opens_remove(struct stk_opens *opens, struct stk_open_bucket *bucket,
		      struct stk_open *open);

#endif /* STK_SPAN_OPEN_H */
