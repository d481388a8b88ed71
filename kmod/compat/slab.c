// SPDX-License-Identifier: GPL-2.0
/* Where a cache has the sizes of its objects. */

#include "arch/nofault.h"
#include "compat/slab.h"

#ifdef HAVE_SLAB_DEF
#ifdef CONFIG_SLAB
#include <linux/slab_def.h>
#else
#include <linux/slub_def.h>
#endif

struct stk_cache_sizes stk_cache_layout = {
	.allocated = offsetof(struct kmem_cache, size),
	.requested = offsetof(struct kmem_cache, object_size),
};

bool stk_cache_learn(void)
{
	return true;
}

#else

#define STK_LESSON_SIZE 1000
#define STK_LESSON_ALIGN 256
#define STK_MAX_SIZE_OFFSET 64

struct stk_cache_sizes stk_cache_layout;

/* A cache with a constructor is not merged with another. */
static void stk_cache_construct(void *object)
{
}

/* SLUB has the size with the padding just before the other. SLOB pads nothing. */
static bool stk_cache_search(struct kmem_cache *cache)
{
	struct stk_cache_sizes found, sizes;

	for (found.requested = 0; found.requested <= STK_MAX_SIZE_OFFSET;
	     found.requested += sizeof(int)) {
		found.allocated = found.requested -
				  (IS_ENABLED(CONFIG_SLUB) && found.requested ?
					   sizeof(int) :
					   0);
		stk_cache_layout = found;
		if (stk_cache_peek((unsigned long)cache, &sizes) &&
		    sizes.requested == STK_LESSON_SIZE &&
		    (!IS_ENABLED(CONFIG_SLUB) ||
		     (sizes.allocated > sizes.requested &&
		      !(sizes.allocated % STK_LESSON_ALIGN))))
			return true;
	}
	return false;
}

/* The struct is private, so its layout is learnt from a cache of our own. */
bool stk_cache_learn(void)
{
	static DEFINE_MUTEX(lock);
	static bool known;
	bool result;

	mutex_lock(&lock);
	if (!known) {
		struct kmem_cache *cache =
			kmem_cache_create("stk_layout", STK_LESSON_SIZE,
					  STK_LESSON_ALIGN, 0,
					  stk_cache_construct);

		known = cache && stk_cache_search(cache);
		kmem_cache_destroy(cache);
	}
	result = known;
	mutex_unlock(&lock);
	return result;
}

#endif

bool stk_cache_peek(unsigned long cache, struct stk_cache_sizes *sizes)
{
	return stk_read_kernel(&sizes->allocated,
			       cache + stk_cache_layout.allocated,
			       sizeof(int)) &&
	       stk_read_kernel(&sizes->requested,
			       cache + stk_cache_layout.requested, sizeof(int));
}
