// SPDX-License-Identifier: GPL-2.0
/* Describes a capture of call trees: how deep, and with which children. */
#include "cli/trees.h"
#include "util/parse.h"

/* They run around an interrupt, while the kernel does not count it as one. */
static const char *const irq_edges[] = {
	"irq_enter",
	"irq_enter_rcu",
	"irq_exit",
	"irq_exit_rcu",
	"irqentry_exit_cond_resched",
	"raw_irqentry_exit_cond_resched",
	"dynamic_irqentry_exit_cond_resched",
	"preempt_schedule_irq",
	"__hrtimer_rearm_deferred",
	/* Before Linux 5.8, x86 has these around the ones above. */
	"smp_*_interrupt",
	"do_IRQ",
};

/* They only report a crash, and their calls would take the place of those that led to it. */
static const char *const crash_reports[] = {
	"page_fault_oops",  "oops_begin", "__die", "oops_end",
	"die_kernel_fault", "die",	  "panic",
};

int opt_set_depth(struct job *job, const struct opt *opt, const char *value)
{
	u64 depth;

	if (!parse_number(value, &depth) || depth > STK_MAX_DEPTH)
		return fail_usage(
			"'%s' is not a depth; give 1 to %d, or 0 for all",
			value, STK_MAX_DEPTH);
	job->spec.tree.depth = depth ?: STK_MAX_DEPTH;
	settings_set_number(&job->settings, opt->name, job->spec.tree.depth);
	return 0;
}

int opt_set_slower(struct job *job, const struct opt *opt, const char *value)
{
	return opt_time(job, opt, value, &job->spec.tree.slower_than);
}

int opt_add_include(struct job *job, const struct opt *opt, const char *value)
{
	settings_append(&job->settings, opt->name, ' ', value);
	return job_add_target(job, value, STK_HOOK_CHILD,
			      TARGET_FUNCTION | TARGET_PARTS);
}

int opt_add_exclude(struct job *job, const struct opt *opt, const char *value)
{
	settings_append(&job->settings, opt->name, ' ', value);
	return job_add_target(job, value, STK_HOOK_EXCLUDE,
			      TARGET_FUNCTION | TARGET_PARTS);
}

int opt_add_step(struct job *job, const struct opt *opt, const char *value)
{
	int err = job_add_target(job, value, STK_HOOK_STEP,
				 TARGET_FUNCTION | TARGET_PARTS);

	settings_append(&job->settings, opt->name, ' ', value);
	if (err)
		return err;
	if (!((struct target *)(job->targets.data + job->targets.size))[-1]
		     .is_exact)
		return fail_usage(
			"--step takes one function's name, since each of its blocks gets a kprobe; repeat it for more");
	return 0;
}

/* Steps are noted only in a call that is listed. */
static int include_stepped(struct job *job)
{
	char *copy __free(pointer) =
		xstrdup(settings_get(&job->settings, "step")),
		   *rest = copy, *word;
	int err = 0;

	while (!err && job_has(job, "include") && (word = strsep(&rest, " ")) &&
	       *word)
		err = job_add_target(job, job_keep(job, word), STK_HOOK_CHILD,
				     TARGET_FUNCTION | TARGET_PARTS);
	return err;
}

static int choose_children(struct job *job)
{
	struct tree_spec *tree = &job->spec.tree;
	bool hooks_all = false;
	size_t i;
	int err;

	err = info_require(&job->info, STK_FEATURE_TREE);
	if (!err && !tree->raw_times)
		job_can_use(job, STK_FEATURE_COST,
			    "durations include the cost of tracing");
	tree->kprobes = job_has(job, "kprobes");
	if (err || tree->depth == 1)
		return err;
	err = include_stepped(job);
	if (!job_has(job, "include")) {
		if (!job_can_use(
			    job, STK_FEATURE_ALL_CHILDREN,
			    "timing the root alone; name its children with --include"))
			return 0;
		tree->all_children = true;
		/* In every other case, only the children are hooked anyway. */
		hooks_all = !tree->kprobes &&
			    !info_needs(&job->info, STK_FEATURE_ALL_CHILDREN);
		tree->narrow = hooks_all && job_has(job, "narrow");
	}
	for (i = 0; !err && i < ARRAY_SIZE(irq_edges); i++)
		err = job_add_target(job, irq_edges[i], STK_HOOK_IRQ_EDGE,
				     TARGET_OPTIONAL | TARGET_PARTS);
	for (i = 0; !err && hooks_all && i < ARRAY_SIZE(crash_reports); i++)
		err = job_add_target(job, crash_reports[i], STK_HOOK_EXCLUDE,
				     TARGET_OPTIONAL | TARGET_BUILT_IN);
	return err;
}

/* The first hook on a function decides its kind. */
static int compare_targets(const void *left, const void *right)
{
	static const int rank[] = {
		[STK_HOOK_ENTRY] = 0,	[STK_HOOK_IRQ_EDGE] = 1,
		[STK_HOOK_EXCLUDE] = 2, [STK_HOOK_CHILD] = 3,
		[STK_HOOK_STEP] = 4,
	};
	const struct target *a = left, *b = right;

	return rank[a->kind] - rank[b->kind] ?: strcmp(a->text, b->text);
}

int job_choose_children(struct job *job)
{
	int err = choose_children(job);

	buf_sort(&job->targets, sizeof(struct target), compare_targets);
	return err;
}

static void name_skipped(const struct buf *entries, bool are_pointers)
{
	struct buf __free(buf) names = {};
	size_t at, count = 0;

	for (at = 0; at < entries->size; at += strlen(entries->data + at) + 1) {
		const char *entry = entries->data + at;

		if (*entry && (*entry == STK_REFUSAL_POINTER) == are_pointers)
			buf_printf(&names, "%s%s", count++ ? ", " : "",
				   entry + 1);
	}
	if (count && are_pointers)
		notice("cannot follow every pointer in %zu functions: %s",
		       count, buf_str(&names));
	else if (count)
		notice("skipped %zu functions that cannot be probed, with all that they call: %s",
		       count, buf_str(&names));
}

int job_name_skipped(const struct job *job, struct capture *capture)
{
	struct buf __free(buf) entries = {};
	int err;

	if (!job->spec.tree.all_children)
		return 0;
	err = capture_skipped(capture, &entries);
	if (err)
		return err;
	name_skipped(&entries, false);
	name_skipped(&entries, true);
	return 0;
}
