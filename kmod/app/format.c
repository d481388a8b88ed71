// SPDX-License-Identifier: GPL-2.0
/*
 * Describes an application's event in the syntax of tracefs's format files. Root's tool
 * parses what any user chose, so only identifiers of that choice get into the text.
 * Nor is there a "print fmt": libtraceevent would have to trust the records too.
 */

#include <linux/ctype.h>
#include <linux/kernel.h>

#include "app/format.h"

struct stk_text {
	char *at, *end;
};

static __printf(2, 3) void stk_text_add(struct stk_text *text,
					const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text->at += vscnprintf(text->at, text->end - text->at, format, args);
	va_end(args);
}

static void stk_text_name(struct stk_text *text, const char *before,
			  const char *name, const char *after)
{
	stk_text_add(text, "%s%s", before, !*name || isdigit(*name) ? "_" : "");
	for (; *name; name++)
		stk_text_add(text, "%c",
			     isascii(*name) && isalnum(*name) ? *name : '_');
	stk_text_add(text, "%s", after);
}

static void stk_format_field(struct stk_text *text,
			     const struct stk_app_field *field)
{
	const char *element = field->flags & STK_FIELD_TEXT ? "char" : "u8";
	bool is_signed = field->flags & STK_FIELD_NUMBER &&
			 field->type[0] != 'u';

	stk_text_add(text, "\tfield:");
	if (field->flags & STK_FIELD_DYNAMIC)
		stk_text_add(text, "__%s_loc %s[]",
			     field->flags & STK_FIELD_RELATIVE ? "rel" : "data",
			     element);
	else
		stk_text_add(text, "%s",
			     field->flags & STK_FIELD_NUMBER ? field->type :
							       element);
	stk_text_name(text, " ", field->name, "");
	if (!(field->flags & (STK_FIELD_DYNAMIC | STK_FIELD_NUMBER)))
		stk_text_add(text, "[%u]", field->size);
	stk_text_add(text, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n",
		     field->offset, field->size, is_signed);
}

void stk_app_format(char *to, const struct stk_app_event *event)
{
	struct stk_text text = { to, to + STK_APP_FORMAT_MAX };
	const struct stk_app_field *fields = event->layout->fields;
	unsigned int count = event->layout->count, i;

	stk_text_name(&text, "name: ", event->title, "\n");
	stk_text_add(
		&text,
		"ID: %u\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		(u16)event->id);
	for (i = 0; i < count; i++)
		stk_format_field(&text, &fields[i]);
}
