// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces the kernel's addresses by made-up ones, where kptr_restrict hides them.
 *
 * Symbols are laid out anew, in the order in which they turn up. So names and offsets stay true
 * and equal addresses stay equal, but neither the output nor a recording tells where anything is.
 */
#include "module/mask.h"
#include "record/fields.h"
#include "util/errno_name.h"
#include "util/error.h"

#define SMALL_PAGE 4096
#define PLACE_ALIGN 16

static u64 place_of(struct mask *mask, u64 start, u32 size)
{
	const u64 key[] = { start, size };
	u64 *place = map_get(&mask->places, key, sizeof(key), sizeof(*place));

	/* Pages move whole, and a function's place in one tells it from its namesakes. */
	if (!*place && size)
		mask->used = ALIGN(mask->used, SMALL_PAGE) + start % SMALL_PAGE;
	if (!*place) {
		*place = SMALL_PAGE + mask->used;
		/* A return address can be just behind the end. */
		mask->used = ALIGN(mask->used + size + 2, PLACE_ALIGN);
	}
	return *place;
}

void mask_symbol(struct mask *mask, struct stk_symbol *symbol)
{
	u64 offset = symbol->size ? symbol->address - symbol->start : 0;
	u64 place = place_of(mask, symbol->address - offset, symbol->size);

	symbol->address = place + offset;
	symbol->start = symbol->size ? place : 0;
}

/* The event is the caller's own, so @address may be written. */
static void replace(struct mask *mask, struct symtab *known, u32 epoch,
		    const u64 *address, bool is_return)
{
	const struct frame *frame;

	if (!*address)
		return;
	frame = symtab_frame(known, *address - is_return, false, epoch);
	*(u64 *)address = place_of(mask, frame->address - frame->offset,
				   frame->size) +
			  frame->offset + is_return;
}

void mask_address(struct mask *mask, struct symtab *known, u32 epoch,
		  const u64 *address)
{
	if (*address && !mask->has_told) {
		notice("kernel.kptr_restrict hides addresses, so these are made up; to see them, set it to 1 and have CAP_SYSLOG");
		mask->has_told = true;
	}
	replace(mask, known, epoch, address, false);
}

void mask_event(struct mask *mask, struct symtab *known,
		const struct event *event)
{
	const struct stk_lock *lock = NULL;
	u32 epoch = event->head->epoch;
	struct stack_cursor at = {};
	size_t i;

	while (event_next_frame(event, &at))
		replace(mask, known, epoch,
			&event->kstack->frames[at.index - 1], at.is_return);
	for (i = 0; i < event->nr_calls; i++)
		replace(mask, known, epoch, &event->tree->calls[i].address,
			false);
	for (i = 0; i < event->nr_notes; i++) {
		const struct stk_note *note = &event->notes[i];

		if (note_is_call(note) || note_is_block(note))
			replace(mask, known, epoch, &note->value,
				note_is_call(note));
	}
	if (event->hit) {
		replace(mask, known, epoch, &event->hit->address, false);
		replace(mask, known, epoch, &event->hit->caller, true);
	}
	if (event->work)
		replace(mask, known, epoch, &event->work->function, false);
	if (event->lock)
		mask_address(mask, known, epoch, &event->lock->address);
	if (event->wait)
		mask_address(mask, known, epoch, &event->wait->address);
	if (event->blocks)
		mask_address(mask, known, epoch, &event->blocks->address);
	while (event->state && (lock = event_next_lock(event, lock))) {
		replace(mask, known, epoch, &lock->address, false);
		replace(mask, known, epoch, &lock->taken_at, true);
	}
}

void mask_fields(struct mask *mask, struct symtab *known,
		 const struct event *event, const struct buf *fields)
{
	const struct field *field;
	const u8 *data;
	size_t length;
	u64 address;

	buf_for_each(field, fields) {
		u64 last;
		u32 word;

		if (!field_data(field, event->raw->data, event->raw->size,
				&data, &length) ||
		    length < sizeof(word) ||
		    !field_number(field, data, length, &address))
			continue;
		/* The kernel is in the upper half, and errors are at its very end. */
		last = length == sizeof(word) ? UINT32_MAX : UINT64_MAX;
		if (!field->is_symbol &&
		    (address <= last / 2 || address > last - MAX_ERRNO))
			continue;
		mask_address(mask, known, event->head->epoch, &address);
		word = address;
		memcpy((u8 *)data,
		       length == sizeof(word) ? (void *)&word : &address,
		       length);
	}
}
