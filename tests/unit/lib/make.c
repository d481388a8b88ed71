// SPDX-License-Identifier: GPL-2.0
/* Builds records, and writes them with stkctl's own writer, unchecked. */
#include <stdio.h>
#include <stdlib.h>

#include "make.h"
#include "record/writer.h"
#include "run.h"
#include "util/error.h"

static struct consumer *writer;
static struct buf record;

static void check(int err)
{
	if (!err)
		return;
	puts(error_message());
	abort();
}

static void put_record(void)
{
	struct stk_header *header;

	if (!record.size)
		return;
	buf_fill(&record, 0, ALIGN(record.size, STK_ALIGN) - record.size);
	header = (void *)record.data;
	header->size = record.size;
	check(writer->put(writer, header, NULL));
	record.size = 0;
}

static void *begin_record(u16 type, size_t size)
{
	struct stk_header *header;

	put_record();
	header = buf_fill(&record, 0, size);
	header->type = type;
	return header;
}

static void add_names(const char *name, const char *module)
{
	buf_add(&record, name, strlen(name) + 1);
	buf_add(&record, module, strlen(module) + 1);
}

void make_begin(const char *name, const char *settings)
{
	char *copy = xstrdup(settings), *rest = copy;

	check(writer_open(scratch(name), &writer));
	begin_record(REC_SETTINGS, sizeof(struct stk_header));
	while (rest) {
		const char *word = strsep(&rest, " ");

		buf_add_str(&record, word);
		buf_add_str(&record, strchr(word, '=') ? "" : "=1");
		buf_add_char(&record, '\0');
	}
	free(copy);
}

void make_symbol(u64 address, const char *name, const char *module, u32 epoch)
{
	struct stk_symbol *symbol = begin_record(STK_REC_SYMBOL,
						 sizeof(*symbol));

	symbol->header.flags = *module ? 0 : STK_SYMBOL_PERMANENT;
	symbol->address = address;
	symbol->start = address - address % FUNCTION_SIZE;
	symbol->size = FUNCTION_SIZE;
	symbol->epoch = epoch;
	add_names(name, module);
}

void make_record(const struct stk_header *whole)
{
	put_record();
	buf_add(&record, whole, whole->size);
}

void make_alias(u64 start, const char *name)
{
	struct rec_alias *alias = begin_record(REC_ALIAS, sizeof(*alias));

	alias->start = start;
	add_names(name, "");
}

struct stk_event *make_event(u64 count)
{
	struct stk_event *event = begin_record(STK_REC_EVENT, sizeof(*event));

	event->count = count;
	return event;
}

void make_list(u16 type, u16 flags, const void *items, size_t size)
{
	struct stk_header header = { type, flags, sizeof(header) + size };

	buf_add(&record, &header, sizeof(header));
	buf_add(&record, items, size);
}

void make_part(u16 type, u16 flags, const void *data, size_t size)
{
	const struct stk_header *header = data;

	make_list(type, flags, header + 1, size - sizeof(*header));
}

void make_who(const char *comm, u32 tgid, u32 tid)
{
	struct stk_who who = { .tgid = tgid, .tid = tid };

	memcpy(who.comm, comm, strnlen(comm, sizeof(who.comm)));
	make_part(STK_PART_WHO, 0, &who, sizeof(who));
}

void make_totals(u64 events, enum stk_loss kind, u64 lost)
{
	struct stk_totals *totals = begin_record(
		STK_REC_TOTALS, sizeof(*totals) + (kind + 1) * sizeof(lost));

	totals->events = events;
	totals->lost[kind] = lost;
}

void make_interval(s64 seconds, s32 utc_offset)
{
	struct rec_time *time = begin_record(REC_INTERVAL, sizeof(*time));

	time->seconds = seconds;
	time->utc_offset = utc_offset;
}

void make_flush(void)
{
	put_record();
	check(writer->flush(writer));
}

void make_end(void)
{
	begin_record(REC_END, sizeof(struct rec_time));
	put_record();
	check(writer->finish(writer));
	writer->free(writer);
}
