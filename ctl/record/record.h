/* SPDX-License-Identifier: GPL-2.0 */
/* Splits, checks and builds records. Nothing else trusts a size in one. */
#ifndef STKCTL_RECORD_RECORD_H
#define STKCTL_RECORD_RECORD_H

#include "record/format.h"
#include "util/buf.h"

/* A run of records or parts, aligned to STK_ALIGN. */
struct cursor {
	const char *next;
	size_t left;
};

/* What a thread was doing, in a profile that tells these apart. */
enum phase {
	PHASE_NONE,
	PHASE_RUNNING,
	PHASE_WAITING, /* for a CPU */
	PHASE_ASLEEP,
};

/* An event that has been checked. A part that it lacks is NULL. */
struct event {
	const struct stk_event *head;
	const struct stk_who *who;
	const struct stk_kstack *kstack;
	const struct stk_tree *tree;
	const struct stk_note *notes;
	const struct stk_state *state;
	const struct stk_work *work;
	const struct stk_lock *held; /* the first */
	const struct stk_uregs *uregs;
	const struct stk_word *words;
	const struct stk_word *returns;
	const struct part_ustack *ustack;
	const struct stk_span *span;
	const struct stk_hit *hit;
	const struct stk_raw *raw;
	const struct stk_mark *mark;
	const struct stk_switch *change;
	const struct stk_delays *delays;
	const struct stk_lock_id *lock;
	const struct stk_blocks *blocks;
	const struct stk_wait *wait;
	const struct stk_stall *stall;
	size_t nr_holders;
	size_t nr_words;
	size_t nr_returns;
	size_t nr_frames;
	size_t nr_calls;
	size_t nr_notes;

	/* What views add up: the count, unless a span or delays gave nanoseconds or bytes. */
	u64 value;
	enum phase phase;
	const char *note; /* stands for stacks that were not taken; or NULL */
	const struct event *waker; /* who ended the sleep; or NULL */
};

/* A place in an event's stack. Starts zeroed. */
struct stack_cursor {
	size_t index;
	u64 address;
	bool is_return;
};

static inline struct cursor cursor_of(const struct buf *records)
{
	return (struct cursor){ records->data, records->size };
}

/* Returns NULL at the end, or at a bad size, which leaves @cursor->left set. */
static inline const struct stk_header *cursor_next(struct cursor *cursor)
{
	const struct stk_header *header = (const void *)cursor->next;

	if (cursor->left < sizeof(*header) || header->size < sizeof(*header) ||
	    header->size > cursor->left || header->size % STK_ALIGN)
		return NULL;
	cursor->next += header->size;
	cursor->left -= header->size;
	return header;
}

/*
 * Checks all that views rely on. @event points into @record afterwards, and is
 * zeroed if that is no event.
 */
int record_check(const struct stk_header *record, struct event *event);

/* The module's name in the checked @text of a symbol or an alias. */
static inline const char *record_module(const char *text)
{
	return text + strlen(text) + 1;
}

static inline const char *record_file_path(const struct rec_file *file)
{
	return file->data + file->build_id_size + file->image_size;
}

static inline const char *record_code_name(const struct rec_code *code)
{
	return code->data + code->build_id_size + code->size;
}

/* A checked REC_INTERVAL or REC_END, with zeros for what an older one lacks. */
static inline struct rec_time record_time(const struct stk_header *record)
{
	struct rec_time time = {};

	memcpy(&time, record, min_u64(record->size, sizeof(time)));
	return time;
}

static inline const char *source_format(const struct rec_source *source)
{
	return source->text + strlen(source->text) + 1;
}

static inline const char *value_text(const struct stk_value *value)
{
	return (const char *)value + offsetof(struct stk_value, text);
}

static inline bool note_is_call(const struct stk_note *note)
{
	return note->kind == STK_NOTE_CALL || note->kind == STK_NOTE_TAIL_CALL;
}

static inline bool note_is_block(const struct stk_note *note)
{
	return note->kind >= STK_NOTE_STEP && note->kind <= STK_NOTE_TABLE_JUMP;
}

/* Finishes the record that fills @buf: pads it, and fills in its header. */
struct stk_header *record_seal(struct buf *buf, enum rec_type type);

/* False for the extra events that a task dump has for its ending. */
static inline bool event_is_listed(const struct event *event)
{
	u16 flags = event->head->header.flags;

	if (flags & STK_EVENT_CURRENT)
		return false;
	return !event->state || flags & STK_EVENT_LISTED;
}

/* Whether it only tells how an earlier event ended. */
static inline bool event_is_measure(const struct event *event)
{
	return event->span && event->span->kind > STK_SPAN_SAMPLE;
}

/* In a firing: whether it is neither the cause nor from the task dump. */
static inline bool event_is_sample(const struct event *event)
{
	return !event->state && !event->head->header.flags;
}

/* Returns the lock after @previous, the first after NULL, or NULL. */
const struct stk_lock *event_next_lock(const struct event *event,
				       const struct stk_lock *previous);

/* The same for its values. */
const struct stk_value *event_next_value(const struct event *event,
					 const struct stk_value *previous);

/* Steps to the next address of the stack, past marks. False at the end. */
static inline bool event_next_frame(const struct event *event,
				    struct stack_cursor *at)
{
	at->is_return = true;
	while (at->index < event->nr_frames) {
		at->address = event->kstack->frames[at->index++];
		if (at->address < STK_MARK_MIN)
			return true;
		if (at->address == STK_MARK_EXACT)
			at->is_return = false;
	}
	return false;
}

#endif /* STKCTL_RECORD_RECORD_H */
