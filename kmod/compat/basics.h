/* SPDX-License-Identifier: GPL-2.0 */
/* The small helpers that the kernel gained between Linux 3.10 and 4.9. */
#ifndef STK_COMPAT_BASICS_H
#define STK_COMPAT_BASICS_H

#include <linux/atomic.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#ifndef READ_ONCE
#define READ_ONCE(x) ACCESS_ONCE(x)
#endif
#ifndef WRITE_ONCE
#define WRITE_ONCE(x, value) ((void)(ACCESS_ONCE(x) = (value)))
#endif

#ifndef smp_load_acquire
/* The weaker barriers are newer. */
#define smp_load_acquire(from)                              \
	({                                                  \
		typeof(*(from)) __got = READ_ONCE(*(from)); \
		smp_mb(); /* full */                        \
		__got;                                      \
	})
/* Likewise. */
#define smp_store_release(to, value)           \
	do {                                   \
		typeof(*(to)) __put = (value); \
		smp_mb(); /* full */           \
		WRITE_ONCE(*(to), __put);      \
	} while (0)
#endif

#ifndef smp_mb__before_atomic
#define smp_mb__before_atomic smp_mb
#endif

#ifndef HAVE_ATOMIC_ACQUIRE
/* Until Linux 4.0, this kept a bool from smp_load_acquire() and smp_store_release(). */
#undef __native_word
#define __native_word(variable) (sizeof(variable) <= sizeof(long))
/* The barriers are those of the counter. */
#define atomic_read_acquire(v) smp_load_acquire(&(v)->counter)
/* Likewise. */
#define atomic_set_release(v, value) smp_store_release(&(v)->counter, value)
#endif

#ifndef HAVE_ATOMIC_ANDNOT
/* The same release let this take a pointer to const. */
#define atomic_long_read(v) atomic_long_read((atomic_long_t *)(v))

static inline void atomic_andnot(int mask, atomic_t *v)
{
	int old;

	do
		old = atomic_read(v);
	while (atomic_cmpxchg(v, old, old & ~mask) != old);
}
#endif

#ifndef raw_cpu_read
#define raw_cpu_read __this_cpu_read
#define raw_cpu_write __this_cpu_write
#endif
#ifndef raw_cpu_ptr
#define raw_cpu_ptr __this_cpu_ptr
#endif

#ifndef __ro_after_init
#define __ro_after_init __read_mostly
#endif
#ifndef __no_sanitize_address
#define __no_sanitize_address
#endif
#ifndef OPTIMIZER_HIDE_VAR
#define OPTIMIZER_HIDE_VAR(variable) asm("" : "+r"(variable))
#endif
/* stk refuses targets in its own text, so only another tool could put a probe there. */
#ifndef NOKPROBE_SYMBOL
#define NOKPROBE_SYMBOL(function)
#endif

#ifndef U64_MAX
#define U8_MAX 0xff
#define U16_MAX 0xffff
#define U32_MAX 0xffffffffU
#define S32_MAX INT_MAX
#define U64_MAX ULLONG_MAX
#define S64_MAX LLONG_MAX
#endif
#ifndef BIT_ULL
#define BIT_ULL(bit) (1ULL << (bit))
#endif
#ifndef GENMASK
#define GENMASK(high, low) ((2UL << (high)) - (1UL << (low)))
#define GENMASK_ULL(high, low) ((2ULL << (high)) - (1ULL << (low)))
#endif
#ifndef PAGE_ALIGNED
#define PAGE_ALIGNED(address) (!offset_in_page(address))
#endif
#ifndef list_last_entry
#define list_last_entry(head, type, member) \
	list_entry((head)->prev, type, member)
#endif
#ifndef HAVE_PTR_ERR_OR_ZERO
#define PTR_ERR_OR_ZERO PTR_RET
#endif
#ifndef HAVE_D_INODE
#define d_inode(dentry) ((dentry)->d_inode)
#endif

/* Before Linux 4.7, the hashes spread aligned addresses over few buckets. */
#if !defined(__hash_32) && !defined(HAVE_ARCH__HASH_32)
#ifndef GOLDEN_RATIO_64
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL
#endif
#undef hash_long
#define __hash_32(value) ((u32)(value) * (u32)(GOLDEN_RATIO_64 >> 32))
#define hash_32(value, bits) (__hash_32(value) >> (32 - (bits)))
#define hash_64(value, bits) ((u32)(GOLDEN_RATIO_64 * (value) >> (64 - (bits))))
#define hash_long hash_64
#endif

#ifndef GFP_KERNEL_ACCOUNT
#define GFP_KERNEL_ACCOUNT GFP_KERNEL
#endif

#ifndef HAVE_KVFREE
static inline void stk_kvfree(const void *block)
{
	if (is_vmalloc_addr(block))
		vfree(block);
	else
		kfree(block);
}

#define kvfree stk_kvfree
#endif

#ifndef HAVE_STRSCPY
static inline ssize_t stk_strscpy(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size);

	if (size)
		snprintf(to, size, "%.*s", (int)length, from);
	return length < size ? length : -E2BIG;
}

#define strscpy stk_strscpy
#endif

/* What is free, and half of the page cache. */
#ifndef HAVE_SI_MEM_AVAILABLE
#define si_mem_available()                              \
	((long)(global_page_state(NR_FREE_PAGES) +      \
		global_page_state(NR_ACTIVE_FILE) / 2 + \
		global_page_state(NR_INACTIVE_FILE) / 2))
#endif

#endif /* STK_COMPAT_BASICS_H */
