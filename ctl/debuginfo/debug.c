// SPDX-License-Identifier: GPL-2.0
/* Chooses between BTF and DWARF, and finds a variable by its name. */
#include "debuginfo/path.h"
#include "debuginfo/scope.h"
#include "util/error.h"
#include "util/parse.h"

#define ARGUMENT_PREFIX "$arg"

static bool is_whole_function(struct image *image, const struct spot *spot)
{
	return !spot->offset && !scope_owner(image, spot);
}

/* BTF goes first: it is at hand, while DWARF may have to be downloaded. */
static int find_variables(struct image *image, const struct spot *spot,
			  int (*open_dwarf)(struct image *image),
			  struct buf *variables)
{
	char *no_btf __free(pointer) = NULL;
	int err;

	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return fail(
			"names work only on little-endian machines; $argN works anyway");
	if (!is_whole_function(image, spot)) {
		err = open_dwarf(image);
		if (err)
			return err;
		return scope_variables(image, spot, variables);
	}
	if (!btf_variables(image, spot, variables))
		return 0;

	no_btf = xstrdup(error_message());
	if (open_dwarf(image))
		return fail("%s, and %s%s", no_btf, error_message(),
			    open_dwarf == image_need_dwarf ?
				    "; $argN works anyway" :
				    "");
	return scope_variables(image, spot, variables);
}

/* N, for "$argN"; else 0. */
static u64 argument_named(const char *name)
{
	size_t skip = strlen(ARGUMENT_PREFIX);
	u64 number;

	if (strncmp(name, ARGUMENT_PREFIX, skip) ||
	    !parse_number(name + skip, &number))
		return 0;
	return number;
}

/* The first of a name hides the others. */
static const struct variable *find_named(const struct buf *variables,
					 const char *name)
{
	u64 argument = argument_named(name);
	const struct variable *variable;

	buf_for_each(variable, variables) {
		if (argument ? variable->argument == argument :
			       !strcmp(variable->name, name))
			return variable;
	}
	return NULL;
}

/* Locals with two underscores belong to macros. They work, but would be noise. */
static bool is_visible(const struct buf *variables,
		       const struct variable *variable)
{
	if (variable->role == ROLE_LOCAL && !strncmp(variable->name, "__", 2))
		return false;
	return *variable->name &&
	       find_named(variables, variable->name) == variable;
}

static int refuse_name(const struct buf *variables, const char *name,
		       bool is_whole)
{
	const struct variable *variable;
	struct buf __free(buf) names = {}, cure = {};

	buf_for_each(variable, variables) {
		if (is_visible(variables, variable) &&
		    (variable->pieces.size || variable->role == ROLE_PARAMETER))
			buf_add(&names, &variable->name,
				sizeof(variable->name));
	}
	path_suggest(&names, name, strlen(name), &cure);
	if (argument_named(name))
		return fail(
			"no parameter is known to be %s there; use a name: %s",
			name, buf_str(&cure));
	return fail("there is no %s '%s'; %s",
		    is_whole ? "parameter" : "variable", name, buf_str(&cure));
}

static void blame(const struct spot *spot)
{
	if (spot->offset)
		error_set("in %s+0x%x, %s", spot->function, spot->offset,
			  error_message());
	else
		error_set("in %s, %s", spot->function, error_message());
}

int debug_value(struct debug *debug, const struct spot *spot, const char *path,
		struct value *value)
{
	struct image *image = image_get(debug, spot->module);
	char *name __free(pointer) = xstrndup(path, path_name_length(path));
	const struct variable *variable;
	struct buf __free(variables) variables = {};
	int err = find_variables(image, spot, image_need_dwarf, &variables);

	if (err) {
		error_set("cannot read '%s': %s", path, error_message());
	} else {
		variable = find_named(&variables, name);
		if (variable)
			err = path_follow(image, variable, path, value);
		else
			err = refuse_name(&variables, name,
					  is_whole_function(image, spot));
		if (!err)
			err = image_check_file(image);
		value->is_declared = variable;
		if (err)
			blame(spot);
	}
	if (err)
		buf_free(&value->ops);
	return err;
}

static enum word_kind kind_of(const struct shape *shape)
{
	const char *name = shape->name ?: "";

	switch (shape->kind) {
	case SHAPE_VOID:
		return WORD_VOID;
	case SHAPE_POINTER:
		return WORD_POINTER;
	case SHAPE_INTEGER:
	case SHAPE_ENUM:
		/* As GCC and Clang spell it. */
		if (!strcmp(name, "long unsigned int") ||
		    !strcmp(name, "unsigned long"))
			return WORD_ULONG;
		return shape->is_signed ? WORD_SIGNED : WORD_UNSIGNED;
	default:
		return WORD_STRUCT;
	}
}

static int take_type(const struct variable *variable, const char *name,
		     struct word_type *type, struct buf *spelling)
{
	const struct piece *piece;
	struct shape shape;

