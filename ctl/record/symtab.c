// SPDX-License-Identifier: GPL-2.0
/*
 * Maps an address and an epoch to a frame.
 *
 * This runs for every frame and every call, so it has a table of its own, with
 * keys in the slots.
 */
#include <stdlib.h>

#include "record/record.h"
#include "record/symtab.h"
#include "util/escape.h"

#define MIN_SLOTS 1024
#define EVERY_EPOCH ((u64)-1)

struct symbol {
	u64 address;
	u64 epoch;
	const struct function *function; /* NULL in an empty slot */
	u32 offset;
	u32 size;
	struct word_type result;
	const struct rec_debug *places; /* or NULL */
	const struct frame *frames[2]; /* by is_return; made on first use */
};

static struct symbol *find_slot(const struct symtab *symtab, u64 address,
				u64 epoch)
{
	size_t i = ((address + (epoch << 24)) * 0x9e3779b97f4a7c15ULL) >> 32;

	for (;; i++) {
		struct symbol *slot =
			&symtab->slots[i & (symtab->nr_slots - 1)];

		if (!slot->function ||
		    (slot->address == address && slot->epoch == epoch))
			return slot;
	}
}

static inline struct symbol *find(const struct symtab *symtab, u64 address,
				  u32 epoch)
{
	struct symbol *symbol;

	if (!symtab->slots)
		return NULL;
	symbol = find_slot(symtab, address, EVERY_EPOCH);
	if (!symbol->function)
		symbol = find_slot(symtab, address, epoch);
	return symbol->function ? symbol : NULL;
}

static void grow(struct symtab *symtab)
{
	struct symbol *old = symtab->slots;
	size_t nr_old = symtab->nr_slots, i;

	symtab->nr_slots = max_u64(2 * nr_old, MIN_SLOTS);
	symtab->slots = xzalloc(symtab->nr_slots * sizeof(*old));
	for (i = 0; i < nr_old; i++) {
		if (old[i].function)
			*find_slot(symtab, old[i].address,
				   old[i].epoch) = old[i];
	}
	free(old);
}

/* @text is a name and a module, as in a record. */
static const struct function *get_function(struct symtab *symtab,
					   const char *text)
{
	struct function *function;
	const char *module;

	if (!*text)
		text = UNKNOWN_NAME "\0";
	module = record_module(text);
	function = map_get(&symtab->functions, text,
			   module - text + strlen(module), sizeof(*function));
	if (function->name)
		return function;

	function->name = map_key(function);
	function->module = record_module(function->name);
	escape(&function->label, text, ESCAPE_TEXT);
	if (*module) {
		buf_add_str(&function->label, " [");
		escape(&function->label, module, ESCAPE_TEXT);
		buf_add_char(&function->label, ']');
	}
	return function;
}

void symtab_add(struct symtab *symtab, const struct stk_symbol *record)
{
	bool permanent = record->header.flags & STK_SYMBOL_PERMANENT;
	const struct function **alias;
	struct symbol *slot, symbol = {
		.address = record->address,
		.epoch = permanent ? EVERY_EPOCH : record->epoch,
		.offset = record->address - record->start,
		.size = record->size,
	};

	alias = map_find(&symtab->aliases, &record->start, sizeof(u64));
	if (alias && !strcmp((*alias)->module, record_module(record->text)))
		symbol.function = *alias;
	else
		symbol.function = get_function(symtab, record->text);

	if (2 * symtab->nr_symbols >= symtab->nr_slots)
		grow(symtab);
	slot = find_slot(symtab, symbol.address, symbol.epoch);
	symtab->nr_symbols += !slot->function;
	*slot = symbol;
}

void symtab_add_alias(struct symtab *symtab, const struct rec_alias *record)
{
	const struct function **alias;

	alias = map_get(&symtab->aliases, &record->start, sizeof(u64),
			sizeof(*alias));
	*alias = get_function(symtab, record->text);
}

