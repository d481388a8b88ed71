// SPDX-License-Identifier: GPL-2.0
/* Reads a recording, and tells one that was cut off from one that is damaged. */
#include <byteswap.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/reader.h"
#include "record/swap.h"
#include "util/error.h"
#include "util/file.h"
#include "util/progress.h"

static int fail_damaged(const struct reader *reader, const char *how)
{
	return fail(
		"%s is damaged: %s, in the block at byte %llu; copy or record it again",
		reader->name, how, reader->offset);
}

static int cut_too_early(const struct reader *reader)
{
	return fail("%s was cut off before it held anything; record it again",
		    reader->name);
}

/* Adds @size bytes to the block, or sets @at_eof. */
static int fill(struct reader *reader, size_t size)
{
	size_t wanted = reader->block.size + size;
	int err = file_read(reader->fd, reader->name, &reader->block, size);

	reader->at_eof = reader->block.size < wanted;
	return err;
}

/* As far as the file goes. */
static bool has_magic(const struct reader *reader)
{
	return !memcmp(reader->block.data, FILE_MAGIC,
		       min_u64(reader->block.size, strlen(FILE_MAGIC)));
}

static int check_file_header(struct reader *reader)
{
	const struct file_header *header = (const void *)reader->block.data;
	u32 version;

	if (!has_magic(reader))
		return fail("%s is not a recording; make one with -o FILE",
			    reader->name);
	if (reader->at_eof)
		return cut_too_early(reader);
	reader->is_swapped = header->byte_order == bswap_32(FILE_BYTE_ORDER);
	if (header->byte_order != FILE_BYTE_ORDER && !reader->is_swapped)
		return fail_damaged(reader, "a bad byte order");
	version = reader->is_swapped ? bswap_32(header->version) :
				       header->version;
	if (version != FILE_VERSION)
		return fail(
			"%s has format version %u, not %u; use the stkctl that made it",
			reader->name, version, FILE_VERSION);
	return 0;
}

static bool meets_checksum(struct reader *reader,
			   const struct block_header *header)
{
	const void *records = reader->records.next;

	reader->checksum =
		reader->is_swapped ?
			swap_checksum(reader->checksum, records, header->size) :
			block_checksum(reader->checksum, records, header->size);
	return reader->checksum == header->checksum;
}

static int read_block(struct reader *reader)
{
	struct block_header header;
	int err;

	reader->offset += reader->block.size;
	reader->block.size = 0;
	progress_bytes(reader->name, reader->fd, reader->offset);
	err = fill(reader, sizeof(header));
	if (err || reader->at_eof)
		return err;

	memcpy(&header, reader->block.data, sizeof(header));
	if (reader->is_swapped)
		header = (struct block_header){ bswap_32(header.size),
						bswap_32(header.not_size),
						bswap_64(header.checksum) };
	if (header.size != ~header.not_size || header.size % STK_ALIGN ||
	    header.size > BLOCK_MAX_SIZE)
		return fail_damaged(reader, "a bad size");
	err = fill(reader, header.size);
	if (err)
		return err;

	reader->records.next = reader->block.data + sizeof(header);
	reader->records.left = reader->block.size - sizeof(header);
	/* A block that was cut has no checksum to meet; its records still count. */
	if (!reader->at_eof && !meets_checksum(reader, &header))
		return fail_damaged(reader, "a wrong checksum");
	if (reader->is_swapped)
		swap_records(reader->block.data + sizeof(header),
			     reader->records.left);
	return 0;
}

/* Leaves *@record NULL at the end of the file. @consumer may be NULL. */
static int read_record(struct reader *reader, struct consumer *consumer,
		       const struct stk_header **record, struct event *event)
{
	while (!(*record = cursor_next(&reader->records))) {
		int err = 0;

		if (reader->at_eof)
			return 0;
		if (reader->records.left)
			return fail_damaged(reader, "a record with a bad size");
		/* The next block of a live capture may be long in coming. */
		if (consumer && reader->is_pipe)
			err = consumer->flush(consumer);
		if (err)
			return err;
		err = read_block(reader);
		if (err)
			return err;
	}
	if (record_check(*record, event))
		return fail_damaged(reader, error_message());
	return 0;
}

int reader_sniff(struct reader *reader, const char *path, bool *is_recording)
{
	bool is_stdin = !strcmp(path, "-");
	int err;

	alloc_set_cure("give fewer or smaller files, or free some memory");
	*reader = (struct reader){
		.name = is_stdin ? "the input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) :
				 open(path, O_RDONLY | O_NOCTTY | O_LARGEFILE),
		.checksum = CHECKSUM_SEED,
	};
	if (reader->fd < 0)
		return fail("cannot open %s: %m", reader->name);
	reader->is_pipe = lseek(reader->fd, 0, SEEK_CUR) < 0;

	err = fill(reader, sizeof(struct file_header));
	*is_recording = !err && reader->block.size && has_magic(reader);
	return err;
}

int reader_begin(struct reader *reader)
{
	const struct stk_header *record;
	struct event event;
	int err;

	err = check_file_header(reader);
	if (err)
		return err;
	err = read_record(reader, NULL, &record, &event);
	if (err)
		return err;
	if (!record)
		return cut_too_early(reader);
	if (record->type != REC_SETTINGS)
		return fail_damaged(reader, "no description");
	settings_from_record(&reader->settings, record);
	return 0;
}

int reader_open(struct reader *reader, const char *path)
{
	bool is_recording;
	int err = reader_sniff(reader, path, &is_recording);

	if (err)
		return err;
	return reader_begin(reader);
}

static int expect_eof(struct reader *reader)
{
	int err = fill(reader, 1);

	if (!err && (reader->records.left || !reader->at_eof))
		return fail_damaged(reader, "more data after its end");
	return err;
}

int reader_replay(struct reader *reader, struct stream *stream)
{
	int err = stream_put_settings(stream, &reader->settings);
	struct buf __free(buf) named = {};

	while (!err) {
		const struct stk_header *record;
		struct event event;

		err = read_record(reader, stream->consumer, &record, &event);
		if (err)
			break;
		if (!record) {
			notice("%s was cut off; showing its first %llu bytes",
			       reader->name,
			       reader->offset + reader->block.size);
			break;
		}
		if (record->type == REC_SETTINGS)
			return fail_damaged(reader, "a second description");
		record = ksyms_complete(stream->ksyms, record, &named);
		err = stream_put_checked(stream, record, &event);
		if (!err && record->type == REC_END)
			return expect_eof(reader);
	}
	return err;
}

void reader_close(struct reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	reader->fd = -1;
	buf_free(&reader->block);
	settings_free(&reader->settings);
}
