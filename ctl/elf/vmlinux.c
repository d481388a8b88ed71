// SPDX-License-Identifier: GPL-2.0
/* Takes a kernel's symbols, banner and code from its ELF file, of any architecture. */
#include <gelf.h>

#include "elf/vmlinux.h"
#include "record/build_id.h"
#include "util/error.h"

#define MAX_BANNER 1024

/* Appends up to @size bytes from where @symbol is. A file of debug info alone has none. */
static void add_contents(Elf *elf, const GElf_Sym *symbol, u64 size,
			 struct buf *to)
{
	Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;
	u64 offset;

	if (to->size || !data || !data->d_buf ||
	    !gelf_getshdr(section, &header))
		return;
	offset = symbol->st_value - header.sh_addr;
	if (offset < data->d_size)
		buf_add(to, (const char *)data->d_buf + offset,
			min_u64(size, data->d_size - offset));
}

/* As nm has it, but with 'd' for all that is not code. */
static char type_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR))
		return 'd';
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return 'W';
	return GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? 't' : 'T';
}

static void add_symbols(struct ksyms *ksyms, Elf *elf, Elf_Data *table,
			size_t strings)
{
	GElf_Sym symbol;
	int i;

	for (i = 0; gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(elf, strings, symbol.st_name);
		bool is_thumb = ksyms->elf_machine == EM_ARM &&
				GELF_ST_TYPE(symbol.st_info) == STT_FUNC;

		if (!name)
			continue;
		ksyms_add(ksyms, symbol.st_value & ~(u64)is_thumb,
			  type_of(elf, &symbol), name);
		if (!strcmp(name, "linux_banner"))
			add_contents(elf, &symbol, MAX_BANNER, &ksyms->banner);
		else if (!strcmp(name, "_stext"))
			add_contents(elf, &symbol, UINT64_MAX, &ksyms->code);
	}
	ksyms->banner.size = strcspn(buf_str(&ksyms->banner), "\n");
}

int vmlinux_read(struct ksyms *ksyms, int fd)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr file;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!gelf_getehdr(elf, &file)) {
		elf_end(elf);
		return fail(
			"cannot read %s: %s; give a whole vmlinux, as a file and not a pipe",
			ksyms->path, elf_errmsg(-1));
	}
	ksyms->elf_machine = file.e_machine;
	ksyms->is_big_endian = file.e_ident[EI_DATA] == ELFDATA2MSB;
	build_id_read(fd, &ksyms->build_id);

	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_SYMTAB) {
			add_symbols(ksyms, elf, elf_getdata(section, NULL),
				    header.sh_link);
			break;
		}
	}
	elf_end(elf);
	return 0;
}
