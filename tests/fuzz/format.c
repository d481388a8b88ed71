// SPDX-License-Identifier: GPL-2.0
/*
 * A tracepoint's format file, for our reader and for libtraceevent. An input is that text, a
 * NUL, and a record. The text serves as printk_formats too.
 */
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "lib/fuzz.h"
#include "print/tp_format.h"
#include "record/fields.h"

static sigjmp_buf trial;

static void give_up(int number)
{
	siglongjmp(trial, 1);
}

/* As tp_format_create() does, but without its fork, which would take most of the time. */
static struct tp_format *try_to_parse(const char *format,
				      unsigned int word_bits)
{
	const struct sigaction action = { .sa_handler = give_up,
					  .sa_flags = SA_ONSTACK };
	struct sigaction old_fpe, old_segv;
	struct tp_format *volatile tp_format = NULL;

	sigaction(SIGFPE, &action, &old_fpe);
	sigaction(SIGSEGV, &action, &old_segv);
	__lsan_disable();
	if (!sigsetjmp(trial, 1))
		tp_format = tp_format_parse(format, format, word_bits);
	__lsan_enable();
	sigaction(SIGFPE, &old_fpe, NULL);
	sigaction(SIGSEGV, &old_segv, NULL);
	return tp_format;
}

static void read_fields(const char *format, const struct stk_raw *raw)
{
	const struct field *field;
	struct buf fields = {}, copy = {};

	fields_parse(format, &fields);
	buf_for_each(field, &fields) {
		const u8 *data;
		size_t length;
		u64 number;

		if (!field_data(field, raw->data, raw->size, &data, &length))
			continue;
		copy.size = 0;
		buf_add(&copy, data, length);
		field_number(field, data, length, &number);
	}
	buf_free(&copy);
	buf_free(&fields);
}

void fuzz(const u8 *data, size_t size)
{
	char *format = xstrndup((const char *)data, size);
	size_t used = min_u64(strlen(format) + 1, size);
	struct stk_raw *raw = xzalloc(sizeof(*raw) + size - used);
	unsigned int word_bits = size % 2 ? 32 : 64;
	struct tp_format *tp_format = NULL;
	struct symtab symbols = {};

	raw->size = size - used;
	memcpy(raw->data, data + used, raw->size);
	read_fields(format, raw);
	if (strstr(format, "\nprint fmt:"))
		tp_format = try_to_parse(format, word_bits);
	/* Each format gets a record of ones and one of zeros too. */
	for (int fill = -1; tp_format && fill <= 1; fill++) {
		tp_format_print(tp_format, raw, &symbols, 0);
		memset(raw->data, fill, raw->size);
	}
	tp_format_free(tp_format);
	symtab_free(&symbols);
	free(raw);
	free(format);
}
