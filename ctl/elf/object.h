/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file that some process has mapped. Nothing in it is trusted. */
#ifndef STKCTL_ELF_OBJECT_H
#define STKCTL_ELF_OBJECT_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "elf/search_path.h"
#include "record/record.h"
#include "util/map.h"

struct runtime_ops;

/* An open ELF file, or none when zeroed. */
struct elf_file {
	Elf *elf;
	int fd; /* 0 if it is not ours to close */
	struct buf memory;
};

/* A place among the sections of a file. Before the first when zeroed. */
struct section_cursor {
	Elf_Scn *section;
	GElf_Shdr header;
	const char *name; /* empty if it can't be read */
};

/* Zero it, and set the first group. */
struct object {
	const struct search_path *search;
	char *path;
	struct buf build_id;
	u64 size; /* these two as the file was when it was mapped, or its copy when loaded */
	s64 changed;
	u32 head_sum; /* as in struct rec_file */
	int fd; /* borrowed, for remote_dup(); -1 if the file has to be found */
	u32 pid; /* a live process that has it, or 0 */
	bool is_quiet; /* no notice if it is not found */

	/* From object_load(). */
	bool tried;
	struct elf_file file;
	GElf_Ehdr header;
	struct buf segments; /* GElf_Phdr */
	struct {
		u64 start, size;
	} stubs[4];

	/* Each is made on first use. */
	bool debug_tried, symbols_tried, dwarf_tried, cfi_tried;
	struct elf_file debug;
	struct elf_file mini;
	struct elf_file common;
	Dwarf *dwarf, *common_dwarf;
	Dwarf_CFI *eh_frame;
	struct buf symbols; /* struct elf_symbol, by address */

	/* Kept for the layer of language runtimes. The pointers are NULL if it has none. */
	bool runtime_tried;
	const struct runtime_ops *runtime;
	void *runtime_data;
	void (*free_runtime_data)(void *data);
};

/* Sets the first group of a zeroed @object, for a file that has to be found. */
void object_init(struct object *object, const struct search_path *search,
		 const struct rec_file *record);

/* Finds and opens the file, once. False if it is missing or no ELF file. */
bool object_load(struct object *object);
void object_free(struct object *object);

/* The separate file with its debug info, or NULL. */
Elf *object_debug(struct object *object);
/* Its debug info, wherever that is; or NULL. */
Dwarf *object_dwarf(struct object *object);

/* Convert between offsets in the file and the addresses that it was linked for. */
bool object_address(const struct object *object, u64 offset, u64 *address);
bool object_offset(const struct object *object, u64 address, u64 *offset);

/* Whether this is one of the linker's stubs, which jump to a function elsewhere. */
bool object_is_stub(const struct object *object, u64 address);

/* Reads bytes at a linked address, unless the file has been overwritten. */
bool object_read(const struct object *object, u64 address, void *to,
		 size_t size);

/* These move @at on, and return false at the end. @elf may be NULL. */
bool elf_next_section(Elf *elf, struct section_cursor *at);
bool elf_next_of_type(Elf *elf, u32 type, struct section_cursor *at);

/* The contents of a section, or NULL. @header may be NULL. */
Elf_Data *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

/* NULL if it is no ELF file. The first reads; the second maps, or decompresses. */
Elf *elf_open(int fd);
Elf *elf_open_mapped(int fd);

/* Take over @fd, or what has been put in @file->memory. */
bool elf_file_open(struct elf_file *file, int fd);
bool elf_file_open_memory(struct elf_file *file);
void elf_file_close(struct elf_file *file);

#endif /* STKCTL_ELF_OBJECT_H */