	if (!variable)
		return fail("no parameter is known to be %s", name);
	if (!variable->pieces.size)
		return fail("%s %s", name, variable->lost ?: "has no place");
	piece = (const void *)variable->pieces.data;
	shape = type_shape(&variable->type);
	if (shape.size > min_u64(piece->bits / 8, sizeof(u64)) ||
	    (shape.kind && !shape.size))
		return fail("%s is not one register", name);

	*type = (struct word_type){ kind_of(&shape), shape.size };
	if (spelling)
		type_declare(&variable->type, "", spelling);
	return 0;
}

int debug_type(struct debug *debug, const struct spot *spot, const char *name,
	       struct word_type *type, struct buf *spelling)
{
	struct image *image = image_get(debug, spot->module);
	struct buf __free(variables) variables = {};
	int err = find_variables(image, spot, image_try_dwarf, &variables);

	if (!err)
		err = take_type(find_named(&variables, name), name, type,
				spelling);
	if (!err)
		err = image_check_file(image);
	if (err)
		*type = (struct word_type){};
	return err;
}

unsigned int debug_parameters(struct debug *debug, const struct spot *spot,
			      struct buf *text)
{
	struct image *image = image_get(debug, spot->module);
	struct buf __free(variables) variables = {};
	const struct variable *variable;
	unsigned int count = 0;

	if (find_variables(image, spot, image_try_dwarf, &variables) ||
	    image_check_file(image))
		return 0;
	buf_for_each(variable, &variables) {
		const struct piece *piece = (const void *)variable->pieces.data;
		struct shape shape = type_shape(&variable->type);
		bool is_number = shape.kind == SHAPE_INTEGER ||
				 shape.kind == SHAPE_ENUM;
		enum value_kind kind = shape.is_signed ? VALUE_SIGNED :
							 VALUE_UNSIGNED;
		bool is_noted;

		if (variable->role != ROLE_PARAMETER)
			continue;
		/* A clone's may be in any register, or in none. */
		is_noted = variable->pieces.size == sizeof(*piece) &&
			   !piece->in_memory && piece->nr_ops == 1 &&
			   piece->ops->code == STK_OP_ARGUMENT &&
			   piece->ops->value < MAX_NOTED_ARGUMENTS &&
			   shape.size &&
			   shape.size <= min_u64(piece->bits / 8, sizeof(u64));
		buf_printf(text, "%u%u%c%s%s%c",
			   is_noted ? (u32)piece->ops->value + 1 : 0,
			   is_noted ? (u32)shape.size : 0,
			   VALUE_LETTERS[is_number ? kind : VALUE_HEX],
			   image_enumerators(image, &shape) ?: "",
			   variable->name, '\0');
		count++;
	}
	return count;
}

static void describe(const struct variable *variable, bool is_whole,
		     struct buf *lines)
{
	static const char *const roles[] = {
		[ROLE_PARAMETER] = "parameter",
		[ROLE_RESULT] = "result",
		[ROLE_LOCAL] = "local",
	};

	if (variable->role == ROLE_RESULT && !type_shape(&variable->type).kind)
		return;
	buf_printf(lines, "%-11s", roles[variable->role]);
	type_declare(&variable->type, variable->name, lines);
	/* That a function's locals and result are not at its entry needs no saying. */
	if (variable->lost && (!is_whole || variable->role == ROLE_PARAMETER))
		buf_printf(lines, "  (%s%.*s)",
			   variable->pieces.size ? "a part " : "",
			   (int)strcspn(variable->lost, ";"), variable->lost);
	buf_add_char(lines, '\0');
}

int debug_list(struct debug *debug, const struct spot *spot, struct buf *lines)
{
	struct image *image = image_get(debug, spot->module);
	const struct variable *variable;
	struct buf __free(variables) variables = {};
	int err = 0;

	if (image_need_dwarf(image) || scope_variables(image, spot, &variables))
		err = find_variables(image, spot, image_need_dwarf, &variables);
	buf_for_each(variable, &variables) {
		if (is_visible(&variables, variable))
			describe(variable, !spot->offset, lines);
	}
	if (err)
		return err;
	return image_check_file(image);
}

void debug_forget_module(struct debug *debug, const char *module)
{
	struct image *image = image_get(debug, module);

	map_free_bufs(&debug->data_symbols);
	image_free(image);
	*image = (struct image){ .is_stale = true };
}

void debug_set_build_id(struct debug *debug, const char *module, const void *id,
			size_t size)
{
	const struct buf *old = &image_get(debug, module)->build_id;

	if (old->size && (old->size != size || memcmp(old->data, id, size))) {
		/* The modules' types rest on the kernel's. */
		if (*module)
			debug_forget_module(debug, module);
		else
			debug_free(debug);
	}
	if (!image_get(debug, module)->build_id.size)
		buf_add(&image_get(debug, module)->build_id, id, size);
}

void debug_free(struct debug *debug)
{
	struct debug_files *files = debug->files;
	size_t i;

	map_free_bufs(&debug->data_symbols);
	if (!files)
		return;
	for (i = 0; i < map_count(&files->images); i++)
		image_free(map_at(&files->images, i));
	map_free(&files->images);
	map_free(&files->namesakes);
	map_free(&files->enumerators);
	buf_free(&files->key);
	free(files);
	debug->files = NULL;
}
