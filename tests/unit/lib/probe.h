/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the module: stops a child at a spot, and runs operations there. */
#ifndef UNIT_PROBE_H
#define UNIT_PROBE_H

#include <sys/types.h>

#include "debuginfo/debug.h"

/* Starts a program for x86-64, stopped. @base is where it was loaded. */
pid_t probe_start(const char *path, u64 *base);

/* Runs it up to @spot, and prints @value as it is there. */
void probe_read(pid_t pid, const struct spot *spot, const struct value *value,
		struct buf *text);

void probe_end(pid_t pid);

#endif /* UNIT_PROBE_H */
