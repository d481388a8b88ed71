// SPDX-License-Identifier: GPL-2.0
/* How the CPUs have spent their time, in mpstat's terms. */

#include <linux/math64.h>
#include <linux/sched/loadavg.h>
#include <linux/slab.h>

#include "compat/cpustat.h"
#include "trigger/usage.h"

#define STK_USAGE_WHOLE 10000
#define STK_USAGE_TRIES 4
/* Ticks by which a CPU's accounts may fall short: one at each end of a window, and one late. */
#define STK_USAGE_SLACK 3

enum {
	STK_USR,
	STK_SYS,
	STK_IRQ,
	STK_SOFTIRQ,
	STK_STEAL,
	STK_IOWAIT,
	STK_IDLE,
	STK_USES
};

struct stk_usage_cpu {
	u64 read_at; /* not the time of the last call, if it was offline then */
	u64 ns[STK_USES];
};

struct stk_usage {
	u64 last; /* 0 before the first call */
	struct stk_usage_cpu cpus[];
};

struct stk_usage *stk_usage_create(void)
{
	return kvzalloc(sizeof(struct stk_usage) +
				nr_cpu_ids * sizeof(struct stk_usage_cpu),
			GFP_KERNEL);
}

void stk_usage_destroy(struct stk_usage *usage)
{
	kvfree(usage);
}

static void stk_usage_read_once(u64 *ns, int cpu)
{
	/* A CPU whose tick has stopped brings the others up to date only later. */
	u64 idle = get_cpu_idle_time_us(cpu, NULL);
	u64 iowait = get_cpu_iowait_time_us(cpu, NULL);
	const u64 unit = stk_cpustat_unit();
	struct kernel_cpustat all;

	kcpustat_cpu_fetch(&all, cpu);
	ns[STK_USR] = (all.cpustat[CPUTIME_USER] + all.cpustat[CPUTIME_NICE]) *
		      unit;
	ns[STK_SYS] = all.cpustat[CPUTIME_SYSTEM] * unit;
	ns[STK_IRQ] = all.cpustat[CPUTIME_IRQ] * unit;
	ns[STK_SOFTIRQ] = all.cpustat[CPUTIME_SOFTIRQ] * unit;
	ns[STK_STEAL] = all.cpustat[CPUTIME_STEAL] * unit;
	ns[STK_IOWAIT] = iowait == U64_MAX ?
				 all.cpustat[CPUTIME_IOWAIT] * unit :
				 iowait * NSEC_PER_USEC;
	ns[STK_IDLE] = idle == U64_MAX ? all.cpustat[CPUTIME_IDLE] * unit :
					 idle * NSEC_PER_USEC;
}

/* On 32 bits a counter can be half written, and is then off by four seconds. */
static void stk_usage_read(u64 *ns, int cpu)
{
	bool torn = BITS_PER_LONG == 32;
	int tries = STK_USAGE_TRIES, i;

	stk_usage_read_once(ns, cpu);
	while (torn && tries--) {
		u64 again[STK_USES];

		/* Or both could be one read. */
		smp_rmb();
		stk_usage_read_once(again, cpu);
		for (torn = false, i = 0; i < STK_USES; i++) {
			torn |= again[i] - ns[i] > NSEC_PER_SEC;
			ns[i] = again[i];
		}
	}
}

/*
 * Busy time is counted in ticks, which a CPU misses while it has interrupts off. Some time is always
 * missing by chance, so only a gap of most of @window is filled: in the proportion of the ticks that
 * came, or as the kernel's if the CPU showed no sign of life. Returns whether the gap is notable.
 */
static bool stk_usage_fill(u64 *us, u64 window)
{
	u64 slack = jiffies_to_usecs(STK_USAGE_SLACK),
	    busy = us[STK_USR] + us[STK_SYS];
	u64 all = 0, user;
	int i;

	for (i = 0; i < STK_USES; i++)
		all += us[i];
	if (all + slack < window / 2 && (busy || all < slack) &&
	    !stk_cpustat_lags()) {
		user = busy ? div64_u64(us[STK_USR] * (window - all), busy) : 0;
		us[STK_USR] += user;
		us[STK_SYS] += window - all - user;
	}
	return all + slack + window / 8 < window;
}

/* Adds what @cpu has spent since the last call, in microseconds. True for an estimate. */
static bool stk_usage_add(struct stk_usage *usage, int cpu, u64 now, u64 *sum)
{
	struct stk_usage_cpu *old = &usage->cpus[cpu];
	bool was_online = usage->last && old->read_at == usage->last;
	u64 ns[STK_USES], us[STK_USES], window = now - usage->last;
	bool estimated;
	int i;

	stk_usage_read(ns, cpu);
	/* Old kernels clear these when a CPU goes offline. */
	if (ns[STK_IDLE] + ns[STK_IOWAIT] <
	    (old->ns[STK_IDLE] + old->ns[STK_IOWAIT]) / 2)
		was_online = false;
	/* The kernel moves past time between iowait and idle, and adds steal late. */
	for (i = 0; i < STK_USES; i++)
		us[i] = div_u64(clamp_t(s64, ns[i] - old->ns[i], 0, window),
				NSEC_PER_USEC);
	memcpy(old->ns, ns, sizeof(ns));
	old->read_at = now;
	if (!was_online)
		return false;

	estimated = stk_usage_fill(us, div_u64(window, NSEC_PER_USEC));
	for (i = 0; i < STK_USES; i++)
		sum[i] += us[i];
	return estimated;
}

static u64 stk_usage_share(u64 part, u64 total)
{
	return div64_u64(part * STK_USAGE_WHOLE + total / 2, total);
}

void stk_usage_measure(struct stk_usage *usage, u64 now,
		       struct stk_firing *seen)
{
	struct stk_metrics *metrics = &seen->metrics;
	u64 us[STK_USES] = {}, total = 0;
	int cpu, i;

	seen->header.flags &= ~STK_FIRING_ESTIMATED;
	for_each_online_cpu(cpu) {
		if (stk_usage_add(usage, cpu, now, us))
			seen->header.flags |= STK_FIRING_ESTIMATED;
	}
	for (i = 0; i < STK_USES; i++)
		total += us[i];
	seen->window = total ? now - usage->last : 0;
	usage->last = now;
	if (!total)
		return;

	metrics->usr = stk_usage_share(us[STK_USR], total);
	metrics->sys = stk_usage_share(us[STK_SYS], total);
	metrics->irq = stk_usage_share(us[STK_IRQ], total);
	metrics->softirq = stk_usage_share(us[STK_SOFTIRQ], total);
	metrics->steal = stk_usage_share(us[STK_STEAL], total);
	metrics->iowait = stk_usage_share(us[STK_IOWAIT], total);
	metrics->idle = stk_usage_share(us[STK_IDLE], total);
	metrics->load = ((u64)READ_ONCE(avenrun[0]) * 100 + FIXED_1 / 2) >>
			FSHIFT;
}
