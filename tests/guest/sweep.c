// SPDX-License-Identifier: GPL-2.0
/*
 * Each function of the kernel is hooked safely, or refused with a reason. Those without an
 * ftrace site are tried too, as when they are named exactly. Only with SWEEP=all does this
 * take more than a sample.
 */

#include "lib/dice.h"
#include "lib/guest.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 0 /* the guest has one */

#define SAMPLE 60
#define BUFFER (4 << 20)
#define REASONS (STK_REFUSAL_INSTRUCTION + 1)

static const char *const reasons[REASONS] = {
	[STK_REFUSAL_NOT_FUNCTION] = "no function",
	[STK_REFUSAL_UNSAFE] = "unsafe",
	[STK_REFUSAL_SELF] = "stk's own",
	[STK_REFUSAL_BLACKLIST] = "refused by the kernel",
	[STK_REFUSAL_BAD_OFFSET] = "no instruction",
	[STK_REFUSAL_UNSUPPORTED] = "unsupported",
	[STK_REFUSAL_DUPLICATE] = "duplicates",
	/* Freed init code keeps its symbols, and may hold anything. */
	[STK_REFUSAL_INSTRUCTION] =
		"with an instruction that kprobes get wrong",
};

struct outcome {
	long by_ftrace, by_kprobe, refused[REASONS], events;
};

static uint64_t *list_functions(int *count)
{
	uint64_t *addresses = NULL, address;
	char *end;

	*count = 0;
	for_each_line(line, read_file(KALLSYMS)) {
		address = strtoull(line, &end, 16);
		if (strchr("tTwW", end[1]) && !starts_with(end + 3, "__pfx_") &&
		    (!*count || address != addresses[*count - 1]))
			*APPEND(addresses, *count) = address;
	}
	return addresses;
}

/* Processes, signals, files, memory, sockets, timers, interrupts and idle. */
static void exercise(void)
{
	start_load();
	succeed(spawn(
		"mkdir d && cat /proc/self/maps /proc/stat | sort >d/f && mv d/f d/g && ls -l d /sys /dev && rm -r d; "
		"ping -c1 127.0.0.1; sleep 9 & kill $!; wait; usleep 20000"));
	fx(FX_NMI, 1, 0);
	stop_load();
}

static void run_batch(struct nl_msg *capture, struct stk_hook *hooks, int count,
		      struct outcome *outcome)
{
	int fd = open_capture(capture), hooked = 0, err;
	struct nl_msg *request = fd_request(STK_CMD_HOOK_ADD, fd);

	nla_put(request, STK_A_HOOKS, count * sizeof(*hooks), hooks);
	nla_memcpy(hooks, reply_attr(transact(request), STK_A_HOOKS),
		   count * sizeof(*hooks));
	for (struct stk_hook *hook = hooks; hook < hooks + count; hook++) {
		if (hook->method) {
			hooked++;
			outcome->by_ftrace += hook->method == STK_METHOD_FTRACE;
			outcome->by_kprobe += hook->method != STK_METHOD_FTRACE;
		} else if (hook->refusal < REASONS && reasons[hook->refusal]) {
			outcome->refused[hook->refusal]++;
		} else {
			die("%#llx is refused for reason %d", hook->address,
			    hook->refusal);
		}
	}
	err = hooked ? transact(fd_request(STK_CMD_START, fd)).error : 0;
	if (err)
		die("a batch did not start: %s", strerror(err));
	exercise();
	outcome->events += events_of(fd);
	close(fd);
}

/* Batches are dealt out in turn, so that a function is seldom hidden by its neighbour. */
static void sweep(struct __test_metadata *_metadata,
		  struct nl_msg *(*new_capture)(void))
{
	static struct stk_hook hooks[STK_MAX_BATCH];
	bool is_whole = getenv("SWEEP");
	char *idle = armed_hooks();
	struct outcome outcome = {};
	int count, batches;
	uint64_t *functions = list_functions(&count);

	batches = count / (is_whole ? STK_MAX_BATCH : SAMPLE) + 1;
	for (int batch = setting("FROM", 0); batch < (is_whole ? batches : 1);
	     batch++) {
		int n = 0;

		for (int i = batch; i < count; i += batches)
			hooks[n++] =
				(struct stk_hook){ .address = functions[i],
						   .kind = STK_HOOK_ENTRY,
						   .flags = STK_HOOK_F_KPROBE };
		printf("# batch %d of %d\n", batch, batches);
		fflush(stdout);
		run_batch(new_capture(), hooks, n, &outcome);
	}
	TH_LOG("of %d symbols, %ld hooked by ftrace and %ld by kprobes; %ld events",
	       count, outcome.by_ftrace, outcome.by_kprobe, outcome.events);
	for (int i = 0; i < REASONS; i++) {
		if (outcome.refused[i])
			TH_LOG("%ld %s", outcome.refused[i], reasons[i]);
	}
	ASSERT_GT(outcome.by_ftrace + outcome.by_kprobe, 0);
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_STREQ(idle, armed_hooks());
}

/* As "stackcount -P" makes it. */
static struct nl_msg *counting(void)
{
	struct nl_msg *request = capture_request(STK_SINK_TABLE, BUFFER);

	nla_put_u32(request, STK_A_COLLECT,
		    STK_COLLECT_COMM | STK_COLLECT_TGID | STK_COLLECT_KSTACK |
			    (has_feature(STK_FEATURE_EVENT_USTACK) ?
				     STK_COLLECT_USTACK :
				     0));
	return request;
}

/* As "funcgraph --stack --include" does. A root inside another is timed as its child. */
static struct nl_msg *timing(void)
{
	struct nl_msg *request = capture_request(STK_SINK_RING, BUFFER);
	struct nlattr *nest;

	nla_put_u32(request, STK_A_COLLECT,
		    STK_COLLECT_COMM | STK_COLLECT_TID | STK_COLLECT_KSTACK);
	nest = nla_nest_start(request, STK_A_TREE);
	nla_put_u32(request, STK_TREE_A_DEPTH, STK_MAX_DEPTH);
	nla_nest_end(request, nest);
	return request;
}

TEST(targets)
{
	NEED(ENTRY);
	sweep(_metadata, counting);
}

TEST(roots)
{
	NEED(TREE);
	sweep(_metadata, timing);
}

TEST_HARNESS_MAIN
