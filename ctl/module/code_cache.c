// SPDX-License-Identifier: GPL-2.0
/* Asks the module for each name and each function's code once. */
#include "module/code.h"
#include "module/code_cache.h"
#include "module/machine.h"
#include "module/symbols.h"

static void ask_name(struct code_cache *cache, u64 address)
{
	struct buf __free(buf) reply = {};
	const struct stk_header *record;
	struct cursor cursor;
	struct event none;

	module_symbols_at(cache->nl, &address, 1, cache->epoch, &reply);
	cursor = cursor_of(&reply);
	record = cursor_next(&cursor);
	if (record && record->type == STK_REC_SYMBOL &&
	    !record_check(record, &none))
		symtab_add(&cache->symbols, (const void *)record);
}

static bool find(struct code_reader *reader, u64 address, bool with_bytes,
		 struct code_piece *piece)
{
	struct code_cache *cache = container_of(reader, struct code_cache,
						reader);
	const struct frame *frame;
	struct buf *code;

	/* Most ways go on in the piece that they are in. */
	*piece = cache->latest;
	if (address - piece->start < piece->size)
		return true;
	if (!symtab_has(&cache->symbols, address, cache->epoch))
		ask_name(cache, address);
	frame = symtab_frame(&cache->symbols, address, false, cache->epoch);
	*piece = (struct code_piece){ frame->function->name,
				      address - frame->offset, frame->size,
				      NULL };
	if (!with_bytes || !piece->size)
		return piece->size;

	code = map_get(&cache->code, &piece->start, sizeof(piece->start),
		       sizeof(*code));
	if (!code->size)
		code_read(cache->nl, piece->start, piece->size, cache->epoch,
			  code);
	if (code->size == piece->size) {
		piece->bytes = (const u8 *)code->data;
		cache->latest = *piece;
	}
	return true;
}

struct code_reader *code_cache_reader(struct code_cache *cache,
				      struct netlink *nl, u32 epoch)
{
	if (epoch != cache->epoch)
		code_cache_free(cache);
	cache->nl = nl;
	cache->epoch = epoch;
	cache->reader.find = find;
	cache->reader.word = cache->reader.word ?: machine_word_size();
	return &cache->reader;
}

void code_cache_free(struct code_cache *cache)
{
	symtab_free(&cache->symbols);
	map_free_bufs(&cache->code);
	*cache = (struct code_cache){};
}
