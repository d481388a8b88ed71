// SPDX-License-Identifier: GPL-2.0
/* lock: who waits for the kernel's locks, and for how long. */
#include "cli/options.h"
#include "target/hook.h"
#include "view/lock_name.h"

#define KIND(name) STK_LOCKS_KIND(STK_LOCK_##name)
#define ALL_KINDS (STK_LOCKS_KIND(STK_LOCK_KINDS) - KIND(MUTEX))

/* Where a wait begins and ends on kernels that have no tracepoint for it. */
static const char *const slow_paths[STK_LOCK_KINDS][6] = {
	[STK_LOCK_MUTEX] = { "__mutex_lock_slowpath",
			     "__mutex_lock_killable_slowpath",
			     "__mutex_lock_interruptible_slowpath",
			     "__ww_mutex_lock_slowpath",
			     "__ww_mutex_lock_interruptible_slowpath" },
	[STK_LOCK_RWSEM_READ] = { "rwsem_down_read_slowpath",
				  "rwsem_down_read_failed",
				  "rwsem_down_read_failed_killable" },
	[STK_LOCK_RWSEM_WRITE] = { "rwsem_down_write_slowpath",
				   "rwsem_down_write_failed",
				   "rwsem_down_write_failed_killable" },
	[STK_LOCK_SPIN] = { "native_queued_spin_lock_slowpath",
			    "__pv_queued_spin_lock_slowpath",
			    "queued_spin_lock_slowpath" },
};

/* "rwsem" is both "rwsem:R" and "rwsem:W". */
static u32 kinds_named(const char *name, size_t length)
{
	u32 kinds = 0, kind;

	for (kind = STK_LOCK_MUTEX; kind < STK_LOCK_KINDS; kind++) {
		const char *own = lock_kind_name(kind);

		if (!strncmp(own, name, length) &&
		    (!own[length] || own[length] == ':'))
			kinds |= STK_LOCKS_KIND(kind);
	}
	return kinds;
}

static int add_kinds(struct job *job, const struct opt *opt, const char *value)
{
	u32 kinds = settings_number(&job->settings, opt->name);

	do {
		size_t length = strcspn(value, ",");

		if (!kinds_named(value, length))
			return fail_usage(
				"'%.*s' is not a kind of lock; choose from mutex, rwsem, spinlock, rwlock, rtmutex, semaphore and pcpu-sem",
				(int)length, value);
		kinds |= kinds_named(value, length);
		value += length;
	} while (*value++);
	settings_set_number(&job->settings, opt->name, kinds);
	return 0;
}

static const struct opt options[] = {
	{ 0, "kind", "LIST", "Only these, such as mutex,rwsem:W", add_kinds },
	OPT_FLAG('l', "per-lock", "Keep the locks apart, and name them"),
	OPT_FLAG(0, "stack", "Keep whole stacks apart, and show them"),
	OPT_SORT("By count, total, mean or max"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_USUAL_LETTERS,
	{}
};

static u32 wanted_kinds(const struct job *job)
{
	return settings_number(&job->settings, "kind") ?: ALL_KINDS;
}

/* The tracepoint misses a spinlock's first waiter, and in most virtual machines all of them. */
static int choose_sources(struct job *job)
{
	u32 traced = info_needs(&job->info, STK_FEATURE_CONTENTION) ? 0 :
								      ALL_KINDS,
	    kind;
	bool hooks_spins = !info_needs(&job->info, STK_FEATURE_SPIN_WAITS);
	int err = info_require(&job->info, STK_FEATURE_CONTENTION);

	if (hooks_spins)
		traced &= ~KIND(SPIN);
	/* Only the queued ones tell. */
	if (!info_has(&job->info, STK_FEATURE_SPIN_WAITS))
		traced &= ~(KIND(SPIN) | KIND(RWLOCK_READ) |
			    KIND(RWLOCK_WRITE));
	job->spec.span_flags = (traced & wanted_kinds(job)) |
			       STK_LOCKS_EARLY(wanted_kinds(job));
	if (job_has(job, "per-lock"))
		job->spec.span_flags |= STK_LOCKS_ADDRESS;
	for (kind = STK_LOCK_MUTEX; !err && kind < STK_LOCK_KINDS; kind++) {
		if (wanted_kinds(job) & ~traced & STK_LOCKS_KIND(kind) &&
		    (kind != STK_LOCK_SPIN || hooks_spins))
			err = job_add_optional(job, slow_paths[kind],
					       STK_HOOK_WAIT + kind);
	}
	if (job->spec.span_flags & KIND(SPIN)) {
		settings_set(&job->settings, "no-first-spinner", "1");
		job_note(
			job,
			"a spinlock's first waiter is missed; to see it takes %s",
			info_needs(&job->info, STK_FEATURE_SPIN_WAITS));
	}
	return err;
}

static int list_kinds(struct job *job)
{
	u32 seen = job->spec.span_flags & ALL_KINDS, kind;
	const struct target *target;
	const struct match *match;

	buf_for_each(target, &job->targets) {
		buf_for_each(match, &target->matches) {
			if (hook_covers(match))
				seen |= STK_LOCKS_KIND(target->kind -
						       STK_HOOK_WAIT);
		}
	}
	if (!seen)
		return fail(
			"this kernel does not show waits for such locks; 'stkctl doctor' says what it needs");
	for (kind = STK_LOCK_MUTEX; kind < STK_LOCK_KINDS; kind++) {
		if (wanted_kinds(job) & STK_LOCKS_KIND(kind))
			settings_append(&job->settings,
					seen & STK_LOCKS_KIND(kind) ? "seen" :
								      "unseen",
					' ', lock_kind_name(kind));
	}
	if (job_has(job, "unseen") && (job->output || job_folds(job)))
		job_note(job, "not seen on this kernel: %s",
			 settings_get(&job->settings, "unseen"));
	return 0;
}

static int run(struct job *job)
{
	settings_set(&job->settings, "command", job->command->name);
	settings_set(&job->settings, "targets", "waits for locks");
	job->spec.sink = STK_SINK_TABLE;
	job->spec.span = STK_A_LOCKS;
	job->spec.collect = STK_COLLECT_KSTACK |
			    (job->output || job_folds(job) ? STK_COLLECT_COMM :
							     0);
	return job_capture(job);
}

const struct command lock_command = {
	.name = "lock",
	.summary = "Show who waits for the kernel's locks, and for how long",
	.operands = "",
	.examples = "  stkctl lock -D 10                    by caller\n"
		    "  stkctl lock --kind mutex -l --stack  by lock and stack\n"
		    "  stkctl lock --flame waits.svg -- make\n",
	.options = { options, filter_options, output_options, capture_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
	.connected = choose_sources,
	.hooked = list_kinds,
};
