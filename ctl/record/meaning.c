// SPDX-License-Identifier: GPL-2.0
/* What the values of a stream mean, in words. */
#include "record/meaning.h"

/* The first row that fits counts. */
static const struct row {
	const char *command;
	const char *mode;
	const char *option;
	struct meaning meaning;
} rows[] = {
	{ "stackcount", "", NULL, { "Callers", "calls", 1 } },
	{ "funcgraph", "", NULL, { "Time in calls", "nanoseconds", 1 } },
	{ "trace", "", NULL, { "Events", "events", 1 } },
	{ "tasks", "", NULL, { "Tasks", "threads", 1 } },
	{ "pstack", "", NULL, { "Threads", "threads", 1 } },
	{ "watch", "", NULL, { "Before the firing", "samples", 1 } },
	{ "top", "", "event", { "Events", "events", 1 } },
	{ "top", "", NULL, { "On-CPU profile", "samples", 1 } },
	{ "sched",
	  "latency",
	  NULL,
	  { "Time waiting for a CPU", "microseconds", NSEC_PER_USEC } },
	{ "sched", "switches", NULL, { "Switches", "switches", 1 } },
	{ "lock",
	  "",
	  NULL,
	  { "Time waiting for locks", "microseconds", NSEC_PER_USEC } },
	{ "kmem", "", NULL, { "Kernel memory still allocated", "bytes", 1 } },
	{ "profile", "on-cpu", "event", { "Events", "events", 1 } },
	{ "profile", "on-cpu", NULL, { "On-CPU profile", "samples", 1 } },
	{ "profile",
	  "off-cpu",
	  NULL,
	  { "Time asleep", "microseconds", NSEC_PER_USEC } },
	{ "profile",
	  "wall",
	  NULL,
	  { "Wall-clock time", "microseconds", NSEC_PER_USEC } },
	{ "profile", "memory", "allocated", { "Memory asked for", "bytes", 1 } },
	{ "profile", "memory", NULL, { "Memory still allocated", "bytes", 1 } },
};

const struct meaning *meaning_of(const struct settings *settings)
{
	static const struct meaning unknown = { "Events", "events", 1 };
	const struct row *row;

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		if (!strcmp(row->command, settings_get(settings, "command")) &&
		    !strcmp(row->mode, settings_get(settings, "mode")) &&
		    (!row->option || settings_has(settings, row->option)))
			return &row->meaning;
	}
	return &unknown;
}

const char *phase_name(enum phase phase)
{
	static const char *const names[] = {
		[PHASE_RUNNING] = "running",
		[PHASE_WAITING] = "waiting for a CPU",
		[PHASE_ASLEEP] = "asleep",
	};

	return names[phase];
}
