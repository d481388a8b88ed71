// SPDX-License-Identifier: GPL-2.0
/* Code that a tracer itself depends on is traced safely, or refused by name. */
#include "lib/guest.h"

/* Names differ between kernels, so each kernel has only some of these. */
static const char *const hazards[] = {
	/* Spinlocks. */
	"native_queued_spin_lock_slowpath",
	"queued_spin_lock_slowpath",
	"_raw_spin_lock",
	"_raw_spin_unlock_irqrestore",
	/* Clocks. */
	"ktime_get",
	"ktime_get_mono_fast_ns",
	"sched_clock",
	"read_tsc",
	"arch_counter_read",
	/* NMIs, traps and interrupts. */
	"exc_nmi",
	"do_nmi",
	"nmi_handle",
	"nmi_cpu_backtrace",
	"exc_int3",
	"irq_enter_rcu",
	/* Idle. */
	"do_idle",
	"default_idle",
	"arch_cpu_idle",
	"tick_nohz_idle_enter",
	/* Allocators. */
	"kfree",
	"kmem_cache_free",
	"get_page_from_freelist",
	/* The scheduler. */
	"schedule",
	"__schedule",
	"finish_task_switch",
	"__switch_to",
	"try_to_wake_up",
	/* What hooks call. */
	"unwind_next_frame",
	"__rcu_read_lock",
	"irq_work_queue",
	"rethook_try_get",
	"kprobe_flush_task",
};

static void check_refused(struct __test_metadata *_metadata, struct run *run,
			  const char *function)
{
	ASSERT_EQ(1, finish(run)->status);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, function);
	ASSERT_MATCH(
		run->err,
		"unsafe|part of stk.ko|no function|lacks an option|ftrace site");
}

/* Exercises locks, clocks, idle, NMIs, memory and switches. */
static void run_under_load(struct run *run)
{
	start_load();
	succeed(spawn("cat /proc/self/stat; usleep 20000"));
	fx(FX_NMI, 1, 0);
	stop_load();
	stop_lossy(run);
}

/* Drops each function that an error names, until the rest are traced together. */
static void count_together(struct __test_metadata *_metadata,
			   const char *prefix)
{
	const char *errors = "";

	for (;;) {
		const char *targets = "";
		struct run *run;

		for (int i = 0; i < COUNT_OF(hazards); i++) {
			const char *name = hazards[i];

			if (symbol_address(name) &&
			    !matches(errors, format("\\b%s\\b", name)))
				targets = format("%s %s%s", targets, prefix,
						 name);
		}
		ASSERT_STRNE("", targets);
		run = spawn("exec stkctl stackcount -o /dev/null %s", targets);
		if (arms(run))
			return run_under_load(run);
		check_refused(_metadata, run, "^stkctl: ");
		/* The same error again did not name its function. */
		ASSERT_NULL(strstr(errors, run->err));
		errors = format("%s%s", errors, run->err);
	}
}

TEST(entries)
{
	count_together(_metadata, "");
}

TEST(returns)
{
	NEED(RETURN);
	count_together(_metadata, "r:");
}

TEST(roots)
{
	const char *children = can_time_spinlocks() ? "*_spin_*" :
						      "mutex_*lock";

	NEED(TREE);
	for (int i = 0; i < COUNT_OF(hazards); i++) {
		const char *name = hazards[i];
		struct run *run;

		if (!symbol_address(name))
			continue;
		run = spawn(
			"exec stkctl funcgraph -o /dev/null --include '%s' %s",
			children, name);
		if (arms(run))
			run_under_load(run);
		else
			check_refused(_metadata, run, name);
	}
}

TEST(scheduler_with_every_function_hooked)
{
	struct run *run;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph -o /dev/null schedule");
	run_under_load(run);
	ASSERT_GT(run->events, 0);
}

/* The kernel would log a warning. */
TEST(a_buffer_too_large_for_vmalloc_is_refused)
{
	long total = atol(
		extract(read_file("/proc/meminfo"), "VmallocTotal: *([0-9]+)"));

	SKIP_UNLESS(sizeof(long) == 4, "on 64 bits, memory runs out first");
	ASSERT_MATCH(stkctl_try("profile -K -D 1ms --buffer %ldK",
				total / sysconf(_SC_NPROCESSORS_CONF))
			     ->err,
		     "use a smaller buffer");
}

TEST(every_function_counted)
{
	struct run *run;

	SKIP_UNLESS(has_ftrace(), "that takes more kprobes than a capture has");
	run = capture("stackcount --buffer %zuM -p %d '*'", 8 * sizeof(long),
		      getpid());
	fx(FX_CALLERS, 5, 0);
	send_packets(1);
	ASSERT_EQ(5, count_from(stacks_of(stop_lossy(run)), "fx_leaf"));
}

TEST(stk_itself)
{
	char *own = extract(read_file(KALLSYMS),
			    " [tT] (stk_[a-z_]+)\t\\[stk\\]$");

	check_refused(_metadata, spawn("stkctl stackcount %s", own), own);
	check_refused(_metadata, spawn("stkctl funcgraph %s", own), own);
	check_refused(_metadata, spawn("stkctl stackcount '*:mod:stk'"), "stk");
}

static bool starts_with_endbr(const char *function)
{
	struct nl_msg *request = new_request(STK_CMD_CODE, 0);

	nla_put_u64(request, STK_A_ADDRESS, symbol_address(function));
	nla_put_u32(request, STK_A_COUNT, 4);
	nla_put_u32(request, STK_A_EPOCH, 0);
	return !memcmp(nla_data(reply_attr(transact(request), STK_A_DATA)),
		       "\xf3\x0f\x1e\xfa", 4);
}

TEST(no_function_is_fetched_by_name)
{
	ASSERT_EQ(0, finish(spawn("grep -q sprint_symbol /lib/modules/stk.ko"))
			     ->status);
	ASSERT_EQ(
		1,
		finish(spawn("grep -Eq 'kallsyms_lookup|kallsyms_on_each|__symbol_get' /lib/modules/stk.ko"))
			->status);
}

/* QEMU does not enforce IBT, but the kernel seals its functions all the same. */
TEST(the_borrowed_handler_may_be_called_under_ibt)
{
	NEED(TREE);
	SKIP_UNLESS(starts_with_endbr("kfree"),
		    "this kernel is built without IBT");
	ASSERT_TRUE(starts_with_endbr("pre_handler_kretprobe"));
	/* Neither exported nor called through a pointer. */
	ASSERT_FALSE(starts_with_endbr("do_task_dead"));
}

TEST_HARNESS_MAIN
