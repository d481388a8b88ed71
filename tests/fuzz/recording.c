// SPDX-License-Identifier: GPL-2.0
/*
 * The records of a recording, through every view.
 *
 * An input is laid out like a recording, so any will do as a seed. But its headers are made
 * anew, and the place of the first checksum holds a struct choice.
 */
#include <stdlib.h>

#include "cli/command.h"
#include "lib/fuzz.h"
#include "record/record.h"

#define PICK(array, number) ((array)[(number) % ARRAY_SIZE(array)])
#define MAX_FRESH 160 /* bytes; more than any record or part must have */

struct choice {
	u8 way;
	u8 kind;
	u8 unused[2];
	u32 flags;
};

struct head {
	struct file_header file;
	u32 sizes[2];
	struct choice choice;
};

static const struct way {
	const struct command *command;
	const char *words;
} ways[] = {
	{ &report_command, "FILE" },
	{ &report_command, "--json FILE" },
	{ &report_command, "--lines FILE" },
	{ &report_command, "--raw-times FILE FILE" },
	{ &report_command, "--json FILE FILE" },
	{ &report_command, "--pid 1,2 --cpu 0 FILE" },
	{ &report_command, "--folded FILE" },
	{ &report_command, "--format flame FILE" },
	{ &report_command, "--format pprof FILE" },
	{ &report_command, "--format perfetto FILE FILE" },
	{ &report_command, "--by function FILE" },
	{ &report_command, "--by task --json FILE" },
	{ &report_command, "--by object --callees FILE" },
	{ &report_command, "--callers --min 10 FILE" },
	{ &report_command, "--callees --function *e* --json FILE" },
	{ &report_command, "--script FILE" },
	{ &report_command, "--script --json FILE FILE" },
	{ &flame_command, "--reverse FILE" },
	{ &flame_command, "--diff FILE FILE FILE" },
	{ &annotate_command, "FILE *" },
	{ &annotate_command, "--json FILE *" },
};

/* Settings that go after the input's own, since no seed is of most of these. */
static const char *const kinds[] = {
	"",
	"command=stackcount mode=",
	"command=funcgraph mode=",
	"command=funcgraph mode= summary=1",
	"command=trace mode=",
	"command=tasks mode=",
	"command=tasks mode= chains=1",
	"command=pstack mode=",
	"command=watch mode= before=9",
	"command=watch mode= slower-than=9",
	"command=stat mode=",
	"command=top mode= entries=2",
	"command=sched mode=latency",
	"command=sched mode=switches switches=1",
	"command=sched mode=switches map=1",
	"command=lock mode= seen=a",
	"command=kmem mode=",
	"command=profile mode=on-cpu",
	"command=profile mode=on-cpu machine=aarch64",
	"command=profile mode=wall",
	"command=profile mode=memory",
};

static const char *const flags[] = {
	"abstime",   "alloc",	 "allocated",  "blocked-for",  "caller",
	"delimited", "event",	 "group",      "has-locks",    "headers",
	"interval",  "kernel",	 "lines",      "no-durations", "offset",
	"on-cpu",    "per-lock", "per-thread", "perpid",       "proc",
	"retval",    "sched",	 "stack",      "tail",	       "timestamp",
	"verbose",   "zeros",
};

/* Appends the records of an input, without the headers of further blocks. */
static void unwrap(const u8 *data, size_t size, struct buf *records)
{
	size_t at = sizeof(struct head);

	while (at + sizeof(struct stk_header) <= size) {
		size_t length;
		u32 words[2];

		memcpy(words, data + at, sizeof(words));
		if (words[0] == ~words[1]) {
			at += sizeof(struct block_header);
			continue;
		}
		length = min_u64(max_u64(words[1], STK_ALIGN), size - at);
		length -= length % STK_ALIGN;
		buf_add(records, data + at, length);
		at += length;
	}
}

static void add_settings(struct buf *to, const struct stk_header *own,
			 const struct choice *choice)
{
	const char *kind = PICK(kinds, choice->kind);
	struct buf record = {};

	buf_add(&record, own, own->size);
	buf_add_char(&record, '\0');
	for (; *kind; kind++)
		buf_add_char(&record, *kind == ' ' ? '\0' : *kind);
	buf_add_char(&record, '\0');
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (choice->flags >> i & 1)
			buf_printf(&record, "%s=1%c", flags[i], '\0');
	}
	record_seal(&record, REC_SETTINGS);
	buf_add(to, record.data, record.size);
	buf_free(&record);
}

static void add_block(struct buf *file, const void *records, u32 size, u64 *sum)
{
	struct block_header header = { size, ~size,
				       block_checksum(*sum, records, size) };

	buf_add(file, &header, sizeof(header));
	buf_add(file, records, size);
	*sum = header.checksum;
}

