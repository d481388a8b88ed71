// SPDX-License-Identifier: GPL-2.0
/* Refuses records that are larger than any that stkctl makes. */
#include "record/debug.h"
#include "record/limits.h"
#include "record/build_id.h"
#include "util/error.h"

static int at_most(size_t amount, size_t limit, const char *what,
		   const char *unit)
{
	return amount > limit ?
		       fail("%s has more than %zu %s", what, limit, unit) :
		       0;
}

static int check_names(const char *text, size_t count, size_t limit)
{
	size_t longest = 0;

	for (; count--; text += strlen(text) + 1)
		longest = max_u64(longest, strlen(text));
	return at_most(longest, limit, "a name", "bytes");
}

static int check_settings(const struct stk_header *record)
{
	const char *text = (const char *)(record + 1),
		   *end = (const char *)record + record->size;
	size_t count = 0;

	/* Empty ones count too, but for the padding. */
	for (; end - text >= STK_ALIGN; text += strlen(text) + 1)
		count++;
	if (at_most(record->size, MAX_SETTINGS_SIZE, "the description",
		    "bytes"))
		return ERR_FAILED;
	return at_most(count, MAX_SETTINGS, "the description", "settings");
}

static int check_build_id(size_t size)
{
	return at_most(size, MAX_BUILD_ID, "a build id", "bytes");
}

int limits_check(const struct stk_header *record)
{
	const struct rec_frame *frame = (const void *)record;
	const struct rec_image *image = (const void *)record;
	const struct rec_file *file = (const void *)record;
	const struct rec_code *code = (const void *)record;
	const char *bytes = (const char *)record;

	switch (record->type) {
	case REC_SETTINGS:
		return check_settings(record);
	case STK_REC_SYMBOL:
		return check_names(bytes + offsetof(struct stk_symbol, text), 2,
				   MAX_KERNEL_NAME);
	case REC_ALIAS:
		return check_names(bytes + offsetof(struct rec_alias, text), 2,
				   MAX_KERNEL_NAME);
	case REC_CODE:
		if (check_build_id(code->build_id_size))
			return ERR_FAILED;
		return check_names(record_code_name(code), 2, MAX_KERNEL_NAME);
	case REC_IMAGE:
		if (check_build_id(image->build_id_size))
			return ERR_FAILED;
		return check_names(record_image_name(image), 1,
				   MAX_KERNEL_NAME);
	case REC_FILE:
		if (check_build_id(file->build_id_size) ||
		    at_most(file->image_size, MAX_IMAGE_SIZE, "a vDSO",
			    "bytes"))
			return ERR_FAILED;
		return check_names(record_file_path(file), 1, MAX_USER_NAME);
	case REC_FRAME:
		return check_names(frame->text, 1 + 3 * frame->nr_places,
				   MAX_USER_NAME);
	case REC_COUNT:
		return check_names(bytes + sizeof(struct rec_count), 1,
				   MAX_USER_NAME);
	case REC_SOURCE:
		return at_most(record->size, MAX_SOURCE_SIZE,
			       "the format of an event", "bytes");
	default:
		return 0;
	}
}
