// SPDX-License-Identifier: GPL-2.0
/* Asks the module for each name once, in batches, and orders the events. */
#include <sys/utsname.h>

#include "arch/irq_enable.h"
#include "module/machine.h"
#include "module/symbolizer.h"
#include "module/symbols.h"
#include "record/fields.h"
#include "util/error.h"

/* So few items stay in the cache, and most find their names known. */
#define SLICE_ITEMS 256

struct item {
	const struct stk_header *record;
	struct event event;
};

struct hooked {
	const char *name;
	bool has_alias;
};

void symbolizer_prefer_names(struct symbolizer *symbolizer,
			     const struct buf *targets)
{
	const struct target *target;
	const struct match *match;

	buf_for_each(target, targets) {
		buf_for_each(match, &target->matches) {
			struct hooked *hooked;

			hooked = map_get(&symbolizer->hooked, &match->address,
					 sizeof(u64), sizeof(*hooked));
			if (!hooked->name)
				hooked->name = match->name;
		}
	}
}

/* As for a file of the kernel's, the setting at the start holds to the end. */
static bool masks(struct symbolizer *symbolizer)
{
	if (symbolizer->addresses == SYMBOLIZER_UNDECIDED)
		symbolizer->addresses =
			symbolizer->nl && machine_hides_addresses() ?
				SYMBOLIZER_MASKS :
				SYMBOLIZER_SHOWS;
	return symbolizer->addresses == SYMBOLIZER_MASKS;
}

/* The kernel knows an address by one name, maybe not the one asked for. */
static int put_alias(struct symbolizer *symbolizer,
		     const struct stk_symbol *symbol, u64 real_start)
{
	struct hooked *hooked = map_find(&symbolizer->hooked, &real_start,
					 sizeof(u64));
	const char *module = record_module(symbol->text), *name = symbol->text;

	if (!hooked || strcmp(record_module(hooked->name), module))
		return 0;
	/* In another build of its module, another function can start there. */
	if (strcmp(hooked->name, name) &&
	    (!*module ||
	     module_symbols_have(symbolizer->nl, hooked->name, real_start))) {
		name = hooked->name;
		hooked->has_alias = true;
	}
	/* Views keep an alias until the next one. */
	if (!hooked->has_alias)
		return 0;
	return stream_put_alias(symbolizer->stream, symbol->start, name,
				module);
}

static int put_symbols(struct symbolizer *symbolizer, const struct buf *reply,
		       size_t *done)
{
	struct cursor cursor = cursor_of(reply);
	struct buf __free(buf) named = {};

	do {
		const struct stk_header *record = cursor_next(&cursor);
		struct stk_symbol *symbol;
		struct event none;
		u64 start;
		int err;

		if (!record || record->type != STK_REC_SYMBOL ||
		    record_check(record, &none))
			return reply_malformed();
		record = ksyms_complete(symbolizer->stream->ksyms, record,
					&named);
		symbol = (void *)record;
		symtab_add(&symbolizer->known, symbol);
		start = symbol->start;
		if (masks(symbolizer))
			mask_symbol(&symbolizer->mask, symbol);
		err = symbolizer->nl ?
			      code_put_image(&symbolizer->code, symbolizer->nl,
					     symbolizer->stream, symbol) :
			      0;
		if (err)
			return err;
		err = put_alias(symbolizer, symbol, start);
		if (err)
			return err;
		err = stream_put_checked(symbolizer->stream, record, &none);
		if (err)
			return err;
		(*done)++;
	} while (cursor.left);
	return 0;
}

/* Appends the symbols of the wanted addresses from the @first on: at least one. */
static int ask(struct symbolizer *symbolizer, size_t first, struct buf *reply)
{
	size_t count = min_u64(map_count(&symbolizer->wanted) - first,
			       symbolizer->names ? 1 : STK_MAX_BATCH),
	       i;
	u64 batch[STK_MAX_BATCH];

	for (i = 0; i < count; i++)
		batch[i] = *(const u64 *)map_key(
			map_at(&symbolizer->wanted, first + i));
	if (symbolizer->names)
		return symbolizer->names->name(symbolizer->names, *batch,
					       symbolizer->epoch,
					       symbolizer->stream, reply);
	return module_symbols_at(symbolizer->nl, batch, count,
				 symbolizer->epoch, reply);
}

static int ask_wanted(struct symbolizer *symbolizer)
{
	struct buf __free(buf) reply = {};
	size_t done = 0;
	int err = 0;

	while (!err && done < map_count(&symbolizer->wanted)) {
		reply.size = 0;
		err = ask(symbolizer, done, &reply);
		if (!err)
			err = put_symbols(symbolizer, &reply, &done);
	}
	map_free(&symbolizer->wanted);
	return err;
}

static void want(struct symbolizer *symbolizer, u64 address)
{
	if (!symtab_has(&symbolizer->known, address, symbolizer->epoch))
		map_get(&symbolizer->wanted, &address, sizeof(address), 0);
}

