/* SPDX-License-Identifier: GPL-2.0 */
/* The options that mean the same in several commands. */
#ifndef STKCTL_CLI_OPTIONS_H
#define STKCTL_CLI_OPTIONS_H

#include "cli/command.h"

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

#define OPT_SYMBOLS                                                      \
	{ 0, "symbols", "FILE", "System.map or vmlinux, if no kallsyms", \
	  opt_set_symbols }

#define OPT_FILTER \
	{ 0, "filter", "EXPR", "Only events where this holds", opt_set_filter }

#define OPT_ARG \
	{ 0, "arg", "EXPR", "Show this value; may repeat", opt_add_argument }

#define OPT_BLACK_BOX            \
	OPT_FLAG(0, "black-box", \
		 "Keep only the newest, until the end or a crash")

#define OPT_USUAL_LETTERS                               \
	OPT_LETTER('p', "pid"), OPT_LETTER('c', "cpu"), \
		OPT_LETTER('D', "duration"), OPT_LETTER('f', "folded")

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

/* Other ways to show samples and events. job_choose_view() follows them. */
extern const struct opt breakdown_options[];
int job_choose_view(struct job *job, struct settings *settings);

/* Checks --sort against the table that a stream with these @settings has. */
int job_check_sort(const struct job *job, const struct settings *settings);

#define OPT_JSON { 0, "json", NULL, "Print JSON Lines", opt_set_format }
/* For job_redirect(). */
#define OPT_REDIRECT \
	{ 'o', "output", "FILE", "Write to this file", opt_set_output }
#define OPT_INTERVAL(help) { 'i', "interval", "TIME", help, opt_set_interval }
#define OPT_SORT(help) { 's', "sort", "COLUMN", help, opt_set_text }

/* For commands that arm hooks and run for a time. */
extern const struct opt capture_options[];

/* For struct opt's @set. The first takes a value, or else the option's name. */
int opt_set_format(struct job *job, const struct opt *opt, const char *value);
int opt_set_sysroot(struct job *job, const struct opt *opt, const char *value);
int opt_set_symbols(struct job *job, const struct opt *opt, const char *value);
int opt_set_flame(struct job *job, const struct opt *opt, const char *value);
int opt_set_duration(struct job *job, const struct opt *opt, const char *value);
int opt_set_interval(struct job *job, const struct opt *opt, const char *value);
int opt_set_output(struct job *job, const struct opt *opt, const char *value);
/* Only keeps it in the settings. */
int opt_set_text(struct job *job, const struct opt *opt, const char *value);
/* The same for one that may not repeat, and for a time. */
int opt_set_once(struct job *job, const struct opt *opt, const char *value);
int opt_set_time(struct job *job, const struct opt *opt, const char *value);
int opt_add_event(struct job *job, const struct opt *opt, const char *value);
int opt_set_buffer(struct job *job, const struct opt *opt, const char *value);
int opt_set_frequency(struct job *job, const struct opt *opt,
		      const char *value);

int opt_add_argument(struct job *job, const struct opt *opt, const char *value);
int opt_set_filter(struct job *job, const struct opt *opt, const char *value);

/* Sets *@test, which is in the job's probe_spec, and checks its syntax. */
int opt_test(struct job *job, const struct opt *opt, const char *value,
	     const char **test);

/* Reads a TIME above 0, and keeps it in the settings too, as nanoseconds. */
int opt_time(struct job *job, const struct opt *opt, const char *value,
	     u64 *ns);

#endif /* STKCTL_CLI_OPTIONS_H */
