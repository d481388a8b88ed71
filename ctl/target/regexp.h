/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps from regcomp() and regexec() what would take them all time or memory. */
#ifndef STKCTL_TARGET_REGEXP_H
#define STKCTL_TARGET_REGEXP_H

/* Returns what is too much in the extended @pattern, with the cure; or NULL. */
const char *regexp_refusal(const char *pattern);

#endif /* STKCTL_TARGET_REGEXP_H */
