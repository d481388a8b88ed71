// SPDX-License-Identifier: GPL-2.0
/* Reads symbol tables: the file's own, MiniDebugInfo's, and a debug file's. */
#include <lzma.h>

#include "arch/abi.h"
#include "elf/symbols.h"

#define MAX_MINI_DEBUG_INFO (256 << 20)
#define MAX_PACKING_RATIO 100 /* real ones have less than 10 */
#define UNPACK_STEP (64 << 10)
/* Functions rarely nest, so few before the nearest can hold an address. */
#define MAX_OUTER_SYMBOLS 64

/* The name that programmers write has the fewest underscores. */
static u32 rank_of(const GElf_Sym *symbol, const char *name)
{
	return min_u64(strspn(name, "_"), 0xff) << 24 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 16 |
	       min_u64(strcspn(name, "@"), 0xffff);
}

static bool is_code(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	/* Assembly often has no type. */
	return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC ||
		(type == STT_NOTYPE && symbol->st_size));
}

/* A file has one table of each type. Returns whether it was there. */
static bool add_table(struct object *object, Elf *elf, u32 type)
{
	u8 thumb_bit = abi_of_machine(object->header.e_machine, 0)->thumb_bit;
	struct section_cursor at = {};
	GElf_Sym symbol;
	Elf_Data *data;
	int i;

	if (!elf_next_of_type(elf, type, &at))
		return false;
	data = elf_getdata(at.section, NULL);
	for (i = 0; gelf_getsym(data, i, &symbol); i++) {
		struct elf_symbol own = { .size = symbol.st_size };

		if (!is_code(&symbol))
			continue;
		own.name = elf_strptr(elf, at.header.sh_link, symbol.st_name);
		if (!own.name || !*own.name)
			continue;
		own.is_thumb = symbol.st_value & thumb_bit;
		own.is_indirect = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
		own.address = symbol.st_value - own.is_thumb;
		own.rank = rank_of(&symbol, own.name);
		buf_add(&object->symbols, &own, sizeof(own));
	}
	return true;
}

static Elf *open_mini_debug_info(struct object *object)
{
	Elf_Data *packed = elf_section(object->file.elf, ".gnu_debugdata",
				       NULL);
	struct buf *image = &object->mini.memory;
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret result;

	/* No vDSO has one, and a recording could bring any number. */
	if (!packed || object->file.memory.size)
		return NULL;
	result = lzma_stream_decoder(&stream, MAX_MINI_DEBUG_INFO, 0);
	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (result == LZMA_OK && image->size < MAX_MINI_DEBUG_INFO &&
	       image->size / MAX_PACKING_RATIO < packed->d_size) {
		stream.next_out = buf_reserve(image, UNPACK_STEP);
		stream.avail_out = UNPACK_STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		image->size = stream.total_out;
	}
	lzma_end(&stream);
	if (result != LZMA_STREAM_END || !elf_file_open_memory(&object->mini))
		elf_file_close(&object->mini);
	return object->mini.elf;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	return compare_u64(a->address, b->address)   ?:
		       compare_u64(a->rank, b->rank) ?:
						       strcmp(a->name, b->name);
}

/* Only a table with every function tells where one without a size ends. */
static void guess_sizes(struct buf *symbols)
{
	struct elf_symbol *first = (void *)symbols->data;
	size_t i = buf_count(symbols, *first);
	u64 next = 0;

	for (; i > 1; i--) {
		if (first[i - 1].address != first[i - 2].address)
			next = first[i - 1].address;
		if (!first[i - 2].size)
			first[i - 2].size = sub_u64(next, first[i - 2].address);
	}
}

const struct buf *symbols_all(struct object *object)
{
	Elf *elf = object->file.elf;
	bool complete;

	if (object->symbols_tried)
		return &object->symbols;
	object->symbols_tried = true;

	add_table(object, elf, SHT_DYNSYM);
	complete = add_table(object, elf, SHT_SYMTAB) ||
		   add_table(object, object_debug(object), SHT_SYMTAB) ||
		   add_table(object, open_mini_debug_info(object), SHT_SYMTAB);
	buf_sort(&object->symbols, sizeof(struct elf_symbol), compare_symbols);
	if (complete)
		guess_sizes(&object->symbols);
	return &object->symbols;
}

size_t symbols_up_to(const struct buf *items, size_t item_size, u64 address)
{
	size_t low = 0, high = items->size / item_size;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (*(const u64 *)(items->data + middle * item_size) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct elf_symbol *symbols_find(struct object *object, u64 address)
{
	const struct buf *all = symbols_all(object);
	const struct elf_symbol *symbols = (const void *)all->data,
				*best = NULL;
	size_t low = symbols_up_to(all, sizeof(*symbols), address), i;

	for (i = low; i-- && low - i <= MAX_OUTER_SYMBOLS;) {
		if (best && best->address != symbols[i].address)
			break;
		if (address - symbols[i].address < symbols[i].size)
			best = &symbols[i];
	}
	return best;
}
