// SPDX-License-Identifier: GPL-2.0
/* Lays out an ELF file's segments, and fills in the pointers of a PIE. */
#include <stdlib.h>

#include "elf/object.h"
#include "runtime/go/image.h"
#include "util/error.h"

static const struct go_segment *segment_of(const struct go_image *image,
					   u64 address, u64 size)
{
	size_t i;

	for (i = 0; i < image->nr_segments; i++) {
		const struct go_segment *segment = &image->segments[i];
		u64 offset = address - segment->address;

		if (offset < segment->size && size <= segment->size - offset)
			return segment;
	}
	return NULL;
}

const u8 *go_image_at(const struct go_image *image, u64 address, u64 size)
{
	const struct go_segment *segment = segment_of(image, address, size);

	return segment ? segment->data + (address - segment->address) : NULL;
}

/* Some linkers leave a zero where a pointer is to be relocated. */
static void relocate(struct go_image *image, Elf_Data *data)
{
	const struct go_segment *segment;
	GElf_Rela rela;
	int i;

	for (i = 0; gelf_getrela(data, i, &rela); i++) {
		if (GELF_R_TYPE(rela.r_info) != image->abi->relative_reloc)
			continue;
		segment = segment_of(image, rela.r_offset, sizeof(u64));
		if (segment && segment->copy)
			memcpy(segment->copy +
				       (rela.r_offset - segment->address),
			       &rela.r_addend, sizeof(u64));
	}
}

static int add_segment(struct go_image *image, Elf *elf, const GElf_Phdr *phdr)
{
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);
	struct go_segment *segment;

	if (!file || phdr->p_offset > size ||
	    phdr->p_filesz > size - phdr->p_offset ||
	    image->nr_segments == GO_MAX_SEGMENTS)
		return fail("its ELF segments are damaged");
	segment = &image->segments[image->nr_segments++];
	segment->address = phdr->p_vaddr;
	segment->offset = phdr->p_offset;
	segment->size = phdr->p_filesz;
	segment->data = (const u8 *)file + phdr->p_offset;
	if (phdr->p_flags & PF_W) {
		segment->copy = xrealloc(NULL, segment->size);
		segment->data = memcpy(segment->copy, segment->data,
				       segment->size);
	}
	return 0;
}

int go_image_load(struct go_image *image, Elf *elf)
{
	Elf_Scn *section;
	GElf_Ehdr ehdr;
	GElf_Phdr phdr;
	int i, err = 0;

	if (!gelf_getehdr(elf, &ehdr) || ehdr.e_ident[EI_CLASS] != ELFCLASS64 ||
	    ehdr.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (ehdr.e_machine != EM_X86_64 && ehdr.e_machine != EM_AARCH64))
		return fail("Go programs can be read only on x86-64 and arm64");
	image->abi = abi_of_machine(ehdr.e_machine, sizeof(u64));

	for (i = 0; !err && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD && phdr.p_filesz)
			err = add_segment(image, elf, &phdr);
	}
	/* Go's linker uses the first name, and those of C the second. */
	section = go_section(elf, ".rela") ?: go_section(elf, ".rela.dyn");
	if (!err && section)
		relocate(image, elf_getdata(section, NULL));
	return err;
}

void go_image_free(struct go_image *image)
{
	while (image->nr_segments)
		free(image->segments[--image->nr_segments].copy);
}

Elf_Scn *go_section(Elf *elf, const char *name)
{
	struct section_cursor at = {};

	while (elf_next_section(elf, &at)) {
		if (!strcmp(at.name, name))
			return at.section;
	}
	return NULL;
}
