/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The record stream, from the module or a recording to a view or a file.
 *
 * It is REC_SETTINGS, then events with the symbols that they need before them,
 * then REC_END unless it was cut off. Merged recordings follow one another.
 */
#ifndef STKCTL_RECORD_STREAM_H
#define STKCTL_RECORD_STREAM_H

#include "record/ksyms.h"
#include "record/tally.h"

/* Where a stream goes. */
struct consumer {
	/* @record has been checked, and lasts only for the call. */
	int (*put)(struct consumer *consumer, const struct stk_header *record,
		   const struct event *event);
	/* Writes out what has been put so far. */
	int (*flush)(struct consumer *consumer);
	/* Writes what is left. The stream need not have had its end. */
	int (*finish)(struct consumer *consumer);
	/* If set, takes what has been typed on stdin. Returns 1 to end the capture. */
	int (*input)(struct consumer *consumer);
	void (*free)(struct consumer *consumer);
	int fd; /* what it writes to */
};

/* Something that records pass through on their way to the consumer, and that may change them. */
struct stage {
	const struct stage_ops *ops;
	struct stream *stream;
};

struct stage_ops {
	/* Takes a checked record, and passes on what it becomes. */
	int (*put)(struct stage *stage, const struct stk_header *record,
		   const struct event *event);
	void (*free)(struct stage *stage);
};

/*
 * A record goes through the resolver, is counted, and goes to the consumer: through the describer,
 * unless it is an event.
 */
struct stream {
	struct stage *resolver; /* NULL to leave user stacks as they come */
	struct stage *describer; /* NULL to leave symbols as they come */
	struct consumer *consumer;
	struct tally tally;
	/* What names the symbols that come without a name, as they are read; or NULL. */
	struct ksyms *ksyms;
};

/* Checks @record, counts it and passes it on. */
int stream_put(struct stream *stream, const struct stk_header *record);

/* The same for a record that record_check() has filled in @event for. */
int stream_put_checked(struct stream *stream, const struct stk_header *record,
		       const struct event *event);

/* For the resolver: counts a checked record, and passes it on. */
int stream_deliver(struct stream *stream, const struct stk_header *record,
		   const struct event *event);

int stream_put_settings(struct stream *stream, const struct settings *settings);

/* These put a REC_ALIAS and a REC_IMAGE. The kernel's @module is "". */
int stream_put_alias(struct stream *stream, u64 start, const char *name,
		     const char *module);
int stream_put_image(struct stream *stream, const char *module,
		     const void *build_id, size_t size, bool is_unloaded);

/* Puts a REC_INTERVAL or REC_END with the present time. */
int stream_put_time(struct stream *stream, enum rec_type type, u64 elapsed);

/* Finishes the consumer and prints the totals. ERR_LOST only if @strict. */
int stream_finish(struct stream *stream, bool strict);

/* Frees the consumer and the stages, if there are any. */
void stream_free(struct stream *stream);

#endif /* STKCTL_RECORD_STREAM_H */
