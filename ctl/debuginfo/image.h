/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel or one of its modules, with the debug info that it has. */
#ifndef STKCTL_DEBUGINFO_IMAGE_H
#define STKCTL_DEBUGINFO_IMAGE_H

#include <elfutils/libdwfl.h>

#include "debuginfo/variable.h"
#include "util/map.h"

struct debug_files {
	struct map images; /* struct image, by the module's name */
	struct map namesakes; /* of btf.c; empty until it is needed */
	struct buf key; /* room to build one of its keys */
	struct map enumerators; /* only keys, for image_enumerators() */
	bool is_by_clang; /* set with @namesakes */
};

/* Addresses in here are DWARF's. Add @shift for those of the running kernel. */
struct image {
	struct debug *debug;
	const char *module; /* empty for the kernel itself */
	struct buf build_id; /* empty to ask /sys */
	struct map definitions; /* of image.c, by name */
	struct map globals, constants; /* of global.c, by name */

	bool tried_btf;
	bool has_bad_btf;
	bool is_counted; /* @namesakes have been read for its sake */
	bool is_stale; /* they may be those of an earlier load */
	struct btf *btf;
	struct map functions; /* of btf.c, by name */

	char *no_dwarf; /* why, once that is known */
	bool has_other_build; /* and that is why */
	bool may_download; /* @no_dwarf holds only for local files */
	int fd; /* for as long as the file may be read; else 0 */
	u64 file_size;
	s64 file_changed;
	Elf *elf; /* @dwfl owns it */
	struct map running; /* of elf.c: a module's symbols, while it is placed */
	Dwfl *dwfl;
	Dwfl_Module *file;
	Dwarf *dwarf;
	const struct abi *abi;
	u64 shift;
	struct buf symbols; /* struct image_symbol, of functions, by address */
	struct buf names; /* the same and labels, by name; only for a stream */
	struct map lines; /* struct owner, by the address of a line's hook */
};

struct image_symbol {
	u64 address;
	u64 size;
	const char *name;
};

/* Opens no file yet. */
struct image *image_get(struct debug *debug, const char *module);
void image_free(struct image *image);

static inline const char *image_name(const struct image *image)
{
	return *image->module ? image->module : "the kernel";
}

/* What goes before /proc and /sys. */
static inline const char *image_root(const struct image *image)
{
	return image->debug->live_root ?: "";
}

/* Finds the one definition of a struct or union that @shape only declares. */
int image_define(struct image *image, struct shape *shape);

/* For struct value. */
const char *image_enumerators(struct image *image, const struct shape *shape);

/* btf.c */

/* NULL if there is none. */
struct btf *image_btf(struct image *image);

/* Does now what would make the first btf_variables() slow. */
void btf_prepare(struct image *image);

/* Adds the parameters and the result, or fails with why BTF can't vouch for them. */
int btf_variables(struct image *image, const struct spot *spot,
		  struct buf *variables);

/* locate.c */

/* Opens @dwarf, or fails with what to install. */
int image_need_dwarf(struct image *image);

/* The same for what nobody has asked for, and is not worth a download. */
int image_try_dwarf(struct image *image);

/* elf.c */

enum elf_verdict {
	ELF_TAKEN,
	ELF_USELESS,
	ELF_OTHER_BUILD,
};

/* Takes over @fd, and keeps the file if it has @build_id, DWARF and symbols. */
enum elf_verdict image_open_elf(struct image *image, int fd,
				const struct buf *build_id);

/* Sets @symbols and @shift. */
int image_read_symbols(struct image *image);

/* Fails if the file has been written since it was opened. For after reading DWARF. */
int image_check_file(struct image *image);

/*
 * The symbol of a stream's function, which had @size bytes at @start; or NULL if there is
 * none for sure. Sets @shift to suit it.
 */
const struct image_symbol *image_find_symbol(struct image *image,
					     const char *name, u64 start,
					     u32 size);

/* The function that holds @address, or NULL. */
const struct image_symbol *image_symbol_at(struct image *image, u64 address);

/* Whether @address stays in memory, at the same place for every CPU. */
bool image_is_resident(struct image *image, u64 address);

#endif /* STKCTL_DEBUGINFO_IMAGE_H */
