// SPDX-License-Identifier: GPL-2.0
/*
 * Opens each mapped file once, and keeps it open. So its names outlive the process
 * and the file's own name, and the module's key is not used for another.
 */
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "kernel/mappings.h"
#include "symbol/build_id.h"
#include "user/resolver.h"
#include "util/error.h"
#include "util/file.h"

#define VDSO_NAME "[vdso]"
#define OWN_ELF_HEADER ElfW(Ehdr)
#define MAX_VDSO (256 << 10)
/* How long to wait for a process whose mmap lock is held. */
#define LOCKED_TRIES 20
#define LOCKED_PAUSE_US 5000

struct open_file {
	u32 id;
	int fd;
	u64 size;
	s64 changed;
};

static bool open_file(struct mappings *mappings, struct capture *capture,
		      const struct stk_mapping *mapping, int *fd)
{
	int err = capture_open_file(capture, mapping->ticket, fd);

	if (err && capture->nl->refusal == EMFILE && file_allow_more())
		err = capture_open_file(capture, mapping->ticket, fd);
	if (!err) {
		/* The resolver needs a few more for each. */
		if (*fd > FD_SETSIZE / 4)
			file_allow_more();
		buf_add(&mappings->fds, fd, sizeof(*fd));
	} else if (!mappings->warned) {
		notice("frames in %s have no names: %s", mapping->path,
		       error_message());
		mappings->warned = true;
	}
	return !err;
}

/* The record's data has been added, after room for its head. */
static int put_record(struct mappings *mappings, struct stream *stream,
		      struct rec_file *head, const char *path)
{
	struct buf *record = &mappings->record;

	head->id = ++mappings->last_id;
	memcpy(record->data, head, sizeof(*head));
	buf_add(record, path, strlen(path) + 1);
	return stream_put(stream, record_seal(record, REC_FILE));
}

static int identify_file(struct mappings *mappings, struct capture *capture,
			 struct stream *stream, struct stk_mapping *mapping)
{
	struct open_file *file = map_find(&mappings->files, &mapping->file,
					  sizeof(u64));
	struct buf *record = &mappings->record;
	struct rec_file head = {};
	int fd, err = 0;

	if (!file && open_file(mappings, capture, mapping, &fd)) {
		file = map_get(&mappings->files, &mapping->file, sizeof(u64),
			       sizeof(*file));
		file->fd = fd;
	}
	mapping->file = 0;
	if (!file || !file_version(file->fd, &head.size, &head.changed))
		return 0;

	/* A file that has been written over is another one. */
	if (!file->id || head.size != file->size ||
	    head.changed != file->changed) {
		record->size = 0;
		buf_extend(record, sizeof(head));
		build_id_read(file->fd, record);
		head.build_id_size = record->size - sizeof(head);
		err = put_record(mappings, stream, &head, mapping->path);
		*file = (struct open_file){ head.id, file->fd, head.size,
					    head.changed };
		if (!err && stream->resolver)
			resolver_lend(stream->resolver, file->id, file->fd,
				      mapping->pid);
	}
	mapping->file = file->id;
	return err;
}

/* Every process of our own word size has our own vDSO, even after it has exited. */
static bool read_vdso(struct buf *image, struct capture *capture,
		      const struct stk_mapping *mapping, bool is_wide)
{
	const OWN_ELF_HEADER *own = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = mapping->end - mapping->start, done = 0;

	if (own && is_wide == (sizeof(long) == sizeof(u64))) {
		buf_add(image, own,
			own->e_shoff + own->e_shnum * own->e_shentsize);
		return true;
	}
	return size <= MAX_VDSO &&
	       !capture_peek(capture, mapping->pid, mapping->start,
			     buf_extend(image, size), size, &done) &&
	       done == size;
}

static int identify_vdso(struct mappings *mappings, struct capture *capture,
			 struct stream *stream, struct stk_mapping *mapping)
{
	const u64 key[] = { mapping->end - mapping->start,
			    mapping->start > UINT32_MAX };
	u32 *id = map_get(&mappings->images, key, sizeof(key), sizeof(*id));
	struct buf *record = &mappings->record;
	struct rec_file head = {};
	int err = 0;

	record->size = 0;
	buf_extend(record, sizeof(head));
	if (!*id && read_vdso(record, capture, mapping, key[1])) {
		head.image_size = record->size - sizeof(head);
		err = put_record(mappings, stream, &head, VDSO_NAME);
		*id = head.id;
	}
	mapping->file = *id;
	return err;
}

static int put_batch(struct mappings *mappings, struct capture *capture,
		     struct stream *stream)
{
	struct cursor cursor = cursor_of(&mappings->batch);
	int err = 0;

	while (cursor.left && !err) {
		struct stk_mapping *mapping = (void *)cursor_next(&cursor);
		struct event none;

		if (!mapping || mapping->header.type != STK_REC_MAPPING ||
		    record_check(&mapping->header, &none))
			return reply_malformed();
		if (mapping->file)
			err = identify_file(mappings, capture, stream, mapping);
		else if (!strcmp(mapping->path, VDSO_NAME))
			err = identify_vdso(mappings, capture, stream, mapping);
		mapping->ticket = 0;
		err = err   ?:
			      stream_put_checked(stream, &mapping->header,
						 &none);
	}
	return err;
}

int mappings_put(struct mappings *mappings, struct capture *capture,
		 struct stream *stream)
{
	int tries = LOCKED_TRIES, err;
	u32 locked = 0;

	do {
		mappings->batch.size = 0;
		err = capture_mappings(capture, &mappings->batch, &locked) ?:
			      put_batch(mappings, capture, stream);
	} while (!err && (mappings->batch.size ||
			  (locked && tries-- && !usleep(LOCKED_PAUSE_US))));
	return err;
}

void mappings_free(struct mappings *mappings)
{
	const int *fd;

	buf_for_each(fd, &mappings->fds)
		close(*fd);
	buf_free(&mappings->fds);
	map_free(&mappings->files);
	map_free(&mappings->images);
	buf_free(&mappings->batch);
	buf_free(&mappings->record);
}
