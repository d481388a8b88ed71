/* SPDX-License-Identifier: GPL-2.0 */
/* The allocator's tracepoints, and the sizes of a cache. */
#ifndef STK_COMPAT_SLAB_H
#define STK_COMPAT_SLAB_H

#include <linux/slab.h>

/*
 * The parameters of probes, after their data. Those of an allocation name @requested and
 * @allocated; that of a cache may name @cache instead, and STK_CACHE_*() give its sizes.
 */
#define STK_SIZES_ARGS size_t requested, size_t allocated, gfp_t flags
#if defined(HAVE_KMALLOC_UNIFIED)
#define STK_KMALLOC_ARGS STK_SIZES_ARGS, int node
#define STK_CACHE_ALLOC_ARGS struct kmem_cache *cache, gfp_t flags, int node
#define STK_CACHE_REQUESTED stk_cache_field(cache, requested)
#define STK_CACHE_ALLOCATED stk_cache_field(cache, allocated)
#else
#ifdef HAVE_KMALLOC_CACHE_AND_SIZES
#define STK_KMALLOC_ARGS struct kmem_cache *cache, STK_SIZES_ARGS
#else
#define STK_KMALLOC_ARGS STK_SIZES_ARGS
#endif
#define STK_CACHE_ALLOC_ARGS STK_KMALLOC_ARGS
#define STK_CACHE_REQUESTED requested
#define STK_CACHE_ALLOCATED allocated
#endif

/* With a node as a last parameter, in tracepoints of their own. */
#define STK_SLAB_HAS_NODE_EVENTS (!IS_ENABLED(HAVE_KMALLOC_UNIFIED))
#define STK_SLAB_IS_KNOWN                            \
	(IS_ENABLED(HAVE_KMALLOC_UNIFIED) ||         \
	 IS_ENABLED(HAVE_KMALLOC_CACHE_AND_SIZES) || \
	 IS_ENABLED(HAVE_KMALLOC_PLAIN))

#if defined(HAVE_KMALLOC_UNIFIED)
#define STK_CACHE_FREE_ARGS const void *block, const struct kmem_cache *cache
#elif defined(HAVE_CACHE_FREE_NAME)
#define STK_CACHE_FREE_ARGS const void *block, const char *name
#else
#define STK_CACHE_FREE_ARGS const void *block
#endif

struct stk_cache_sizes {
	unsigned int allocated; /* with the padding */
	unsigned int requested;
};

/* Offsets in struct kmem_cache, for which nothing is exported. */
extern struct stk_cache_sizes stk_cache_layout;

/* May sleep. The rest works once this has returned true, in any context. */
bool stk_cache_learn(void);

#define stk_cache_field(cache, field) \
	(*(unsigned int *)((void *)(cache) + stk_cache_layout.field))

/* For what may be no cache at all. */
bool stk_cache_peek(unsigned long cache, struct stk_cache_sizes *sizes);

#endif /* STK_COMPAT_SLAB_H */
