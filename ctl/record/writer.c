// SPDX-License-Identifier: GPL-2.0
/* Writes a stream to a file, in blocks with checksums. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/writer.h"
#include "util/error.h"
#include "util/file.h"

#define BLOCK_SIZE (64 << 10)

struct writer {
	struct consumer consumer;
	const char *name;
	bool is_stdout;
	bool created;
	bool started;
	u64 checksum;
	struct buf block; /* a struct block_header, then records */
};

static struct writer *to_writer(struct consumer *consumer)
{
	return container_of(consumer, struct writer, consumer);
}

static int start(struct writer *writer)
{
	struct file_header header = {
		.byte_order = FILE_BYTE_ORDER,
		.version = FILE_VERSION,
	};
	struct buf __free(buf) buf = {};
	int err;

	if (!writer->is_stdout && !writer->created) {
		err = file_take_over(writer->consumer.fd, writer->name);
		if (err)
			return err;
	}
	memcpy(header.magic, FILE_MAGIC, sizeof(header.magic));
	buf_add(&buf, &header, sizeof(header));
	err = file_write(writer->consumer.fd, writer->name, &buf);
	writer->started = !err;
	return err;
}

static noinline int writer_flush(struct consumer *consumer)
{
	struct writer *writer = to_writer(consumer);
	struct block_header *header = (void *)writer->block.data;
	int err;

	if (!writer->block.size)
		return 0;
	if (!writer->started) {
		err = start(writer);
		if (err)
			return err;
	}
	header->size = writer->block.size - sizeof(*header);
	header->not_size = ~header->size;
	header->checksum = block_checksum(writer->checksum, header + 1,
					  header->size);
	writer->checksum = header->checksum;
	return file_write(consumer->fd, writer->name, &writer->block);
}

static int writer_put(struct consumer *consumer,
		      const struct stk_header *record,
		      const struct event *event)
{
	struct buf *block = &to_writer(consumer)->block;

	if (!block->size || block->size + record->size > BLOCK_SIZE) {
		int err = writer_flush(consumer);

		if (err)
			return err;
		buf_extend(block, sizeof(struct block_header));
	}
	buf_add(block, record, record->size);
	return 0;
}

static int writer_finish(struct consumer *consumer)
{
	int err = writer_flush(consumer);

	if (err)
		return err;
	/* A network file system reports a full disk only now. */
	if (close(consumer->fd))
		err = fail("cannot write %s: %m", to_writer(consumer)->name);
	consumer->fd = -1;
	return err;
}

static void writer_free(struct consumer *consumer)
{
	struct writer *writer = to_writer(consumer);

	if (consumer->fd >= 0)
		close(consumer->fd);
	if (writer->created && !writer->started)
		unlink(writer->name);
	buf_free(&writer->block);
	free(writer);
}

static struct writer *create(int fd, const char *name)
{
	struct writer *writer = xzalloc(sizeof(*writer));

	writer->consumer = (struct consumer){
		.put = writer_put,
		.flush = writer_flush,
		.finish = writer_finish,
		.free = writer_free,
		.fd = fd,
	};
	writer->name = name;
	writer->checksum = CHECKSUM_SEED;
	return writer;
}

int writer_open(const char *path, struct consumer **consumer)
{
	bool is_stdout = !strcmp(path, "-"), created = false;
	struct writer *writer;
	int fd;

	if (is_stdout && isatty(STDOUT_FILENO))
		return fail_usage(
			"a recording is binary; redirect it, or use -o FILE");
	fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) :
			 file_open_output(path, FILE_PRIVATE, &created);
	if (fd < 0)
		return fail("cannot write %s: %m; give -o another path", path);

	writer = create(fd, is_stdout ? "the output" : path);
	writer->is_stdout = is_stdout;
	writer->created = created;
	*consumer = &writer->consumer;
	return 0;
}

int writer_open_fd(int fd, const char *name, struct consumer **consumer)
{
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return fail("cannot write %s: %m", name);
	*consumer = &create(fd, name)->consumer;
	return 0;
}
