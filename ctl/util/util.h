/* SPDX-License-Identifier: GPL-2.0 */
/* The types, macros and allocators that all of stkctl uses. */
#ifndef STKCTL_UTIL_UTIL_H
#define STKCTL_UTIL_UTIL_H

#include <linux/types.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/compat.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* The unit tests' harness has these two as well. */
#ifndef __printf
#define __printf(a, b) __attribute__((__format__(__printf__, a, b)))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#define noinline __attribute__((__noinline__))
#define ALIGN(x, to) (((x) + (to) - 1) / (to) * (to))
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr) - offsetof(type, member)))

/* As in the kernel: has KIND_free() called on a local variable when it goes out of scope. */
#define __free(kind) __attribute__((cleanup(kind##_free)))

/* Write these two after the name, or they apply to the whole declaration. */
static inline void pointer_free(void *variable)
{
	free(*(void **)variable);
}

static inline void fd_free(const int *fd)
{
	int code = errno;

	if (*fd >= 0)
		close(*fd);
	errno = code;
}

static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* @a - @b, or 0 where that would be negative. */
static inline u64 sub_u64(u64 a, u64 b)
{
	return a > b ? a - b : 0;
}

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/*
 * These exit when memory runs out, which also closes any capture. The caller
 * frees what they return.
 */
void *xzalloc(size_t size);
void *xrealloc(void *old, size_t size);
char *xstrndup(const char *text, size_t length);
char *xstrdup(const char *text);
/* Replaces what they advise, which suits a capture. @cure must last. */
void alloc_set_cure(const char *cure);

#endif /* STKCTL_UTIL_UTIL_H */
