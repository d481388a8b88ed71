// SPDX-License-Identifier: GPL-2.0
/* kmem: who allocates the kernel's memory, and what is still allocated. */
#include <sys/utsname.h>

#include "cli/options.h"
#include "target/hook.h"

static const struct opt options[] = {
	OPT_FLAG(0, "caller", "A table by call site; the default"),
	OPT_FLAG(0, "alloc", "A table by address"),
	OPT_FLAG(0, "stack", "Keep whole stacks apart, and show them"),
	OPT_SORT("Such as hits, frag or live-bytes"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_USUAL_LETTERS,
	{}
};

/* The allocator's functions that have no tracepoint. */
static int add_hooks(struct job *job)
{
	static const char *const allocate[] = { "kmem_cache_alloc_bulk",
						"kmem_cache_alloc_bulk_noprof",
						NULL };
	static const char *const free_now[] = { "kmem_cache_free_bulk", NULL };
	static const char *const free_later[] = { "kvfree_call_rcu",
						  "kfree_call_rcu", NULL };
	static const char *const free_one[] = { "kmem_cache_free", NULL };
	int err = job_add_optional(job, allocate, STK_HOOK_ALLOC_BULK);
	struct utsname names = {};

	/* Its tracepoint came after the free, when another could have the block already. */
	uname(&names);
	if (!err && strverscmp(names.release, "5.16") < 0)
		err = job_add_optional(job, free_one, STK_HOOK_FREE);
	if (err)
		return err;
	err = job_add_optional(job, free_now, STK_HOOK_FREE_BULK);
	if (err)
		return err;
	return job_add_optional(job, free_later, STK_HOOK_FREE_RCU);
}

static int check_hooks(struct job *job)
{
	bool sees_all = info_has(&job->info, STK_FEATURE_RETURN);
	const struct target *target;
	const struct match *match;

	buf_for_each(target, &job->targets) {
		buf_for_each(match, &target->matches)
			sees_all &= hook_covers(match);
	}
	if (sees_all)
		return 0;
	settings_set(&job->settings, "no-bulk", "1");
	job_note(
		job,
		"blocks that are allocated or freed in bulk are missed, so some may seem to be still allocated; that takes CONFIG_KPROBES");
	return 0;
}

static int run(struct job *job)
{
	int err = job_count_operands(job);

	if (job_has(job, "alloc") && job_folds(job))
		return fail_usage(
			"stacks have no place for addresses; leave out --alloc");
	settings_set(&job->settings, "command", job->command->name);
	if (err)
		return err;
	settings_set(&job->settings, "targets", "the kernel's allocations");
	job->spec.sink = STK_SINK_TABLE;
	job->spec.span = STK_A_SLAB;
	job->spec.span_flags = job_has(job, "alloc") ? STK_SLAB_ADDRESS : 0;
	job->spec.filter.not_self = true;
	if (job_has(job, "stack") || job_folds(job))
		job->spec.collect =
			STK_COLLECT_KSTACK |
			(job->output || job_folds(job) ? STK_COLLECT_COMM : 0);
	return job_capture(job);
}

const struct command kmem_command = {
	.name = "kmem",
	.summary = "Show who allocates the kernel's memory, and what is left",
	.operands = "",
	.examples =
		"  stkctl kmem -D 10                      by call site\n"
		"  stkctl kmem --sort live-bytes -- ./test\n"
		"  stkctl kmem -D 60 --flame left.svg     what is still allocated, by stack\n",
	.options = { options, filter_options, output_options, capture_options },
	.counts_operands = true,
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
	.connected = add_hooks,
	.hooked = check_hooks,
};
