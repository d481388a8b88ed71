// SPDX-License-Identifier: GPL-2.0
/* Learns runtime.g from its type descriptor, which the collector needs kept. */
#include "runtime/go/layout.h"
#include "util/error.h"

/* Offsets in the descriptor of a struct; the first three are in any type's. */
#define TYPE_SIZE 0
#define TYPE_KIND 23
#define TYPE_NAME 40
#define TYPE_FIELDS 56
#define TYPE_NR_FIELDS 64
#define TYPE_END 80

#define KIND_MASK 0x1f
#define KIND_STRUCT 25

enum {
	FIELD_NAME,
	FIELD_TYPE,
	FIELD_OFFSET,
	FIELD_WORDS
};

#define MAX_FIELDS 256

#define WANT(member, ...) { offsetof(struct go_g, member), __VA_ARGS__ }

static const struct wanted {
	size_t member;
	u32 size;
	const char *name;
	const char *inner; /* if @name is a struct, the field of that */
	bool is_optional;
} wanted[GO_G_FIELDS] = {
	WANT(id, 8, "goid", NULL, false),
	WANT(parent_id, 8, "parentGoid", NULL, true),
	WANT(status, 4, "atomicstatus", NULL, false),
	WANT(wait_reason, 1, "waitreason", NULL, false),
	WANT(wait_since, 8, "waitsince", NULL, false),
	WANT(locked_thread, 8, "lockedm", NULL, false),
	WANT(stack_low, 8, "stack", "lo", false),
	WANT(stack_high, 8, "stack", "hi", false),
	WANT(self, 8, "sched", "g", false),
	WANT(pc, 8, "sched", "pc", false),
	WANT(sp, 8, "sched", "sp", false),
	WANT(link, 8, "sched", "lr", false),
	WANT(syscall_pc, 8, "syscallpc", NULL, false),
	WANT(syscall_sp, 8, "syscallsp", NULL, false),
	WANT(start_pc, 8, "startpc", NULL, false),
	WANT(creator_pc, 8, "gopc", NULL, false),
};

/* A short name is a byte of flags, a byte of length, and the text. */
static bool is_named(const struct go_image *image, u64 address,
		     const char *name)
{
	size_t length = strlen(name);
	const u8 *found = go_image_at(image, address, 2 + length);

	return found && found[1] == length && !memcmp(found + 2, name, length);
}

static const u8 *struct_at(const struct go_image *image, u64 address)
{
	const u8 *type = go_image_at(image, address, TYPE_END);

	return type && (type[TYPE_KIND] & KIND_MASK) == KIND_STRUCT ? type :
								      NULL;
}

/* Returns the address of the field's type, or 0, and adds to @offset. */
static u64 find_field(const struct go_image *image, u64 address,
		      const char *name, u64 *offset)
{
	const u8 *type = struct_at(image, address), *field;
	u64 count = type ? go_word(type + TYPE_NR_FIELDS, 0) : 0;

	if (!count || count > MAX_FIELDS)
		return 0;
	field = go_image_at(image, go_word(type + TYPE_FIELDS, 0),
			    count * FIELD_WORDS * 8);
	for (; field && count--; field += FIELD_WORDS * 8) {
		if (is_named(image, go_word(field, FIELD_NAME), name)) {
			*offset += go_word(field, FIELD_OFFSET);
			return go_word(field, FIELD_TYPE);
		}
	}
	return 0;
}

static u64 size_of(const struct go_image *image, u64 type)
{
	const u8 *size = go_image_at(image, type + TYPE_SIZE, 8);

	return type && size ? go_word(size, 0) : 0;
}

/* Returns 0 if there is none. A type shares its name with the pointer to it. */
static u64 find_g(const struct go_image *image, u64 types, u64 end)
{
	u64 at;

	if (!go_image_at(image, types, end - types))
		return 0;
	for (at = ALIGN(types, 8); at < end; at += 8) {
		const u8 *type = struct_at(image, at);

		if (type && is_named(image, types + go_u32(type + TYPE_NAME),
				     "*runtime.g"))
			return at;
	}
	return 0;
}

int go_layout_learn(struct go_layout *layout, const struct go_image *image,
		    u64 types, u64 end)
{
	u64 g = find_g(image, types, end), size = size_of(image, g);
	size_t i;

	if (size < sizeof(u64) || size > GO_MAX_G_SIZE)
		return fail("it has no usable description of runtime.g");
	*layout = (struct go_layout){ .size = size };

	for (i = 0; i < GO_G_FIELDS; i++) {
		const struct wanted *want = &wanted[i];
		u64 offset = 0,
		    type = find_field(image, g, want->name, &offset);

		if (!type && want->is_optional)
			continue;
		if (type && want->inner)
			type = find_field(image, type, want->inner, &offset);
		if (size_of(image, type) != want->size ||
		    offset > size - want->size)
			return fail(
				"the field '%s' of its runtime.g is not as expected",
				want->name);
		layout->fields[i].offset = offset;
		layout->fields[i].size = want->size;
	}
	return 0;
}

void go_layout_decode(const struct go_layout *layout, const u8 *raw,
		      struct go_g *g)
{
	size_t i;

	/* Both machines are little-endian, so a short field needs no shift. */
	*g = (struct go_g){};
	for (i = 0; i < GO_G_FIELDS; i++)
		memcpy((u8 *)g + wanted[i].member,
		       raw + layout->fields[i].offset, layout->fields[i].size);
}
