/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel, and of the rest of stk.ko, as the module's parsers need on the host. */
#ifndef FUZZ_MODULE_H
#define FUZZ_MODULE_H

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <stk/record.h>

#include "util/buf.h"

/* What follows stands in for these headers. */
#define STK_ARCH_H
#define STK_BASE_ORIGIN_H
#define STK_CORE_ATTR_H
#define STK_CORE_WHO_H

#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define __stringify(x) #x
#define is_power_of_2(n) (__builtin_popcount(n) == 1)

#define ERR_PTR(code) ((void *)(long)(code))
#define IS_ERR(pointer) ((unsigned long)(pointer) > -4096UL)

#define GFP_KERNEL 0
#define GFP_KERNEL_ACCOUNT 0
#define kfree(memory) free(memory)

static inline void *kzalloc(size_t size, int flags)
{
	return xzalloc(size);
}

static inline void *kmemdup(const void *data, size_t size, int flags)
{
	return memcpy(xzalloc(size), data, size);
}

#define STK_HAS_PART(...) true
#define IS_ENABLED(...) false
#define swab64(value) __builtin_bswap64(value)
#define hex_byte_pack(text, byte) ((text) + sprintf(text, "%02x", (u8)(byte)))

#define current NULL
#define jiffies 0UL
#define raw_smp_processor_id() 0
#define kuid_t u32

struct list_head {
	struct list_head *next, *prev;
};

struct nlattr {
	const void *data;
	size_t size;
};

struct netlink_ext_ack {
	const char *message;
};

#define nla_data(attribute) ((attribute)->data)
#define nla_len(attribute) ((attribute)->size)
#define stk_refuse(ack, err, text) ((ack)->message = (text), (err))
#define stk_refuse_attr(ack, err, attribute, text) \
	((void)(attribute), stk_refuse(ack, err, text))

enum {
	STK_AT_ENTRY,
	STK_AT_RETURN
};

#define NR_ARGUMENT_REGISTERS 6
#define stk_arch_argument_index(n) ((n) < NR_ARGUMENT_REGISTERS ? (int)(n) : -1)

struct stk_saved {
	u64 duration;
	u32 size;
	u64 values[];
};

struct stk_origin {
	int kind;
	const unsigned long *regs;
	const u8 *raw;
	size_t raw_size;
	const struct stk_saved *saved;
};

/* Checks a program as the module does, and runs it if that accepts it. Returns why not. */
const char *module_try_program(const struct nlattr *ops,
			       const struct nlattr *constants, bool is_filter,
			       const u8 *raw, size_t raw_size);

#endif /* FUZZ_MODULE_H */
