// SPDX-License-Identifier: GPL-2.0
/* Asks the module for each name once, in batches, and orders the events. */
#include "kernel/feed.h"
#include "kernel/kallsyms.h"
#include "kernel/machine.h"
#include "kernel/target.h"
#include "record/fields.h"
#include "util/error.h"

struct item {
	const struct stk_header *record;
	struct event event;
};

struct hooked {
	const char *name;
	bool has_alias;
};

void feed_prefer_names(struct feed *feed, const struct buf *targets)
{
	const struct target *target;
	const struct match *match;

	buf_for_each(target, targets) {
		buf_for_each(match, &target->matches) {
			struct hooked *hooked;

			hooked = map_get(&feed->hooked, &match->address,
					 sizeof(u64), sizeof(*hooked));
			if (!hooked->name)
				hooked->name = match->name;
		}
	}
}

/* As for a file of the kernel's, the setting at the start holds to the end. */
static bool masks(struct feed *feed)
{
	if (feed->addresses == FEED_UNDECIDED)
		feed->addresses = machine_hides_addresses() ? FEED_MASKS :
							      FEED_SHOWS;
	return feed->addresses == FEED_MASKS;
}

/* The kernel knows an address by one name, maybe not the one asked for. */
static int put_alias(struct feed *feed, const struct stk_symbol *symbol,
		     u64 real_start)
{
	struct hooked *hooked = map_find(&feed->hooked, &real_start,
					 sizeof(u64));
	const char *module = record_module(symbol->text), *name = symbol->text;
	struct rec_alias alias = { .start = symbol->start };
	struct buf buf = {};
	int err;

	if (!hooked || strcmp(record_module(hooked->name), module))
		return 0;
	/* In another build of its module, another function can start there. */
	if (strcmp(hooked->name, name) &&
	    (!*module ||
	     kallsyms_module_has(feed->nl, hooked->name, real_start))) {
		name = hooked->name;
		hooked->has_alias = true;
	}
	/* Views keep an alias until the next one. */
	if (!hooked->has_alias)
		return 0;

	buf_add(&buf, &alias, sizeof(alias));
	buf_add(&buf, name, strlen(name) + 1);
	buf_add(&buf, module, strlen(module) + 1);
	err = stream_put(feed->stream, record_seal(&buf, REC_ALIAS));
	buf_free(&buf);
	return err;
}

static int put_symbols(struct feed *feed, const struct buf *reply, size_t *done)
{
	struct cursor cursor = cursor_of(reply);

	do {
		const struct stk_header *record = cursor_next(&cursor);
		struct stk_symbol *symbol = (void *)record;
		struct event none;
		u64 start;
		int err;

		if (!record || record->type != STK_REC_SYMBOL ||
		    record_check(record, &none))
			return reply_malformed();
		symtab_add(&feed->known, symbol);
		start = symbol->start;
		if (masks(feed))
			mask_symbol(&feed->mask, symbol);
		err = code_put_image(&feed->code, feed->stream, symbol);
		if (err)
			return err;
		err = put_alias(feed, symbol, start);
		if (err)
			return err;
		err = stream_put_checked(feed->stream, record, &none);
		if (err)
			return err;
		(*done)++;
	} while (cursor.left);
	return 0;
}

static int ask_wanted(struct feed *feed)
{
	size_t total = map_count(&feed->wanted), done = 0;
	struct buf reply = {};
	int err = 0;

	while (!err && done < total) {
		size_t count = min_u64(total - done, STK_MAX_BATCH), i;
		u64 batch[STK_MAX_BATCH];

		for (i = 0; i < count; i++)
			batch[i] = *(const u64 *)map_key(
				map_at(&feed->wanted, done + i));
		request_begin(feed->nl, STK_CMD_SYMBOLS);
		request_put(feed->nl, STK_A_ADDRESSES, batch,
			    count * sizeof(*batch));
		request_put_u32(feed->nl, STK_A_EPOCH, feed->epoch);
		err = netlink_call(feed->nl, "look up names");
		if (err)
			break;
		reply.size = 0;
		reply_collect(feed->nl, STK_A_RECORDS, &reply);
		err = put_symbols(feed, &reply, &done);
	}
	buf_free(&reply);
	map_free(&feed->wanted);
	return err;
}

static void want(struct feed *feed, u64 address)
{
	if (!symtab_has(&feed->known, address, feed->epoch))
		map_get(&feed->wanted, &address, sizeof(address), 0);
}

