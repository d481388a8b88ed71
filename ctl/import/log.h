/* SPDX-License-Identifier: GPL-2.0 */
/* A line of the kernel's log, as dmesg, syslog or the journal show it. */
#ifndef STKCTL_IMPORT_LOG_H
#define STKCTL_IMPORT_LOG_H

#include "util/util.h"

/*
 * Returns the kernel's own text. Sets @caller to a number for the thread or CPU
 * that printed it, or to 0 if the line does not say.
 */
char *log_message(char *line, u64 *caller);

/* Finds the next "[   12.345678]", with which printk begins a message; or NULL. */
char *log_find_stamp(const char *text);

#endif /* STKCTL_IMPORT_LOG_H */
