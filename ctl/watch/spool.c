// SPDX-License-Identifier: GPL-2.0
/* The directory of firings. Its files appear whole, and together keep to a size. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/error.h"
#include "watch/notice.h"
#include "watch/spool.h"

/* In UTC, so that names sort by age all year. */
#define NAME_SHAPE "watch-########-######.###Z.stk"
#define DRAFT_SUFFIX ".draft"
#define DRAFT_SHAPE ".watch-XXXXXX" DRAFT_SUFFIX
/* In seconds. A younger draft may be about to get its lock. */
#define DRAFT_GRACE 60

struct old_file {
	char name[sizeof(NAME_SHAPE)];
	u64 size;
};

int spool_open(struct spool *spool)
{
	int err;

	if (mkdir(spool->dir, 0700) && errno != EEXIST)
		return fail("cannot make %s: %m; give --dir another path",
			    spool->dir);
	err = spool_begin(spool);
	/* There may be room by the time that it is needed. */
	if (err && (errno == ENOSPC || errno == EDQUOT)) {
		notice("%s", error_message());
		err = 0;
	}
	spool_end(spool);
	return err ? fail("%s; give --dir another path", error_message()) : 0;
}

/* A file without a name leaves nothing behind, even after a crash. */
int spool_begin(struct spool *spool)
{
	int cause;

	spool->fd = open(spool->dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (spool->fd >= 0)
		return 0;
	buf_printf(&spool->draft, "%s/" DRAFT_SHAPE, spool->dir);
	buf_add_char(&spool->draft, '\0');
	spool->fd = mkostemps(spool->draft.data, strlen(DRAFT_SUFFIX),
			      O_CLOEXEC);
	if (spool->fd >= 0) {
		/* Tells another watch that it is in use. */
		flock(spool->fd, LOCK_EX | LOCK_NB);
		return 0;
	}
	cause = errno;
	spool->draft.size = 0;
	error_set("cannot write in %s: %m", spool->dir);
	errno = cause;
	return ERR_FAILED;
}

void spool_end(struct spool *spool)
{
	if (spool->draft.size)
		unlink(spool->draft.data);
	spool->draft.size = 0;
	if (spool->fd >= 0)
		close(spool->fd);
	spool->fd = -1;
}

/* In @shape, # is a digit and X is any character. */
static bool has_shape(const char *name, const char *shape)
{
	for (; *shape && *name; shape++, name++) {
		if (*shape == '#' ? *name < '0' || *name > '9' :
				    *shape != 'X' && *name != *shape)
			return false;
	}
	return !*shape && !*name;
}

/* A watch that was killed as it wrote has left its draft behind. */
static void remove_if_abandoned(DIR *dir, const char *name)
{
	struct stat status;
	int fd __free(fd) = -1;

	if (fstatat(dirfd(dir), name, &status, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status.st_mode) ||
	    status.st_mtime > time(NULL) - DRAFT_GRACE)
		return;
	fd = openat(dirfd(dir), name,
		    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	if (!flock(fd, LOCK_SH | LOCK_NB) || errno != EWOULDBLOCK)
		unlinkat(dirfd(dir), name, 0);
}

/* Returns their size. Removes abandoned drafts on the way. */
static u64 list_old(DIR *dir, struct buf *files)
{
	const struct dirent *entry;
	u64 total = 0;

	/* cppcheck-suppress readdirCalled ; no other thread has this DIR */
	while ((entry = readdir(dir))) {
		struct old_file file;
		struct stat status;

		if (has_shape(entry->d_name, DRAFT_SHAPE))
			remove_if_abandoned(dir, entry->d_name);
		if (!has_shape(entry->d_name, NAME_SHAPE) ||
		    fstatat(dirfd(dir), entry->d_name, &status,
			    AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		memcpy(file.name, entry->d_name, sizeof(file.name));
		file.size = status.st_size;
		total += file.size;
		buf_add(files, &file, sizeof(file));
	}
	return total;
}

static int oldest_first(const void *left, const void *right)
{
	const struct old_file *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* Spares the latest, which need not sort last: the clock may have been set back. */
static void prune(const struct spool *spool)
{
	const char *latest = strrchr(spool->path.data, '/') + 1;
	DIR *dir = opendir(spool->dir);
	const struct old_file *file;
	struct buf __free(buf) files = {};
	u64 total;

	if (!dir) {
		notice_nowait("cannot read %s for --max-size: %m", spool->dir);
		return;
	}
	total = list_old(dir, &files);
	buf_sort(&files, sizeof(*file), oldest_first);
	buf_for_each(file, &files) {
		if (total <= spool->max_size)
			break;
		if (!strcmp(file->name, latest))
			continue;
		if (unlinkat(dirfd(dir), file->name, 0) && errno != ENOENT)
			notice_nowait("cannot remove %s/%s for --max-size: %m",
				      spool->dir, file->name);
		else
			notice_nowait("removed %s/%s to keep to --max-size",
				      spool->dir, file->name);
		/* Even if it stays: newer files are not to go in its place. */
		total -= file->size;
	}
	closedir(dir);
}

static const char *set_path(struct spool *spool, u64 milliseconds)
{
	time_t seconds = milliseconds / 1000;
	struct tm at = {};

	gmtime_r(&seconds, &at);
	spool->path.size = 0;
	buf_printf(&spool->path,
		   "%s/watch-%04d%02d%02d-%02d%02d%02d.%03lluZ.stk", spool->dir,
		   at.tm_year + 1900, at.tm_mon + 1, at.tm_mday, at.tm_hour,
		   at.tm_min, at.tm_sec, milliseconds % 1000);
	return buf_str(&spool->path);
}

/* Sets errno to EEXIST, rather than replace a file. */
static int give_name(struct spool *spool, const char *path)
{
	char self[32];

	if (!spool->draft.size) {
		snprintf(self, sizeof(self), "/proc/self/fd/%d", spool->fd);
		return linkat(AT_FDCWD, self, AT_FDCWD, path,
			      AT_SYMLINK_FOLLOW);
	}
	if (!link(spool->draft.data, path))
		return 0;
	/* FAT has no links, but says so only if the name is free. */
	if (errno == EEXIST || rename(spool->draft.data, path))
		return -1;
	spool->draft.size = 0;
	return 0;
}

/* What was being watched for may be the start of a crash. */
static void sync_dir(const struct spool *spool)
{
	int fd __free(fd) = open(spool->dir,
				 O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fsync(fd);
}

int spool_publish(struct spool *spool, u64 real_time)
{
	u64 milliseconds = real_time / NSEC_PER_MSEC;
	struct stat status;

	if (fsync(spool->fd) || fstat(spool->fd, &status))
		return fail("cannot write %s: %m", spool->dir);
	if ((u64)status.st_size > spool->max_size)
		return fail(
			"its %llu bytes are more than --max-size; raise that, or use a shorter --before",
			(u64)status.st_size);
	while (give_name(spool, set_path(spool, milliseconds++))) {
		if (errno != EEXIST)
			return fail("cannot write %s: %m", spool->path.data);
	}
	sync_dir(spool);
	prune(spool);
	return 0;
}

void spool_free(struct spool *spool)
{
	buf_free(&spool->draft);
	buf_free(&spool->path);
}
