/* SPDX-License-Identifier: GPL-2.0 */
/* A 64-bit ELF file as it would be in memory at its own addresses. */
#ifndef STKCTL_RUNTIME_GO_IMAGE_H
#define STKCTL_RUNTIME_GO_IMAGE_H

#include <gelf.h>
#include <string.h>

#include "arch/abi.h"

#define GO_MAX_SEGMENTS 16

struct go_segment {
	u64 address;
	u64 offset;
	u64 size; /* of the part that the file holds */
	const u8 *data;
	u8 *copy; /* of a writable one, with its pointers relocated */
};

struct go_image {
	const struct abi *abi;
	struct go_segment segments[GO_MAX_SEGMENTS];
	size_t nr_segments;
};

/* @image starts zeroed, and needs go_image_free() even if this fails. */
int go_image_load(struct go_image *image, Elf *elf);
void go_image_free(struct go_image *image);

/* NULL unless the file holds all of the @size bytes. */
const u8 *go_image_at(const struct go_image *image, u64 address, u64 size);

/* NULL if there is no such section. */
Elf_Scn *go_section(Elf *elf, const char *name);

/* A damaged file may put a number anywhere, so these need no alignment. */
static inline u32 go_u32(const u8 *at)
{
	u32 value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline u64 go_word(const u8 *words, size_t index)
{
	u64 value;

	memcpy(&value, words + index * sizeof(value), sizeof(value));
	return value;
}

#endif /* STKCTL_RUNTIME_GO_IMAGE_H */
