// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a function's parameters from BTF. That has names and no addresses, and tells
 * what the source declares, not what the compiler made of it.
 */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

#include "debuginfo/image.h"
#include "record/build_id.h"
#include "symbol/ksym.h"
#include "util/error.h"
#include "util/file.h"

struct namesakes {
	u32 count;
	bool has_clone;
	bool has_global;
};

struct function {
	u32 id; /* the first of its name */
	bool has_twin;
	bool twins_differ; /* in their types */
};

/* A stream may be of another machine, or of a module that has been replaced since. */
static bool is_running(const struct image *image)
{
	struct buf __free(buf) id = {};

	if (!image->debug->release)
		return true;
	build_id_of_running(image_root(image), image->module, &id);
	return id.size && id.size == image->build_id.size &&
	       !memcmp(id.data, image->build_id.data, id.size);
}

struct btf *image_btf(struct image *image)
{
	struct btf *base = NULL;
	struct buf __free(buf) path = {};

	if (image->tried_btf)
		return image->btf;
	image->tried_btf = true;
	buf_printf(&path, "%s/sys/kernel/btf/%s", image_root(image),
		   *image->module ? image->module : "vmlinux");
	if (is_running(image) && !access(buf_str(&path), F_OK)) {
		libbpf_set_print(NULL);
		if (*image->module)
			base = image_btf(image_get(image->debug, ""));
		if (base || !*image->module)
			image->btf = btf__parse_raw_split(buf_str(&path), base);
		/* Before 1.0, libbpf returns errors as pointers. */
		if (libbpf_get_error(image->btf))
			image->btf = NULL;
		image->has_bad_btf = !image->btf;
	}
	return image->btf;
}

/* NULL if the BTF is damaged. */
static const struct btf_type *prototype_of(const struct btf *btf, u32 id)
{
	const struct btf_type *raw =
		btf__type_by_id(btf, btf__type_by_id(btf, id)->type);

	return raw && btf_is_func_proto(raw) ? raw : NULL;
}

static bool same_types(const struct btf_type *a, const struct btf_type *b)
{
	int i;

	if (!a || !b || a->type != b->type || btf_vlen(a) != btf_vlen(b))
		return false;
	for (i = 0; i < btf_vlen(a); i++) {
		if (btf_params(a)[i].type != btf_params(b)[i].type)
			return false;
	}
	return true;
}

static void index_functions(struct image *image)
{
	const struct btf *btf = image->btf, *base = btf__base_btf(btf);
	u32 id;

	for (id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(btf);
	     id++) {
		const struct btf_type *raw = btf__type_by_id(btf, id);
		struct function *entry;
		const char *name;

		if (!btf_is_func(raw))
			continue;
		name = btf__name_by_offset(btf, raw->name_off) ?: "";
		entry = map_get(&image->functions, name, strlen(name),
				sizeof(*entry));
		if (!entry->id) {
			entry->id = id;
			continue;
		}
		entry->has_twin = true;
		entry->twins_differ |= !same_types(prototype_of(btf, entry->id),
						   prototype_of(btf, id));
	}
}

static struct namesakes *namesakes_of(struct debug_files *files,
				      const char *name, size_t length,
				      const char *module)
{
	files->key.size = 0;
	buf_add(&files->key, name, length);
	buf_add_char(&files->key, '\0');
	buf_add_str(&files->key, module);
	return map_get(&files->namesakes, files->key.data, files->key.size,
		       sizeof(struct namesakes));
}

static void count_symbol(const struct ksym *symbol, void *files)
{
	struct namesakes *namesakes;
	bool is_part;
	size_t stem;

	if (ksym_rejects(symbol))
		return;
	stem = ksym_stem(symbol->name, &is_part);
	if (is_part)
		return;
	namesakes = namesakes_of(files, symbol->name, stem, symbol->module);
	namesakes->has_clone |= symbol->name[stem] != '\0';
	namesakes->count += !symbol->name[stem];
	namesakes->has_global |= symbol->type != 't';
}

/* One pass does for all images, but for a module that is loaded later. */
static int count_namesakes(struct image *image)
{
	struct debug_files *files = image->debug->files;
	struct buf __free(buf) path = {};
	char version[512];

	map_free(&files->namesakes);
	image->is_counted = true;
	image->is_stale = false;
	buf_printf(&path, "%s/proc/version", image_root(image));
	files->is_by_clang = file_read_line(buf_str(&path), version,
					    sizeof(version)) &&
			     strstr(version, "clang");
	path.size = 0;
	buf_printf(&path, "%s" KALLSYMS_PATH, image_root(image));
	return kallsyms_scan(buf_str(&path), NULL, count_symbol, files);
}

/* BTF often keeps only one of several functions with a name, so ask kallsyms. */
static int check_name(struct image *image, const char *name,
		      const struct function *function)
{
	struct debug_files *files = image->debug->files;
	struct namesakes found = *namesakes_of(files, name, strlen(name),
					       image->module);

	if (image->is_stale || (!found.count && !image->is_counted)) {
		int err = count_namesakes(image);

		if (err)
			return err;
		found = *namesakes_of(files, name, strlen(name), image->module);
	}
	/*
	 * A global's twin is the weak function that it replaced. That of a static one, or
	 * a clone beside it, may well be another file's.
	 */
	if (found.count > 1 || function->twins_differ ||
	    (!found.has_global && (found.has_clone || function->has_twin)))
		return fail("BTF can't tell the functions named %s apart",
			    name);
	/* Unlike GCC, it changes parameters and keeps the name. */
	if (files->is_by_clang && !found.has_global)
		return fail(
			"BTF can't vouch for the parameters of %s, a static function built by Clang",
			name);
	return 0;
}

void btf_prepare(struct image *image)
{
	if (image_btf(image)) {
		index_functions(image);
		count_namesakes(image);
	}
}

static int find_function(struct image *image, const char *name, u32 *id)
{
	const struct function *entry;

	if (!image_btf(image))
		return fail(image->has_bad_btf ?
				    "libbpf can't read the BTF of %s" :
				    "%s has no BTF",
			    image_name(image));
	if (strchr(name, '.'))
		return fail("BTF can't vouch for the parameters of the clone %s",
			    name);
	if (!map_count(&image->functions))
		index_functions(image);
	entry = map_find(&image->functions, name, strlen(name));
	if (!entry)
		return fail("BTF does not describe %s", name);
	*id = entry->id;
	return check_name(image, name, entry);
}

int btf_variables(struct image *image, const struct spot *spot,
		  struct buf *variables)
{
	const struct btf_type *prototype;
	const struct btf *btf;
	int err, i;
	u32 id;

	err = find_function(image, spot->function, &id);
	if (err)
		return err;
	btf = image->btf;
	prototype = prototype_of(btf, id);
	if (!prototype || !btf__pointer_size(btf))
		return fail("the BTF of %s is damaged", spot->function);

	for (i = 0; i < btf_vlen(prototype); i++) {
		const struct btf_param *from = btf_params(prototype) + i;

		/* "..." has no type. */
		if (from->type)
			variable_add(variables,
				     btf__name_by_offset(btf, from->name_off),
				     (struct type){ .btf = btf,
						    .id = from->type },
				     ROLE_PARAMETER);
	}
	variable_add(variables, RESULT_NAME,
		     (struct type){ .btf = btf, .id = prototype->type },
		     ROLE_RESULT);
	variables_place(abi_of_kernel(btf__pointer_size(btf)), spot, variables);
	return 0;
}
