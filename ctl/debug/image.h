/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel or one of its modules, with the debug info that it has. */
#ifndef STKCTL_DEBUG_IMAGE_H
#define STKCTL_DEBUG_IMAGE_H

#include <elfutils/libdwfl.h>

#include "debug/abi.h"
#include "util/map.h"

struct debug_files {
	struct map images; /* struct image, by the module's name */
	struct map namesakes; /* of btf.c; empty until it is needed */
	bool is_by_clang; /* set with @namesakes */
	struct map lines; /* struct owner, by the address of a line's hook */
};

/* Addresses in here are DWARF's. Add @shift for those of the running kernel. */
struct image {
	struct debug *debug;
	const char *module; /* empty for the kernel itself */
	/* Any of its functions, if it is of a recording and not what is running. */
	const struct rec_code *recorded;
	struct map definitions; /* of image.c, by name */

	bool tried_btf;
	bool has_bad_btf;
	struct btf *btf;
	struct map functions; /* of btf.c, by name */

	char *no_dwarf; /* why, once that is known */
	int fd; /* on its way to @dwfl */
	Dwfl *dwfl;
	Dwfl_Module *file;
	Dwarf *dwarf;
	struct abi abi;
	u64 shift;
	struct buf symbols; /* struct image_symbol, of functions, by address */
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

/* btf.c */

/* NULL if there is none. */
struct btf *image_btf(struct image *image);

/* Adds the parameters and the result, or fails with why BTF can't vouch for them. */
int btf_variables(struct image *image, const struct spot *spot,
		  struct buf *variables);

/* locate.c */

/* Opens @dwarf, or fails with what to install. */
int image_need_dwarf(struct image *image);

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

/* The function that holds @address, or NULL. */
const struct image_symbol *image_symbol_at(struct image *image, u64 address);

/* Whether @address stays in memory, at the same place for every CPU. */
bool image_is_resident(struct image *image, u64 address);

#endif /* STKCTL_DEBUG_IMAGE_H */
