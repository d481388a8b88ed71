// SPDX-License-Identifier: GPL-2.0
/* Parses an event's fields by the grammar of user_events, and checks records by them. */

#include <linux/slab.h>
#include <linux/string.h>
#include <stk/events.h>

#include "app/layout.h"

/* There is no long, whose size the two sides might disagree about. */
static const struct {
	const char *name;
	u8 size;
} stk_app_numbers[] = {
	{ "u8", 1 },  { "s8", 1 },  { "char", 1 },  { "unsigned char", 1 },
	{ "u16", 2 }, { "s16", 2 }, { "short", 2 }, { "unsigned short", 2 },
	{ "u32", 4 }, { "s32", 4 }, { "int", 4 },   { "unsigned int", 4 },
	{ "u64", 8 }, { "s64", 8 },
};

static bool stk_app_skip(char **text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length))
		return false;
	*text += length;
	return true;
}

/* These two return 0 for a bad type. */
static unsigned int stk_app_array_size(const char *digits)
{
	size_t length = strcspn(digits, "]");
	char number[8] = {};
	unsigned int size;

	if (!digits[length] || strlen(digits) >= sizeof(number))
		return 0;
	memcpy(number, digits, length);
	return kstrtouint(number, 0, &size) || size > STK_MAX_ARRAY ? 0 : size;
}

static unsigned int stk_app_plain_size(struct stk_app_field *field, char *type)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stk_app_numbers); i++) {
		if (!strcmp(type, stk_app_numbers[i].name)) {
			field->flags = STK_FIELD_NUMBER;
			return stk_app_numbers[i].size;
		}
	}
	field->flags = STK_FIELD_TEXT;
	stk_app_skip(&type, "unsigned ");
	return stk_app_skip(&type, "char[") ? stk_app_array_size(type) : 0;
}

/* "TYPE NAME" or "struct TAG NAME SIZE", with single spaces. Returns the size, or 0. */
static unsigned int stk_app_field_parse(struct stk_app_field *field, char *type)
{
	char *rest = type;
	bool is_struct = stk_app_skip(&rest, "struct ");
	unsigned int size;

	if (!is_struct) {
		if (stk_app_skip(&rest, "__rel_loc "))
			field->flags = STK_FIELD_DYNAMIC | STK_FIELD_RELATIVE;
		else if (stk_app_skip(&rest, "__data_loc "))
			field->flags = STK_FIELD_DYNAMIC;
		stk_app_skip(&rest, "unsigned ");
	}
	rest = strchr(rest, ' ');
	if (!rest)
		return 0;
	*rest++ = '\0';
	field->type = type;
	field->name = strsep(&rest, " ");
	if (is_struct != !!rest)
		return 0;
	if (is_struct)
		return kstrtouint(rest, 10, &size) ? 0 : size;
	if (!field->flags)
		return stk_app_plain_size(field, type);
	if (strstr(type, "char"))
		field->flags |= STK_FIELD_TEXT;
	return sizeof(u32);
}

struct stk_app_layout *stk_app_layout_parse(char *text)
{
	const unsigned int room = sizeof(struct stk_app_common) +
				  STK_MAX_PAYLOAD;
	struct stk_app_layout *layout;
	unsigned int most = 1;
	char *at;

	for (at = text; at && *at; at++)
		most += *at == ';';
	layout = kzalloc(sizeof(*layout) + most * sizeof(layout->fields[0]),
			 GFP_KERNEL_ACCOUNT);
	if (!layout)
		return ERR_PTR(-ENOMEM);
	layout->size = sizeof(struct stk_app_common);

	while (text) {
		struct stk_app_field *field = &layout->fields[layout->count];
		unsigned int size;

		at = skip_spaces(strsep(&text, ";"));
		if (!*at)
			continue;
		size = stk_app_field_parse(field, at);
		if (!size || size > room - layout->size) {
			kfree(layout);
			return ERR_PTR(-EINVAL);
		}
		field->offset = layout->size;
		field->size = size;
		layout->size += size;
		layout->has_dynamic |= !!(field->flags & STK_FIELD_DYNAMIC);
		layout->count++;
	}
	return layout;
}

bool stk_app_layout_same(const struct stk_app_layout *a,
			 const struct stk_app_layout *b)
{
	unsigned int i;

	if (a->count != b->count)
		return false;
	for (i = 0; i < a->count; i++) {
		if (a->fields[i].size != b->fields[i].size ||
		    strcmp(a->fields[i].type, b->fields[i].type) ||
		    strcmp(a->fields[i].name, b->fields[i].name))
			return false;
	}
	return true;
}

bool stk_app_layout_check(const struct stk_app_layout *layout, const u8 *record,
			  size_t size)
{
	unsigned int i;

	for (i = 0; layout->has_dynamic && i < layout->count; i++) {
		const struct stk_app_field *field = &layout->fields[i];
		u32 location, end;

		if (!(field->flags & STK_FIELD_DYNAMIC))
			continue;
		memcpy(&location, record + field->offset, sizeof(location));
		end = (location & 0xffff) + (location >> 16);
		if (field->flags & STK_FIELD_RELATIVE)
			end += field->offset + sizeof(location);
		if (end > size ||
		    (field->flags & STK_FIELD_TEXT && end && record[end - 1]))
			return false;
	}
	return true;
}