static const struct buf *fields_of(struct symbolizer *symbolizer,
				   const struct event *event)
{
	if (!event->hit || !event->raw ||
	    !map_count(&symbolizer->address_fields))
		return NULL;
	return map_find(&symbolizer->address_fields, &event->hit->source,
			sizeof(u32));
}

static void want_fields(struct symbolizer *symbolizer,
			const struct event *event)
{
	const struct buf *fields = fields_of(symbolizer, event);
	const struct field *field;
	const u8 *data;
	size_t length;
	u64 address;

	if (!fields)
		return;
	buf_for_each(field, fields) {
		if (field->is_symbol &&
		    field_data(field, event->raw->data, event->raw->size, &data,
			       &length) &&
		    field_number(field, data, length, &address))
			want(symbolizer, address);
	}
}

/* Calls @visit for each value of @event that is to be named. */
static void each_symbol_value(struct symbolizer *symbolizer,
			      const struct event *event,
			      void (*visit)(struct symbolizer *symbolizer,
					    const struct event *event,
					    const u64 *address))
{
	const u32 *which = map_find(&symbolizer->symbol_values,
				    &event->hit->source, sizeof(u32));
	const struct stk_value *value = NULL;
	u32 bits;

	for (bits = which ? *which : 0;
	     bits && (value = event_next_value(event, value)); bits /= 2) {
		if (bits & 1 && value->header.type == STK_PART_NUMBER &&
		    value->number)
			visit(symbolizer, event, &value->number);
	}
}

static void want_value(struct symbolizer *symbolizer, const struct event *event,
		       const u64 *address)
{
	want(symbolizer, *address);
}

static void hide_value(struct symbolizer *symbolizer, const struct event *event,
		       const u64 *address)
{
	mask_address(&symbolizer->mask, &symbolizer->known, event->head->epoch,
		     address);
}

static int want_event(struct symbolizer *symbolizer, const struct event *event)
{
	const struct stk_lock *lock = NULL;
	struct stack_cursor at = {};
	size_t i;

	if (event->head->epoch != symbolizer->epoch) {
		int err = ask_wanted(symbolizer);

		if (err)
			return err;
		symbolizer->epoch = event->head->epoch;
	}
	while (event_next_frame(event, &at))
		want(symbolizer, at.address - at.is_return);
	for (i = 0; i < event->nr_calls; i++)
		want(symbolizer, event->tree->calls[i].address);
	for (i = 0; i < event->nr_notes; i++) {
		const struct stk_note *note = &event->notes[i];

		if (note->value && (note_is_call(note) || note_is_block(note)))
			want(symbolizer, note->value - note_is_call(note));
		/* DWARF may leave out the start of a function, so a block's end tells its file. */
		if (note_is_block(note))
			want(symbolizer, note->value + note->size - 1);
	}
	if (map_count(&symbolizer->symbol_values) && event->hit)
		each_symbol_value(symbolizer, event, want_value);
	if (event->hit && event->hit->address)
		want(symbolizer, event->hit->address);
	if (event->hit && event->hit->caller)
		want(symbolizer, event->hit->caller - 1);
	want_fields(symbolizer, event);
	if (event->lock && event->lock->address)
		want(symbolizer, event->lock->address);
	if (event->wait && event->wait->address)
		want(symbolizer, event->wait->address);
	if (event->work)
		want(symbolizer, event->work->function);
	while (event->state && (lock = event_next_lock(event, lock)))
		want(symbolizer, lock->taken_at - 1);
	return 0;
}

static int split_records(struct buf *items, struct cursor *cursor, size_t limit)
{
	items->size = 0;
	while (cursor->left && limit--) {
		struct item *item = buf_extend(items, sizeof(*item));

		item->record = cursor_next(cursor);
		if (!item->record || item->record->type >= STK_REC_TOOL ||
		    record_check(item->record, &item->event))
			return reply_malformed();
	}
	return 0;
}

/* Totals go last, since they count the events that came with them. */
static u64 time_of(const struct item *item)
{
	return item->event.head ? item->event.head->time : UINT64_MAX;
}

static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return compare_u64(time_of(a), time_of(b)) ?:
		       compare_u64((uintptr_t)a->record, (uintptr_t)b->record);
}

static int put_code(struct symbolizer *symbolizer, const struct event *event)
{
	struct stack_cursor at = {};
	u32 epoch;

	if (!symbolizer->keeps_code || !event_next_frame(event, &at) ||
	    at.is_return)
		return 0;
	epoch = event->head->epoch;
	return code_put(&symbolizer->code, symbolizer->nl, symbolizer->stream,
			symtab_frame(&symbolizer->known, at.address, false,
				     epoch),
			epoch);
}

static struct code_reader *reader_for(struct symbolizer *symbolizer,
				      const struct event *event)
{
	return code_cache_reader(&symbolizer->cache, symbolizer->nl,
				 event->head->epoch);
}

