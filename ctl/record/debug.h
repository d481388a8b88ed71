/* SPDX-License-Identifier: GPL-2.0 */
/* The records that carry the kernel's debug info: types, lines and inlined calls. */
#ifndef STKCTL_RECORD_DEBUG_H
#define STKCTL_RECORD_DEBUG_H

#include "record/format.h"

/*
 * The build that the following symbols of a module, or of the kernel, are of. @data has its
 * build id, which is empty if that is not known, and then its name and a NUL.
 */
struct rec_image {
	struct stk_header header;
	u32 build_id_size;
	u32 reserved;
	char data[];
};

/* Its build id is unknown because it was unloaded too soon. */
#define IMAGE_UNLOADED (1U << 0)

static inline const char *record_image_name(const struct rec_image *image)
{
	return image->data + image->build_id_size;
}

enum word_kind {
	WORD_UNKNOWN,
	WORD_VOID,
	WORD_SIGNED,
	WORD_UNSIGNED,
	WORD_ULONG, /* unsigned, but the kernel returns error codes in it too */
	WORD_POINTER,
	WORD_STRUCT,
};

/* The type of what one register holds. */
struct word_type {
	u8 kind; /* enum word_kind */
	u8 size; /* bytes; the register's other bits may be anything */
};

static inline bool word_holds_errors(struct word_type type)
{
	return type.kind == WORD_ULONG || type.kind == WORD_POINTER ||
	       (type.kind == WORD_SIGNED && type.size >= sizeof(int));
}

/*
 * What debug info adds to the symbol of this @address and @epoch. @text has its places, as in
 * struct rec_frame. There may be none, and the last has no function's name.
 */
struct rec_debug {
	struct stk_header header;
	u64 address;
	u32 epoch;
	u16 nr_places;
	struct word_type result; /* of the function */
	char text[];
};

/* A stack may repeat it for each of its frames. */
#define MAX_DEBUG_SIZE (8 << 10)

/*
 * The parameters of the function that has the symbol of this @address and @epoch. @text has a
 * string for each: a digit for the STK_NOTE_ARGUMENT that holds it, from 1, and one for its size,
 * or two zeros; and then a label as in struct rec_source.
 */
struct rec_parameters {
	struct stk_header header;
	u64 address;
	u32 epoch;
	u32 count;
	char text[];
};

#define PARAMETER_LABEL 2
#define MAX_NOTED_ARGUMENTS 8
#define MAX_PARAMETERS_SIZE (128 << 10)

struct statement {
	u32 offset;
	u32 line;
};

/* The same for where the statements of its own file begin, in order of address. */
struct rec_lines {
	struct stk_header header;
	u64 address;
	u32 epoch;
	u32 count;
	struct statement statements[];
};

#define MAX_STATEMENTS 65536

/* What a function's code does with the result of one of its calls. */
enum fate {
	FATE_UNKNOWN,
	FATE_HANDLED, /* its own result is not from that */
	FATE_POSSIBLE, /* it may be, or may be made afresh */
	FATE_LIKELY, /* it is, unless a later call gave it too */
	FATE_KEEPS, /* that makes it return what it had ready before the call */
	FATE_DECIDES,
};

/* For the call whose last byte has this symbol. Each result is an error, or 0. */
struct rec_fate {
	struct stk_header header;
	u64 address;
	u32 epoch;
	u32 fate;
	s32 result;
	s32 caller_result;
};

#endif /* STKCTL_RECORD_DEBUG_H */