static const struct buf *fields_of(struct feed *feed, const struct event *event)
{
	if (!event->hit || !event->raw || !map_count(&feed->address_fields))
		return NULL;
	return map_find(&feed->address_fields, &event->hit->source,
			sizeof(u32));
}

static void want_fields(struct feed *feed, const struct event *event)
{
	const struct buf *fields = fields_of(feed, event);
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
			want(feed, address);
	}
}

static int want_event(struct feed *feed, const struct event *event)
{
	const struct stk_lock *lock = NULL;
	struct stack_cursor at = {};
	size_t i;

	if (event->head->epoch != feed->epoch) {
		int err = ask_wanted(feed);

		if (err)
			return err;
		feed->epoch = event->head->epoch;
	}
	while (event_next_frame(event, &at))
		want(feed, at.address - at.is_return);
	for (i = 0; i < event->nr_calls; i++)
		want(feed, event->tree->calls[i].address);
	if (event->hit && event->hit->address)
		want(feed, event->hit->address);
	if (event->hit && event->hit->caller)
		want(feed, event->hit->caller - 1);
	want_fields(feed, event);
	if (event->lock && event->lock->address)
		want(feed, event->lock->address);
	if (event->wait && event->wait->address)
		want(feed, event->wait->address);
	if (event->work)
		want(feed, event->work->function);
	while (event->state && (lock = event_next_lock(event, lock)))
		want(feed, lock->taken_at - 1);
	return 0;
}

static int split_records(struct feed *feed)
{
	struct cursor cursor = cursor_of(&feed->records);

	feed->items.size = 0;
	while (cursor.left) {
		struct item *item = buf_extend(&feed->items, sizeof(*item));

		item->record = cursor_next(&cursor);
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

static int put_code(struct feed *feed, const struct event *event)
{
	struct stack_cursor at = {};
	u32 epoch;

	if (!feed->keeps_code || !event_next_frame(event, &at) || at.is_return)
		return 0;
	epoch = event->head->epoch;
	return code_put(&feed->code, feed->nl, feed->stream,
			symtab_frame(&feed->known, at.address, false, epoch),
			epoch);
}

static int put_item(struct feed *feed, const struct item *item)
{
	const struct event *event = &item->event;

	if (event->head && masks(feed)) {
		const struct buf *fields = fields_of(feed, event);

		mask_event(&feed->mask, &feed->known, event);
		if (fields)
			mask_fields(&feed->mask, &feed->known, event, fields);
	} else {
		int err = put_code(feed, event);

		if (err)
			return err;
	}
	return stream_put_checked(feed->stream, item->record, event);
}

int feed_put(struct feed *feed, bool by_time)
{
	int err = split_records(feed);
	const struct item *item;

	feed->records.size = 0;
	if (err)
		return err;
	if (by_time)
		buf_sort(&feed->items, sizeof(*item), compare_items);

	buf_for_each(item, &feed->items) {
		if (!err && item->event.head)
			err = want_event(feed, &item->event);
	}
	err = err ?: ask_wanted(feed);
	buf_for_each(item, &feed->items)
		err = err ?: put_item(feed, item);
	return err;
}

static void note_source(struct feed *feed, const struct rec_source *source)
{
	struct buf fields = {};
	struct field *field;

	fields_parse(source_format(source), &fields);
	buf_for_each(field, &fields) {
		if (field->is_symbol ||
		    (field->kind == FIELD_POINTER && masks(feed)))
			buf_add(map_get(&feed->address_fields, &source->id,
					sizeof(u32), sizeof(fields)),
				field, sizeof(*field));
	}
	buf_free(&fields);
}

int feed_put_sources(struct feed *feed, struct buf *records)
{
	struct cursor cursor = cursor_of(records);
	const struct stk_header *record;
	int err = 0;

	while (!err && (record = cursor_next(&cursor))) {
		if (record->type == REC_SOURCE)
			note_source(feed, (const void *)record);
		err = stream_put(feed->stream, record);
	}
	records->size = 0;
	return err;
}

int feed_name(struct feed *feed, u64 address, const char **name)
{
	int err;

	want(feed, address);
	err = ask_wanted(feed);
	*name = symtab_frame(&feed->known, address, false, feed->epoch)
			->function->name;
	return err;
}

void feed_free(struct feed *feed)
{
	buf_free(&feed->records);
	buf_free(&feed->items);
	symtab_free(&feed->known);
	code_free(&feed->code);
	map_free(&feed->hooked);
	map_free(&feed->wanted);
	map_free_bufs(&feed->address_fields);
	mask_free(&feed->mask);
}
