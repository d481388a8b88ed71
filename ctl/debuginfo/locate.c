// SPDX-License-Identifier: GPL-2.0
/* Finds the file with an image's DWARF, and takes none of another build. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "debuginfo/image.h"
#include "record/build_id.h"
#include "elf/locate.h"
#include "util/error.h"
#include "util/file.h"

#define MODULES "/lib/modules/"

struct hunt {
	struct image *image;
	struct utsname names;
	struct buf build_id;
	const char *root;
	char *other_build; /* the first such file */
};

__printf(2, 3) static void try(struct hunt *hunt, const char *format, ...)
{
	va_list args;
	char *path;
	int fd;

	if (hunt->image->dwarf)
		return;
	va_start(args, format);
	fd = vasprintf(&path, format, args);
	va_end(args);
	if (fd < 0)
		return;
	fd = file_open_regular("%s%s", hunt->root, path);
	if (fd >= 0 &&
	    image_open_elf(hunt->image, fd, &hunt->build_id) ==
		    ELF_OTHER_BUILD &&
	    !hunt->other_build &&
	    asprintf(&hunt->other_build, "%s%s", hunt->root, path) < 0)
		hunt->other_build = NULL;
	free(path);
}

static void try_kernel(struct hunt *hunt)
{
	const char *release = hunt->names.release;

	try(hunt, DEBUG_DIRECTORY "/boot/vmlinux-%s", release);
	try(hunt, DEBUG_DIRECTORY "/boot/vmlinux-%s.debug", release);
	try(hunt, DEBUG_DIRECTORY MODULES "%s/vmlinux", release);
	try(hunt, MODULES "%s/build/vmlinux", release);
	try(hunt, MODULES "%s/vmlinux", release);
	try(hunt, "/boot/vmlinux-%s", release);
	try(hunt, "/boot/vmlinux");
	try(hunt, "/vmlinux");
}

/* The kernel names the module in snd-pcm.ko.xz snd_pcm. */
static bool is_file_of(const char *path, const char *module)
{
	const char *name = strrchr(path, '/');

	for (name = name ? name + 1 : path; *module; name++, module++) {
		if ((*name == '-' ? '_' : *name) != *module)
			return false;
	}
	return !strncmp(name, ".ko", 3);
}

/* @path is as in modules.dep. Debug files and the build tree's are not compressed. */
static void try_installed(struct hunt *hunt, const char *path)
{
	const char *release = hunt->names.release;
	int plain = strstr(strrchr(path, '/') ?: path, ".ko") + 3 - path;
	int top = strncmp(path, "kernel/", 7) ? 0 : 7;

	try(hunt, DEBUG_DIRECTORY MODULES "%s/%.*s", release, plain, path);
	try(hunt, DEBUG_DIRECTORY MODULES "%s/%.*s.debug", release, plain,
	    path);
	try(hunt, MODULES "%s/build/%.*s", release, plain - top, path + top);
	try(hunt, "/%.*s", plain - top, path + top);
	try(hunt, MODULES "%s/%s", release, path);
}

static void try_listed(struct hunt *hunt, const char *root)
{
	int fd __free(fd) = file_open_regular("%s" MODULES "%s/modules.dep",
					      root, hunt->names.release);
	struct buf __free(buf) list = {};
	char *line, *rest;

	if (fd < 0)
		return;
	file_read(fd, "", &list, SIZE_MAX);
	buf_str(&list);
	for (rest = list.data; (line = strsep(&rest, "\n"));) {
		*strchrnul(line, ':') = '\0';
		if (is_file_of(line, hunt->image->module))
			try_installed(hunt, line);
	}
}

static void try_loose(struct hunt *hunt, const char *name)
{
	const char *release = hunt->names.release;

	try(hunt, MODULES "%s/%s.ko", release, name);
	try(hunt, MODULES "%s/extra/%s.ko", release, name);
	try(hunt, MODULES "%s/updates/%s.ko", release, name);
	try(hunt, MODULES "%s.ko", name);
	try(hunt, "/%s.ko", name);
}

