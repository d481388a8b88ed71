// SPDX-License-Identifier: GPL-2.0
/* Walks down from each failed call of a tree. */
#include <stk/netlink.h>

#include "module/fates.h"

static int put_fate(struct fates *fates, struct code_reader *reader,
		    struct stream *stream, struct rec_fate *record)
{
	const u64 key[] = { record->address, record->result,
			    record->caller_result };
	u32 *known = map_find(&fates->known, key, sizeof(key));

	record->fate = known ? *known :
			       fate_find(reader, record->address + 1,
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

int fates_put(struct fates *fates, struct code_reader *reader,
	      struct stream *stream, const struct event *event)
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
	fates->epoch = event->head->epoch;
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
			err = put_fate(fates, reader, stream, &record);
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
	map_free(&fates->known);
	*fates = (struct fates){};
}
