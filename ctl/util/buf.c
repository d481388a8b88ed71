// SPDX-License-Identifier: GPL-2.0
/* Grows buffers, and formats numbers into them without printf's cost. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/buf.h"

#define MIN_CAPACITY 64
#define MAX_DIGITS 20

void buf_grow(struct buf *buf, size_t more)
{
	u64 needed = (u64)buf->size + more + 1;
	u64 capacity = max_u64(2ULL * buf->capacity, MIN_CAPACITY);

	/* On 32 bits, ask for what must fail instead of wrapping round. */
	buf->capacity = min_u64(max_u64(capacity, needed), SIZE_MAX);
	buf->data = xrealloc(buf->data, buf->capacity);
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	memset(buf, 0, sizeof(*buf));
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length <= 0)
		return;
	va_start(args, format);
	vsnprintf(buf_extend(buf, length), length + 1, format, args);
	va_end(args);
}

static inline void add_number(struct buf *buf, u64 value, unsigned int base,
			      unsigned int digits)
{
	char text[MAX_DIGITS];
	unsigned int length = 0;
	char *out;

	do {
		text[length++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);

	if (digits > length)
		buf_fill(buf, '0', digits - length);
	out = buf_extend(buf, length);
	while (length)
		*out++ = text[--length];
}

void buf_add_dec(struct buf *buf, u64 value, unsigned int digits)
{
	add_number(buf, value, 10, digits);
}

void buf_add_hex(struct buf *buf, u64 value, unsigned int digits)
{
	add_number(buf, value, 16, digits);
}

void buf_pad(struct buf *buf, size_t start, int width)
{
	size_t length = buf->size - start;
	size_t spaces = sub_u64(abs(width), length);

	if (!spaces)
		return;
	buf_fill(buf, ' ', spaces);
	if (width > 0) {
		memmove(buf->data + start + spaces, buf->data + start, length);
		memset(buf->data + start, ' ', spaces);
	}
}

const char *buf_str(struct buf *buf)
{
	*(char *)buf_reserve(buf, 1) = '\0';
	return buf->data;
}

static void merge_sort(char *items, size_t count, size_t size, char *spare,
		       int (*compare)(const void *a, const void *b))
{
	size_t half = count / 2;
	char *right = items + half * size, *end = items + count * size;
	char *left = spare, *left_end = spare + half * size;

	if (count < 2)
		return;
	merge_sort(items, half, size, spare, compare);
	merge_sort(right, count - half, size, spare, compare);
	if (compare(right - size, right) <= 0)
		return;

	memcpy(spare, items, half * size);
	for (; left < left_end && right < end; items += size) {
		char **next = compare(left, right) <= 0 ? &left : &right;

		memcpy(items, *next, size);
		*next += size;
	}
	memcpy(items, left, left_end - left);
}

/* With qsort(), the order of equal items would depend on the libc. */
void buf_sort(struct buf *buf, size_t item_size,
	      int (*compare)(const void *a, const void *b))
{
	char *spare __free(pointer) = xrealloc(NULL, buf->size / 2);

	if (buf->size)
		merge_sort(buf->data, buf->size / item_size, item_size, spare,
			   compare);
}
