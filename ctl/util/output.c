// SPDX-License-Identifier: GPL-2.0
/* Opens a file early, and empties it late. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/output.h"

int output_open(struct output *output, const char *path)
{
	int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;

	if (!strcmp(path, "-"))
		return 0;
	output->fd = open(path, flags | O_CREAT | O_EXCL, 0666);
	output->is_unused = output->fd >= 0;
	if (output->fd < 0 && errno == EEXIST)
		output->fd = open(path, flags);
	if (output->fd < 0)
		return fail("cannot write %s: %m; give another path", path);
	output->path = path;
	return 0;
}

int output_begin(struct output *output)
{
	struct stat status;

	output->name = output->path ?: "the output";
	output->is_unused = false;
	if (!output->path)
		output->fd = STDOUT_FILENO;
	else if (fstat(output->fd, &status) ||
		 (S_ISREG(status.st_mode) && ftruncate(output->fd, 0)))
		return fail("cannot write %s: %m", output->name);
	return 0;
}

int output_end(struct output *output, int err)
{
	/* A network file system reports a full disk only now. */
	if (output->path && close(output->fd) && !err)
		err = fail("cannot write %s: %m", output->name);
	output->path = NULL;
	return err;
}

void output_free(struct output *output)
{
	if (output->is_unused)
		unlink(output->path);
	if (output->path)
		close(output->fd);
	memset(output, 0, sizeof(*output));
}
