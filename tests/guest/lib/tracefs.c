// SPDX-License-Identifier: GPL-2.0
/* The kernel's own tracers, as a second opinion and as a witness. */
#include <ctype.h>

#include "run.h"
#include "system.h"
#include "text.h"
#include "tracefs.h"

#define EVENT_SWITCH TRACEFS "events/kprobes/witness/enable"
#define UPROBES_SWITCH TRACEFS "events/uprobes/enable"

void reset_tracefs(void)
{
	static const char *const lists[] = {
		"kprobe_events",      "uprobe_events",	"set_ftrace_filter",
		"set_ftrace_notrace", "set_ftrace_pid", "set_graph_function"
	};

	if (!exists(TRACEFS "current_tracer"))
		return;
	write_file(TRACEFS "current_tracer", "nop");
	try_write(EVENT_SWITCH, "0");
	try_write(UPROBES_SWITCH, "0");
	for (int i = 0; i < COUNT_OF(lists); i++)
		try_write(format(TRACEFS "%s", lists[i]), "");
}

bool has_kprobe_events(void)
{
	return exists(TRACEFS "kprobe_events");
}

void start_kprobe_event(const char *function)
{
	reset_tracefs();
	write_file(TRACEFS "kprobe_events", format("p:witness %s", function));
	write_file(EVENT_SWITCH, "1");
}

long stop_kprobe_event(void)
{
	char *profile = read_file(TRACEFS "kprobe_profile");

	reset_tracefs();
	return atol(extract(profile, "witness +([0-9]+)"));
}

bool has_uprobe_events(void)
{
	return exists(TRACEFS "uprobe_events");
}

void start_uretprobe_event(const char *path, const char *function)
{
	char *offset =
		extract(stkctl("list --debug %s:%s", path, function)->err,
			format("hooked %s at (0x[0-9a-f]+)", function));

	succeed(spawn("echo r:%s %s:%s >>" TRACEFS "uprobe_events", function,
		      path, offset));
	write_file(UPROBES_SWITCH, "1");
}

bool has_function_graph(void)
{
	return strstr(read_file(TRACEFS "available_tracers"), "function_graph");
}

void start_function_graph(const char *root, const char *filter,
			  const char *notrace)
{
	reset_tracefs();
	/* A debug kernel makes several times as many calls. */
	write_file(TRACEFS "buffer_size_kb", "4096");
	write_file(TRACEFS "set_ftrace_filter", filter);
	write_file(TRACEFS "set_ftrace_notrace", notrace);
	write_file(TRACEFS "set_graph_function", root);
	write_file(TRACEFS "set_ftrace_pid", format("%d", getpid()));
	write_file(TRACEFS "current_tracer", "function_graph");
	write_file(TRACEFS "tracing_on", "1");
}

char *stop_function_graph(void)
{
	char *trace = read_file(TRACEFS "trace");

	reset_tracefs();
	return trace;
}

char *tracefs_settings(void)
{
	static const char *const files[] = {
		"current_tracer",     "tracing_on",	"trace_options",
		"set_event",	      "kprobe_events",	"set_ftrace_filter",
		"set_ftrace_notrace", "set_ftrace_pid", "set_graph_function",
		"buffer_size_kb",     "trace_clock",	"max_graph_depth",
	};
	char *all = strdup("");

	for (int i = 0; i < COUNT_OF(files); i++)
		all = format("%s%s: %s\n", all, files[i],
			     read_file(format(TRACEFS "%s", files[i])));
	return all;
}

int hooked_functions(int limit)
{
	FILE *list = fopen(TRACEFS "enabled_functions", "re");
	char line[1024];
	int n = 0;

	if (!list)
		die("enabled_functions: %s", strerror(errno));
	while (n < limit && fgets(line, sizeof(line), list))
		n += !isspace(line[0]);
	fclose(list);
	return n;
}

int count_kprobes(const char *function)
{
	return count_of(read_file(DEBUGFS "kprobes/list"),
			format(" %s+", function));
}

char *armed_hooks(void)
{
	const char *kprobes = DEBUGFS "kprobes/list";
	int references = module_references("stk");

	/* A kprobe that was optimized stays listed until a worker frees it. */
	WAIT_UNTIL(references || !strstr(read_file(kprobes), "[DISABLED]"));
	return format("%d references\n%s%s", references,
		      read_file(TRACEFS "enabled_functions"),
		      read_file(kprobes));
}
