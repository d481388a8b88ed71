// SPDX-License-Identifier: GPL-2.0
/* The targets "sw:" and "hw:": the clock, and perf's counters by perf's names. */
#include <time.h>
#include <errno.h>
#include <linux/perf_event.h>

#include "target/counter.h"
#include "target/tracepoint.h"
#include "util/error.h"
#include "util/parse.h"

#define SOFTWARE(name, config) \
	{ "sw:" name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config }
#define HARDWARE(name, config) \
	{ "hw:" name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config }
#define CACHE(name, cache, op, result)                                     \
	{ "hw:" name, PERF_TYPE_HW_CACHE,                                  \
	  PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
		  PERF_COUNT_HW_CACHE_RESULT_##result << 16 }
#define RAW_PREFIX "hw:r"

/* A row that repeats the one before it is another name, which no wildcard matches. */
static const struct counter {
	const char *name;
	u32 type;
	u32 config;
} counters[] = {
	{ COUNTER_CLOCK, STK_COUNTER_CLOCK, 0 },
	{ "sw:task-clock", STK_COUNTER_CLOCK, 0 },
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
	CACHE("L1-dcache-loads", L1D, READ, ACCESS),
	CACHE("L1-dcache-load-misses", L1D, READ, MISS),
	CACHE("L1-dcache-stores", L1D, WRITE, ACCESS),
	CACHE("L1-icache-load-misses", L1I, READ, MISS),
	CACHE("LLC-loads", LL, READ, ACCESS),
	CACHE("LLC-load-misses", LL, READ, MISS),
	CACHE("LLC-stores", LL, WRITE, ACCESS),
	CACHE("LLC-store-misses", LL, WRITE, MISS),
	CACHE("dTLB-loads", DTLB, READ, ACCESS),
	CACHE("dTLB-load-misses", DTLB, READ, MISS),
	CACHE("iTLB-load-misses", ITLB, READ, MISS),
};

static bool is_other_name(const struct counter *row)
{
	return row != counters && row->type == row[-1].type &&
	       row->config == row[-1].config;
}

/* As perf writes it: "r" and the hardware's own number, in hexadecimal. */
static void find_raw(struct target *target)
{
	struct buf __free(buf) number = {};
	u64 config;

	if (strncmp(target->pattern, RAW_PREFIX, strlen(RAW_PREFIX)))
		return;
	buf_printf(&number, "0x%s", target->pattern + strlen(RAW_PREFIX));
	if (parse_number(buf_str(&number), &config))
		target_add_match(target, target->pattern, config)->counter_type =
			PERF_TYPE_RAW;
}

static bool is_tracepoint(const struct target *target)
{
	return *target->pattern == 't';
}

int counter_find(struct target *target, const struct info *info)
{
	const struct counter *row;

	if (is_tracepoint(target)) {
		int err = info_require(info, STK_FEATURE_TRACEPOINT);

		if (err)
			return err;
		return tracepoint_find(target,
				       !(target->flags & TARGET_LISTED));
	}
	for (row = counters; row < counters + ARRAY_SIZE(counters); row++) {
		if ((target->is_exact || !is_other_name(row)) &&
		    target_name_matches(target, row->name))
			target_add_match(target, row->name, row->config)
				->counter_type = row->type;
	}
	if (!target->matches.size)
		find_raw(target);
	if (!target->matches.size)
		return fail("no counter matches '%s'; see 'stkctl list %.3s*'",
			    target->text, target->pattern);
	return 0;
}

/* Software counts are cheap enough to take one by one. */
static struct stk_counter describe(const struct match *match, struct rate rate)
{
	struct stk_counter counter = { match->counter_type, 0, match->address,
				       rate.period };

	if (counter.period)
		return counter;
	if (counter.type == STK_COUNTER_CLOCK) {
		counter.period = NSEC_PER_SEC /
				 (rate.frequency ?: DEFAULT_FREQUENCY);
	} else if (counter.type == PERF_TYPE_SOFTWARE && !rate.frequency) {
		counter.period = 1;
	} else {
		counter.flags = STK_COUNTER_F_FREQUENCY;
		counter.period = rate.frequency ?: DEFAULT_FREQUENCY;
	}
	return counter;
}

static int add_match_to(struct capture *capture, const struct target *target,
			struct match *match, struct rate rate)
{
	struct stk_counter counter = describe(match, rate);
	const struct source *source;
	int err = probe_spec_compile(capture->probe_spec, target, match,
				     &source);

	if (err || match->reason)
		return err;
	err = is_tracepoint(target) ?
		      tracepoint_add(capture, source, match) :
		      capture_add_counter(capture, source, &counter);
	if (!err)
		match->method = STK_METHOD_COUNTER;
	else if (capture->nl->refusal == EEXIST)
		match->refusal = STK_REFUSAL_DUPLICATE;
	else if (capture->nl->refusal != ENOENT)
		return err;
	else if (is_tracepoint(target))
		match->reason =
			"the kernel refuses it to perf; trace a function near it";
	else
		match->reason = "this machine can't sample it; " COUNTER_CLOCK
				" needs no hardware";
	return 0;
}

u64 counter_clock_frequency(u64 wanted)
{
	struct timespec tick = {};

	clock_getres(CLOCK_MONOTONIC, &tick);
	return min_u64(wanted,
		       (NSEC_PER_SEC + tick.tv_nsec / 2) / (tick.tv_nsec ?: 1));
}

int counter_add(struct capture *capture, const struct info *info,
		struct target *target, struct rate rate)
{
	struct match *match;
	int err = 0;

	buf_for_each(match, &target->matches) {
		bool is_clock = match->counter_type == STK_COUNTER_CLOCK;

		if (!err)
			err = info_require(info, is_clock ?
							 STK_FEATURE_CLOCK :
							 STK_FEATURE_COUNTER);
		/* Only to be listed. Trying each would patch the kernel twice. */
		if (is_tracepoint(target) && target->flags & TARGET_LISTED)
			match->method = STK_METHOD_COUNTER;
		else if (!err && !match->reason)
			err = add_match_to(capture, target, match, rate);
	}
	if (!err && is_tracepoint(target) && !(target->flags & TARGET_LISTED))
		tracepoint_check_bpf(target);
	return err;
}
