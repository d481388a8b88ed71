/* SPDX-License-Identifier: GPL-2.0 */
/* Gives musl, and the headers of Linux 3.10 and glibc 2.17, what the thin build misses there. */
#ifndef STKCTL_UTIL_COMPAT_H
#define STKCTL_UTIL_COMPAT_H

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>

/* musl has only POSIX's basename(), which writes to its argument. */
#ifndef __GLIBC__
static inline char *gnu_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return (char *)(slash ? slash + 1 : path);
}

#define basename gnu_basename
#endif

#ifndef O_TMPFILE
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif

#ifndef CGROUP2_SUPER_MAGIC
#define CGROUP2_SUPER_MAGIC 0x63677270
#endif

#endif /* STKCTL_UTIL_COMPAT_H */
