/* SPDX-License-Identifier: GPL-2.0 */
/* A growing run of bytes: text, records, or an array of one type. */
#ifndef STKCTL_UTIL_BUF_H
#define STKCTL_UTIL_BUF_H

#include <string.h>

#include "util/util.h"

/* Empty when zeroed. Adding may move @data, which is aligned for any type. */
struct buf {
	char *data;
	size_t size;
	size_t capacity;
};

/* The number of @type in @buf, and a loop over them. */
#define buf_count(buf, type) ((buf)->size / sizeof(type))
#define buf_for_each(item, buf)          \
	for (item = (void *)(buf)->data; \
	     (uintptr_t)item - (uintptr_t)(buf)->data < (buf)->size; item++)

void buf_grow(struct buf *buf, size_t more);
void buf_free(struct buf *buf);

/* Returns room for @size bytes at the end, without counting them in. */
static inline void *buf_reserve(struct buf *buf, size_t size)
{
	if (buf->capacity - buf->size <= size)
		buf_grow(buf, size);
	return buf->data + buf->size;
}

/* Adds @size bytes, for the caller to fill in. */
static inline void *buf_extend(struct buf *buf, size_t size)
{
	void *end = buf_reserve(buf, size);

	buf->size += size;
	return end;
}

static inline void buf_add(struct buf *buf, const void *data, size_t size)
{
	if (size)
		memcpy(buf_extend(buf, size), data, size);
}

static inline void *buf_fill(struct buf *buf, char byte, size_t count)
{
	return memset(buf_extend(buf, count), byte, count);
}

static inline void buf_add_char(struct buf *buf, char c)
{
	*(char *)buf_extend(buf, 1) = c;
}

static inline void buf_add_str(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

__printf(2, 3) void buf_printf(struct buf *buf, const char *format, ...);

/* These write at least @digits digits, with zeros in front. */
void buf_add_dec(struct buf *buf, u64 value, unsigned int digits);
void buf_add_hex(struct buf *buf, u64 value, unsigned int digits);

/* Pads the text from @start to @width: on the right if @width is negative. */
void buf_pad(struct buf *buf, size_t start, int width);

/* The contents as a string, valid until @buf changes. */
const char *buf_str(struct buf *buf);

/* Items that compare equal keep their order. */
void buf_sort(struct buf *buf, size_t item_size,
	      int (*compare)(const void *a, const void *b));

#endif /* STKCTL_UTIL_BUF_H */
