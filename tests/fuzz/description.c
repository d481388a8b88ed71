// SPDX-License-Identifier: GPL-2.0
/*
 * An application's event, from the module's parser to the tool's. An input is the fields as
 * user_events writes them, a NUL, and a record.
 */
#include "lib/module.h"

#include <stk/events.h>

#include "app/format.h"
#include "lib/fuzz.h"
#include "record/fields.h"

#define NR_COMMON_FIELDS 4

/* The tool must find each field where the module has it, and nothing else. */
static void check_field(const struct field *read,
			const struct stk_app_field *field)
{
	fuzz_require(read->offset == field->offset &&
		     read->size == field->size);
	fuzz_require(!read->place == !(field->flags & STK_FIELD_DYNAMIC));
	fuzz_require((read->place == FIELD_REL_LOC) ==
		     !!(field->flags & STK_FIELD_RELATIVE));
	fuzz_require((read->kind == FIELD_NUMBER) ==
		     !!(field->flags & STK_FIELD_NUMBER));
}

static void check_format(struct stk_app_layout *layout, char *title,
			 const u8 *record, size_t size)
{
	struct stk_app_event event = { .id = 1,
				       .title = title,
				       .layout = layout };
	bool is_sound = size >= layout->size &&
			stk_app_layout_check(layout, record, size);
	char *format = xrealloc(NULL, STK_APP_FORMAT_MAX);
	struct buf fields = {};

	stk_app_format(format, &event);
	fuzz_require(strlen(format) < STK_APP_FORMAT_MAX - 1);
	fuzz_require(!strstr(format, "print fmt"));
	fields_parse(format, &fields);
	fuzz_require(buf_count(&fields, struct field) ==
		     NR_COMMON_FIELDS + layout->count);
	for (unsigned int i = 0; i < layout->count; i++) {
		const struct field *read = (struct field *)fields.data +
					   NR_COMMON_FIELDS + i;
		const u8 *data;
		size_t length;

		check_field(read, &layout->fields[i]);
		fuzz_require(!is_sound ||
			     field_data(read, record, size, &data, &length));
	}
	buf_free(&fields);
	free(format);
}

void fuzz(const u8 *data, size_t size)
{
	const size_t most = STK_MAX_DESCRIPTION - sizeof("e ");
	char *text = xstrndup((const char *)data, min_u64(size, most));
	char *title = xstrndup(text, most - strlen(text) + 1);
	size_t used = min_u64(strlen(text) + 1, size);
	struct stk_app_layout *layout = stk_app_layout_parse(text);

	if (!IS_ERR(layout)) {
		fuzz_require(stk_app_layout_same(layout, layout));
		check_format(layout, title, data + used, size - used);
		kfree(layout);
	}
	free(title);
	free(text);
}
