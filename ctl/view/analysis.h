/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the records of a command mean, and which views they have. A stream names its command in
 * its settings; all that depends on that name is in the command's descriptor.
 */
#ifndef STKCTL_VIEW_ANALYSIS_H
#define STKCTL_VIEW_ANALYSIS_H

#include "record/meaning.h"
#include "view/commands.h"

#define MAX_ANALYSIS_VIEWS 3
#define MAX_ANALYSIS_MODES 6

struct analysis_view {
	const struct view_ops *ops;
	const char *option; /* that the stream must have; or NULL */
};

struct analysis_mode {
	struct meaning meaning;
	const char *name; /* the setting "mode"; NULL for a stream without */
	const char *option; /* that the stream must have; or NULL */
	/* As in struct analysis, but for any stream whose mode has this name. */
	const struct column *columns;
	bool sums_cpus;
};

/* Only a view is required. */
struct analysis {
	/* In each, the first that fits counts. If no mode fits, the values are events. */
	struct analysis_view views[MAX_ANALYSIS_VIEWS];
	struct analysis_mode modes[MAX_ANALYSIS_MODES];
	/* An option that changes what events mean, and so prevents a merge. */
	const char *merge_option;
	/* If set, the kernel's frames are shown only with this option. */
	const char *kernel_option;
	const struct column *columns; /* that --sort chooses from; or NULL */
	bool sums_cpus; /* so --cpu cannot filter a recording */
	bool has_trees; /* its events are calls within calls */
	bool has_only_counts; /* and no stacks to break down or fold */
	bool has_firings; /* all views but its first show only the samples */
	bool shows_unit; /* beside the value of each stack */
	bool names_files; /* a folded frame without a symbol is named for its file */
	bool hides_zero; /* a folded stack whose value rounds to 0 is left out */
};

#define ANALYSIS_SYMBOL(name) name##_analysis
extern const struct analysis ANALYSES(ANALYSIS_SYMBOL);

/* Never NULL: a command that this stkctl does not know gets an empty descriptor. */
const struct analysis *analysis_of(const struct settings *settings);

/* The rest tell about a stream that has these @settings. */
const struct meaning *meaning_of(const struct settings *settings);
/* NULL if the command is unknown. */
const struct view_ops *analysis_view(const struct settings *settings);
/* NULL if there is no table to sort. */
const struct column *analysis_columns(const struct settings *settings);
bool analysis_sums_cpus(const struct settings *settings);
bool analysis_hides_kernel(const struct settings *settings);

#endif /* STKCTL_VIEW_ANALYSIS_H */
