// SPDX-License-Identifier: GPL-2.0
/* Opens a file early, and empties it late. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/output.h"

int output_open(struct output *output, const char *path)
{
	if (!strcmp(path, "-"))
		return 0;
	output->fd = file_open_output(path, 0666, &output->is_unused);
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
