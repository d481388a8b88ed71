// SPDX-License-Identifier: GPL-2.0
/*
 * Calls stk_bench_leaf() by a different path for each number that is written
 * to the parameter "path": one frame for each of its bits.
 */

#include <linux/module.h>

#define BITS 14

/* Each function counts in its own, or the compiler would merge them. */
static unsigned long zeros, ones, leaves;

static void stk_bench_zero(unsigned int path);
static void stk_bench_one(unsigned int path);

static noinline void stk_bench_leaf(void)
{
	WRITE_ONCE(leaves, leaves + 1);
}

/* The highest bit that is set marks the end of the path. */
static __always_inline void stk_bench_step(unsigned int path)
{
	if (path == 1)
		stk_bench_leaf();
	else if (path & 1)
		stk_bench_one(path >> 1);
	else
		stk_bench_zero(path >> 1);
}

static noinline void stk_bench_zero(unsigned int path)
{
	stk_bench_step(path);
	WRITE_ONCE(zeros, zeros + 1);
}

static noinline void stk_bench_one(unsigned int path)
{
	stk_bench_step(path);
	WRITE_ONCE(ones, ones + 1);
}

static int stk_bench_walk(const char *text, const struct kernel_param *param)
{
	unsigned int path;

	if (kstrtouint(text, 10, &path) || path >= BIT(BITS))
		return -EINVAL;
	stk_bench_step(path | BIT(BITS));
	return 0;
}

static const struct kernel_param_ops stk_bench_ops = { .set = stk_bench_walk };
module_param_cb(path, &stk_bench_ops, NULL, 0200);
MODULE_PARM_DESC(path, "the path to take, below 16384");

MODULE_DESCRIPTION("Makes distinct stacks for stk's benchmark");
MODULE_LICENSE("GPL");
