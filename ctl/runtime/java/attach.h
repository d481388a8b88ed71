/* SPDX-License-Identifier: GPL-2.0 */
/* The client's side of HotSpot's attach protocol. */
#ifndef STKCTL_RUNTIME_JAVA_ATTACH_H
#define STKCTL_RUNTIME_JAVA_ATTACH_H

#include "runtime/java/jvm.h"
#include "util/buf.h"

struct attach {
	struct jvm *jvm;
	bool locks; /* also list those of java.util.concurrent */
	/* Why there is no answer yet: a literal, set before each wait. */
	const char *volatile delay;
};

/*
 * Fills @dump with the JVM's thread dump. For a child process only: it changes
 * the credentials, and may wait until a signal ends the process. No signal but
 * SIGKILL does so before the trigger file is removed.
 */
int attach_thread_dump(struct attach *attach, struct buf *dump);

#endif /* STKCTL_RUNTIME_JAVA_ATTACH_H */
