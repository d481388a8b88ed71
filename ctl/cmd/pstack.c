// SPDX-License-Identifier: GPL-2.0
/* pstack: the native stack of each thread of a process, without stopping it. */
#include "cli/options.h"

static const struct opt options[] = {
	OPT_FLAG(0, "kernel", "Put the kernel's frames above the user's"),
	OPT_FLAG(0, "group", "Print each distinct stack once"),
	{}
};

int job_pstack(struct job *job, u32 pid)
{
	int err;

	buf_add(&job->spec.filter.pids, &pid, sizeof(pid));
	settings_set(&job->settings, "command", pstack_command.name);
	settings_set(&job->settings, "user", "1");
	settings_set_number(&job->settings, "pid", pid);
	err = job_connect(job);
	if (err)
		return err;
	return job_dump(job);
}

static int run(struct job *job)
{
	u32 pid = 0;
	int err = job_pid_operand(job, &pid);

	if (err)
		return err;
	return job_pstack(job, pid);
}

const struct command pstack_command = {
	.name = "pstack",
	.summary =
		"Print the stack of each thread of a process, without stopping it",
	.operands = "PID",
	.examples =
		"  stkctl pstack 4711                   as gstack prints it\n"
		"  stkctl pstack --kernel 4711          down into the kernel\n"
		"  stkctl pstack --group --lines 4711   each stack once, with source lines\n",
	.options = { options, output_options, user_options },
	.has_symlink = true,
	.run = run,
};
