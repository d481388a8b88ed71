/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that go with a mapping. An int is an open file, or -1. */
#ifndef STKCTL_ELF_LOCATE_H
#define STKCTL_ELF_LOCATE_H

#include "elf/object.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

/* Where distributions put the file with @build_id, but for a suffix. The caller frees it. */
char *locate_build_id_path(const struct buf *build_id);

/* For a recording: a copy of the file that was mapped. Says so if there is none. */
int locate_object(const struct object *object);

/* For a loaded object. */
int locate_debug_file(const struct object *object);

/* What .gnu_debugaltlink names in the file @linking. */
int locate_common_file(const struct object *object, int linking,
		       const char *name, const struct buf *build_id);

/* Debug info from debuginfod, if the user named a server. The caller checks it. */
int locate_download(const struct buf *build_id);

#endif /* STKCTL_ELF_LOCATE_H */
