/* SPDX-License-Identifier: GPL-2.0 */
/* The options that mean the same in several commands. */
#ifndef STKCTL_CMD_OPTIONS_H
#define STKCTL_CMD_OPTIONS_H

#include "cmd/command.h"

/* For all that reads from the kernel. */
extern const struct opt filter_options[];
extern const struct opt output_options[];

#define OPT_FLAME                                                  \
	{ 0, "flame", "FILE", "Draw a flame graph: .svg or .html", \
	  opt_set_flame }

/* For commands that show user stacks. */
extern const struct opt user_options[];

#define OPT_LINES OPT_FLAG(0, "lines", "Show source lines and inlined calls")
#define OPT_SYSROOT                                                     \
	{ 0, "sysroot", "DIR", "Look here for programs and debug info", \
	  opt_set_sysroot }

#define OPT_FILTER \
	{ 0, "filter", "EXPR", "Only events where this holds", opt_set_filter }

#define OPT_ARG \
	{ 0, "arg", "EXPR", "Show this value; may repeat", opt_add_argument }

/* For commands that add up stacks. */
#define OPT_STACKS                                                          \
	OPT_FLAG('K', "kernel-stacks-only", "Show kernel stacks only"),     \
		OPT_FLAG('U', "user-stacks-only", "Show user stacks only"), \
		OPT_FLAG('d', "delimited",                                  \
			 "Mark where the kernel's frames end"),             \
		OPT_FLAG('s', "offset", "Show offsets in functions"),       \
		OPT_FLAG('v', "verbose", "Show addresses"),                 \
		OPT_FLAG(0, "plain-unwind",                                 \
			 "Use only the kernel's own, slower unwinder")

/* For commands that arm hooks and run for a time. */
extern const struct opt capture_options[];

/* For struct opt's @set. The first takes a value, or else the option's name. */
int opt_set_format(struct job *job, const struct opt *opt, const char *value);
int opt_set_sysroot(struct job *job, const struct opt *opt, const char *value);
int opt_set_flame(struct job *job, const struct opt *opt, const char *value);
int opt_set_duration(struct job *job, const struct opt *opt, const char *value);
int opt_set_buffer(struct job *job, const struct opt *opt, const char *value);
int opt_set_frequency(struct job *job, const struct opt *opt,
		      const char *value);

int opt_add_argument(struct job *job, const struct opt *opt, const char *value);
int opt_set_filter(struct job *job, const struct opt *opt, const char *value);

/* Sets *@test, which is in the job's recipe, and checks its syntax. */
int opt_test(struct job *job, const struct opt *opt, const char *value,
	     const char **test);

/* Reads a TIME above 0, and keeps it in the settings too, as nanoseconds. */
int opt_time(struct job *job, const struct opt *opt, const char *value,
	     u64 *ns);

#endif /* STKCTL_CMD_OPTIONS_H */
