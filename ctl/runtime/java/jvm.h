/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of a process that may be a JVM. */
#ifndef STKCTL_RUNTIME_JAVA_JVM_H
#define STKCTL_RUNTIME_JAVA_JVM_H

#include <sys/types.h>

#include "util/error.h"

struct jvm {
	int proc; /* /proc/PID, which a later owner of the id does not inherit */
	pid_t pid;
	pid_t inner_pid; /* in its own namespace, as in the names of its files */
	uid_t uid; /* effective, as is @gid */
	gid_t gid;

	/* From jvm_read_maps(). */
	bool has_launcher;
	bool has_libjvm;
	bool is_openj9;
	char counters[320]; /* its hsperfdata file, below its /tmp; or "" */
};

/* Its threads, at one moment. */
struct jvm_threads {
	unsigned int alive;
	unsigned int stopped; /* by a signal or by a tracer */
	pid_t tracer;
	bool has_dispatcher; /* which acts on SIGQUIT */
	bool has_listener; /* which serves the socket */
	bool catches_quit;
	bool takes_quit; /* at once, whichever thread the kernel picks */
};

/* @pid may be any of its threads. Never blocks. */
int jvm_open(struct jvm *jvm, pid_t pid);
void jvm_close(struct jvm *jvm);

/* Blocks for as long as the process's mmap lock is held. */
int jvm_read_maps(struct jvm *jvm);

/* Fails if the process has ended. */
int jvm_read_threads(const struct jvm *jvm, struct jvm_threads *threads);

#endif /* STKCTL_RUNTIME_JAVA_JVM_H */