/* Where interrupts were on all along, what kept the timer waiting was not the code that it found. */
static void acquit(struct symbolizer *symbolizer, struct item *item)
{
	const struct event *event = &item->event;
	struct stk_header *record = (void *)item->record;
	struct stack_cursor pc = {}, caller;
	struct utsname names = {};
	struct stk_stall stall = *event->stall;

	if (stall.kind != STK_STALL_INTERRUPTS || !event_next_frame(event, &pc))
		return;
	caller = pc;
	uname(&names);
	if (irqs_may_just_be_enabled(
		    reader_for(symbolizer, event), names.machine, pc.address,
		    event_next_frame(event, &caller) ? caller.address : 0))
		return;

	/* The stack and the stall are its last parts. */
	stall.header.flags |= STK_STALL_NO_CULPRIT;
	record->size -= event->kstack->header.size;
	memcpy((void *)event->kstack, &stall, sizeof(stall));
	record_check(record, &item->event);
}

static int put_item(struct symbolizer *symbolizer, struct item *item)
{
	const struct event *event = &item->event;

	if (event->stall && symbolizer->nl)
		acquit(symbolizer, item);
	if (event->head && masks(symbolizer)) {
		const struct buf *fields = fields_of(symbolizer, event);

		mask_event(&symbolizer->mask, &symbolizer->known, event);
		if (event->hit)
			each_symbol_value(symbolizer, event, hide_value);
		if (fields)
			mask_fields(&symbolizer->mask, &symbolizer->known,
				    event, fields);
	} else {
		int err = put_code(symbolizer, event);

		if (!err && event->notes && symbolizer->nl)
			err = fates_put(&symbolizer->fates,
					reader_for(symbolizer, event),
					symbolizer->stream, event);
		if (err)
			return err;
	}
	return stream_put_checked(symbolizer->stream, item->record, event);
}

static int put_items(struct symbolizer *symbolizer)
{
	struct item *first = (void *)symbolizer->items.data, *item,
		    *end = first + buf_count(&symbolizer->items, *first);
	int err;

	for (item = first; item < end; item++) {
		if (!item->event.head)
			continue;
		if (item->event.head->time > symbolizer->last_time)
			symbolizer->last_time = item->event.head->time;
		err = want_event(symbolizer, &item->event);
		if (err)
			return err;
	}
	err = ask_wanted(symbolizer);
	for (item = first; item < end && !err; item++)
		err = put_item(symbolizer, item);
	return err;
}

int symbolizer_put(struct symbolizer *symbolizer, bool by_time)
{
	struct cursor cursor = cursor_of(&symbolizer->records);
	struct buf *items = &symbolizer->items;
	int err = 0;

	symbolizer->records.size = 0;
	while (!err && cursor.left) {
		err = split_records(items, &cursor,
				    by_time ? SIZE_MAX : SLICE_ITEMS);
		if (!err && by_time)
			buf_sort(items, sizeof(struct item), compare_items);
		if (!err)
			err = put_items(symbolizer);
	}
	return err;
}

static void note_source(struct symbolizer *symbolizer,
			const struct rec_source *source)
{
	struct buf __free(buf) fields = {};
	const char *label = source_format(source);
	struct field *field;
	u32 i;

	for (i = 0; i < source->nr_values; i++) {
		label += strlen(label) + 1;
		if (*label == VALUE_LETTERS[VALUE_SYMBOL])
			*(u32 *)map_get(&symbolizer->symbol_values, &source->id,
					sizeof(u32), sizeof(u32)) |= 1U << i;
	}
	fields_parse(source_format(source), &fields);
	buf_for_each(field, &fields) {
		if (field->is_symbol ||
		    (field->kind == FIELD_POINTER && masks(symbolizer)))
			buf_add(map_get(&symbolizer->address_fields,
					&source->id, sizeof(u32),
					sizeof(fields)),
				field, sizeof(*field));
	}
}

int symbolizer_put_sources(struct symbolizer *symbolizer, struct buf *records)
{
	struct cursor cursor = cursor_of(records);
	const struct stk_header *record;
	int err = 0;

	while (!err && (record = cursor_next(&cursor))) {
		if (record->type == REC_SOURCE)
			note_source(symbolizer, (const void *)record);
		err = stream_put(symbolizer->stream, record);
	}
	records->size = 0;
	return err;
}

int symbolizer_name(struct symbolizer *symbolizer, u64 address,
		    const char **name)
{
	int err;

	want(symbolizer, address);
	err = ask_wanted(symbolizer);
	*name = symtab_frame(&symbolizer->known, address, false,
			     symbolizer->epoch)
			->function->name;
	return err;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	buf_free(&symbolizer->records);
	buf_free(&symbolizer->items);
	symtab_free(&symbolizer->known);
	code_free(&symbolizer->code);
	code_cache_free(&symbolizer->cache);
	fates_free(&symbolizer->fates);
	map_free(&symbolizer->symbol_values);
	map_free(&symbolizer->hooked);
	map_free(&symbolizer->wanted);
	map_free_bufs(&symbolizer->address_fields);
	map_free(&symbolizer->mask.places);
}
