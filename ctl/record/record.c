// SPDX-License-Identifier: GPL-2.0
/* Checks records from the module or a file before anything reads them. */
#include <stk/netlink.h>

#include "record/debug.h"
#include "record/limits.h"
#include "util/error.h"

/* Whether @count whole strings lie between @offset and the record's end. */
static bool has_strings(const struct stk_header *record, u64 offset,
			unsigned int count)
{
	const char *bytes = (const char *)record;

	while (count--) {
		if (offset >= record->size)
			return false;
		offset += strnlen(bytes + offset, record->size - offset) + 1;
	}
	return offset <= record->size;
}

static bool has_text(const struct stk_header *part, size_t offset)
{
	return part->size <= MAX_TEXT_PART && has_strings(part, offset, 1);
}

static bool check_tree(const struct stk_header *part, struct event *event)
{
	size_t size = part->size - sizeof(*event->tree), i;
	const struct stk_call *calls;

	event->tree = (const void *)part;
	event->nr_calls = size / sizeof(*calls);
	calls = event->tree->calls;
	if (!size || size % sizeof(*calls) || calls[0].depth)
		return false;

	for (i = 1; i < event->nr_calls; i++) {
		if (!calls[i].depth || calls[i].depth >= STK_MAX_DEPTH ||
		    calls[i].depth > calls[i - 1].depth + 1)
			return false;
	}
	return true;
}

/* Each call has its note, and each block is of a call that is open. */
static bool check_notes(const struct event *event)
{
	size_t calls = 0, i;

	for (i = 0; i < event->nr_notes; i++) {
		const struct stk_note *note = &event->notes[i];

		calls += note_is_call(note);
		if (!calls || calls > event->nr_calls ||
		    (note_is_block(note) &&
		     note->depth > event->tree->calls[calls - 1].depth))
			return false;
	}
	return calls == event->nr_calls;
}

static bool check_who(const struct stk_who *who)
{
	return !who->comm[STK_COMM_LEN - 1] ||
	       memchr(who->comm, 0, STK_COMM_LEN);
}

static bool check_delays(const struct stk_header *part, struct event *event)
{
	size_t i;

	event->delays = (const void *)part;
	if (part->size < sizeof(*event->delays))
		return false;
	event->value = event->delays->total;
	event->nr_holders = min_u64((part->size - sizeof(*event->delays)) /
					    sizeof(struct stk_holder),
				    STK_MAX_HOLDERS);
	for (i = 0; i < event->nr_holders; i++) {
		if (!check_who(&event->delays->holders[i].who))
			return false;
	}
	return true;
}

