// SPDX-License-Identifier: GPL-2.0
/* Compiles "sk->sk_socket->file[0].f_flags" to operations. */
#include <ctype.h>

#include "debuginfo/path.h"
#include "symbol/suggest.h"
#include "util/error.h"
#include "util/parse.h"

#define MAX_NEAR 5
#define MAX_LISTED 24

/* The object that the path has reached. */
struct walk {
	struct image *image;
	const char *path;
	const char *rest;
	int done; /* bytes of @path that name the object */
	struct buf *ops;

	/* Until its piece is chosen; then NULL, and the object is in or at A. */
	const struct variable *variable;
	bool in_memory;
	struct type type;
	u64 bit;
	u32 bits; /* of a bit field */
};

size_t path_name_length(const char *text)
{
	size_t length = *text == '$';

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

void path_suggest(const struct buf *names, const char *wanted, size_t length,
		  struct buf *cure)
{
	char *wrong __free(pointer) = xstrndup(wanted, length);
	const char **name;
	size_t count = 0;

	buf_for_each(name, names) {
		if (length && count < MAX_NEAR && suggest_is_near(wrong, *name))
			buf_printf(cure, "%s%s",
				   count++ ? ", " : "did you mean ", *name);
	}
	if (count) {
		buf_add_char(cure, '?');
		return;
	}
	buf_for_each(name, names) {
		if (count < MAX_LISTED)
			buf_printf(cure, "%s%s", count ? ", " : "it has ",
				   *name);
		count++;
	}
	if (count > MAX_LISTED)
		buf_printf(cure, " and %zu more", count - MAX_LISTED);
	if (!count)
		buf_add_str(cure, "it has none");
}

static void emit(struct walk *walk, u8 code, u8 flags, u16 size, u64 value)
{
	struct stk_op op = {
		.code = code, .flags = flags, .size = size, .value = value
	};

	buf_add(walk->ops, &op, sizeof(op));
}

static int refuse(struct walk *walk, const char *why)
{
	return fail("'%.*s' %s", walk->done, walk->path, why);
}

static int refuse_type(struct walk *walk, const char *cure)
{
	struct buf __free(buf) type = {};

	type_declare(&walk->type, "", &type);
	return fail("'%.*s' has the type %s; %s", walk->done, walk->path,
		    buf_str(&type), cure);
}

static int choose_piece(struct walk *walk, u64 bits)
{
	const struct variable *variable = walk->variable;
	const struct piece *piece;

	if (!variable)
		return 0;
	buf_for_each(piece, &variable->pieces) {
		if (walk->bit < piece->bit ||
		    walk->bit + bits > piece->bit + piece->bits)
			continue;
		buf_add(walk->ops, piece->ops,
			piece->nr_ops * sizeof(*piece->ops));
		walk->bit -= piece->bit;
		walk->in_memory = piece->in_memory;
		walk->variable = NULL;
		return 0;
	}
	return refuse(
		walk,
		variable->lost ?:
			"is split over two registers or words there; take each half as $argN, or a copy that is in memory");
}

/* Loads the smallest aligned unit around the bits, which can't cross a page. */
static int load(struct walk *walk, u64 bits)
{
	u64 unit = 8, start;

	while (unit < 64 && walk->bit % unit + bits > unit)
		unit *= 2;
	start = walk->bit - walk->bit % unit;
	/* In a packed struct there may be none. */
	if (walk->bit + bits > start + unit) {
		start = walk->bit - walk->bit % 8;
		for (unit = 8; walk->bit + bits > start + unit;)
			unit *= 2;
	}
	if (unit > 64)
		return refuse(walk, "spans nine bytes; read it by offsets");
	emit(walk, STK_OP_LOAD, 0, unit / 8, start / 8);
	walk->bit -= start;
	return unit;
}

/* Leaves the object in A. */
static int fetch(struct walk *walk, const struct shape *shape)
{
	u64 bits = walk->bits ?: 8 * shape->size;
	int err, held = 64;

	if (!bits || bits > 64)
		return refuse_type(walk, "a value has from 1 to 8 bytes");
	err = choose_piece(walk, bits);
	if (err)
		return err;
	if (walk->in_memory)
		held = load(walk, bits);
	if (held < 0)
		return held;
	if (bits < (u64)held || (shape->is_signed && bits < 64))
		emit(walk, STK_OP_BITS, shape->is_signed ? STK_OP_F_SIGNED : 0,
		     bits, walk->bit);
	return 0;
}

static int take_element(struct walk *walk, u64 index)
{
	struct shape shape = type_shape(&walk->type), element;
	int err;

	if (shape.kind != SHAPE_POINTER && shape.kind != SHAPE_ARRAY)
		return refuse_type(walk, shape_has_members(&shape) ?
						 "write . before its member" :
						 "it is no pointer or array");
	/* Old code ends a struct with an array of one, and means any number. */
	if (shape.count > 1 && index >= shape.count)
		return refuse_type(walk, "the index is past its end");
	element = type_shape(&shape.inner);
	err = image_define(walk->image, &element);
	if (err)
		return err;
	if (element.kind == SHAPE_VOID || element.kind == SHAPE_FUNCTION)
		return refuse_type(walk, "use an offset, as in +8($arg1)");

	if (shape.kind == SHAPE_POINTER) {
		err = fetch(walk, &shape);
		walk->in_memory = true;
		walk->bit = 0;
	}
	walk->bit += 8 * index * element.size;
	walk->type = type_shape(&shape.inner).is_opaque ? element.type :
							  shape.inner;
	return err;
}

static void enter(struct walk *walk, const struct member *member)
{
	walk->type = member->type;
	walk->bit += member->bit;
	walk->bits = member->bits;
}

static int refuse_member(struct walk *walk, const struct buf *members,
			 size_t length)
{
	struct buf __free(buf) names = {}, cure = {};
	const struct member *member;

	buf_for_each(member, members)
		buf_add(&names, &member->name, sizeof(member->name));
	if (length) {
		type_declare(&walk->type, "", &cure);
		buf_printf(&cure, " has no member '%.*s'; ", (int)length,
			   walk->rest);
	} else {
		buf_add_str(&cure, "name a member: ");
	}
	path_suggest(&names, walk->rest, length, &cure);
	return length ? fail("%s", buf_str(&cure)) :
			refuse_type(walk, buf_str(&cure));
}

/* With no name, takes the only member: an atomic_t stands for its counter. */
static int take_member(struct walk *walk, size_t length)
{
	struct shape shape = type_shape(&walk->type);
	const struct member *member, *found = NULL;
	struct buf __free(buf) members = {};
	int err = 0;

	if (!shape_has_members(&shape))
		return refuse_type(walk, shape.kind == SHAPE_POINTER ?
						 "write -> before a member" :
						 "it has no members");
	type_members(&shape, &members);
	buf_for_each(member, &members) {
		if (length ? !strncmp(member->name, walk->rest, length) &&
				     !member->name[length] :
			     members.size == sizeof(*member))
			found = member;
	}
	if (found)
		enter(walk, found);
	else
		err = refuse_member(walk, &members, length);
	walk->rest += length;
	return err;
}

static bool read_index(struct walk *walk, u64 *index)
{
	size_t length = strcspn(++walk->rest, "]");
	char *digits __free(pointer) = xstrndup(walk->rest, length);
	bool ok = walk->rest[length] && parse_number(digits, index) &&
		  *index <= INT32_MAX;

	walk->rest += length + ok;
	return ok;
}

static int step(struct walk *walk)
{
	bool is_arrow = !strncmp(walk->rest, "->", 2);
	size_t length;
	u64 index;

	if (*walk->rest == '[') {
		if (read_index(walk, &index))
			return take_element(walk, index);
	} else if (is_arrow || *walk->rest == '.') {
		walk->rest += 1 + is_arrow;
		length = path_name_length(walk->rest);
		if (length) {
			int err = is_arrow ? take_element(walk, 0) : 0;

			if (err)
				return err;
			return take_member(walk, length);
		}
	}
	return fail_usage(
		"'%.*s' can be followed only by ->member, .member or [3]",
		walk->done, walk->path);
}

static bool holds_text(const struct shape *shape)
{
	struct shape inner;

	if (shape->kind != SHAPE_POINTER && shape->kind != SHAPE_ARRAY)
		return false;
	inner = type_shape(&shape->inner);
	return inner.kind == SHAPE_INTEGER && !strcmp(inner.name ?: "", "char");
}

static int finish_text(struct walk *walk, const struct shape *shape,
		       struct value *value)
{
	int err = choose_piece(walk, 8 * shape->size);

	if (!err && !walk->in_memory)
		return refuse(
			walk,
			"is in a register, not in memory; take one element, as in [0]");
	if (walk->bit)
		emit(walk, STK_OP_ADD, 0, 0, walk->bit / 8);
	value->kind = VALUE_STRING;
	value->size = shape->size;
	return err;
}

static int finish_address(struct walk *walk, const struct shape *shape,
			  struct value *value)
{
	int err = choose_piece(walk, 8 * shape->size);

	if (!err && (!walk->in_memory || walk->bits))
		return refuse(
			walk,
			"has no address, since it is in a register or a bit field");
	if (walk->bit)
		emit(walk, STK_OP_ADD, 0, 0, walk->bit / 8);
	value->object_size = shape->size;
	return err;
}

static int finish(struct walk *walk, struct value *value)
{
	struct shape shape = type_shape(&walk->type);
	int err = 0, i;

	if (value->wanted == WANT_BYTES && shape.kind == SHAPE_POINTER)
		return fetch(walk, &shape);
	if (value->wanted)
		return finish_address(walk, &shape, value);
	for (i = 0; !err && shape_has_members(&shape) && i < MAX_TYPE_DEPTH;
	     i++) {
		err = take_member(walk, 0);
		shape = type_shape(&walk->type);
	}
	if (err)
		return err;

	value->size = shape.size;
	switch (shape.kind) {
	case SHAPE_ARRAY:
		if (holds_text(&shape))
			return finish_text(walk, &shape, value);
		return refuse_type(walk, "take one element, as in [0]");
	case SHAPE_POINTER:
		value->kind = holds_text(&shape) ? VALUE_STRING : VALUE_HEX;
		if (value->kind == VALUE_STRING)
			value->size = 0;
		return fetch(walk, &shape);
	case SHAPE_INTEGER:
	case SHAPE_ENUM:
		value->kind = shape.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
		value->enumerators = image_enumerators(walk->image, &shape);
		return fetch(walk, &shape);
	default:
		return refuse_type(walk,
				   "only integers, pointers and text are read");
	}
}

static int follow(struct walk *walk, struct value *value)
{
	int err = 0;

	while (!err) {
		walk->done = walk->rest - walk->path;
		if (!*walk->rest)
			return finish(walk, value);
		err = step(walk);
	}
	return err;
}

int path_follow(struct image *image, const struct variable *variable,
		const char *path, struct value *value)
{
	struct walk walk = {
		.image = image,
		.path = path,
		.rest = path + path_name_length(path),
		.ops = &value->ops,
		.variable = variable,
		.type = variable->type,
	};

	return follow(&walk, value);
}

int path_follow_cast(struct image *image, const struct type *type,
		     const struct cast *cast, struct value *value)
{
	char *path __free(pointer) = xstrndup(cast->text,
					      cast->end - cast->text);
	struct walk walk = {
		.image = image,
		.path = path,
		.rest = path + (cast->members - cast->text),
		.ops = &value->ops,
		.type = *type,
	};
	struct shape shape = type_shape(type);

	if (shape.kind != SHAPE_POINTER && shape.kind != SHAPE_INTEGER &&
	    shape.kind != SHAPE_ENUM)
		return fail("'%s' is neither a number nor a pointer; add '*'",
			    cast->name);
	return follow(&walk, value);
}
