// SPDX-License-Identifier: GPL-2.0
/* Sees through typedefs and anonymous members, and spells types as C does. */
#include "debuginfo/type.h"

static struct shape outer_shape(const struct type *type)
{
	struct shape shape = { .type = *type };

	if (type->pointers) {
		shape.kind = SHAPE_POINTER;
		shape.size = type->word;
		shape.inner = *type;
		shape.inner.pointers--;
		return shape;
	}
	if (type->btf)
		btf_type_shape(&shape);
	else if (type->die.addr)
		die_type_shape(&shape);
	if (shape.name && !*shape.name)
		shape.name = NULL;
	return shape;
}

static struct shape inner_shape(const struct type *type, int depth)
{
	struct shape shape = outer_shape(type);

	if (depth == MAX_TYPE_DEPTH)
		return (struct shape){};
	if (shape.kind == SHAPE_TYPEDEF || shape.kind == SHAPE_QUALIFIER)
		return inner_shape(&shape.inner, depth + 1);
	if (shape.kind == SHAPE_ARRAY)
		shape.size = shape.count *
			     inner_shape(&shape.inner, depth + 1).size;
	return shape;
}

struct shape type_shape(const struct type *type)
{
	return inner_shape(type, 0);
}

static void add_members(const struct shape *shape, u64 bit, struct buf *members,
			int depth, size_t *left)
{
	struct member *member;
	struct buf __free(buf) own = {};

	if (!shape_has_members(shape) || depth == MAX_TYPE_DEPTH)
		return;
	if (shape->type.btf)
		btf_type_members(&shape->type, &own);
	else
		die_type_members(&shape->type, &own);

	buf_for_each(member, &own) {
		if (!*left)
			break;
		--*left;
		member->bit += bit;
		if (member->name && *member->name) {
			buf_add(members, member, sizeof(*member));
		} else {
			struct shape inner = type_shape(&member->type);

			add_members(&inner, member->bit, members, depth + 1,
				    left);
		}
	}
}

void type_members(const struct shape *shape, struct buf *members)
{
	size_t left = MAX_MEMBERS;

	add_members(shape, 0, members, 0, &left);
}

void type_enumerators(const struct shape *shape, struct buf *enumerators)
{
	unsigned int spare = 64 - 8 * shape->size;
	struct enumerator *one;

	if (shape->kind != SHAPE_ENUM || !shape->size ||
	    shape->size > sizeof(u64))
		return;
	if (shape->type.btf)
		btf_type_enumerators(&shape->type, enumerators);
	else
		die_type_enumerators(&shape->type, enumerators);
	buf_for_each(one, enumerators) {
		one->value <<= spare;
		one->value = shape->is_signed ?
				     (u64)((s64)one->value >> spare) :
				     one->value >> spare;
	}
}

static const char *keyword_of(const struct shape *shape)
{
	if (shape->kind == SHAPE_ENUM)
		return "enum ";
	if (shape->kind == SHAPE_STRUCT)
		return "struct ";
	return shape->kind == SHAPE_UNION ? "union " : "";
}

/* A declarator grows outwards from its name. */
static void declare(const struct type *type, const char *name, struct buf *text,
		    int depth)
{
	struct shape shape = outer_shape(type);
	const char *space = *name && *name != '[' ? " " : "";
	struct buf __free(buf) wider = {};

	switch (depth < MAX_TYPE_DEPTH ? shape.kind : SHAPE_VOID) {
	case SHAPE_POINTER:
		buf_printf(&wider, "*%s", name);
		break;
	case SHAPE_ARRAY:
	case SHAPE_FUNCTION:
		buf_printf(&wider, *name == '*' ? "(%s)" : "%s", name);
		if (shape.kind == SHAPE_FUNCTION)
			buf_add_str(&wider, "()");
		else if (shape.count)
			buf_printf(&wider, "[%llu]", shape.count);
		else
			buf_add_str(&wider, "[]");
		break;
	case SHAPE_QUALIFIER:
		if (shape.name &&
		    outer_shape(&shape.inner).kind == SHAPE_POINTER)
			buf_printf(&wider, "%s%s", shape.name, space);
		else if (shape.name &&
			 outer_shape(&shape.inner).kind != SHAPE_ARRAY)
			buf_printf(text, "%s ", shape.name);
		buf_add_str(&wider, name);
		break;
	case SHAPE_VOID:
		buf_printf(text, "void%s%s", space, name);
		return;
	default:
		buf_printf(text, "%s%s%s%s", keyword_of(&shape),
			   shape.name ?: "{...}", space, name);
		return;
	}
	declare(&shape.inner, buf_str(&wider), text, depth + 1);
}

void type_declare(const struct type *type, const char *name, struct buf *text)
{
	declare(type, name, text, 0);
}
