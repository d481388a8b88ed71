/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads files that a server provides, as with NFS or FUSE, and does not hang if it stalls.
 *
 * These return a file to read from, or -1 with errno set. For a remote file that is a
 * copy with the same size and time, which is blank outside the range that was asked for.
 */
#ifndef STKCTL_UTIL_REMOTE_H
#define STKCTL_UTIL_REMOTE_H

#include "util/util.h"

#define REMOTE_ALL UINT64_MAX

/* @fd is a local file, which is duplicated, or the O_PATH of a remote one. */
int remote_dup(int fd, u64 from, u64 size);

/* As file_open_regular(), for a @path under the root of process @pid, or ours if that is 0. */
int remote_open(u32 pid, const char *path);
/* The same for what follows @from. It refuses a link, which could show another's file. */
int remote_open_own(u32 pid, const char *path, u64 from);

/* The id of a remote mount that @path leads through, or 0. */
int remote_mount_of(u32 pid, const char *path);

/* Why one of these has failed, with the cure. */
const char *remote_strerror(int code);

#endif /* STKCTL_UTIL_REMOTE_H */
