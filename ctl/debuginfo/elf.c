// SPDX-License-Identifier: GPL-2.0
/*
 * Opens a vmlinux or a module's file, and relates its addresses to the running ones.
 *
 * Either may be rebuilt meanwhile. A module is read at once, as it has to be relocated
 * anyway. Of a vmlinux's hundreds of megabytes few are needed, so it is mapped, and given up
 * when it has changed. Should that happen in the middle of a search, stkctl ends with an error.
 */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "debuginfo/image.h"
#include "elf/symbols.h"
#include "symbol/ksym.h"
#include "util/error.h"
#include "util/file.h"
#include "util/parse.h"

/* The kernel moves as a whole, so one symbol tells how far. */
#define ANCHOR "_stext"
#define SMALLEST_PAGE 4096

static void end_on_cut_file(int signal)
{
	static const char message[] =
		"stkctl: a file was rewritten while its debug info was read; run the command again\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(-ERR_FAILED);
}

/* "ld -r" may leave an address in a section, which the kernel ignores and libdwfl would keep. */
static void clear_addresses(Elf *module)
{
	struct section_cursor at = {};
	GElf_Ehdr header;

	while (gelf_getehdr(module, &header) && header.e_type == ET_REL &&
	       elf_next_section(module, &at)) {
		at.header.sh_addr = 0;
		gelf_update_shdr(at.section, &at.header);
	}
}

static int give_file(Dwfl_Module *file, void **data, const char *name,
		     Dwarf_Addr base, char **path, Elf **elf)
{
	struct image *image = *data;

	image->elf = *image->module ? elf_open(image->fd) : NULL;
	if (image->elf)
		clear_addresses(image->elf);
	else
		image->elf = elf_open_mapped(image->fd);
	*elf = image->elf;
	return -1;
}

static int give_no_file(Dwfl_Module *file, void **data, const char *name,
			Dwarf_Addr base, const char *path, const char *link,
			GElf_Word sum, char **found)
{
	return -1;
}

static void note_running(const struct ksym *symbol, void *context)
{
	struct image *image = context;
	size_t known = map_count(&image->running);
	u64 *address;

	if (strcmp(symbol->module, image->module))
		return;
	address = map_get(&image->running, symbol->name, strlen(symbol->name),
			  sizeof(*address));
	*address = map_count(&image->running) > known ? ksym_address(symbol) :
							0;
}

/* A module is in kallsyms before it is in /sys. Any name that is unique places a section. */
static u64 place_by_symbols(struct image *image, GElf_Word index)
{
	struct section_cursor at = {};
	char path[PATH_MAX];
	GElf_Sym symbol;
	int i;

	snprintf(path, sizeof(path), "%s" KALLSYMS_PATH, image_root(image));
	if (!map_count(&image->running))
		kallsyms_scan(path, NULL, note_running, image);
	if (!elf_next_of_type(image->elf, SHT_SYMTAB, &at))
		return -1;

	for (i = 1; gelf_getsym(elf_getdata(at.section, NULL), i, &symbol);
	     i++) {
		const char *name = elf_strptr(image->elf, at.header.sh_link,
					      symbol.st_name);
		const u64 *address = name && symbol.st_shndx == index ?
					     map_find(&image->running, name,
						      strlen(name)) :
					     NULL;

		/* Thumb-2 may have the lowest bit in one and not the other. */
		if (address && *address)
			return *address - symbol.st_value +
			       (symbol.st_value & ~*address &
				(GELF_ST_TYPE(symbol.st_info) == STT_FUNC));
	}
	return -1;
}

/* libdwfl relocates a module's DWARF to where the kernel put each section. */
static int place_section(Dwfl_Module *file, void **data, const char *name,
			 Dwarf_Addr base, const char *section, GElf_Word index,
			 const GElf_Shdr *header, Dwarf_Addr *address)
{
	struct image *image = *data;
	char path[PATH_MAX], line[32];
	u64 value;

	/* Any places do, as long as they differ. */
	if (image->debug->release) {
		*address = header->sh_offset;
		return 0;
	}
	snprintf(path, sizeof(path), "%s/sys/module/%s/sections/%s",
		 image_root(image), image->module, section);
	if (file_read_line(path, line, sizeof(line)) &&
	    parse_number(line, &value))
		*address = value;
	else if (image->build_id.size && !strstr(section, "percpu"))
		*address = place_by_symbols(image, index);
	else
		*address = -1; /* not loaded */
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

	/* The pieces of a variable are placed in little-endian order. */
	if (header.e_machine == EM_MIPS &&
	    header.e_ident[EI_DATA] == ELFDATA2MSB)
		header.e_machine = EM_NONE;
	image->abi = abi_of_machine(header.e_machine,
				    header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 :
									     4);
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

	signal(SIGBUS, end_on_cut_file);
	image->fd = fd;
	file_version(fd, &image->file_size, &image->file_changed);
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
	map_free(&image->running);
	if (verdict != ELF_TAKEN) {
		dwfl_end(image->dwfl);
		image->dwfl = NULL;
		image->dwarf = NULL;
		close(fd);
		image->fd = 0;
	}
	return verdict;
}

