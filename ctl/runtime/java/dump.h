/* SPDX-License-Identifier: GPL-2.0 */
/* A JVM's thread dump, or the reason that there is none, within a set time. */
#ifndef STKCTL_RUNTIME_JAVA_DUMP_H
#define STKCTL_RUNTIME_JAVA_DUMP_H

#include "runtime/java/jvm.h"
#include "util/buf.h"

/*
 * Adds the dump to @dump, as the JVM wrote it. An error's message calls the
 * process "it". Returns at most a second after @timeout, in nanoseconds.
 */
int java_dump_threads(struct jvm *jvm, bool locks, u64 timeout,
		      struct buf *dump);

#endif /* STKCTL_RUNTIME_JAVA_DUMP_H */
