// SPDX-License-Identifier: GPL-2.0
/* gostack: every goroutine of a running Go program. */
#include "cli/options.h"
#include "view/goroutines/view.h"

static const struct opt options[] = {
	OPT_FLAG(0, "group", "Print each distinct stack once"),
	OPT_FLAG(0, "system", "Show the runtime's frames and goroutines too"),
	OPT_JSON,
	{}
};

static int print_dump(const struct job *job, struct go_runtime *runtime,
		      const struct go_dump *dump)
{
	bool json = !strcmp(settings_get(&job->settings, "format"), "json");
	struct go_view __free(go_view) view = {
		.runtime = runtime,
		.dump = dump,
		.shows_system = job_has(job, "system"),
		.groups = job_has(job, "group"),
		.out.format = json ? FORMAT_JSON : FORMAT_TEXT,
	};
	int err = go_view_print(&view);

	if (!err && (view.nr_cut || view.nr_unavailable || dump->nr_unreadable))
		notice("%zu goroutines; stacks: %zu cut, %zu unavailable",
		       view.nr_goroutines + dump->nr_unreadable, view.nr_cut,
		       view.nr_unavailable + dump->nr_unreadable);
	return err;
}

/* Takes all of the dump before printing any, so slow output cannot smear it. */
static int dump_process(const struct job *job, struct process *process)
{
	struct go_runtime runtime = {};
	struct go_dump dump = {};
	int err = go_runtime_open(&runtime, process);

	if (!err)
		err = go_dump_take(&dump, &runtime);
	if (err)
		err = fail("cannot read the goroutines of process %u: %s",
			   process->pid, error_message());
	else
		err = print_dump(job, &runtime, &dump);
	go_dump_free(&dump);
	go_runtime_close(&runtime);
	return err;
}

static int run(struct job *job)
{
	struct process process;
	u32 pid;
	int err = job_pid_operand(job, &pid);

	if (err)
		return err;
	err = job_connect(job);
	if (err)
		return err;
	err = process_open(&process, &job->nl, &job->info, pid);
	if (!err)
		err = dump_process(job, &process);
	process_close(&process);
	return err;
}

const struct command gostack_command = {
	.name = "gostack",
	.summary = "Print every goroutine of a Go program, without stopping it",
	.operands = "PID",
	.examples =
		"  stkctl gostack 1234             as the program's own dump would\n"
		"  stkctl gostack --group 1234     find a leak: the largest group is first\n"
		"  stkctl gostack --system 1234    with the runtime's own frames\n",
	.options = { options },
	.run = run,
};
