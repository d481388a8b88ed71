/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffered output in which one call gives either text or JSON.
 *
 * A field has a @key for JSON and a @width for text, negative to align left.
 * Inside an array @key is NULL. print_text() does nothing in JSON, and the
 * json_*() calls do nothing in text.
 */
#ifndef STKCTL_PRINT_PRINT_H
#define STKCTL_PRINT_PRINT_H

#include "util/buf.h"

enum format {
	FORMAT_TEXT,
	FORMAT_FOLDED,
	FORMAT_JSON,
	FORMAT_FLAME,
	FORMAT_PPROF,
	FORMAT_PERFETTO,
};

/* Writes to stdout. Zero it, and set @format. */
struct printer {
	enum format format;
	struct buf buf;
	int err; /* the first write that failed */
	bool after_value;
	bool is_held; /* the caller takes the text from @buf */
};

static inline bool is_json(const struct printer *out)
{
	return out->format == FORMAT_JSON;
}

static inline void print_text(struct printer *out, const char *literal)
{
	if (!is_json(out))
		buf_add_str(&out->buf, literal);
}

/* Escapes @value. */
void print_string(struct printer *out, const char *key, const char *value,
		  int width);
void print_uint(struct printer *out, const char *key, u64 value, int width);
void print_int(struct printer *out, const char *key, s64 value, int width);

/* A number that is text already, such as "1.50". */
void print_decimal(struct printer *out, const char *key, const char *digits);

/* A string with "0x" in JSON; bare digits in text. */
void print_hex(struct printer *out, const char *key, u64 value, int width);

/* Nanoseconds in JSON; in text, @unit with three decimals. */
void print_time(struct printer *out, const char *key, u64 ns, u64 unit,
		int width);

/* The same for a time of CLOCK_MONOTONIC, in seconds with six decimals. */
void print_moment(struct printer *out, const char *key, u64 ns, int width);

/* @part of @whole with two decimals; in text with a '%', which is in @width. */
void print_percent(struct printer *out, const char *key, u64 part, u64 whole,
		   int width);

/* A line of JSON is an object of @type. json_end() may write the buffer out. */
void json_begin(struct printer *out, const char *type);
void json_end(struct printer *out);

/* @bracket is one of "{[" and "}]". */
void json_open(struct printer *out, const char *key, char bracket);
void json_close(struct printer *out, char bracket);

void json_string(struct printer *out, const char *key, const char *value);
void json_uint(struct printer *out, const char *key, u64 value);

void json_null(struct printer *out, const char *key);

/* Leaves the key out unless @set. */
void json_flag(struct printer *out, const char *key, bool set);

/* Writes the buffer out if it is large; call it between items. */
void print_spill(struct printer *out);

/* Writes the buffer out, and returns the first error of any write. */
int print_flush(struct printer *out);

#endif /* STKCTL_PRINT_PRINT_H */