static void try_module(struct hunt *hunt)
{
	char *name __free(pointer) = xstrdup(hunt->image->module), *at;

	try_loose(hunt, name);
	for (at = name; (at = strchr(at, '_'));)
		*at = '-';
	try_loose(hunt, name);

	if (!hunt->image->dwarf)
		try_listed(hunt, hunt->root);
	/* An unpacked debug package has no list of its own. */
	if (!hunt->image->dwarf && *hunt->root)
		try_listed(hunt, image_root(hunt->image));
}

/* A module that is being written lies where it was built, or where insmod is told. */
static void try_nearby(struct hunt *hunt)
{
	struct image *image = hunt->image;
	char **argument, *rest, *word;

	hunt->root = "";
	for (argument = image->debug->program; argument && *argument;
	     argument++) {
		char *words __free(pointer) = xstrdup(*argument);

		for (rest = words; (word = strsep(&rest, " \t\n;&|"));) {
			if (is_file_of(word, image->module))
				try(hunt, "%s", word);
		}
	}
	hunt->root = ".";
	try_module(hunt);
}

static void try_root(struct hunt *hunt, const char *root)
{
	char *by_build_id __free(pointer) =
		locate_build_id_path(&hunt->build_id);

	hunt->root = root;
	try(hunt, "%s.debug", by_build_id);
	if (*hunt->image->module)
		try_module(hunt);
	else
		try_kernel(hunt);
}

static bool is_out_of_tree(const struct image *image)
{
	char path[PATH_MAX], taint[32];

	snprintf(path, sizeof(path), "%s/sys/module/%s/taint",
		 image_root(image), image->module);
	return *image->module && file_read_line(path, taint, sizeof(taint)) &&
	       strchr(taint, 'O');
}

static int find_file(struct hunt *hunt, bool may_download)
{
	struct image *image = hunt->image;
	int fd;

	uname(&hunt->names);
	if (image->debug->release)
		snprintf(hunt->names.release, sizeof(hunt->names.release), "%s",
			 image->debug->release);
	buf_add(&hunt->build_id, image->build_id.data, image->build_id.size);
	if (!hunt->build_id.size && !image->debug->release)
		build_id_of_running(image_root(image), image->module,
				    &hunt->build_id);
	if (!hunt->build_id.size)
		return fail(
			"%s shows no build id to check its DWARF by; mount /sys",
			image_name(image));
	if (image->debug->sysroot)
		try_root(hunt, image->debug->sysroot);
	try_root(hunt, image_root(image));
	if (*image->module && !image->dwarf)
		try_nearby(hunt);
	fd = image->dwarf || !may_download ? -1 :
					     locate_download(&hunt->build_id);
	if (fd >= 0)
		image_open_elf(image, fd, &hunt->build_id);
	if (image->dwarf)
		return 0;

	image->has_other_build = hunt->other_build;
	if (hunt->other_build)
		return fail(
			"%s is of another build than %s as it is traced; name the directory of the right file with --sysroot",
			hunt->other_build, image_name(image));
	if (is_out_of_tree(image))
		return fail(
			"there is no DWARF for %s, an out-of-tree module; build it with -g, and name the directory of the unstripped %s.ko with --sysroot",
			image->module, image->module);
	return fail(
		"there is no DWARF for %s; install linux-image-%s-dbg or kernel-debuginfo, or build with CONFIG_DEBUG_INFO and name the directory with --sysroot",
		image_name(image), hunt->names.release);
}

static int open_dwarf(struct image *image, bool may_download)
{
	struct hunt hunt = { .image = image };
	int err = 0;

	if (may_download && image->may_download) {
		free(image->no_dwarf);
		image->no_dwarf = NULL;
		image->may_download = false;
	}
	if (image->no_dwarf)
		return fail("%s", image->no_dwarf);

	if (!image->dwarf) {
		err = find_file(&hunt, may_download);
		image->may_download = err && !may_download;
		if (!err)
			err = image_read_symbols(image);
	}
	if (!err)
		err = image_check_file(image);
	if (err)
		image->no_dwarf = xstrdup(error_message());
	buf_free(&hunt.build_id);
	free(hunt.other_build);
	return err;
}

int image_need_dwarf(struct image *image)
{
	return open_dwarf(image, true);
}

int image_try_dwarf(struct image *image)
{
	return open_dwarf(image, false);
}
