/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a capture of call trees: how deep, and with which children. */
#ifndef STKCTL_CLI_TREES_H
#define STKCTL_CLI_TREES_H

#include "cli/options.h"

/* For --max-depth, --slower-than, --include, --exclude and --step. */
int opt_set_depth(struct job *job, const struct opt *opt, const char *value);
int opt_set_slower(struct job *job, const struct opt *opt, const char *value);
int opt_add_include(struct job *job, const struct opt *opt, const char *value);
int opt_add_exclude(struct job *job, const struct opt *opt, const char *value);
int opt_add_step(struct job *job, const struct opt *opt, const char *value);

#define OPT_WHY OPT_FLAG(0, "why", "Only the calls that carried an error")

/* Once @job is connected, and has its root and its depth. */
int job_choose_children(struct job *job);

/* Names the children that have been found and can't be probed, each only once. */
int job_name_skipped(const struct job *job, struct capture *capture);

#endif /* STKCTL_CLI_TREES_H */
