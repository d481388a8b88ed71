// SPDX-License-Identifier: GPL-2.0
/* list: the functions and probes that can be traced. */
#include "cmd/options.h"
#include "kernel/hook.h"
#include "view/print.h"

static const struct opt options[] = {
	OPT_FLAG('r', "regexp", "PATTERN is a regular expression"),
	OPT_FLAG(0, "debug", "Say how each is hooked, or why not"),
	OPT_FLAG(0, "vars", "Show the variables of a function or a line"),
	OPT_SYSROOT,
	{}
};

static int compare_names(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return strcmp(a->name, b->name) ?:
		       strcmp(record_module(a->name), record_module(b->name));
}

static int print_matches(struct target *target)
{
	const struct match *match, *last = NULL;
	struct printer out = {};
	int err;

	buf_sort(&target->matches, sizeof(*match), compare_names);
	buf_for_each(match, &target->matches) {
		if (!hook_covers(match))
			continue;
		if (last && !(target->module ? compare_names(last, match) :
					       strcmp(last->name, match->name)))
			continue;
		last = match;
		if (target->file) {
			print_text(&out, target->is_usdt ? "u:" : "");
			print_string(&out, NULL, target->file, 0);
			print_text(&out, ":");
		}
		print_string(&out, NULL, match->name, 0);
		if (target->module) {
			print_text(&out, ":mod:");
			print_string(&out, NULL, record_module(match->name), 0);
		}
		print_text(&out, "\n");
		print_spill(&out);
	}
	err = print_flush(&out);
	buf_free(&out.buf);
	return err;
}

/* Only the module knows what it can hook, so ask it in an unstarted capture. */
static int try_hooks(struct job *job)
{
	struct capture capture;
	int err;

	job->spec.sink = STK_SINK_TABLE;
	job->spec.buffer_size = STK_MIN_BUFFER;
	err = capture_open(&capture, &job->nl, &job->info, &job->spec) ?:
		      job_hook(job, &capture);
	capture_close(&capture);
	return err;
}

static int run(struct job *job)
{
	const char *pattern = job_has(job, "regexp") ? ".*" : "*";
	int err = job_expect_operands(job, 0, 1);

	if (job_has(job, "vars"))
		return job_list_variables(job);
	if (job->nr_operands)
		pattern = job->operands[0];
	err = err   ?:
		      job_add_target(job, pattern, STK_HOOK_ENTRY,
				     TARGET_FUNCTION);
	err = err ?: job_connect(job) ?: try_hooks(job);
	return err   ?:
		       print_matches((void *)(job->targets.data		     ?:
						      job->user_targets.data ?:
						      job->counters.data));
}

const struct command list_command = {
	.name = "list",
	.summary = "List what can be traced",
	.operands = "[PATTERN]",
	.examples =
		"  stkctl list 'tcp_*'              by wildcard\n"
		"  stkctl list '*:mod:ext4'         those of one module\n"
		"  stkctl list --vars udp_sendmsg   what --arg can name there\n"
		"  stkctl list -r '.*_(read|write)$'\n",
	.options = { options },
	.run = run,
};
