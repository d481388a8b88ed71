// SPDX-License-Identifier: GPL-2.0
/* Loads an ELF file by its path, with no record of it. */
#include <fcntl.h>

#include "object.h"
#include "util/file.h"

bool load_object(struct object *object, const char *path)
{
	static const struct search_path search;

	*object = (struct object){ .search = &search,
				   .path = strdup(path),
				   .fd = open(path, O_RDONLY) };
	return file_version(object->fd, &object->size, &object->changed) &&
	       object_load(object);
}
