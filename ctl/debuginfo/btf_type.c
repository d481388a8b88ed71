// SPDX-License-Identifier: GPL-2.0
/* Reads types from BTF. */
#include <bpf/btf.h>

#include "debuginfo/type.h"
#include "util/errno_name.h"

/* Before Linux 6.0 no flag tells, but a value that looks like an errno does. */
static bool enum_is_signed(const struct btf_type *raw)
{
	int i;

	for (i = 0; btf_is_enum(raw) && i < btf_vlen(raw); i++) {
		if (btf_enum(raw)[i].val < 0 &&
		    btf_enum(raw)[i].val >= -MAX_ERRNO)
			return true;
	}
	return btf_kflag(raw);
}

void btf_type_shape(struct shape *shape)
{
	const struct btf *btf = shape->type.btf;
	const struct btf_type *raw = btf__type_by_id(btf, shape->type.id);

	if (!raw)
		return;
	/* The two share a field, and each kind has one of them. */
	shape->size = raw->size;
	shape->inner = (struct type){ .btf = btf, .id = raw->type };
	shape->name = btf__name_by_offset(btf, raw->name_off);

	switch (btf_kind(raw)) {
	case BTF_KIND_INT:
		shape->kind = SHAPE_INTEGER;
		shape->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		shape->kind = SHAPE_ENUM;
		shape->is_signed = enum_is_signed(raw);
		break;
	case BTF_KIND_FLOAT:
		shape->kind = SHAPE_FLOAT;
		break;
	case BTF_KIND_PTR:
		shape->kind = SHAPE_POINTER;
		shape->size = btf__pointer_size(btf);
		break;
	case BTF_KIND_ARRAY:
		shape->kind = SHAPE_ARRAY;
		shape->count = btf_array(raw)->nelems;
		shape->inner.id = btf_array(raw)->type;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		shape->kind = btf_is_union(raw) ? SHAPE_UNION : SHAPE_STRUCT;
		break;
	case BTF_KIND_FWD:
		shape->kind = btf_kflag(raw) ? SHAPE_UNION : SHAPE_STRUCT;
		shape->is_opaque = true;
		break;
	case BTF_KIND_FUNC_PROTO:
		shape->kind = SHAPE_FUNCTION;
		shape->size = 0;
		break;
	case BTF_KIND_TYPEDEF:
		shape->kind = SHAPE_TYPEDEF;
		break;
	case BTF_KIND_CONST:
	case BTF_KIND_VOLATILE:
		shape->kind = SHAPE_QUALIFIER;
		shape->name = btf_is_const(raw) ? "const" : "volatile";
		break;
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		shape->kind = SHAPE_QUALIFIER;
		shape->name = NULL;
		break;
	default:
		shape->size = 0;
	}
}

/* Without the struct's flag, a bit field has an integer type of its own. */
static void narrow(struct member *member)
{
	struct shape shape = type_shape(&member->type);
	const struct btf_type *raw;

	if (shape.kind != SHAPE_INTEGER)
		return;
	raw = btf__type_by_id(shape.type.btf, shape.type.id);
	member->bit += btf_int_offset(raw);
	if (btf_int_bits(raw) != 8 * shape.size)
		member->bits = btf_int_bits(raw);
}

void btf_type_members(const struct type *type, struct buf *members)
{
	const struct btf_type *raw = btf__type_by_id(type->btf, type->id);
	int i;

	for (i = 0; btf_is_composite(raw) && i < btf_vlen(raw); i++) {
		const struct btf_member *from = btf_members(raw) + i;
		struct member member = {
			.name = btf__name_by_offset(type->btf, from->name_off),
			.type = { .btf = type->btf, .id = from->type },
			.bit = btf_member_bit_offset(raw, i),
			.bits = btf_member_bitfield_size(raw, i),
		};

		if (!btf_kflag(raw))
			narrow(&member);
		buf_add(members, &member, sizeof(member));
	}
}

/* Each has its name and its value in words of 32 bits, the lowest first. */
void btf_type_enumerators(const struct type *type, struct buf *enumerators)
{
	const struct btf_type *raw = btf__type_by_id(type->btf, type->id);
	const u32 *words = (const void *)(raw + 1);
	bool is_wide = !btf_is_enum(raw);
	int i;

	for (i = 0; i < btf_vlen(raw); i++, words += 2 + is_wide) {
		struct enumerator one = {
			btf__name_by_offset(type->btf, words[0]) ?: "",
			words[1] | (is_wide ? (u64)words[2] << 32 : 0)
		};

		buf_add(enumerators, &one, sizeof(one));
	}
}
