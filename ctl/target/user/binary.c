// SPDX-License-Identifier: GPL-2.0
/* Finds where a file's functions begin and end, and what their instructions refer to. */
#include <dwarf.h>
#include <stdlib.h>

#include "runtime/go/ops.h"
#include "runtime/go/table.h"
#include "target/user/binary.h"
#include "elf/symbols.h"

#define MAX_PART (16 << 20)
#define STUB_SIZE 16
#define X86_64_SP 7

/* .eh_frame_hdr, as every linker writes it. */
struct frame_index {
	u8 version, frames_encoding, count_encoding, table_encoding;
	s32 frames;
	u32 count;
	struct {
		s32 start, entry;
	} table[];
} __attribute__((packed));

/* The start of an entry in .eh_frame, as compilers write it. */
struct frame_entry {
	u32 length, common;
	s32 start;
	u32 size;
	u8 augmentation_size; /* not 0 if there is a table of handlers */
} __attribute__((packed));

static void add_slot(struct binary *binary, const GElf_Rela *relocation,
		     Elf_Data *symbols, size_t names)
{
	struct object *object = binary->object;
	u32 type = GELF_R_TYPE(relocation->r_info);
	bool is_x86 = binary_is_x86(binary);
	struct binary_slot slot = {};
	GElf_Sym symbol;

	if (type == (is_x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE)) {
		const struct elf_symbol *resolver =
			symbols_find(object, relocation->r_addend);

		slot.name = resolver ? resolver->name : NULL;
	} else if ((type == (is_x86 ? R_X86_64_JUMP_SLOT :
				      R_AARCH64_JUMP_SLOT) ||
		    type == (is_x86 ? R_X86_64_GLOB_DAT :
				      R_AARCH64_GLOB_DAT)) &&
		   gelf_getsym(symbols, GELF_R_SYM(relocation->r_info),
			       &symbol)) {
		slot.name = elf_strptr(object->file.elf, names, symbol.st_name);
		if (symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			slot.function = symbol.st_value;
	}
	if (slot.name)
		*(struct binary_slot *)map_get(&binary->slots,
					       &relocation->r_offset,
					       sizeof(u64),
					       sizeof(slot)) = slot;
}

static void make_index(struct binary *binary)
{
	static const char *const tables[] = { ".rela.dyn", ".rela.plt" };
	Elf *elf = binary->object->file.elf;
	GElf_Shdr header = {};
	GElf_Rela relocation;
	Elf_Data *symbols;
	size_t i;
	int n;

	if (binary->is_indexed)
		return;
	binary->is_indexed = true;
	binary->frame_index = elf_section(elf, ".eh_frame_hdr", &header);
	binary->frame_index_address = header.sh_addr;
	binary->has_handlers = elf_section(elf, ".gcc_except_table", NULL) ||
			       elf_section(elf, ".ARM.extab", NULL);
	binary->cfi = dwarf_getcfi_elf(elf);

	symbols = elf_section(elf, ".dynsym", &header);
	for (i = 0; i < ARRAY_SIZE(tables); i++) {
		Elf_Data *table = elf_section(elf, tables[i], NULL);

		for (n = 0; gelf_getrela(table, n, &relocation); n++)
			add_slot(binary, &relocation, symbols, header.sh_link);
	}
}

static bool find_frame_entry(const struct binary *binary, u64 address,
			     struct binary_part *part)
{
	const Elf_Data *data = binary->frame_index;
	const struct frame_index *index = data ? data->d_buf : NULL;
	u64 base = binary->frame_index_address, at;
	struct frame_entry entry;
	size_t low = 0, high;

	if (!index || data->d_size < sizeof(*index) ||
	    index->count_encoding != DW_EH_PE_udata4 ||
	    index->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	high = min_u64(index->count,
		       (data->d_size - sizeof(*index)) / sizeof(*index->table));
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (base + index->table[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	at = base + index->table[low - 1].entry;
	part->start = base + index->table[low - 1].start;
	if (!object_read(binary->object, at, &entry, sizeof(entry)) ||
	    at + offsetof(struct frame_entry, start) + entry.start !=
		    part->start ||
	    address - part->start >= entry.size)
		return false;
	part->size = entry.size;
	part->next_frame_entry = at + sizeof(entry.length) + entry.length;
	part->may_catch = entry.augmentation_size;
	return true;
}

/* Unlike find_frame_entry(), this needs no index, which a static program may lack. */
static bool has_unwind_rules(const struct binary *binary, u64 address)
{
	Dwarf_Frame *frame __free(pointer) = NULL;

	return !dwarf_cfi_addrframe(binary->cfi, address, &frame);
}

bool binary_find(struct binary *binary, u64 address, struct binary_part *part)
{
	struct object *object = binary->object;
	const struct elf_symbol *symbol = symbols_find(object, address);
	struct runtime_place place;
	bool has_entry;

	make_index(binary);
	*part = (struct binary_part){ .may_catch = binary->has_handlers };
	has_entry = find_frame_entry(binary, address, part);
	if (!symbol)
		return has_entry;
	part->start = symbol->address;
	part->size = symbol->size;
	part->is_thumb = symbol->is_thumb;
	part->is_go = go_has_table(object) ?
			      runtime_find(object, address, &place) :
			      !has_entry && go_made(object->file.elf);
	part->is_bare = binary_is_x86(binary) && !has_entry && !part->is_go &&
			!has_unwind_rules(binary, address);
	part->may_catch &= !part->is_bare;
	/* That is where recover() goes on. */
	part->may_catch |= part->is_go;
	return true;
}

u64 binary_find_cold(struct binary *binary, const struct binary_part *part)
{
	const struct elf_symbol *own = symbols_find(binary->object,
						    part->start),
				*symbol;
	u64 at = part->next_frame_entry;
	struct frame_entry entry;

	/* GCC describes the two one after the other, and the linker puts the cold one first. */
	if (at && object_read(binary->object, at, &entry, sizeof(entry))) {
		at += offsetof(struct frame_entry, start) + entry.start;
		symbol = symbols_find(binary->object, at);
		return entry.common && (symbol ? !!strstr(symbol->name,
							  ".cold") :
						 at < part->start) ?
			       at :
			       0;
	}
	if (!own)
		return 0;
	buf_for_each(symbol, symbols_all(binary->object)) {
		size_t length = strlen(own->name);

		if (!strncmp(symbol->name, own->name, length) &&
		    !strncmp(symbol->name + length, ".cold", 5))
			return symbol->address;
	}
	return 0;
}

bool binary_read(const struct binary *binary, struct binary_part *part)
{
	if (!part->size || part->size > min_u64(MAX_PART, binary->object->size))
		return false;
	part->bytes = xzalloc(part->size);
	return object_read(binary->object, part->start, part->bytes,
			   part->size);
}

bool binary_decode(const struct binary *binary, const struct binary_part *part,
		   u64 pc, struct insn *insn)
{
	const struct abi *abi = abi_of_machine(binary->object->header.e_machine,
					       0);
	size_t at = pc - part->start;

	if (!abi->decode || abi->joins_delay_slots ||
	    pc & (abi->insn_unit - 1) || (abi->link && part->is_thumb))
		return false;
	return abi->decode(abi, insn, part->bytes + at, part->size - at, pc);
}

/* An address takes two instructions. @pages has what adrp has put in each register, plus 1. */
static struct binary_reference arm64_reference(u32 word, u64 pc, u64 *pages)
{
	u64 page = pages[word >> 5 & 31], low = word >> 10 & 0xfff;
	s64 distance = insn_signed((word >> 3 & ~3U) | (word >> 29 & 3), 21);

	if ((word & 0x9f000000) == 0x90000000) /* adrp */
		pages[word & 31] = (pc & ~0xfffULL) + distance * 4096 + 1;
	if ((word & 0x9f000000) == 0x10000000) /* adr */
		return (struct binary_reference){ .address = pc + distance };
	if (page && word >> 22 == 0x244) /* add */
		return (struct binary_reference){ .address = page - 1 + low };
	if (page && word >> 22 == 0x3e5) /* ldr */
		return (struct binary_reference){ page - 1 + 8 * low, true };
	return (struct binary_reference){};
}

void binary_references(const struct binary *binary,
		       const struct binary_part *part, struct buf *references)
{
	const GElf_Ehdr *header = &binary->object->header;
	u64 pages[32] = {}, at;
	struct insn insn;
	u32 word;

	for (at = 0; at < part->size &&
		     binary_decode(binary, part, part->start + at, &insn);
	     at += insn.size) {
		struct binary_reference found = { insn.address, insn.loads };

		if (header->e_machine == EM_AARCH64) {
			memcpy(&word, part->bytes + at, sizeof(word));
			found = arm64_reference(word, part->start + at, pages);
		} else if (header->e_type == ET_EXEC && !found.address &&
			   !insn.target) {
			found.address = insn.immediate;
		}
		if (found.address)
			buf_add(references, &found, sizeof(found));
	}
}

const struct binary_slot *binary_slot(struct binary *binary, u64 address)
{
	make_index(binary);
	return map_find(&binary->slots, &address, sizeof(address));
}

const struct binary_slot *binary_stub_slot(struct binary *binary, u64 stub)
{
	struct binary_part part = { .start = stub, .size = STUB_SIZE };
	const struct binary_reference *reference;
	struct buf __free(buf) references = {};

	if (binary_read(binary, &part))
		binary_references(binary, &part, &references);
	free(part.bytes);
	buf_for_each(reference, &references) {
		if (reference->is_load)
			return binary_slot(binary, reference->address);
	}
	return NULL;
}

bool binary_has_frame(struct binary *binary, u64 pc)
{
	Dwarf_Frame *frame __free(pointer) = NULL;
	Dwarf_Op *cfa;
	size_t count;

	/* For arm64, clang has long left epilogues out of the table. */
	if (binary->object->header.e_machine != EM_X86_64 ||
	    dwarf_cfi_addrframe(binary->cfi, pc, &frame))
		return false;
	return !dwarf_frame_cfa(frame, &cfa, &count) && count &&
	       (cfa->atom != DW_OP_bregx || cfa->number != X86_64_SP ||
		cfa->number2 != sizeof(u64));
}

void binary_free(struct binary *binary)
{
	map_free(&binary->slots);
	if (binary->cfi)
		dwarf_cfi_end(binary->cfi);
}
