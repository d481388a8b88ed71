// SPDX-License-Identifier: GPL-2.0
/*
 * Swaps the fields of each record and part, by a description of its layout.
 *
 * A layout lists what follows the header. A digit is a number of that many bytes, 'c' is a task's
 * name, and what follows '*' repeats to the end. Text and bytes at the end are not listed. The
 * switches have no default, so that the compiler tells of a type without a layout.
 */
#include <byteswap.h>

#include "record/record.h"
#include "record/swap.h"

#define HEADER "224"
#define WHO "44c"

static const char *layout_of_part(u16 type)
{
	switch ((enum stk_part_type)type) {
	case STK_PART_WHO:
		return WHO;
	case STK_PART_KSTACK:
	case STK_PART_UWORDS:
	case STK_PART_URETURNS:
		return "*8";
	case STK_PART_TREE:
		return "*888888422224";
	case STK_PART_NOTES:
		return "*2248";
	case STK_PART_STATE:
		return "88888444";
	case STK_PART_WORK:
	case STK_PART_NUMBER:
		return "8";
	case STK_PART_LOCK:
	case STK_PART_BLOCKS:
		return "88";
	case STK_PART_UREGS:
		return "8888844*8";
	case STK_PART_SPAN:
		return "448888";
	case STK_PART_HIT:
	case STK_PART_STALL:
		return "4488";
	case STK_PART_RAW:
		return "44";
	case STK_PART_SWITCH:
		return HEADER WHO "22";
	case STK_PART_DELAYS:
		return "888888*" HEADER WHO "844";
	case STK_PART_LOCK_ID:
		return "448";
	case STK_PART_WAIT:
		return "448844";
	case PART_USTACK:
		return "844*4";
	case STK_PART_STRING:
	case STK_PART_MARK:
		break;
	}
	return "";
}

static const char *layout_of_tool_record(u16 type)
{
	switch ((enum rec_type)type) {
	case REC_ALIAS:
	case REC_ROUND:
		return "8";
	case REC_INTERVAL:
	case REC_END:
		return "8448";
	case REC_FILE:
		return "884444";
	case REC_FRAME:
		return "88444444";
	case REC_SOURCE:
	case REC_IMAGE:
		return "44";
	case REC_COUNT:
		return "888";
	case REC_CODE:
	case REC_PARAMETERS:
		return "844";
	case REC_LINES:
	case REC_FATE:
		return "8*4";
	case REC_DEBUG:
		return "842";
	case REC_SETTINGS:
	case REC_STRINGS:
		break;
	}
	return "";
}

static const char *layout_of_record(u16 type)
{
	switch ((enum stk_record_type)type) {
	case STK_REC_EVENT:
	case STK_REC_SYMBOL:
		return "8844";
	case STK_REC_TOTALS:
	case STK_REC_FIRING:
	case STK_REC_REJECTS:
	case STK_REC_RESOLUTION:
		return "*8";
	case STK_REC_MAPPING:
		return "888884444";
	case STK_REC_TOOL:
		break;
	}
	return layout_of_tool_record(type);
}

/* Every field is aligned to its size. */
static void swap_fields(void *fields, size_t size, const char *layout)
{
	const char *again = strchr(layout, '*');
	char *at = fields;

	for (;; layout++) {
		size_t width;

		if (!*layout && !again)
			return;
		if (!*layout || *layout == '*')
			layout = again + 1;
		width = *layout == 'c' ? STK_COMM_LEN : *layout - '0';
		if (width > size)
			return;
		if (width == sizeof(u64))
			*(u64 *)at = bswap_64(*(u64 *)at);
		else if (width == sizeof(u32))
			*(u32 *)at = bswap_32(*(u32 *)at);
		else if (width == sizeof(u16))
			*(u16 *)at = bswap_16(*(u16 *)at);
		at += width;
		size -= width;
	}
}

/* Swaps the next record or part. At a bad size, the reader will stop where this does. */
static struct stk_header *swap_next(struct cursor *cursor,
				    const char *(*layout_of)(u16 type))
{
	struct stk_header *header = (void *)cursor->next;

	if (cursor->left < sizeof(*header))
		return NULL;
	swap_fields(header, sizeof(*header), HEADER);
	if (!cursor_next(cursor))
		return NULL;
	swap_fields(header + 1, header->size - sizeof(*header),
		    layout_of(header->type));
	return header;
}

static void swap_parts(struct stk_event *event)
{
	struct cursor parts = { (const char *)(event + 1),
				event->header.size - sizeof(*event) };
	struct stk_header *part;

	while ((part = swap_next(&parts, layout_of_part))) {
		if (part->type == STK_PART_RAW)
			part->flags ^= RAW_SWAPPED;
	}
}

void swap_records(void *records, size_t size)
{
	struct cursor cursor = { records, size };
	struct stk_header *record;

	while ((record = swap_next(&cursor, layout_of_record))) {
		if (record->type == STK_REC_EVENT &&
		    record->size >= sizeof(struct stk_event))
			swap_parts((void *)record);
	}
}

u64 swap_checksum(u64 sum, const void *records, size_t size)
{
	const u64 *next = records;

	for (; size; size -= sizeof(*next)) {
		u64 word = bswap_64(*next++);

		sum = block_checksum(sum, &word, sizeof(word));
	}
	return sum;
}
