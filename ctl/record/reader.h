/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording from a file or a pipe, front to back. */
#ifndef STKCTL_RECORD_READER_H
#define STKCTL_RECORD_READER_H

#include "record/stream.h"

struct reader {
	const char *name;
	struct settings settings;
	int fd;
	struct buf block;
	/* The rest is private. */
	bool is_pipe;
	bool is_swapped; /* it has the other byte order */
	bool at_eof;
	u64 offset; /* of the present block */
	u64 checksum;
	struct cursor records;
};

/*
 * Opens @path, or stdin for "-", and reads its settings. @path must outlive
 * @reader, which needs reader_close() even if this fails.
 */
int reader_open(struct reader *reader, const char *path);

/*
 * The same in two steps, for input that may be something else. If it is, it
 * goes on at @reader->fd, after the bytes in @reader->block.
 */
int reader_sniff(struct reader *reader, const char *path, bool *is_recording);
int reader_begin(struct reader *reader);

/* Puts the whole recording. One that was cut off gets a notice, not an error. */
int reader_replay(struct reader *reader, struct stream *stream);

void reader_close(struct reader *reader);

#endif /* STKCTL_RECORD_READER_H */
