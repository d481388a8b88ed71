// SPDX-License-Identifier: GPL-2.0
/* Opens a vmlinux or a module's file, and relates its addresses to the running ones. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "debug/image.h"
#include "kernel/kallsyms.h"
#include "util/error.h"
#include "util/file.h"
#include "util/parse.h"

/* The kernel moves as a whole, so one symbol tells how far. */
#define ANCHOR "_stext"

static int give_file(Dwfl_Module *file, void **data, const char *name,
		     Dwarf_Addr base, char **path, Elf **elf)
{
	struct image *image = *data;
	int fd = image->fd;

	image->fd = -1;
	return fd;
}

static int give_no_file(Dwfl_Module *file, void **data, const char *name,
			Dwarf_Addr base, const char *path, const char *link,
			GElf_Word sum, char **found)
{
	return -1;
}

/* libdwfl relocates a module's DWARF to where the kernel put each section. */
static int place_section(Dwfl_Module *file, void **data, const char *name,
			 Dwarf_Addr base, const char *section, GElf_Word index,
			 const GElf_Shdr *header, Dwarf_Addr *address)
{
	const struct image *image = *data;
	char path[PATH_MAX], line[32];
	u64 value;

	/* Any places do, as long as they differ. */
	if (image->recorded) {
		*address = header->sh_offset;
		return 0;
	}
	snprintf(path, sizeof(path), "%s/sys/module/%s/sections/%s",
		 image_root(image), image->module, section);
	if (!file_read_line(path, line, sizeof(line)) ||
	    !parse_number(line, &value))
		value = -1; /* not loaded */
	*address = value;
	return 0;
}

static enum elf_verdict judge(struct image *image, const struct buf *build_id)
{
	const unsigned char *id;
	GElf_Ehdr header;
	Dwarf_Addr bias;
	GElf_Addr where;
	Elf *elf = dwfl_module_getelf(image->file, &bias);
	int size;

	if (!elf || !gelf_getehdr(elf, &header))
		return ELF_USELESS;
	size = dwfl_module_build_id(image->file, &id, &where);
	if (size != (int)build_id->size || memcmp(id, build_id->data, size))
		return ELF_OTHER_BUILD;

	image->abi.machine = header.e_machine;
	image->abi.word = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	image->dwarf = dwfl_module_getdwarf(image->file, &bias);
	if (!image->dwarf || dwfl_module_getsymtab(image->file) <= 0)
		return ELF_USELESS;
	return ELF_TAKEN;
}

enum elf_verdict image_open_elf(struct image *image, int fd,
				const struct buf *build_id)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = give_file,
		.find_debuginfo = give_no_file,
		.section_address = place_section,
	};
	enum elf_verdict verdict = ELF_USELESS;
	void **data;

	image->fd = fd;
	image->dwfl = dwfl_begin(&callbacks);
	image->file = image->dwfl ? dwfl_report_module(image->dwfl,
						       image->module, 0, 0) :
				    NULL;
	if (image->file && !dwfl_report_end(image->dwfl, NULL, NULL)) {
		dwfl_module_info(image->file, &data, NULL, NULL, NULL, NULL,
				 NULL, NULL);
		*data = image;
		verdict = judge(image, build_id);
	}
	if (image->fd >= 0)
		close(image->fd);
	if (verdict != ELF_TAKEN) {
		dwfl_end(image->dwfl);
		image->dwfl = NULL;
		image->dwarf = NULL;
	}
	return verdict;
}

static void note_anchor(const struct ksym *symbol, void *address)
{
	if (!strcmp(symbol->name, ANCHOR))
		*(u64 *)address = ksym_address(symbol);
}

static int find_shift(struct image *image, u64 linked)
{
	char path[PATH_MAX];
	u64 running = 0;
	int err;

	snprintf(path, sizeof(path), "%s" KALLSYMS_PATH, image_root(image));
	err = kallsyms_scan(path, ANCHOR, note_anchor, &running);
	if (!err && (!running || !linked))
		return fail(
			"the address of " ANCHOR
			" is unknown; run as root, after 'sysctl kernel.kptr_restrict=1'");
	image->shift = running - linked;
	return err;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct image_symbol *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: strcmp(b->name, a->name);
}

int image_read_symbols(struct image *image)
{
	int count = dwfl_module_getsymtab(image->file), i;
	Dwarf_Addr bias;
	u64 anchor = 0;

	dwfl_module_getdwarf(image->file, &bias);
	for (i = 1; i < count; i++) {
		struct image_symbol symbol;
		GElf_Addr address;
		GElf_Sym raw;

		symbol.name = dwfl_module_getsym_info(image->file, i, &raw,
						      &address, NULL, NULL,
						      NULL);
		if (!symbol.name)
			continue;
		symbol.address = address - bias;
		symbol.size = raw.st_size;
		if (!strcmp(symbol.name, ANCHOR))
			anchor = symbol.address;
		if (GELF_ST_TYPE(raw.st_info) == STT_FUNC && symbol.size)
			buf_add(&image->symbols, &symbol, sizeof(symbol));
	}
	buf_sort(&image->symbols, sizeof(struct image_symbol), compare_symbols);
	return *image->module || image->recorded ? 0 :
						   find_shift(image, anchor);
}

const struct image_symbol *image_symbol_at(struct image *image, u64 address)
{
	const struct image_symbol *symbols = (void *)image->symbols.data;
	size_t low = 0, high = buf_count(&image->symbols, *symbols);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - symbols[low - 1].address >= symbols[low - 1].size)
		return NULL;
	return &symbols[low - 1];
}

bool image_is_resident(struct image *image, u64 address)
{
	Elf *elf = dwarf_getelf(image->dwarf);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section))) {
		const char *name;

		if (!gelf_getshdr(section, &header) || !header.sh_addr ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		name = elf_strptr(elf, names, header.sh_name) ?: "";
		/* What only rmmod would run is freed with the kernel's init code. */
		return strncmp(name, ".init", 5) && !strstr(name, "percpu") &&
		       (*image->module || strncmp(name, ".exit", 5));
	}
	return false;
}
