/* SPDX-License-Identifier: GPL-2.0 */
/* C types, which look the same whether BTF or DWARF describes them. */
#ifndef STKCTL_DEBUGINFO_TYPE_H
#define STKCTL_DEBUGINFO_TYPE_H

#include <elfutils/libdw.h>

#include "util/buf.h"

/* Damaged debug info may have cycles. */
#define MAX_TYPE_DEPTH 32
/* With those of anonymous members, which in a cycle would multiply at each level. */
#define MAX_MEMBERS 16384

struct btf;

/* void when zeroed. It lasts as long as its file is open. */
struct type {
	const struct btf *btf;
	u32 id;
	Dwarf_Die die; /* if there is no @btf */
	u32 dimension; /* DWARF has one entry for all those of an array */
	u8 pointers; /* that a cast has put around it, each of @word bytes */
	u8 word;
};

enum shape_kind {
	SHAPE_VOID,
	SHAPE_INTEGER,
	SHAPE_ENUM,
	SHAPE_FLOAT,
	SHAPE_POINTER,
	SHAPE_ARRAY,
	SHAPE_STRUCT,
	SHAPE_UNION,
	SHAPE_FUNCTION,
	SHAPE_TYPEDEF,
	SHAPE_QUALIFIER,
};

struct shape {
	struct type type;
	enum shape_kind kind;
	const char *name; /* or NULL */
	u64 size; /* in bytes */
	u64 count; /* of an array's elements */
	bool is_signed;
	bool is_opaque; /* only declared */
	struct type inner; /* what it points to, holds, returns or stands for */
};

struct member {
	const char *name; /* or NULL */
	struct type type;
	u64 bit;
	u32 bits; /* 0 unless it is a bit field */
};

struct enumerator {
	const char *name;
	u64 value; /* with its sign extended */
};

static inline bool shape_has_members(const struct shape *shape)
{
	return shape->kind == SHAPE_STRUCT || shape->kind == SHAPE_UNION;
}

/* What @type is behind its typedefs and qualifiers. */
struct shape type_shape(const struct type *type);

/* Appends struct member. Those of anonymous members take their place. */
void type_members(const struct shape *shape, struct buf *members);

/* Appends struct enumerator, if it is an enum. */
void type_enumerators(const struct shape *shape, struct buf *enumerators);

/* Appends C's declaration of @name, which may be empty. */
void type_declare(const struct type *type, const char *name, struct buf *text);

/* For type.c: one level of a type, in each format. */
void btf_type_shape(struct shape *shape);
void btf_type_members(const struct type *type, struct buf *members);
void btf_type_enumerators(const struct type *type, struct buf *enumerators);
void die_type_shape(struct shape *shape);
void die_type_members(const struct type *type, struct buf *members);
void die_type_enumerators(const struct type *type, struct buf *enumerators);

/* The type that @die has, or returns. */
struct type die_type(Dwarf_Die *die);

/* An attribute of @die or of its abstract origin; 0 if there is none. */
u64 die_number(Dwarf_Die *die, unsigned int name);

#define die_for_each_child(child, parent)                    \
	for (int end__ = dwarf_child(parent, child); !end__; \
	     end__ = dwarf_siblingof(child, child))

#endif /* STKCTL_DEBUGINFO_TYPE_H */
