// SPDX-License-Identifier: GPL-2.0
/* Keeps the images, and finds the structs that a source file only declares. */
#include <bpf/btf.h>
#include <dwarf.h>
#include <unistd.h>

#include "debuginfo/image.h"
#include "util/error.h"

struct definition {
	struct shape shape; /* void if there is none */
	bool is_ambiguous;
};

struct image *image_get(struct debug *debug, const char *module)
{
	struct image *image;

	if (!debug->files)
		debug->files = xzalloc(sizeof(*debug->files));
	image = map_get(&debug->files->images, module, strlen(module),
			sizeof(*image));
	image->debug = debug;
	image->module = map_key(image);
	return image;
}

void image_free(struct image *image)
{
	map_free(&image->definitions);
	map_free(&image->globals);
	map_free(&image->constants);
	map_free(&image->functions);
	btf__free(image->btf);
	free(image->no_dwarf);
	buf_free(&image->build_id);
	buf_free(&image->symbols);
	buf_free(&image->names);
	map_free(&image->lines);
	dwfl_end(image->dwfl);
	if (image->fd)
		close(image->fd);
}

static bool same_layout(const struct shape *a, const struct shape *b)
{
	struct buf __free(buf) left = {}, right = {};
	const struct member *one, *other;

	type_members(a, &left);
	type_members(b, &right);
	if (a->size != b->size || left.size != right.size)
		return false;
	other = (void *)right.data;
	buf_for_each(one, &left) {
		if (one->bit != other->bit || strcmp(one->name, other->name))
			return false;
		other++;
	}
	return true;
}

static void offer(struct definition *found, const struct shape *wanted,
		  struct type type)
{
	struct shape shape = type_shape(&type);

	if (shape.kind != wanted->kind || shape.is_opaque)
		return;
	if (found->shape.kind)
		found->is_ambiguous |= !same_layout(&found->shape, &shape);
	else
		found->shape = shape;
}

/* A module's BTF includes the kernel's. */
static void search_btf(const struct btf *btf, const struct shape *wanted,
		       struct definition *found)
{
	u32 id;

	for (id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *raw = btf__type_by_id(btf, id);

		if (btf_is_composite(raw) &&
		    !strcmp(btf__name_by_offset(btf, raw->name_off) ?: "",
			    wanted->name))
			offer(found, wanted,
			      (struct type){ .btf = btf, .id = id });
	}
}

static void search_dwarf(Dwarf *dwarf, const struct shape *wanted,
			 struct definition *found)
{
	Dwarf_CU *at = NULL;
	Dwarf_Die unit, die;

	while (!dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL)) {
		die_for_each_child(&die, &unit) {
			int tag = dwarf_tag(&die);

			if ((tag == DW_TAG_structure_type ||
			     tag == DW_TAG_union_type) &&
			    !strcmp(dwarf_diename(&die) ?: "", wanted->name))
				offer(found, wanted,
				      (struct type){ .die = die });
		}
	}
}

static const struct definition *search(struct image *image,
				       const struct shape *wanted)
{
	size_t length = strlen(wanted->name);
	struct definition *found = map_find(&image->definitions, wanted->name,
					    length);

	if (found)
		return found;
	found = map_get(&image->definitions, wanted->name, length,
			sizeof(*found));
	if (image_btf(image))
		search_btf(image->btf, wanted, found);
	else if (!image_need_dwarf(image))
		search_dwarf(image->dwarf, wanted, found);
	if (!found->shape.kind && *image->module)
		*found = *search(image_get(image->debug, ""), wanted);
	return found;
}

int image_define(struct image *image, struct shape *shape)
{
	const struct definition *found;

	if (!shape->is_opaque || !shape->name)
		return 0;
	found = search(image, shape);
	if (found->is_ambiguous || found->shape.kind != shape->kind)
		return fail(
			"'%s' is only declared there, and has %s elsewhere; use an offset, as in +8($arg1)",
			shape->name,
			found->is_ambiguous ? "several definitions" :
					      "no known definition");
	*shape = found->shape;
	return 0;
}

const char *image_enumerators(struct image *image, const struct shape *shape)
{
	struct buf __free(buf) enumerators = {}, text = {};
	const struct enumerator *one;

	type_enumerators(shape, &enumerators);
	buf_for_each(one, &enumerators) {
		if (text.size + strlen(one->name) < MAX_ENUMERATORS_SIZE &&
		    !strpbrk(one->name, ",=;"))
			buf_printf(&text, ",%lld=%s", (s64)one->value,
				   one->name);
	}
	if (!text.size)
		return NULL;
	buf_add_str(&text, ",;");
	return map_key(map_get(&image->debug->files->enumerators, text.data,
			       text.size, 0));
}