static bool check_part(const struct stk_header *part, struct event *event)
{
	switch (part->type) {
	case STK_PART_WHO:
		event->who = (const void *)part;
		return part->size >= sizeof(*event->who) &&
		       check_who(event->who);
	case STK_PART_KSTACK:
		event->kstack = (const void *)part;
		event->nr_frames = (part->size - sizeof(*part)) / sizeof(u64);
		return event->nr_frames <= STK_MAX_FRAMES;
	case STK_PART_TREE:
		return check_tree(part, event);
	case STK_PART_NOTES:
		event->notes = ((const struct stk_notes *)part)->notes;
		event->nr_notes = (part->size - sizeof(*part)) /
				  sizeof(*event->notes);
		return event->nr_notes;
	case STK_PART_STATE:
		event->state = (const void *)part;
		return part->size >= sizeof(*event->state);
	case STK_PART_WORK:
		event->work = (const void *)part;
		return part->size >= sizeof(*event->work) &&
		       memchr(event->work->workqueue, 0, STK_WORKQUEUE_LEN);
	case STK_PART_LOCK:
		event->held = event->held ?: (const void *)part;
		return has_text(part, offsetof(struct stk_lock, name));
	case STK_PART_UREGS:
		event->uregs = (const void *)part;
		return part->size >= sizeof(*event->uregs) &&
		       (part->size - sizeof(*event->uregs)) / sizeof(u64) >=
			       (size_t)__builtin_popcountll(
				       event->uregs->present);
	case STK_PART_UWORDS:
		event->words = ((const struct stk_words *)part)->words;
		event->nr_words = (part->size - sizeof(*part)) /
				  sizeof(*event->words);
		return true;
	case STK_PART_URETURNS:
		event->returns = ((const struct stk_words *)part)->words;
		event->nr_returns = (part->size - sizeof(*part)) /
				    sizeof(*event->returns);
		return event->nr_returns <= MAX_RETURNS;
	case STK_PART_SPAN:
		event->span = (const void *)part;
		return part->size >= sizeof(*event->span);
	case STK_PART_HIT:
		event->hit = (const void *)part;
		return part->size >= sizeof(*event->hit);
	case STK_PART_RAW:
		event->raw = (const void *)part;
		return part->size >= sizeof(*event->raw) &&
		       event->raw->size <= part->size - sizeof(*event->raw) &&
		       event->raw->size <= STK_MAX_RAW;
	case STK_PART_MARK:
		event->mark = (const void *)part;
		return has_text(part, sizeof(*event->mark));
	case STK_PART_SWITCH:
		event->change = (const void *)part;
		return part->size >= sizeof(*event->change) &&
		       check_who(&event->change->next);
	case STK_PART_DELAYS:
		return check_delays(part, event);
	case STK_PART_LOCK_ID:
		event->lock = (const void *)part;
		return part->size >= sizeof(*event->lock);
	case STK_PART_BLOCKS:
		event->blocks = (const void *)part;
		return part->size >= sizeof(*event->blocks);
	case STK_PART_WAIT:
		event->wait = (const void *)part;
		return part->size >= sizeof(*event->wait);
	case STK_PART_STALL:
		event->stall = (const void *)part;
		if (part->size < sizeof(*event->stall))
			return false;
		event->value = part->flags & STK_STALL_ONGOING ?
				       0 :
				       event->stall->duration;
		return event->stall->kind < STK_STALL_KINDS;
	case STK_PART_NUMBER:
		return part->size >= sizeof(struct stk_value);
	case STK_PART_STRING:
		return has_text(part, offsetof(struct stk_value, text));
	case PART_USTACK:
		event->ustack = (const void *)part;
		return part->size >= sizeof(*event->ustack) &&
		       event->ustack->nr_frames <= MAX_USER_FRAMES &&
		       (part->size - sizeof(*event->ustack)) / sizeof(u32) >=
			       event->ustack->nr_frames;
	default:
		return true;
	}
}

/* The parts of @event, from the byte at @from. */
static struct cursor parts_from(const struct event *event, const void *from)
{
	size_t before = (const char *)from - (const char *)event->head;

	return (struct cursor){ from, event->head->header.size - before };
}

static bool check_event(const struct stk_header *record, struct event *event)
{
	const struct stk_header *part;
	unsigned int count = 0;
	struct cursor parts;

	if (record->size < sizeof(*event->head))
		return false;
	event->head = (const void *)record;
	event->value = event->head->count;
	parts = parts_from(event, event->head + 1);
	while ((part = cursor_next(&parts))) {
		if (++count > MAX_PARTS || !check_part(part, event))
			return false;
	}
	/* A site is shown again for each of its measures, and a tree has no bound. */
	if ((event->span && event->tree) ||
	    (event->notes && !check_notes(event)))
		return false;
	return !parts.left && (event->who || !(event->state || event->change ||
					       event->delays || event->stall));
}

