/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a tracepoint's record, from the text of its format file. */
#ifndef STKCTL_RECORD_FIELDS_H
#define STKCTL_RECORD_FIELDS_H

#include "util/buf.h"

/* An application may spend nearly all of STK_MAX_DESCRIPTION on one name. */
#define MAX_FIELD_NAME 512
#define MAX_FIELDS_OF_EVENT 512

enum field_kind {
	FIELD_NUMBER,
	FIELD_POINTER,
	FIELD_STRING_POINTER,
	FIELD_STRING, /* an array of char */
	FIELD_ARRAY,
};

enum field_place {
	FIELD_IN_PLACE,
	FIELD_DATA_LOC, /* it holds the length and the offset of its data */
	FIELD_REL_LOC, /* the same, counted from its end */
};

struct field {
	char name[MAX_FIELD_NAME];
	enum field_kind kind;
	enum field_place place;
	u32 offset;
	u32 size;
	u32 count; /* of an array's elements; 0 if not known */
	bool is_signed;
	bool is_common;
	bool is_symbol; /* it is printed as the name of a kernel address */
	bool is_swapped; /* for the caller to set: the records have the other byte order */
};

/* Appends a struct field for each that lies inside the largest record, up to the limit. */
void fields_parse(const char *format, struct buf *fields);

/* Finds the field's data in a record of @size bytes. False if that does not lie inside. */
bool field_data(const struct field *field, const u8 *raw, size_t size,
		const u8 **data, size_t *length);
/* Whether data of this length can be a number; if so, sets *@number, with its sign. */
bool field_number(const struct field *field, const u8 *data, size_t length,
		  u64 *number);

#endif /* STKCTL_RECORD_FIELDS_H */
