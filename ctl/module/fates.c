// SPDX-License-Identifier: GPL-2.0
/* Walks down from each failed call of a tree, and reads its code through the module. */
#include "module/code.h"
#include "module/fates.h"
#include "module/machine.h"

static void ask_name(struct fates *fates, u64 address)
{
	struct buf __free(buf) reply = {};
	const struct stk_header *record;
	struct cursor cursor;
	struct event none;

	request_begin(fates->nl, STK_CMD_SYMBOLS);
	request_put(fates->nl, STK_A_ADDRESSES, &address, sizeof(address));
	request_put_u32(fates->nl, STK_A_EPOCH, fates->epoch);
	if (!netlink_call(fates->nl, "look up a name"))
		reply_collect(fates->nl, STK_A_RECORDS, &reply);
	cursor = cursor_of(&reply);
	record = cursor_next(&cursor);
	if (record && record->type == STK_REC_SYMBOL &&
	    !record_check(record, &none))
		symtab_add(&fates->symbols, (const void *)record);
}

static bool find(struct code_reader *reader, u64 address, bool with_bytes,
		 struct code_piece *piece)
{
	struct fates *fates = container_of(reader, struct fates, reader);
	const struct frame *frame;
	struct buf *code;

	/* Most ways go on in the piece that they are in. */
	*piece = fates->latest;
	if (address - piece->start < piece->size)
		return true;
	if (!symtab_has(&fates->symbols, address, fates->epoch))
		ask_name(fates, address);
	frame = symtab_frame(&fates->symbols, address, false, fates->epoch);
	*piece = (struct code_piece){ frame->function->name,
				      address - frame->offset, frame->size,
				      NULL };
	if (!with_bytes || !piece->size)
		return piece->size;

	code = map_get(&fates->code, &piece->start, sizeof(piece->start),
		       sizeof(*code));
	if (!code->size)
		code_read(fates->nl, piece->start, piece->size, fates->epoch,
			  code);
	if (code->size == piece->size) {
		piece->bytes = (const u8 *)code->data;
		fates->latest = *piece;
	}
	return true;
}

static int put_fate(struct fates *fates, struct stream *stream,
		    struct rec_fate *record)
{
	const u64 key[] = { record->address, record->result,
			    record->caller_result };
	u32 *known = map_find(&fates->known, key, sizeof(key));

	record->fate = known ? *known :
			       fate_find(&fates->reader, record->address + 1,
					 record->result, record->caller_result);
	if (known)
		return 0;
	*(u32 *)map_get(&fates->known, key, sizeof(key),
			sizeof(*known)) = record->fate;
	return record->fate ? stream_put(stream, &record->header) : 0;
}

/* Types are not known here, and of a bool only the lowest byte counts. */
static bool may_have_failed(const struct stk_call *call, s32 *result)
{
	*result = STK_RETVAL_FAILED(call->retval) ? call->retval : 0;
	return !(call->flags & STK_CALL_UNFINISHED) &&
	       (*result || !(u8)call->retval);
}

int fates_put(struct fates *fates, struct netlink *nl, struct stream *stream,
	      const struct event *event)
{
	/* By depth: whether the latest call has failed, and how. */
	struct {
		bool has_failed;
		s32 result;
	} way[STK_MAX_DEPTH];
	const struct stk_call *call = event->tree->calls;
	size_t i;
	int err = 0;

	if (event->head->epoch != fates->epoch)
		fates_free(fates);
	fates->nl = nl;
	fates->epoch = event->head->epoch;
	fates->reader = (struct code_reader){ find,
					      fates->reader.word ?:
						      machine_word_size() };
	for (i = 0; !err && i < event->nr_notes; i++) {
		const struct stk_note *note = &event->notes[i];
		struct rec_fate record = { .header = { REC_FATE, 0,
						       sizeof(record) },
					   .address = note->value - 1,
					   .epoch = fates->epoch };
		bool matters;

		if (!note_is_call(note))
			continue;
		matters = may_have_failed(call, &record.result) &&
			  call->depth && way[call->depth - 1].has_failed;
		if (matters && note->value) {
			record.caller_result = way[call->depth - 1].result;
			err = put_fate(fates, stream, &record);
		}
		way[call->depth].result = record.result;
		way[call->depth].has_failed = record.result ||
					      (matters &&
					       record.fate != FATE_HANDLED);
		call++;
	}
	return err;
}

void fates_free(struct fates *fates)
{
	symtab_free(&fates->symbols);
	map_free_bufs(&fates->code);
	map_free(&fates->known);
	*fates = (struct fates){};
}
