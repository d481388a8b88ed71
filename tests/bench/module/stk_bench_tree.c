// SPDX-License-Identifier: GPL-2.0
/* A root with any number of tiny children. Writing that number to "children" times its calls. */

#include <linux/module.h>
#include <linux/timekeeping.h>

#define STK_BENCH_CALLS 100

static unsigned long ns;
module_param(ns, ulong, 0444);
MODULE_PARM_DESC(ns, "the shortest duration of the latest calls");

/* Some three dozen instructions. */
static noinline void stk_bench_child(void)
{
	int i;

	for (i = 0; i < 10; i++)
		asm volatile("nop");
}

static noinline void stk_bench_root(unsigned int children)
{
	while (children--)
		stk_bench_child();
}

static int stk_bench_run(const char *value, const struct kernel_param *param)
{
	unsigned int children, i;
	int err = kstrtouint(value, 0, &children);

	ns = ULONG_MAX;
	for (i = 0; !err && i < STK_BENCH_CALLS; i++) {
		/* The first two readings give the cost of the clock. */
		u64 before = ktime_get_mono_fast_ns();
		u64 start = ktime_get_mono_fast_ns();

		stk_bench_root(children);
		ns = min_t(u64, ns,
			   ktime_get_mono_fast_ns() - start - (start - before));
	}
	return err;
}

static const struct kernel_param_ops stk_bench_ops = { .set = stk_bench_run };
module_param_cb(children, &stk_bench_ops, NULL, 0200);

MODULE_DESCRIPTION("Trees of known duration for stk's benchmark");
MODULE_LICENSE("GPL");
