// SPDX-License-Identifier: GPL-2.0
/* list: the targets that can be traced, in the form that the other commands take. */
#include "cli/options.h"
#include "target/hook.h"
#include "print/print.h"

static const struct opt options[] = {
	OPT_FLAG('r', "regexp", "PATTERN is a regular expression"),
	OPT_FLAG(0, "debug", "Say how each is hooked, or why not"),
	OPT_FLAG(0, "vars", "Show the variables of a function or a line"),
	OPT_SYSROOT,
	OPT_JSON,
	OPT_REDIRECT,
	OPT_LETTER('p', "pid"),
	{}
};

static int compare_names(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return strcmp(a->name, b->name)					      ?:
		       strcmp(record_module(a->name), record_module(b->name)) ?:
		       compare_u64(a->offset, b->offset);
}

static const char *kind_of(const struct target *target)
{
	if (target->is_app_event)
		return "application";
	if (target->is_counter)
		return *target->pattern == 't' ? "tracepoint" : "counter";
	if (target->file)
		return target->is_usdt ? "usdt" : "user";
	return "function";
}

static void print_matches(struct printer *out, struct target *target)
{
	struct buf __free(buf) label = {}, last = {};
	const struct match *match;

	buf_sort(&target->matches, sizeof(*match), compare_names);
	buf_for_each(match, &target->matches) {
		const char *module = record_module(match->name);

		label.size = 0;
		target_label(target, match, &label);
		if (target->module)
			buf_printf(&label, ":mod:%s", module);
		if (!hook_covers(match) ||
		    !strcmp(buf_str(&label), buf_str(&last)))
			continue;
		last.size = 0;
		buf_add(&last, label.data, label.size);

		json_begin(out, "target");
		print_string(out, "target", buf_str(&label), 0);
		json_string(out, "kind", kind_of(target));
		if (*module)
			json_string(out, "module", module);
		print_text(out, "\n");
		json_end(out);
	}
}

/* Only the module knows what it can hook, so ask it in an unstarted capture. */
static int list(struct job *job, struct printer *out, const char *pattern)
{
	struct capture capture = { .fd = -1 };
	int err = job_add_target(job, pattern, STK_HOOK_ENTRY, TARGET_LISTED);

	job->spec.sink = STK_SINK_TABLE;
	job->spec.buffer_size = STK_MIN_BUFFER;
	if (!err && !job->nl.socket)
		err = job_connect(job);
	if (!err)
		err = capture_open(&capture, &job->nl, &job->info, &job->spec);
	if (!err)
		err = job_hook(job, &capture);
	capture_close(&capture);
	if (!err)
		print_matches(out, (void *)(job->targets.data		   ?:
						    job->user_targets.data ?:
						    job->counters.data));
	job_forget_targets(job);
	return err;
}

/* A kind that this machine has none of is no error. Those in user space need a file. */
static int list_all(struct job *job, struct printer *out)
{
	static const char *const patterns[] = { "*", "t:*", "sw:*", "hw:*",
						"e:*" };
	int err = job_connect(job);
	bool any = false;
	size_t i;

	settings_set(&job->settings, "regexp", "");
	for (i = 0; !err && i < ARRAY_SIZE(patterns); i++) {
		if (!list(job, out, patterns[i]))
			any = true;
		else if (job_has(job, "debug"))
			notice("%s", error_message());
	}
	if (err)
		return err;
	return any ? 0 : ERR_FAILED;
}

static int run(struct job *job)
{
	struct printer out = { .format = job_has(job, "format") ? FORMAT_JSON :
								  FORMAT_TEXT,
			       .is_held = true };
	int err = job_count_operands(job);

	if (job_has(job, "vars"))
		err = job_list_variables(job, &out);
	else if (!err)
		err = job->nr_operands ? list(job, &out, job->operands[0]) :
					 list_all(job, &out);
	if (!err)
		err = job_redirect(job);
	if (!err)
		err = print_flush(&out);
	buf_free(&out.buf);
	return err;
}

const struct command list_command = {
	.name = "list",
	.summary = "List what can be traced",
	.operands = "[PATTERN]",
	.examples =
		"  stkctl list                      functions, tracepoints, counters and events\n"
		"  stkctl list 'tcp_*'              by wildcard\n"
		"  stkctl list '*:mod:ext4'         those of one module\n"
		"  stkctl list 't:sched:*'          tracepoints\n"
		"  stkctl list 'c:str*'             in a library\n"
		"  stkctl list --vars udp_sendmsg   what --arg can name there\n"
		"  stkctl list -r '.*_(read|write)$'\n",
	.options = { options, filter_options },
	.counts_operands = true,
	.run = run,
};
