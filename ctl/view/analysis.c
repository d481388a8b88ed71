// SPDX-License-Identifier: GPL-2.0
/* Finds the descriptor of a stream's command, and the parts of it that fit the stream. */
#include "view/analysis.h"

#define ANALYSIS_ROW(name) { #name, &name##_analysis }

static const struct {
	const char *command;
	const struct analysis *analysis;
} analyses[] = { ANALYSES(ANALYSIS_ROW) };

const struct analysis *analysis_of(const struct settings *settings)
{
	const char *command = settings_get(settings, "command");
	static const struct analysis unknown;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(analyses); i++) {
		if (!strcmp(analyses[i].command, command))
			return analyses[i].analysis;
	}
	return &unknown;
}

static bool fits(const struct settings *settings, const char *option)
{
	return !option || settings_has(settings, option);
}

const struct meaning *meaning_of(const struct settings *settings)
{
	static const struct meaning unknown = { "Events", "events", 1 };
	const struct analysis_mode *modes = analysis_of(settings)->modes;
	size_t i;

	for (i = 0; i < MAX_ANALYSIS_MODES && modes[i].meaning.unit; i++) {
		if (settings_is(settings, "mode", modes[i].name ?: "") &&
		    fits(settings, modes[i].option))
			return &modes[i].meaning;
	}
	return &unknown;
}

const struct view_ops *analysis_view(const struct settings *settings)
{
	const struct analysis_view *views = analysis_of(settings)->views;
	size_t i;

	for (i = 0; i < MAX_ANALYSIS_VIEWS; i++) {
		if (fits(settings, views[i].option))
			return views[i].ops;
	}
	return NULL;
}

/* Goes by the name alone, whatever the command. Never NULL. */
static const struct analysis_mode *find_mode(const struct settings *settings)
{
	static const struct analysis_mode unknown;
	const char *name = settings_get(settings, "mode");
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(analyses); i++) {
		const struct analysis_mode *modes = analyses[i].analysis->modes;

		for (j = 0; j < MAX_ANALYSIS_MODES; j++) {
			if (modes[j].name && !strcmp(modes[j].name, name))
				return &modes[j];
		}
	}
	return &unknown;
}

const struct column *analysis_columns(const struct settings *settings)
{
	return analysis_of(settings)->columns ?: find_mode(settings)->columns;
}

bool analysis_sums_cpus(const struct settings *settings)
{
	return analysis_of(settings)->sums_cpus ||
	       find_mode(settings)->sums_cpus;
}

bool analysis_hides_kernel(const struct settings *settings)
{
	return !fits(settings, analysis_of(settings)->kernel_option);
}
