// SPDX-License-Identifier: GPL-2.0
/* Finds what a function can name beside its own variables: globals, types and enumerators. */
#include <bpf/btf.h>
#include <dwarf.h>
#include <endian.h>

#include "debuginfo/lines.h"
#include "debuginfo/location.h"
#include "debuginfo/path.h"
#include "util/error.h"

#define IS_BIG_ENDIAN (htole16(1) != 1)

struct global {
	Dwarf_Die die; /* zeroed if there is none */
	unsigned int count;
};

static bool defines(Dwarf_Die *die, const char *name)
{
	return dwarf_tag(die) == DW_TAG_variable &&
	       dwarf_hasattr(die, DW_AT_location) &&
	       !strcmp(dwarf_diename(die) ?: "", name);
}

static bool find_in_own_file(struct image *image, const struct spot *spot,
			     const char *name, Dwarf_Die *die)
{
	Dwarf_Die unit;

	if (!spot->address || strcmp(spot->module, image->module) ||
	    !lines_find_unit(image->dwarf,
			     spot->address + image->abi->entry_padding -
				     image->shift,
			     &unit))
		return false;
	die_for_each_child(die, &unit) {
		if (defines(die, name))
			return true;
	}
	return false;
}

/* Spares a misspelt name the search of all DWARF. */
static bool has_object(struct image *image, const char *name)
{
	int count = dwfl_module_getsymtab(image->file), i;
	GElf_Sym symbol;

	for (i = 1; i < count; i++) {
		if (!strcmp(dwfl_module_getsym(image->file, i, &symbol, NULL) ?:
				    "",
			    name) &&
		    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			return true;
	}
	return false;
}

/* Of the kernel's other files, as in C, only what is not static: a typo must not match by chance. */
static const struct global *find_anywhere(struct image *image, const char *name)
{
	struct global *global = map_find(&image->globals, name, strlen(name));
	Dwarf_CU *at = NULL;
	Dwarf_Die unit, die;

	if (global)
		return global;
	global = map_get(&image->globals, name, strlen(name), sizeof(*global));
	if (!has_object(image, name))
		return global;
	while ((*image->module || !global->count) &&
	       !dwarf_get_units(image->dwarf, at, &at, NULL, NULL, &unit,
				NULL)) {
		die_for_each_child(&die, &unit) {
			if (defines(&die, name) &&
			    (*image->module ||
			     dwarf_hasattr_integrate(&die, DW_AT_external)))
				*global = (struct global){ die,
							   global->count + 1 };
		}
	}
	return global;
}

int debug_global(struct debug *debug, const struct spot *spot,
		 const char *module, const char *path, struct value *value)
{
	char *name __free(pointer) = xstrndup(path, path_name_length(path));
	struct frame_pc pc = { .image = image_get(debug, module) };
	struct buf __free(variables) variables = {};
	struct global global = { .count = 1 };
	struct variable *variable;
	int err;

	if (IS_BIG_ENDIAN || image_try_dwarf(pc.image))
		return ERR_FAILED;
	if (!find_in_own_file(pc.image, spot, name, &global.die))
		global = *find_anywhere(pc.image, name);
	value->is_declared = global.count;
	if (global.count != 1)
		return fail(
			"%u files of %s have a variable '%s'; trace a function of the one that you mean",
			global.count, image_name(pc.image), name);
	variable = variable_add(&variables, name, die_type(&global.die),
				ROLE_LOCAL);
	location_place(&pc, &global.die, variable);
	err = path_follow(pc.image, variable, path, value);
	if (err)
		return err;
	return image_check_file(pc.image);
}

/* Calls @visit for each typedef and each enum, until it returns true. */
static bool each_type(struct image *image,
		      bool (*visit)(const struct type *type, const char *name,
				    void *context),
		      void *context)
{
	const struct btf *btf = image_btf(image);
	Dwarf_CU *at = NULL;
	Dwarf_Die unit, die;
	u32 id;

	/* A module's own come last in BTF, and hide the kernel's. */
	for (id = btf ? btf__type_cnt(btf) - 1 : 0; id; id--) {
		const struct btf_type *raw = btf__type_by_id(btf, id);
		const struct type type = { .btf = btf, .id = id };

		if ((btf_is_typedef(raw) || btf_is_enum(raw) ||
		     btf_kind(raw) == BTF_KIND_ENUM64) &&
		    visit(&type, btf__name_by_offset(btf, raw->name_off) ?: "",
			  context))
			return true;
	}
	if (btf)
		return false;
	while (!image_try_dwarf(image) &&
	       !dwarf_get_units(image->dwarf, at, &at, NULL, NULL, &unit,
				NULL)) {
		die_for_each_child(&die, &unit) {
			const struct type type = { .die = die };
			int tag = dwarf_tag(&die);

			if ((tag == DW_TAG_typedef ||
			     tag == DW_TAG_enumeration_type) &&
			    visit(&type, dwarf_diename(&die) ?: "", context))
				return true;
		}
	}
	return false;
}

struct type_search {
	const char *name;
	struct type found;
};

static bool take_named(const struct type *type, const char *name, void *context)
{
	struct type_search *search = context;

	search->found = *type;
	return !strcmp(name, search->name);
}

static int find_type(struct image *image, const struct cast *cast,
		     struct type *type)
{
	struct shape shape = { .kind = cast->keyword == CAST_UNION ?
					       SHAPE_UNION :
					       SHAPE_STRUCT,
			       .name = cast->name,
			       .is_opaque = true };
	struct image *kernel = image_get(image->debug, "");
	struct type_search search = { .name = cast->name };

	if (cast->keyword == CAST_STRUCT || cast->keyword == CAST_UNION) {
		if (!image_define(image, &shape)) {
			*type = shape.type;
			return 0;
		}
	} else if (each_type(image, take_named, &search) ||
		   (image != kernel &&
		    each_type(kernel, take_named, &search))) {
		*type = search.found;
		return 0;
	}
	if (!image_btf(image) && image_try_dwarf(image) && !image_btf(kernel))
		return fail(
			"the type '%s' is unknown, as %s; offsets work anyway, as in +8($arg1)",
			cast->name, error_message());
	return fail(
		"%s has no type '%s', or several; check its name, or use an offset, as in +8($arg1)",
		image_name(image), cast->name);
}

int debug_cast(struct debug *debug, const char *module, const struct cast *cast,
	       struct value *value)
{
	struct image *image = image_get(debug, module);
	struct type type;
	int err;

	if (IS_BIG_ENDIAN)
		return fail(
			"types work only on little-endian machines; offsets work anyway");
	err = find_type(image, cast, &type);
	if (err)
		return err;
	type.pointers = cast->pointers;
	type.word = cast->word;
	return path_follow_cast(image, &type, cast, value);
}

struct constant_search {
	const char *name;
	u64 value;
	unsigned int count; /* of different values */
};

static bool take_enumerator(const struct type *type, const char *name,
			    void *context)
{
	struct shape shape = type_shape(type);
	struct constant_search *search = context;
	struct buf __free(buf) enumerators = {};
	const struct enumerator *one;

	type_enumerators(&shape, &enumerators);
	buf_for_each(one, &enumerators) {
		if (strcmp(one->name, search->name))
			continue;
		search->count += !search->count || search->value != one->value;
		search->value = one->value;
	}
	return search->count > 1;
}

int debug_constant(struct debug *debug, const char *module, const char *name,
		   u64 *value)
{
	struct image *image = image_get(debug, module);
	struct constant_search *known = map_find(&image->constants, name,
						 strlen(name));

	if (!known) {
		known = map_get(&image->constants, name, strlen(name),
				sizeof(*known));
		known->name = map_key(known);
		each_type(image, take_enumerator, known);
	}
	if (!known->count && *module)
		return debug_constant(debug, "", name, value);
	*value = known->value;
	if (known->count > 1)
		return fail(
			"several enums have that name, with other values; write the number");
	if (!known->count)
		return fail(
			"expected a number, an error or a name from an enum; debug info has no macros");
	return 0;
}
