// SPDX-License-Identifier: GPL-2.0
/* Reads types from DWARF. */
#include <dwarf.h>

#include "debuginfo/type.h"

u64 die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute),
			    &value))
		return 0;
	return value;
}

struct type die_type(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	struct type type = {};

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type,
						    &attribute),
			       &type.die))
		return (struct type){};
	return type;
}

static void read_array(struct shape *shape)
{
	u32 dimension = 0;
	Dwarf_Die range;

	shape->kind = SHAPE_ARRAY;
	die_for_each_child(&range, &shape->type.die) {
		if (dimension > shape->type.dimension) {
			shape->inner = shape->type;
			shape->inner.dimension++;
			return;
		}
		dimension++;
		if (dwarf_hasattr(&range, DW_AT_upper_bound))
			shape->count =
				(u32)(die_number(&range, DW_AT_upper_bound) +
				      1);
		else
			shape->count = die_number(&range, DW_AT_count);
	}
}

/* An enum may leave it to the type beneath. */
static bool is_signed(Dwarf_Die die)
{
	u64 encoding;

	if (!dwarf_hasattr(&die, DW_AT_encoding)) {
		die = die_type(&die).die;
		if (!die.addr || dwarf_peel_type(&die, &die))
			return false;
	}
	encoding = die_number(&die, DW_AT_encoding);
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

void die_type_shape(struct shape *shape)
{
	Dwarf_Die *die = &shape->type.die, unit;
	int tag = dwarf_tag(die);
	u8 word = 0;

	shape->name = dwarf_diename(die);
	shape->size = die_number(die, DW_AT_byte_size);
	shape->inner = die_type(die);

	switch (tag) {
	case DW_TAG_base_type:
		shape->kind = die_number(die, DW_AT_encoding) == DW_ATE_float ?
				      SHAPE_FLOAT :
				      SHAPE_INTEGER;
		shape->is_signed = is_signed(*die);
		break;
	case DW_TAG_enumeration_type:
		shape->kind = SHAPE_ENUM;
		shape->is_signed = is_signed(*die);
		break;
	case DW_TAG_pointer_type:
		dwarf_diecu(die, &unit, &word, NULL);
		shape->kind = SHAPE_POINTER;
		shape->size = word;
		break;
	case DW_TAG_array_type:
		read_array(shape);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		shape->kind = tag == DW_TAG_union_type ? SHAPE_UNION :
							 SHAPE_STRUCT;
		shape->is_opaque = dwarf_hasattr(die, DW_AT_declaration);
		break;
	case DW_TAG_subroutine_type:
		shape->kind = SHAPE_FUNCTION;
		break;
	case DW_TAG_typedef:
		shape->kind = SHAPE_TYPEDEF;
		break;
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
		shape->kind = SHAPE_QUALIFIER;
		shape->name = tag == DW_TAG_const_type ? "const" : "volatile";
		break;
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		shape->kind = SHAPE_QUALIFIER;
		break;
	}
}

static u64 member_bit(Dwarf_Die *die, const struct member *member)
{
	u64 bit = 8 * die_number(die, DW_AT_data_member_location), size, count;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t length;

	/* DWARF 2 has an expression there. */
	if (!bit && dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	    !dwarf_getlocation(&attribute, &ops, &length) && length == 1)
		bit = 8 * ops->number;
	if (!dwarf_hasattr(die, DW_AT_bit_offset))
		return bit + die_number(die, DW_AT_data_bit_offset);

	/* Before DWARF 5, bits count down from the top of their unit. */
	size = die_number(die, DW_AT_byte_size) ?:
						  type_shape(&member->type).size;
	count = die_number(die, DW_AT_bit_offset) + member->bits;
	return bit + 8 * size - count;
}

void die_type_members(const struct type *type, struct buf *members)
{
	Dwarf_Die parent = type->die, die;

	die_for_each_child(&die, &parent) {
		struct member member = {
			.name = dwarf_diename(&die),
			.type = die_type(&die),
			.bits = die_number(&die, DW_AT_bit_size),
		};

		if (dwarf_tag(&die) != DW_TAG_member)
			continue;
		member.bit = member_bit(&die, &member);
		buf_add(members, &member, sizeof(member));
	}
}

void die_type_enumerators(const struct type *type, struct buf *enumerators)
{
	Dwarf_Die parent = type->die, die;

	die_for_each_child(&die, &parent) {
		struct enumerator one = { dwarf_diename(&die) ?: "",
					  die_number(&die, DW_AT_const_value) };

		buf_add(enumerators, &one, sizeof(one));
	}
}