void fuzz(const u8 *data, size_t size)
{
	struct file_header header = { .byte_order = FILE_BYTE_ORDER,
				      .version = FILE_VERSION };
	struct buf records = {}, settings = {}, file = {};
	const struct stk_header *first;
	u64 sum = CHECKSUM_SEED;
	struct cursor rest;
	struct head head;

	unwrap(data, size, &records);
	rest = cursor_of(&records);
	first = cursor_next(&rest);
	if (first) {
		const struct way *way;

		memcpy(&head, data, sizeof(head));
		memcpy(header.magic, FILE_MAGIC, sizeof(header.magic));
		buf_add(&file, &header, sizeof(header));
		add_settings(&settings, first, &head.choice);
		add_block(&file, settings.data, settings.size, &sum);
		add_block(&file, rest.next, rest.left, &sum);
		fuzz_fd(file.data, file.size);
		way = &PICK(ways, head.choice.way);
		fuzz_command(way->command, way->words);
	}
	buf_free(&file);
	buf_free(&settings);
	buf_free(&records);
}

static void mutate_items(struct buf *to, struct cursor items, bool are_parts,
			 unsigned int *seed);

/* Ends the record or part that begins at @start. */
static void seal(struct buf *to, size_t start)
{
	buf_fill(to, 0, ALIGN(to->size, STK_ALIGN) - to->size);
	((struct stk_header *)(to->data + start))->size = to->size - start;
}

/* Small numbers make valid kinds and counts, and ids that meet others. */
static void add_fresh(struct buf *to, bool is_part, unsigned int *seed)
{
	size_t start = to->size;
	u16 type = 1 +
		   rand_r(seed) % (is_part ? STK_PART_WAIT : STK_REC_FIRING);
	struct stk_header header = { .flags = rand_r(seed) % 2 ?
						      0 :
						      rand_r(seed) % 32 };

	if (rand_r(seed) % (is_part ? 16 : 2) == 0)
		type = is_part ? PART_USTACK :
				 REC_ALIAS + rand_r(seed) %
						     (REC_CODE - REC_SETTINGS);
	header.type = type;
	buf_add(to, &header, sizeof(header));
	for (int left = rand_r(seed) % MAX_FRESH / 8; left; left--)
		*(u64 *)buf_extend(to, sizeof(u64)) = rand_r(seed) % 2 ?
							      0 :
							      rand_r(seed) % 8;
	seal(to, start);
}

static void add_mutated(struct buf *to, const struct stk_header *item,
			bool is_part, unsigned int *seed)
{
	size_t start = to->size, size = item->size - sizeof(*item);
	size_t room = size + (!size || rand_r(seed) % 4 == 0 ? MAX_FRESH : 0);
	const size_t head = sizeof(struct stk_event);
	u8 *body;

	if (!is_part && item->type == STK_REC_EVENT && item->size >= head &&
	    rand_r(seed) % 8) {
		buf_add(to, item, head);
		mutate_items(to,
			     (struct cursor){ (const char *)item + head,
					      item->size - head },
			     true, seed);
	} else if (rand_r(seed) % 8) {
		buf_add(to, item, sizeof(*item));
		body = memcpy(buf_reserve(to, room), item + 1, size);
		to->size += LLVMFuzzerMutate(body, size, room);
	} else {
		buf_add(to, item, item->size);
		((struct stk_header *)(to->data + start))->flags ^=
			1 << rand_r(seed) % 16;
	}
	seal(to, start);
}

/* Copies @items with one of them changed, added, doubled or left out. */
static void mutate_items(struct buf *to, struct cursor items, bool are_parts,
			 unsigned int *seed)
{
	unsigned int count = 0, chosen, how = rand_r(seed) % 8;
	const struct stk_header *item;
	struct cursor all = items;

	while (cursor_next(&all))
		count++;
	chosen = count ? rand_r(seed) % count : 0;
	for (count = 0; (item = cursor_next(&items)); count++) {
		if (count != chosen || how < 3)
			buf_add(to, item, item->size);
		if (count != chosen)
			continue;
		if (how < 2)
			add_fresh(to, are_parts, seed);
		else if (how != 3)
			add_mutated(to, item, are_parts, seed);
	}
	if (!count)
		add_fresh(to, are_parts, seed);
}

/* Nearly every change of a length would break a size, and end the run there. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room,
			       unsigned int seed)
{
	struct buf records = {}, new = {};
	struct head head;

	if (size < sizeof(head) || rand_r(&seed) % 32 == 0)
		return LLVMFuzzerMutate(data, size, room);
	memcpy(&head, data, sizeof(head));
	if (rand_r(&seed) % 6 == 0)
		head.choice.way = rand_r(&seed);
	if (rand_r(&seed) % 12 == 0)
		head.choice.kind = rand_r(&seed);
	if (rand_r(&seed) % 12 == 0)
		head.choice.flags ^= rand_r(&seed) & rand_r(&seed);
	buf_add(&new, &head, sizeof(head));
	unwrap(data, size, &records);
	mutate_items(&new, cursor_of(&records), false, &seed);
	size = min_u64(new.size, room);
	memcpy(data, new.data, size);
	buf_free(&new);
	buf_free(&records);
	return size;
}
