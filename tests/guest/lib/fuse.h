/* SPDX-License-Identifier: GPL-2.0 */
/* A FUSE server with one file, which can be made to stall. */
#ifndef GUEST_FUSE_H
#define GUEST_FUSE_H

#include "base.h"

struct fuse_server {
	pid_t pid;
	/* While this is set, it takes requests and answers none. No signal ends that wait. */
	volatile bool stalls;
	volatile int opens, flushes, unanswered;
};

/*
 * Mounts a directory in which every name is the file @source. That is in a new mount
 * namespace, which the caller enters. Returns NULL if the kernel has no FUSE.
 */
struct fuse_server *fuse_mount(const char *directory, const char *source,
			       const char *options);

#endif /* GUEST_FUSE_H */
