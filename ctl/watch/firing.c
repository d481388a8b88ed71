// SPDX-License-Identifier: GPL-2.0
/* One firing, on its way from the module to a file. */
#include <time.h>

#include "module/symbolizer.h"
#include "record/writer.h"
#include "watch/firing.h"
#include "watch/notice.h"

int firing_add_losses(struct capture *capture, u64 *lost)
{
	struct buf __free(buf) reply = {};
	int err = capture->fd < 0 ? 0 : capture_totals(capture, &reply);
	const struct stk_totals *totals = (const void *)reply.data;
	size_t kinds = sub_u64(reply.size, sizeof(*totals)) / sizeof(u64), i;

	for (i = 0; i < kinds && i < STK_LOSS_KINDS; i++)
		lost[i] += totals->lost[i];
	return err;
}

/* Best effort: the firing is worth more than these counts, which go to the next. */
static void take_losses(struct firing *firing, struct capture *history,
			struct capture *events)
{
	u64 lost[STK_LOSS_KINDS] = {};
	size_t i;

	if (firing_add_losses(history, lost) ||
	    firing_add_losses(events, lost)) {
		notice_nowait("a firing lacks its counts of losses: %s",
			      error_message());
		memcpy(lost, firing->lost_ever, sizeof(lost));
	}
	for (i = 0; i < STK_LOSS_KINDS; i++) {
		firing->lost[i] = sub_u64(lost[i], firing->lost_ever[i]);
		firing->lost_ever[i] = lost[i];
	}
}

int firing_take(struct firing *firing, struct capture *history,
		struct capture *events)
{
	int err;

	firing_free(firing);
	err = capture_read(history, &firing->history);
	if (err || !firing->history.size)
		return err;
	if (firing->history.size < sizeof(firing->head))
		return reply_malformed();
	memcpy(&firing->head, firing->history.data, sizeof(firing->head));
	if (firing->head.header.type != STK_REC_FIRING)
		return reply_malformed();

	if (events->fd >= 0)
		err = capture_read(events, &firing->cause);
	if (err)
		return err;
	take_losses(firing, history, events);
	return 1;
}

static int put_cause(const struct firing *firing,
		     const struct probe_spec *probe_spec,
		     struct symbolizer *symbolizer)
{
	struct stk_header *header;
	struct buf __free(buf) sources = {};
	int err;

	if (!firing->cause.size)
		return 0;
	/* A copy, since each file needs them. */
	buf_add(&sources, probe_spec->records.data, probe_spec->records.size);
	err = symbolizer_put_sources(symbolizer, &sources);
	if (err)
		return err;
	buf_add(&symbolizer->records, firing->cause.data, firing->cause.size);
	header = (void *)symbolizer->records.data;
	header->flags |= EVENT_CAUSE;
	return symbolizer_put(symbolizer, false);
}

/* The samples from @since on, and then the tasks. */
static int put_history(const struct firing *firing,
		       struct symbolizer *symbolizer, u64 since)
{
	struct cursor cursor = cursor_of(&firing->history);
	bool in_samples = true;

	cursor_next(&cursor);
	while (cursor.left) {
		const struct stk_header *record = cursor_next(&cursor);
		struct event event;
		int err;

		if (!record || record_check(record, &event) || !event.head)
			return reply_malformed();
		if (in_samples && !event_is_sample(&event)) {
			in_samples = false;
			err = symbolizer_put(symbolizer, true);
			if (err)
				return err;
		}
		if (!in_samples || event.head->time >= since)
			buf_add(&symbolizer->records, record, record->size);
	}
	return symbolizer_put(symbolizer, in_samples);
}

static int put_ending(const struct firing *firing, struct stream *stream,
		      u64 since)
{
	time_t seconds = firing->head.real_time / NSEC_PER_SEC;
	struct rec_time end = {
		.header = { .type = REC_END, .size = sizeof(end) },
		.seconds = seconds,
		.elapsed = sub_u64(firing->head.time, since),
	};
	struct stk_totals totals = { .events = stream->tally.events };
	struct buf __free(buf) buf = {};
	struct tm local;
	int err;

	if (localtime_r(&seconds, &local))
		end.utc_offset = local.tm_gmtoff;
	buf_add(&buf, &totals, sizeof(totals));
	buf_add(&buf, firing->lost, sizeof(firing->lost));
	err = stream_put(stream, record_seal(&buf, (int)STK_REC_TOTALS));
	if (err)
		return err;
	return stream_put(stream, &end.header);
}

static int put_all(const struct firing *firing, struct job *job)
{
	struct stream *stream = &job->stream;
	struct symbolizer __free(symbolizer)
		symbolizer = { .nl = &job->nl, .stream = stream };
	u64 before = settings_number(&job->settings, "before");
	u64 since = max_u64(firing->head.since,
			    sub_u64(firing->head.time, before));
	struct stk_firing head = firing->head;
	int err;

	head.header.size = sizeof(head);
	symbolizer_prefer_names(&symbolizer, &job->targets);
	err = stream_put_settings(stream, &job->settings);
	if (!err)
		err = stream_put(stream, &head.header);
	if (!err)
		err = put_cause(firing, &job->probe_spec, &symbolizer);
	if (!err)
		err = put_history(firing, &symbolizer, since);
	if (!err)
		err = put_ending(firing, stream, since);
	return err;
}

int firing_save(const struct firing *firing, struct job *job,
		struct spool *spool)
{
	struct stream *stream = &job->stream;
	int err;

	stream->tally = (struct tally){};
	err = spool_begin(spool);
	if (!err)
		err = writer_open_fd(spool->fd, spool->dir, &stream->consumer);
	if (!err)
		err = put_all(firing, job);
	if (!err)
		err = stream->consumer->finish(stream->consumer);
	if (!err)
		err = spool_publish(spool, firing->head.real_time);
	stream_free(stream);
	spool_end(spool);
	return err;
}

void firing_free(struct firing *firing)
{
	buf_free(&firing->history);
	buf_free(&firing->cause);
}
