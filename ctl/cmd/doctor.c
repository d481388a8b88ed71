// SPDX-License-Identifier: GPL-2.0
/* doctor: what works on this kernel, and what the rest needs. */
#include <stdio.h>
#include <stk/version.h>

#include "cli/command.h"
#include "target/kallsyms.h"
#include "module/machine.h"
#include "util/file.h"

/* What to look for when the module cannot be asked. */
static const struct {
	const char *option;
	const char *use;
} kernel_options[] = {
	{ "CONFIG_MODULES", "loading stk.ko" },
	{ "CONFIG_KALLSYMS", "names of functions" },
	{ "CONFIG_DYNAMIC_FTRACE", "fast hooks, and finding children" },
	{ "CONFIG_KPROBES", "offsets, and functions without an ftrace site" },
	{ "CONFIG_KRETPROBES", "returns and funcgraph" },
};

static void say(const char *status, const char *subject, const char *detail)
{
	printf("%-4s  %s: %s\n", status, subject, detail);
}

static void say_result(int err, const char *subject, const char *good)
{
	say(err ? "no" : "ok", subject, err ? error_message() : good);
}

static void check_lockdown(void)
{
	switch (machine_lockdown()) {
	case LOCKDOWN_NONE:
		say("ok", "lockdown", "not seen");
		break;
	case LOCKDOWN_INTEGRITY:
		say("part", "lockdown",
		    "integrity; stk.ko must be signed with an enrolled key");
		break;
	case LOCKDOWN_CONFIDENTIALITY:
		say("no", "lockdown",
		    "confidentiality forbids tracing; boot with lockdown=integrity");
		break;
	}
}

static void check_symbols(void)
{
	if (access(KALLSYMS_PATH, F_OK) && !access("/proc/version", F_OK))
		say("part", "symbols",
		    "there is no " KALLSYMS_PATH
		    "; give --symbols the kernel's System.map or vmlinux");
	else
		say_result(kallsyms_check_addresses(KALLSYMS_PATH), "symbols",
			   KALLSYMS_PATH);
}

static void check_ftrace(void)
{
	char line[16];

	if (file_read_line("/proc/sys/kernel/ftrace_enabled", line,
			   sizeof(line)) &&
	    !strcmp(line, "0"))
		say("no", "ftrace",
		    "switched off; run 'sysctl kernel.ftrace_enabled=1'");
}

static bool config_has(FILE *config, const char *option)
{
	size_t length = strlen(option);
	char line[256];

	rewind(config);
	while (fgets(line, sizeof(line), config)) {
		if (!strncmp(line, option, length) &&
		    !strcmp(line + length, "=y\n"))
			return true;
	}
	return false;
}

static void check_config(const char *release)
{
	char path[256];
	FILE *config;
	size_t i;

	snprintf(path, sizeof(path), "/boot/config-%s", release);
	config = fopen(path, "re");
	if (!config) {
		say("part", "kernel options",
		    "not found in /boot; load stk.ko and run this as root to see them");
		return;
	}
	for (i = 0; i < ARRAY_SIZE(kernel_options); i++) {
		const char *option = kernel_options[i].option;

		if (config_has(config, option))
			say("ok", kernel_options[i].use, option);
		else
			printf("no    %s: needs %s\n", kernel_options[i].use,
			       option);
	}
	fclose(config);
}

static void list_features(const struct info *info)
{
	const struct feature *feature;

	if (strcmp(info->version, STK_VERSION))
		printf("part  module: stk.ko %s beside stkctl %s; build both from the same source\n",
		       info->version, STK_VERSION);
	else
		say("ok", "module", "stk.ko " STK_VERSION);

	buf_for_each(feature, &info->features) {
		if (!feature->method)
			printf("no    %s: needs %s\n", feature->name,
			       feature->needs ?: "another kernel");
		else if (feature->needs)
			printf("part  %s: %s; needs %s\n", feature->name,
			       feature->method, feature->needs);
		else
			say("ok", feature->name, feature->method);
	}
}

static int run(struct job *job)
{
	const struct settings *machine = &job->settings;
	int err;

	machine_describe(&job->settings);
	printf("ok    kernel: %s on %s\n", settings_get(machine, "release"),
	       settings_get(machine, "machine"));
	say_result(machine_is_admin() ? 0 : machine_explain_no_access(),
		   "privilege", "root");
	check_lockdown();
	check_symbols();
	check_ftrace();

	err = job_connect(job);
	if (err) {
		say_result(err, "module", NULL);
		check_config(settings_get(machine, "release"));
		return err;
	}
	list_features(&job->info);
	return 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Say what works on this kernel, and what the rest needs",
	.operands = "",
	.examples = "  stkctl doctor\n",
	.run = run,
};