void symtab_add_debug(struct symtab *symtab, const struct rec_debug *record)
{
	struct symbol *symbol = find(symtab, record->address, record->epoch);

	if (symbol && record->result.kind)
		symbol->result = record->result;
	if (symbol && record->nr_places)
		symbol->places = map_key(map_get(&symtab->debug, record,
						 record->header.size, 0));
}

struct detail_key {
	u64 type;
	u64 address;
	u64 epoch;
	s32 results[2];
};

/* All details begin as a struct rec_fate does. */
static bool make_key(const struct symtab *symtab, const struct rec_fate *like,
		     struct detail_key *key)
{
	const struct symbol *symbol = find(symtab, like->address, like->epoch);

	if (!symbol)
		return false;
	*key = (struct detail_key){ like->header.type,
				    symbol->address - symbol->offset,
				    symbol->epoch,
				    {} };
	if (key->type == REC_FATE)
		*key = (struct detail_key){ REC_FATE,
					    symbol->address,
					    symbol->epoch,
					    { like->result,
					      like->caller_result } };
	return true;
}

void symtab_add_detail(struct symtab *symtab, const struct stk_header *record)
{
	struct detail_key key;

	if (make_key(symtab, (const void *)record, &key))
		*(const void **)map_get(&symtab->details, &key, sizeof(key),
					sizeof(void *)) =
			map_key(map_get(&symtab->debug, record, record->size,
					0));
}

static const void *find_detail(const struct symtab *symtab,
			       const struct rec_fate *like)
{
	struct detail_key key;
	const void **record = make_key(symtab, like, &key) ?
				      map_find(&symtab->details, &key,
					       sizeof(key)) :
				      NULL;

	return record ? *record : NULL;
}

const void *symtab_detail(const struct symtab *symtab, enum rec_type type,
			  u64 address, u32 epoch)
{
	return find_detail(symtab, &(struct rec_fate){ .header.type = type,
						       .address = address,
						       .epoch = epoch });
}

enum fate symtab_fate(const struct symtab *symtab, u64 address, u32 epoch,
		      s32 result, s32 caller_result)
{
	const struct rec_fate *record =
		find_detail(symtab, &(struct rec_fate){ { .type = REC_FATE },
							address,
							epoch,
							0,
							result,
							caller_result });

	return record && record->fate <= FATE_DECIDES ? record->fate :
							FATE_UNKNOWN;
}

struct word_type symtab_result(const struct symtab *symtab, u64 address,
			       u32 epoch)
{
	const struct symbol *symbol = find(symtab, address, epoch);

	return symbol ? symbol->result : (struct word_type){};
}

bool symtab_has(const struct symtab *symtab, u64 address, u32 epoch)
{
	return find(symtab, address, epoch);
}

const struct frame *symtab_intern(struct symtab *symtab,
				  const struct frame *frame)
{
	/* The struct has padding on 32 bits, so it cannot be the key. */
	u64 key[] = { frame->address,
		      (uintptr_t)frame->function,
		      (u64)frame->offset << 32 | frame->size,
		      (uintptr_t)frame->source,
		      (uintptr_t)frame->inner,
		      (u64)frame->line << 32 | frame->flags };
	struct frame *own;

	own = map_get(&symtab->frames, key, sizeof(key), sizeof(*own));
	*own = *frame;
	return own;
}

static const char *next_string(const char **text)
{
	const char *string = *text;

	*text += strlen(string) + 1;
	return string;
}

static const char *get_source(struct symtab *symtab, const char *path)
{
	return *path ? map_key(map_get(&symtab->sources, path, strlen(path),
				       0)) :
		       NULL;
}

/* Gives @frame its line, and the calls that were inlined there. */
static void add_places(struct symtab *symtab, struct frame *frame,
		       const struct rec_debug *record)
{
	const char *text = record->text;
	struct frame inlined;
	struct buf __free(buf) key = {};
	u32 left;

	for (left = record->nr_places; left--;) {
		const char *name = next_string(&text);

		frame->source = get_source(symtab, next_string(&text));
		frame->line = strtoul(next_string(&text), NULL, 10);
		if (!left)
			break;
		key.size = 0;
		buf_add(&key, name, strlen(name) + 1);
		buf_add_str(&key, frame->function->module);
		inlined = *frame;
		inlined.function = get_function(symtab, buf_str(&key));
		inlined.flags |= FRAME_INLINED;
		frame->inner = symtab_intern(symtab, &inlined);
	}
}