static noinline bool check_other(const struct stk_header *record)
{
	const struct rec_source *source = (const void *)record;
	const struct rec_parameters *parameters = (const void *)record;
	const struct rec_lines *lines = (const void *)record;
	const struct rec_frame *frame = (const void *)record;
	const struct rec_image *image = (const void *)record;
	const struct rec_debug *debug = (const void *)record;
	const struct rec_file *file = (const void *)record;
	const struct rec_code *code = (const void *)record;

	switch (record->type) {
	case STK_REC_SYMBOL:
		return has_strings(record, offsetof(struct stk_symbol, text),
				   2);
	case STK_REC_TOTALS:
		return record->size >= sizeof(struct stk_totals);
	case STK_REC_FIRING:
		return record->size >= sizeof(struct stk_firing);
	case STK_REC_MAPPING:
		return has_strings(record, sizeof(struct stk_mapping), 1);
	case REC_FILE:
		return record->size >= sizeof(*file) && file->id &&
		       has_strings(record,
				   (u64)sizeof(*file) + file->build_id_size +
					   file->image_size,
				   1);
	case REC_FRAME:
		return record->size >= sizeof(*frame) && frame->nr_places &&
		       frame->nr_places <= MAX_PLACES &&
		       has_strings(record, sizeof(*frame),
				   1 + 3 * frame->nr_places);
	case REC_SOURCE:
		return record->size >= sizeof(*source) &&
		       source->nr_values <= UINT16_MAX &&
		       has_strings(record, sizeof(*source),
				   2 + source->nr_values);
	case REC_COUNT:
		return has_strings(record, sizeof(struct rec_count), 1);
	case REC_CODE:
		return record->size >= sizeof(*code) &&
		       has_strings(record,
				   (u64)sizeof(*code) + code->build_id_size +
					   code->size,
				   2);
	case REC_IMAGE:
		return record->size >= sizeof(*image) &&
		       has_strings(record,
				   (u64)sizeof(*image) + image->build_id_size,
				   1);
	case REC_DEBUG:
		return record->size >= sizeof(*debug) &&
		       record->size <= MAX_DEBUG_SIZE &&
		       debug->nr_places <= MAX_PLACES &&
		       debug->result.size <= sizeof(u64) &&
		       has_strings(record, sizeof(*debug),
				   3 * debug->nr_places);
	case REC_PARAMETERS:
		return record->size >= sizeof(*parameters) &&
		       record->size <= MAX_PARAMETERS_SIZE &&
		       has_strings(record, sizeof(*parameters),
				   parameters->count);
	case REC_LINES:
		return record->size >= sizeof(*lines) &&
		       lines->count <= MAX_STATEMENTS &&
		       lines->count <= (record->size - sizeof(*lines)) /
					       sizeof(*lines->statements);
	case REC_FATE:
		return record->size >= sizeof(struct rec_fate);
	case REC_STRINGS:
		return has_strings(record, sizeof(*record), 1);
	case REC_ROUND:
		return record->size >= sizeof(struct rec_round);
	case REC_SETTINGS:
		return !((const char *)record)[record->size - 1];
	case REC_ALIAS:
		return has_strings(record, offsetof(struct rec_alias, text), 2);
	case REC_INTERVAL:
	case REC_END:
		return record->size >= offsetof(struct rec_time, elapsed);
	default:
		return true;
	}
}

int record_check(const struct stk_header *record, struct event *event)
{
	memset(event, 0, sizeof(*event));
	if (record->type == STK_REC_EVENT ? !check_event(record, event) :
					    !check_other(record))
		return fail("a record of type %u is malformed", record->type);
	return event->head ? 0 : limits_check(record);
}

struct stk_header *record_seal(struct buf *buf, enum rec_type type)
{
	struct stk_header *header;

	buf_fill(buf, 0, ALIGN(buf->size, STK_ALIGN) - buf->size);
	header = (void *)buf->data;
	*header = (struct stk_header){ .type = type, .size = buf->size };
	return header;
}

/* The next part whose type is from @low to @high. */
static const void *next_part(const struct event *event, const void *previous,
			     u16 low, u16 high)
{
	struct cursor parts = parts_from(event, previous ?: event->head + 1);
	const struct stk_header *part;

	if (previous)
		cursor_next(&parts);
	do {
		part = cursor_next(&parts);
	} while (part && (part->type < low || part->type > high));
	return part;
}

const struct stk_lock *event_next_lock(const struct event *event,
				       const struct stk_lock *previous)
{
	return previous ? next_part(event, previous, STK_PART_LOCK,
				    STK_PART_LOCK) :
			  event->held;
}

const struct stk_value *event_next_value(const struct event *event,
					 const struct stk_value *previous)
{
	return next_part(event, previous, STK_PART_NUMBER, STK_PART_STRING);
}
