// SPDX-License-Identifier: GPL-2.0
/* Reads lines such as "field:char comm[16]; offset:8; size:16; signed:0;". */
#include <byteswap.h>
#include <ctype.h>
#include <stdlib.h>
#include <stk/record.h>

#include "record/fields.h"

#define PRINT_FORMAT "\nprint fmt: \""

static bool is_name_character(char c)
{
	return isalnum((u8)c) || c == '_';
}

static u64 number_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

static bool is_of_char(const char *type)
{
	const char *at = strstr(type, "char");

	return at && (at == type || at[-1] == ' ') &&
	       !is_name_character(at[4]) && !strstr(type, "unsigned");
}

static enum field_kind kind_of(const struct field *field, const char *type,
			       bool is_array)
{
	const char *star = strchr(type, '*');

	if (is_array || field->place || !field->size ||
	    field->size > sizeof(u64) || field->size & (field->size - 1))
		return is_of_char(type) && !star ? FIELD_STRING : FIELD_ARRAY;
	if (!star)
		return FIELD_NUMBER;
	return is_of_char(type) && !strchr(star + 1, '*') ?
		       FIELD_STRING_POINTER :
		       FIELD_POINTER;
}

/* Cuts @line short. */
static bool parse_field(char *line, struct field *field)
{
	char *type = strstr(line, "field:"),
	     *end = type ? strchr(type, ';') : NULL, *name;
	u64 offset = end ? number_after(end, "offset:") : 0,
	    size = end ? number_after(end, "size:") : 0;
	bool is_array = false;

	if (!end || offset >= STK_MAX_RAW || size > STK_MAX_RAW)
		return false;
	*field = (struct field){ .offset = offset,
				 .size = size,
				 .is_signed = number_after(end, "signed:") };
	type += strlen("field:");
	*end = '\0';
	if (end[-1] == ']' && strchr(type, '[')) {
		end = strrchr(type, '[');
		field->count = min_u64(strtoull(end + 1, NULL, 0), size);
		is_array = true;
	}
	for (name = end; name > type && is_name_character(name[-1]);)
		name--;
	if (name == end || end - name >= MAX_FIELD_NAME)
		return false;
	memcpy(field->name, name, end - name);
	*name = '\0';

	if (strstr(type, "__data_loc"))
		field->place = FIELD_DATA_LOC;
	else if (strstr(type, "__rel_loc"))
		field->place = FIELD_REL_LOC;
	field->kind = kind_of(field, type, is_array);
	field->is_common = !strncmp(field->name, "common_", strlen("common_"));
	return true;
}

/* Steps over a quoted string, from its first quote. */
static const char *skip_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at + !!*at;
}

/* From a comma before an argument to that after it, or to the end. */
static const char *skip_argument(const char *at)
{
	int depth = 0;

	for (at += !!*at; *at && (depth || *at != ',');) {
		depth += (*at == '(' || *at == '{') -
			 (*at == ')' || *at == '}');
		at = *at == '"' ? skip_string(at) : at + 1;
	}
	return at;
}

static void mark_symbol(struct buf *fields, const char *argument,
			const char *end)
{
	const char *name = memmem(argument, end - argument, "REC->",
				  strlen("REC->"));
	struct field *field;

	if (!name)
		return;
	name += strlen("REC->");
	buf_for_each(field, fields) {
		size_t length = strlen(field->name);

		if (!strncmp(name, field->name, length) &&
		    !is_name_character(name[length]))
			field->is_symbol = true;
	}
}

/* Goes through the conversions and their arguments side by side. */
static void mark_symbols(struct buf *fields, const char *quote)
{
	const char *end = skip_string(quote), *argument = end, *at;

	while (*end == ' ' && end[1] == '"')
		argument = end = skip_string(end + 1);
	for (at = quote; (at = memchr(at, '%', end - at));) {
		const char *next;

		for (at++; at < end && strchr("#0123456789-+ .*hlzjtL", *at);
		     at++)
			argument = *at == '*' ? skip_argument(argument) :
						argument;
		if (at == end)
			break;
		if (*at++ == '%')
			continue;
		next = skip_argument(argument);
		if (at[-1] == 'p' && at < end && strchr("sSfFB", *at))
			mark_symbol(fields, argument, next);
		argument = next;
	}
}

void fields_parse(const char *format, struct buf *fields)
{
	const char *printing = strstr(format, PRINT_FORMAT);
	char *copy __free(pointer) =
		xstrndup(format, printing ? (size_t)(printing - format) :
					    strlen(format));
	char *rest = copy, *line;
	struct field field;

	while (buf_count(fields, field) < MAX_FIELDS_OF_EVENT &&
	       (line = strsep(&rest, "\n"))) {
		if (parse_field(line, &field))
			buf_add(fields, &field, sizeof(field));
	}
	if (printing)
		mark_symbols(fields, printing + strlen(PRINT_FORMAT) - 1);
}

bool field_data(const struct field *field, const u8 *raw, size_t size,
		const u8 **data, size_t *length)
{
	size_t offset = field->offset;
	u32 place;

	*length = field->size ?: sub_u64(size, offset);
	if (field->place) {
		if (offset + sizeof(place) > size)
			return false;
		memcpy(&place, raw + offset, sizeof(place));
		if (field->is_swapped)
			place = bswap_32(place);
		offset = (u16)place + (field->place == FIELD_REL_LOC ?
					       offset + sizeof(place) :
					       0);
		*length = place >> 16;
	}
	if (offset + *length > size)
		return false;
	*data = raw + offset;
	return true;
}

bool field_number(const struct field *field, const u8 *data, size_t length,
		  u64 *number)
{
	union {
		u8 byte;
		u16 half;
		u32 word;
		u64 whole;
	} read;
	u64 sign;

	if (!length || length > sizeof(read) || length & (length - 1))
		return false;
	memcpy(&read, data, length);
	if (length == sizeof(u64))
		*number = read.whole;
	else if (length == sizeof(u32))
		*number = read.word;
	else
		*number = length == sizeof(u16) ? read.half : read.byte;
	if (field->is_swapped)
		*number = bswap_64(*number) >> (64 - length * 8);
	sign = field->is_signed ? 1ULL << (length * 8 - 1) : 0;
	*number = (*number ^ sign) - sign;
	return true;
}