const struct frame *symtab_frame(struct symtab *symtab, u64 address,
				 bool is_return, u32 epoch)
{
	struct symbol *symbol = find(symtab, address - is_return, epoch);
	struct frame frame = { .address = address };

	if (!symbol) {
		frame.function = get_function(symtab, "");
		return symtab_intern(symtab, &frame);
	}
	if (!symbol->frames[is_return]) {
		frame.function = symbol->function;
		frame.size = symbol->size;
		frame.offset = symbol->size ? symbol->offset + is_return : 0;
		if (symbol->places)
			add_places(symtab, &frame, symbol->places);
		symbol->frames[is_return] = symtab_intern(symtab, &frame);
	}
	return symbol->frames[is_return];
}

static struct user_frame *make_user_frame(struct symtab *symtab, u32 id,
					  u32 count)
{
	struct user_frame *user = map_get(&symtab->user_frames, &id, sizeof(id),
					  sizeof(*user));

	user->count = count;
	user->text_size = 0;
	user->frames = xrealloc(user->frames, count * sizeof(*user->frames));
	return user;
}

void symtab_add_frame(struct symtab *symtab, const struct rec_frame *record)
{
	struct user_frame *user = make_user_frame(symtab, record->id,
						  record->nr_places);
	const char *text = record->text, *object = next_string(&text);
	struct buf __free(buf) key = {};
	u32 i;

	for (i = 0; i < user->count; i++) {
		const char *name = next_string(&text),
			   *source = next_string(&text);
		struct frame frame = {
			.address = record->address,
			.offset = record->offset,
			.size = record->size,
			.line = strtoul(next_string(&text), NULL, 10),
			.flags = record->header.flags | FRAME_USER,
		};

		if (i + 1 < user->count)
			frame.flags |= FRAME_INLINED;
		frame.source = get_source(symtab, source);
		key.size = 0;
		buf_add_str(&key, *name ? name : UNKNOWN_NAME);
		buf_add_char(&key, '\0');
		buf_add_str(&key, object);
		frame.function = get_function(symtab, buf_str(&key));
		user->text_size += key.size + strlen(source);

		user->frames[i][true] = symtab_intern(symtab, &frame);
		/* Without a name or a file, only the address tells frames apart. */
		if (*name || *object)
			frame.address = 0;
		user->frames[i][false] = symtab_intern(symtab, &frame);
	}
}

const struct user_frame *symtab_user_frame(struct symtab *symtab, u32 id)
{
	struct user_frame *user = map_find(&symtab->user_frames, &id,
					   sizeof(id));

	if (!user) {
		const struct frame nameless = { .function = get_function(symtab,
									 ""),
						.flags = FRAME_USER };

		user = make_user_frame(symtab, id, 1);
		user->frames[0][false] = symtab_intern(symtab, &nameless);
		user->frames[0][true] = user->frames[0][false];
	}
	return user;
}

void symtab_reset(struct symtab *symtab)
{
	size_t i;

	for (i = 0; i < map_count(&symtab->user_frames); i++)
		free(((struct user_frame *)map_at(&symtab->user_frames, i))
			     ->frames);
	map_free(&symtab->user_frames);
	free(symtab->slots);
	symtab->slots = NULL;
	symtab->nr_slots = 0;
	symtab->nr_symbols = 0;
	map_free(&symtab->aliases);
	map_free(&symtab->debug);
	map_free(&symtab->details);
}

void symtab_free(struct symtab *symtab)
{
	size_t i;

	symtab_reset(symtab);
	for (i = 0; i < map_count(&symtab->functions); i++) {
		struct function *function = map_at(&symtab->functions, i);

		buf_free(&function->label);
	}
	map_free(&symtab->functions);
	map_free(&symtab->frames);
	map_free(&symtab->sources);
}
