/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel's debug info, BTF or DWARF, knows of variables and lines. The thin
 * build has none of it, and says so.
 */
#ifndef STKCTL_DEBUGINFO_DEBUG_H
#define STKCTL_DEBUGINFO_DEBUG_H

#include <stk/program.h>

#include "record/debug.h"
#include "symbol/match.h"
#include "util/map.h"

#define RESULT_NAME "$retval"

/* Where a hook in the kernel is. */
struct spot {
	const char *function; /* as in kallsyms, so maybe a clone */
	const char *module; /* empty for the kernel itself */
	u64 address; /* of the function, in the running kernel */
	u32 offset;
	bool is_return;
	u32 size; /* of the function, if it is a stream's */
};

enum value_wanted {
	WANT_VALUE,
	WANT_ADDRESS,
	WANT_BYTES, /* the address, unless it is a pointer */
};

struct value {
	enum value_wanted wanted; /* for the caller to set */
	/*
	 * struct stk_op. They leave a number in A, cut to its bits and with its sign
	 * extended; for VALUE_STRING, the address of the text.
	 */
	struct buf ops;
	bool is_declared; /* there is a variable of that name, even if it can't be read */
	enum value_kind kind;
	u32 size; /* in bytes; of a string, the array's, or 0 for a pointer */
	u64 object_size; /* of what an address is of */
	/* As in a label, for as long as the debug info; or NULL. */
	const char *enumerators;
};

enum cast_keyword {
	CAST_NONE,
	CAST_STRUCT,
	CAST_UNION,
};

struct cast {
	enum cast_keyword keyword;
	char name[128]; /* empty for void, and for an integer of C's own */
	u8 size; /* these three are of such an integer */
	bool is_signed;
	bool is_text;
	u8 pointers;
	u8 word; /* the size of one */
	/* The expression, and the members that it ends with. */
	const char *text, *members, *end;
};

/* Zero it, and set @sysroot. Files are opened when they are first needed. */
struct debug {
	const char *sysroot; /* or NULL */
	const char *live_root; /* for tests: stands for the system's root */
	/* Of the kernel of a stream, whose images need debug_set_build_id(). Else NULL. */
	const char *release;
	char **program; /* its arguments may name the files of modules; or NULL */
	struct debug_files *files;
	struct map data_symbols; /* for expr/, a struct buf by name */
};

/*
 * Fills in the zeroed @value for @path at @spot: a parameter, a local variable or
 * "$retval" or "$argN", followed by any of "->member", ".member" and "[3]". Without debug
 * info, the error says what to install, and that $argN works anyway.
 */
int debug_value(struct debug *debug, const struct spot *spot, const char *path,
		struct value *value);

/* The same for a global of @module, by DWARF. If it has none, the message is of no use. */
int debug_global(struct debug *debug, const struct spot *spot,
		 const char *module, const char *path, struct value *value);

/* Goes on from the operations of @value, which leave what is cast in A. */
int debug_cast(struct debug *debug, const char *module, const struct cast *cast,
	       struct value *value);

/* The value of an enumerator of @module, or else of the kernel. */
int debug_constant(struct debug *debug, const char *module, const char *name,
		   u64 *value);

/* Appends the text of a struct rec_parameters, and returns how many there are. */
unsigned int debug_parameters(struct debug *debug, const struct spot *spot,
			      struct buf *text);

/*
 * The type of "$retval" or "$argN" at @spot. Appends it in C to @spelling, unless that is NULL.
 * Fails with why it is unknown. It never downloads anything.
 */
int debug_type(struct debug *debug, const struct spot *spot, const char *name,
	       struct word_type *type, struct buf *spelling);

/* Fills in the matches of a target "file:line", each with its own offset. */
int debug_find_line(struct debug *debug, struct target *target);

/* Appends a string for each variable at @spot, with its C type. */
int debug_list(struct debug *debug, const struct spot *spot, struct buf *lines);

/*
 * Drops all that is known of @module, which has been loaded or unloaded. It is read afresh
 * when it is next needed.
 */
void debug_forget_module(struct debug *debug, const char *module);

/*
 * For an image that /sys can't tell of: that of a stream, or a module that is still being
 * loaded. What was known of another build is dropped.
 */
void debug_set_build_id(struct debug *debug, const char *module, const void *id,
			size_t size);

void debug_free(struct debug *debug);

#endif /* STKCTL_DEBUGINFO_DEBUG_H */
