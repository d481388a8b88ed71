// SPDX-License-Identifier: GPL-2.0
/*
 * Opens each mapped file once, and keeps it open. So its names outlive the process
 * and the file's own name, and the module's key is not used for another.
 */
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "module/mappings.h"
#include "module/moved.h"
#include "record/build_id.h"
#include "unwind/resolver.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"

#define VDSO_NAME "[vdso]"
#define OWN_ELF_HEADER ElfW(Ehdr)
#define MAX_VDSO (256 << 10)
/* How long to wait for a process whose mmap lock is held. */
#define LOCKED_TRIES 20
#define LOCKED_PAUSE_US 5000

struct open_file {
	int fd;
	u32 round; /* in which it was last looked at */
	struct rec_file head; /* of its latest record; the id is 0 without one */
};

static int open_once(struct capture *capture, const struct stk_mapping *mapping,
		     int *fd)
{
	int handle, code, err;

	err = capture_open_file(capture, mapping->ticket, fd);
	if (err || mapping->header.flags & STK_MAPPING_REMOTE)
		return err;
	handle = *fd;
	*fd = file_open_regular("/proc/self/fd/%d", handle);
	code = errno;
	close(handle);
	if (*fd >= 0)
		return 0;
	err = fail("cannot open it: %s", strerror(code));
	errno = code;
	return err;
}

int mappings_open_file(struct capture *capture,
		       const struct stk_mapping *mapping, int *fd)
{
	int err = open_once(capture, mapping, fd);

	if (err && (capture->nl->refusal == EMFILE || errno == EMFILE) &&
	    file_allow_more())
		err = open_once(capture, mapping, fd);
	/* The resolver needs a few more for each. */
	if (!err && *fd > FD_SETSIZE / 4)
		file_allow_more();
	return err;
}

static void warn(struct mappings *mappings, const char *path, const char *cause)
{
	bool *warned = map_get(&mappings->warned, cause, strlen(cause),
			       sizeof(*warned));

	if (!*warned)
		notice("frames in %s have no names: %s", path, cause);
	*warned = true;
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

/* A file that has been written over is another one. @fd has its head. */
static int put_version(struct mappings *mappings, struct stream *stream,
		       const struct stk_mapping *mapping,
		       struct open_file *file, int fd)
{
	struct buf *record = &mappings->record;
	struct rec_file head = {};
	int err;

	if (!file_version(fd, &head.size, &head.changed) ||
	    (file->head.id && head.size == file->head.size &&
	     head.changed == file->head.changed))
		return 0;
	record->size = 0;
	buf_extend(record, sizeof(head));
	build_id_read(fd, record);
	head.build_id_size = record->size - sizeof(head);
	if (!head.build_id_size)
		head.head_sum = elf_head_sum(fd);
	err = put_record(mappings, stream, &head, mapping->path);
	file->head = head;
	if (!err && stream->resolver)
		resolver_lend(stream->resolver, head.id, file->fd,
			      mapping->pid);
	return err;
}

/* NULL if it can't be opened. */
static struct open_file *get_file(struct mappings *mappings,
				  struct capture *capture,
				  const struct stk_mapping *mapping)
{
	struct open_file *file = map_find(&mappings->files, &mapping->file,
					  sizeof(u64));
	int fd;

	if (file)
		return file;
	if (mappings_open_file(capture, mapping, &fd)) {
		warn(mappings, mapping->path, error_message());
		return NULL;
	}
	file = map_get(&mappings->files, &mapping->file, sizeof(u64),
		       sizeof(*file));
	file->fd = fd;
	return file;
}

static int identify_file(struct mappings *mappings, struct stream *stream,
			 struct stk_mapping *mapping, struct open_file *file)
{
	int err = 0;

	if (file && file->round != mappings->round) {
		int fd __free(fd) = remote_dup(file->fd, 0, ELF_HEAD_SIZE);

		file->round = mappings->round;
		if (fd >= 0)
			err = put_version(mappings, stream, mapping, file, fd);
		else if (!file->head.id)
			warn(mappings, mapping->path, remote_strerror(errno));
	}
	mapping->file = file ? file->head.id : 0;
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

/* Only what proves right becomes a mapping, which then hides the anonymous one. */
static int put_guess(struct capture *capture, struct stream *stream,
		     struct stk_mapping *guess, const struct open_file *file)
{
	const struct moved_range *range;
	struct buf __free(buf) ranges = {};
	int err = 0;

	if (guess->file)
		moved_find(capture, guess, file->fd, &ranges);
	guess->header.flags &= ~STK_MAPPING_GUESS;
	buf_for_each(range, &ranges) {
		guess->start = range->start;
		guess->end = range->end;
		guess->offset = range->offset;
		err = stream_put(stream, &guess->header);
		if (err)
			break;
	}
	return err;
}

static int put_mapping(struct mappings *mappings, struct capture *capture,
		       struct stream *stream, struct stk_mapping *mapping)
{
	struct open_file *file = NULL;
	int err = 0;

	if (mapping->file) {
		file = get_file(mappings, capture, mapping);
		err = identify_file(mappings, stream, mapping, file);
	} else if (!strcmp(mapping->path, VDSO_NAME)) {
		err = identify_vdso(mappings, capture, stream, mapping);
	}
	if (err)
		return err;
	mapping->ticket = 0;
	if (mapping->header.flags & STK_MAPPING_GUESS)
		return file ? put_guess(capture, stream, mapping, file) : 0;
	return stream_put(stream, &mapping->header);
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
		err = put_mapping(mappings, capture, stream, mapping);
	}
	return err;
}

int mappings_put(struct mappings *mappings, struct capture *capture,
		 struct stream *stream)
{
	int tries = LOCKED_TRIES, err;
	u32 locked = 0;

	mappings->round++;
	do {
		mappings->batch.size = 0;
		err = capture_mappings(capture, &mappings->batch, &locked);
		if (err)
			return err;
		err = put_batch(mappings, capture, stream);
	} while (!err && (mappings->batch.size ||
			  (locked && tries-- && !usleep(LOCKED_PAUSE_US))));
	return err;
}

void mappings_free(struct mappings *mappings)
{
	size_t i;

	for (i = 0; i < map_count(&mappings->files); i++)
		close(((struct open_file *)map_at(&mappings->files, i))->fd);
	map_free(&mappings->warned);
	map_free(&mappings->files);
	map_free(&mappings->images);
	buf_free(&mappings->batch);
	buf_free(&mappings->record);
}
