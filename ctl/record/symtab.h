/* SPDX-License-Identifier: GPL-2.0 */
/* The names of addresses, as a stream has given them. */
#ifndef STKCTL_RECORD_SYMTAB_H
#define STKCTL_RECORD_SYMTAB_H

#include "record/debug.h"
#include "util/map.h"

#define UNKNOWN_NAME "[unknown]"

/* Flags of a frame, beyond those of its record. */
#define FRAME_USER (1U << 16)
#define FRAME_INLINED (1U << 17) /* into the next one */

/* Equal functions, and equal frames, have one address in a symtab. */
struct function {
	const char *name;
	/* Empty for the kernel itself; in user space, a path. */
	const char *module;
	struct buf label; /* "name [module]", escaped for text */
};

struct frame {
	u64 address;
	const struct function *function;
	u32 offset;
	u32 size; /* of the function; 0 if the address has no name */
	const char *source; /* NULL if it is not known */
	u32 line;
	u32 flags; /* FRAME_* */
	const struct frame
		*inner; /* in the kernel, the call that was inlined there */
};

/* The frames that one REC_FRAME stands for: with their address, and without. */
struct user_frame {
	u32 count;
	u32 text_size; /* of their names, files and objects */
	const struct frame *(*frames)[2];
};

struct symbol;

/* Empty when zeroed. It owns all that it returns, until symtab_free(). */
struct symtab {
	struct symbol *slots;
	size_t nr_slots;
	size_t nr_symbols;
	struct map aliases;
	struct map functions;
	struct map frames;
	struct map sources;
	struct map debug; /* copies of struct rec_debug, and of the next */
	struct map details; /* pointers to those of other types */
	struct map user_frames; /* by id */
};

/* The records must have been checked. */
void symtab_add(struct symtab *symtab, const struct stk_symbol *record);
void symtab_add_alias(struct symtab *symtab, const struct rec_alias *record);
void symtab_add_frame(struct symtab *symtab, const struct rec_frame *record);
void symtab_add_debug(struct symtab *symtab, const struct rec_debug *record);
/* A REC_PARAMETERS, a REC_LINES or a REC_FATE. */
void symtab_add_detail(struct symtab *symtab, const struct stk_header *record);

/* An id that has had no record is a frame without a name. */
const struct user_frame *symtab_user_frame(struct symtab *symtab, u32 id);

bool symtab_has(const struct symtab *symtab, u64 address, u32 epoch);

/*
 * A return address is named by the byte before it. An address that has no name
 * is in the function "[unknown]".
 */
const struct frame *symtab_frame(struct symtab *symtab, u64 address,
				 bool is_return, u32 epoch);

/* What the function around @address returns. */
struct word_type symtab_result(const struct symtab *symtab, u64 address,
			       u32 epoch);

/* The record of this @type for the function around @address; or NULL. */
const void *symtab_detail(const struct symtab *symtab, enum rec_type type,
			  u64 address, u32 epoch);

enum fate symtab_fate(const struct symtab *symtab, u64 address, u32 epoch,
		      s32 result, s32 caller_result);

/* The symtab's own frame with these contents. */
const struct frame *symtab_intern(struct symtab *symtab,
				  const struct frame *frame);

/* Forgets the addresses, before another recording. Frames stay valid. */
void symtab_reset(struct symtab *symtab);

void symtab_free(struct symtab *symtab);

#endif /* STKCTL_RECORD_SYMTAB_H */