int image_check_file(struct image *image)
{
	s64 changed;
	char *path __free(pointer) = NULL;
	u64 size;

	if (!image->fd)
		return 0;
	if (file_version(image->fd, &size, &changed) &&
	    size == image->file_size && changed == image->file_changed) {
		if (*image->module) {
			elf_cntl(image->elf, ELF_C_FDDONE);
			close(image->fd);
			image->fd = 0;
		}
		return 0;
	}
	path = file_path_of(image->fd);
	error_set(
		"%s has been rewritten since it was opened; keep a copy of the build that is traced, and name its directory with --sysroot",
		path ?: image_name(image));
	return ERR_FAILED;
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

static int compare_names(const void *left, const void *right)
{
	const struct image_symbol *a = left, *b = right;

	return strcmp(a->name, b->name);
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
		if (image->debug->release &&
		    (GELF_ST_TYPE(raw.st_info) == STT_FUNC ||
		     GELF_ST_TYPE(raw.st_info) == STT_NOTYPE))
			buf_add(&image->names, &symbol, sizeof(symbol));
	}
	buf_sort(&image->symbols, sizeof(struct image_symbol), compare_symbols);
	buf_sort(&image->names, sizeof(struct image_symbol), compare_names);
	if (*image->module || image->debug->release)
		return 0;
	return find_shift(image, anchor);
}

/*
 * Of namesakes, the right one is as far from @start as the last function was from its own.
 * Failing that it is the only one that fits: the kernel moves by whole pages, and the sizes
 * that it gives include the padding.
 */
static const struct image_symbol *choose_namesake(
	const struct image *image, const struct image_symbol *at,
	const struct image_symbol *end, u64 start, u32 size)
{
	const struct image_symbol *found = NULL;
	size_t fitting = 0;

	for (; at < end; at++) {
		if (start - at->address == image->shift)
			return at;
		if (at->size > size ||
		    (!*image->module && (start - at->address) % SMALLEST_PAGE))
			continue;
		fitting += !found || found->address != at->address;
		found = at;
	}
	return fitting == 1 ? found : NULL;
}

const struct image_symbol *image_find_symbol(struct image *image,
					     const char *name, u64 start,
					     u32 size)
{
	const struct image_symbol *first = (void *)image->names.data, *at, *end;
	const struct image_symbol key = { .name = name };
	size_t count = buf_count(&image->names, key);

	at = count ? bsearch(&key, first, count, sizeof(key), compare_names) :
		     NULL;
	if (!at)
		return NULL;
	while (at > first && !strcmp(at[-1].name, name))
		at--;
	for (end = at; end < first + count && !strcmp(end->name, name);)
		end++;
	start &= ~(u64)image->abi->thumb_bit;

	if (end - at > 1)
		at = choose_namesake(image, at, end, start, size);
	if (at)
		image->shift = start - at->address;
	return at;
}

const struct image_symbol *image_symbol_at(struct image *image, u64 address)
{
	const struct image_symbol *symbols = (void *)image->symbols.data;
	size_t low = symbols_up_to(&image->symbols, sizeof(*symbols), address);

	if (!low || address - symbols[low - 1].address >= symbols[low - 1].size)
		return NULL;
	return &symbols[low - 1];
}

bool image_is_resident(struct image *image, u64 address)
{
	struct section_cursor at = {};

	while (elf_next_section(dwarf_getelf(image->dwarf), &at)) {
		if (!at.header.sh_addr ||
		    address - at.header.sh_addr >= at.header.sh_size)
			continue;
		/* What only rmmod would run is freed with the kernel's init code. */
		return strncmp(at.name, ".init", 5) &&
		       !strstr(at.name, "percpu") &&
		       (*image->module || strncmp(at.name, ".exit", 5));
	}
	return false;
}
