// SPDX-License-Identifier: GPL-2.0
/* Carries records to a consumer, and counts them on the way. */
#include <time.h>

#include "record/debug.h"
#include "record/stream.h"
#include "util/error.h"

int stream_deliver(struct stream *stream, const struct stk_header *record,
		   const struct event *event)
{
	struct stage *stage = stream->describer;

	tally_add(&stream->tally, record, event);
	if (stage && !event->head)
		return stage->ops->put(stage, record, event);
	return stream->consumer->put(stream->consumer, record, event);
}

int stream_put_checked(struct stream *stream, const struct stk_header *record,
		       const struct event *event)
{
	struct stage *stage = stream->resolver;

	if (stage)
		return stage->ops->put(stage, record, event);
	return stream_deliver(stream, record, event);
}

int stream_put(struct stream *stream, const struct stk_header *record)
{
	struct event event;
	int err = record_check(record, &event);

	if (err)
		return err;
	return stream_put_checked(stream, record, &event);
}

int stream_put_settings(struct stream *stream, const struct settings *settings)
{
	struct buf __free(buf) buf = {};

	return stream_put(stream, settings_to_record(settings, &buf));
}

int stream_put_alias(struct stream *stream, u64 start, const char *name,
		     const char *module)
{
	const struct rec_alias head = { .start = start };
	struct buf __free(buf) buf = {};

	buf_add(&buf, &head, sizeof(head));
	buf_add(&buf, name, strlen(name) + 1);
	buf_add(&buf, module, strlen(module) + 1);
	return stream_put(stream, record_seal(&buf, REC_ALIAS));
}

int stream_put_image(struct stream *stream, const char *module,
		     const void *build_id, size_t size, bool is_unloaded)
{
	const struct rec_image head = { .build_id_size = size };
	struct buf __free(buf) buf = {};

	buf_add(&buf, &head, sizeof(head));
	buf_add(&buf, build_id, size);
	buf_add(&buf, module, strlen(module) + 1);
	record_seal(&buf, REC_IMAGE)->flags = is_unloaded ? IMAGE_UNLOADED : 0;
	return stream_put(stream, (const void *)buf.data);
}

int stream_put_time(struct stream *stream, enum rec_type type, u64 elapsed)
{
	time_t now = time(NULL);
	struct rec_time record = {
		.header = { .type = type, .size = sizeof(record) },
		.seconds = now,
		.elapsed = elapsed,
	};
	struct tm local;

	if (localtime_r(&now, &local))
		record.utc_offset = local.tm_gmtoff;
	return stream_put(stream, &record.header);
}

int stream_finish(struct stream *stream, bool strict)
{
	int err = stream->consumer->finish(stream->consumer);

	if (err)
		return err;
	return !tally_report(&stream->tally) && strict ? ERR_LOST : 0;
}

static void free_stage(struct stage **stage)
{
	if (*stage)
		(*stage)->ops->free(*stage);
	*stage = NULL;
}

void stream_free(struct stream *stream)
{
	if (stream->consumer)
		stream->consumer->free(stream->consumer);
	stream->consumer = NULL;
	free_stage(&stream->resolver);
	free_stage(&stream->describer);
}
