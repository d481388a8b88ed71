// SPDX-License-Identifier: GPL-2.0
/* Records of the other byte order. An input is laid out like a recording of one block. */
#include "lib/fuzz.h"
#include "record/record.h"
#include "record/swap.h"

#define HEAD_SIZE (sizeof(struct file_header) + sizeof(struct block_header))

void fuzz(const u8 *data, size_t size)
{
	const struct stk_header *record;
	struct cursor cursor;
	struct event event;
	void *records;

	if (size <= HEAD_SIZE)
		return;
	size -= HEAD_SIZE;
	records = memcpy(xzalloc(size), data + HEAD_SIZE, size);
	swap_records(records, size);
	cursor = (struct cursor){ records, size };
	while ((record = cursor_next(&cursor)))
		record_check(record, &event);
	free(records);
}
