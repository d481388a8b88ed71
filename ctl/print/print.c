// SPDX-License-Identifier: GPL-2.0
/* Formats fields as text or JSON, and writes them to stdout. */
#include <unistd.h>

#include "util/escape.h"
#include "util/file.h"
#include "print/print.h"

#define SPILL_SIZE (64 << 10)

/* Returns where the value starts. */
static size_t begin_field(struct printer *out, const char *key)
{
	if (is_json(out)) {
		if (out->after_value)
			buf_add_char(&out->buf, ',');
		out->after_value = true;
		if (key) {
			buf_add_char(&out->buf, '"');
			buf_add_str(&out->buf, key);
			buf_add_str(&out->buf, "\":");
		}
	}
	return out->buf.size;
}

static void end_field(struct printer *out, size_t start, int width)
{
	if (width && !is_json(out))
		buf_pad(&out->buf, start, width);
}

static void json_literal(struct printer *out, const char *literal)
{
	if (is_json(out))
		buf_add_str(&out->buf, literal);
}

void print_string(struct printer *out, const char *key, const char *value,
		  int width)
{
	size_t start = begin_field(out, key);

	json_literal(out, "\"");
	escape(&out->buf, value, is_json(out) ? ESCAPE_JSON : ESCAPE_TEXT);
	json_literal(out, "\"");
	end_field(out, start, width);
}

void print_uint(struct printer *out, const char *key, u64 value, int width)
{
	size_t start = begin_field(out, key);

	buf_add_dec(&out->buf, value, 1);
	end_field(out, start, width);
}

void print_int(struct printer *out, const char *key, s64 value, int width)
{
	size_t start = begin_field(out, key);

	if (value < 0)
		buf_add_char(&out->buf, '-');
	buf_add_dec(&out->buf, value < 0 ? -(u64)value : (u64)value, 1);
	end_field(out, start, width);
}

void print_decimal(struct printer *out, const char *key, const char *digits)
{
	begin_field(out, key);
	buf_add_str(&out->buf, digits);
}

void print_hex(struct printer *out, const char *key, u64 value, int width)
{
	size_t start = begin_field(out, key);

	json_literal(out, "\"0x");
	buf_add_hex(&out->buf, value, 1);
	json_literal(out, "\"");
	end_field(out, start, width);
}

void print_time(struct printer *out, const char *key, u64 ns, u64 unit,
		int width)
{
	size_t start = begin_field(out, key);

	buf_add_dec(&out->buf, is_json(out) ? ns : ns / unit, 1);
	if (!is_json(out)) {
		buf_add_char(&out->buf, '.');
		buf_add_dec(&out->buf, ns % unit * 1000 / unit, 3);
	}
	end_field(out, start, width);
}

void print_moment(struct printer *out, const char *key, u64 ns, int width)
{
	size_t start = begin_field(out, key);

	buf_add_dec(&out->buf, is_json(out) ? ns : ns / NSEC_PER_SEC, 1);
	if (!is_json(out)) {
		buf_add_char(&out->buf, '.');
		buf_add_dec(&out->buf, ns % NSEC_PER_SEC / NSEC_PER_USEC, 6);
	}
	end_field(out, start, width);
}

void print_percent(struct printer *out, const char *key, u64 part, u64 whole,
		   int width)
{
	u64 hundredths = whole ? 10000.0 * min_u64(part, whole) / whole + 0.5 :
				 0;
	size_t start = begin_field(out, key);

	buf_add_dec(&out->buf, hundredths / 100, 1);
	buf_add_char(&out->buf, '.');
	buf_add_dec(&out->buf, hundredths % 100, 2);
	print_text(out, "%");
	end_field(out, start, width);
}

void json_open(struct printer *out, const char *key, char bracket)
{
	if (!is_json(out))
		return;
	begin_field(out, key);
	buf_add_char(&out->buf, bracket);
	out->after_value = false;
}

void json_close(struct printer *out, char bracket)
{
	if (!is_json(out))
		return;
	buf_add_char(&out->buf, bracket);
	out->after_value = true;
}

void json_begin(struct printer *out, const char *type)
{
	out->after_value = false;
	json_open(out, NULL, '{');
	json_string(out, "type", type);
}

void json_end(struct printer *out)
{
	json_literal(out, "}\n");
	print_spill(out);
}

void json_string(struct printer *out, const char *key, const char *value)
{
	if (is_json(out))
		print_string(out, key, value, 0);
}

void json_uint(struct printer *out, const char *key, u64 value)
{
	if (is_json(out))
		print_uint(out, key, value, 0);
}

void json_null(struct printer *out, const char *key)
{
	begin_field(out, key);
	json_literal(out, "null");
}

void json_flag(struct printer *out, const char *key, bool set)
{
	if (!set)
		return;
	begin_field(out, key);
	json_literal(out, "true");
}

void print_spill(struct printer *out)
{
	if (out->buf.size >= SPILL_SIZE && !out->is_held)
		print_flush(out);
}

int print_flush(struct printer *out)
{
	if (!out->err)
		out->err = file_write(STDOUT_FILENO, "the output", &out->buf);
	out->buf.size = 0;
	return out->err;
}
