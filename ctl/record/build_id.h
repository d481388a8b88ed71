/* SPDX-License-Identifier: GPL-2.0 */
/* The little of ELF that the thin build reads too, and so without libelf. */
#ifndef STKCTL_RECORD_BUILD_ID_H
#define STKCTL_RECORD_BUILD_ID_H

#include <elf.h>

#include "util/buf.h"

#define MAX_BUILD_ID 64
/* Linkers put the program headers and the notes in this much of a file's start. */
#define ELF_HEAD_SIZE (64 << 10)

/* Appends an Elf64_Phdr for each of the file's segments of @type. */
void elf_segments_read(int fd, u32 type, struct buf *segments);

/* Appends the file's GNU build id to @id, if it has one. */
void build_id_read(int fd, struct buf *id);

/* A checksum of the first ELF_HEAD_SIZE bytes, to tell files without a build id apart. Not 0. */
u32 elf_head_sum(int fd);

/* As build_id_read(), for the running kernel, or its @module. @root goes before /sys. */
void build_id_of_running(const char *root, const char *module, struct buf *id);

#endif /* STKCTL_RECORD_BUILD_ID_H */
