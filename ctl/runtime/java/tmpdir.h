/* SPDX-License-Identifier: GPL-2.0 */
/* The files in a JVM's /tmp, through which it is reached. */
#ifndef STKCTL_RUNTIME_JAVA_TMPDIR_H
#define STKCTL_RUNTIME_JAVA_TMPDIR_H

#include "runtime/java/jvm.h"

/*
 * Makes the JVM's /tmp the working directory, which the other functions rely
 * on, and takes on its user and group. For a child process only.
 */
int tmpdir_enter(const struct jvm *jvm);

/* Sets @sock to a non-blocking connection, or to -1 if nothing listens. */
int tmpdir_connect(const struct jvm *jvm, int *sock);

/*
 * The trigger is the file that makes SIGQUIT mean "listen". @created is false
 * if it was there already, and so is another tool's to remove.
 */
int tmpdir_add_trigger(const struct jvm *jvm, bool *created);
void tmpdir_remove_trigger(const struct jvm *jvm);

/* Whether the JVM's counters say that it will never listen. */
bool tmpdir_attach_is_disabled(const struct jvm *jvm);

#endif /* STKCTL_RUNTIME_JAVA_TMPDIR_H */
