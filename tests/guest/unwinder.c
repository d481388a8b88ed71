// SPDX-License-Identifier: GPL-2.0
/* stk's cached unwinder agrees with the kernel's own on a million live stacks. */
#include <sys/stat.h>
#include <sys/utsname.h>

#include "lib/guest.h"

/*
 * No hook calls these, so none is lost as nested. The timer has one target only,
 * because most ticks make a new stack, and printing those costs the most.
 */
#define TARGETS \
	"fx_leaf fx_irq_leaf 'vfs_*' 'udp_*' ip_rcv dput kfree 'kmem_cache_*' handle_mm_fault update_process_times"

#define STACKS 1000000
#define ROUNDS 100
#define TRACED_ROUNDS 6
#define ROUNDS_PER_MODULE_SWAP 4
/* Each path is taken twice on average; the rest are the shallowest stacks. */
#define PATHS 2048
#define SHALLOW (STACKS / ROUNDS - 2 * PATHS)
#define PAGES 16

static void use_files_and_memory(void)
{
	size_t size = PAGES * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int zero = MUST(open("/dev/zero", O_RDONLY));
	struct stat st;

	/* Half of the faults come from user space, and half from the kernel. */
	memset(pages, 1, size / 2);
	MUST(read(zero, pages + size / 2, size / 2));
	MUST(munmap(pages, size));
	close(zero);

	write_file("scratch", read_file("/proc/self/stat"));
	MUST(rename("scratch", "renamed"));
	MUST(stat("renamed", &st));
	MUST(unlink("renamed"));
}

static void work(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		fx(FX_WALK_PATHS, PATHS, 0);
		fx(FX_CALLERS, SHALLOW / 2, SHALLOW / 2);
		fx(FX_DESCEND, 1 + 3 * round, 0);
		fx(FX_ODD_FRAMES, 1 + round % FX_MAX_ODD_DEPTH, 0);
		fx(FX_TAIL, 0, 0);
		fx(FX_INTERRUPT, 5, 0);
		send_packets(20);
		use_files_and_memory();
		if (round % ROUNDS_PER_MODULE_SWAP == 0) {
			use_plug("stk_plug_a", 2);
			use_plug("stk_plug_b", 2);
		}
	}
}

/* Returns when it is off its CPU, so that nothing is counted by one alone. */
static void wait_stopped(pid_t worker)
{
	char *path = format("/proc/%d/syscall", worker);
	int status;

	MUST(waitpid(worker, &status, WUNTRACED));
	if (!WIFSTOPPED(status))
		die("the worker ended with status %#x", status);
	WAIT_UNTIL(!starts_with(read_file(path), "running"));
}

/* The worker stops before each of its three shifts, and after the last. */
static pid_t start_worker(void)
{
	const int untraced = (ROUNDS - TRACED_ROUNDS) / 2;
	const int shifts[] = { untraced, TRACED_ROUNDS, untraced };
	pid_t worker = MUST(fork());

	if (worker) {
		wait_stopped(worker);
		return worker;
	}
	for (int i = 0; i < COUNT_OF(shifts); i++) {
		raise(SIGSTOP);
		work(shifts[i]);
	}
	raise(SIGSTOP);
	_exit(0);
}

static void run_shift(pid_t worker)
{
	MUST(kill(worker, SIGCONT));
	wait_stopped(worker);
}

/* With return addresses taken over, by function_graph first. */
static void run_traced_shift(pid_t worker)
{
	struct run *graph;

	if (has_function_graph()) {
		start_function_graph("", "fx_* vfs_* udp_*", "");
		write_file(TRACEFS "set_ftrace_pid", format("%d", worker));
	}
	graph = capture("funcgraph -o /dev/null " FX_ONLY " fx_serve");
	run_shift(worker);
	if (!stop_lossy(graph)->events)
		die("funcgraph timed nothing");
	reset_tracefs();
}

/* The text of each stack, with its addresses and names. */
struct block {
	char *text;
	long count;
};

struct blocks {
	struct block *at;
	int n;
};

static int compare_blocks(const void *a, const void *b)
{
	return strcmp(((const struct block *)a)->text,
		      ((const struct block *)b)->text);
}

/* A trampoline has its name only if that is asked for before it is freed. */
static char *without_trampolines(char *text)
{
	char *name;

	while ((name = strstr(text, " ftrace_trampoline+")))
		text = format("%.*s [unknown]%s", (int)(name - text), text,
			      strchr(name, '\n'));
	return text;
}

static struct blocks sorted_blocks(const struct run *run)
{
	struct blocks all = {}, blocks = {};
	char *text = strstr(format("%s", run->out), "\n\n") + 2, *end;

	for (; (end = strstr(text, "\n\n")); text = end + 2) {
		struct block *block = APPEND(all.at, all.n);
		char *count;

		*end = '\0';
		count = strrchr(text, '\n');
		block->count = atol(count);
		*count = '\0';
		block->text = without_trampolines(text);
	}
	if (!all.n)
		die("no stacks from: %s", run->command);
	qsort(all.at, all.n, sizeof(*all.at), compare_blocks);

	for (int i = 0; i < all.n; i++) {
		if (!i || compare_blocks(&all.at[i - 1], &all.at[i]))
			APPEND(blocks.at, blocks.n)->text = all.at[i].text;
		blocks.at[blocks.n - 1].count += all.at[i].count;
	}
	return blocks;
}

static void check_identical(struct __test_metadata *_metadata,
			    struct blocks plain, struct blocks cached)
{
	for (int i = 0; i < plain.n && i < cached.n; i++) {
		struct block *a = &plain.at[i], *b = &cached.at[i];

		ASSERT_THAT(!compare_blocks(a, b) && a->count == b->count,
			    "plain, %ld times:\n%s\ncached, %ld times:\n%s",
			    a->count, a->text, b->count, b->text);
	}
	ASSERT_EQ(plain.n, cached.n);
}

/* Whether one return address has been in both modules. */
static bool address_was_reused(struct blocks blocks, const char *text)
{
	for (int i = 0; i < blocks.n; i++) {
		char *address;

		if (!strstr(blocks.at[i].text, " plug_a_caller+"))
			continue;
		address = extract(blocks.at[i].text,
				  "([0-9a-f]+) plug_a_caller");
		if (strstr(text, format("%s plug_b_caller+", address)))
			return true;
	}
	return false;
}

static bool is_x86_64(void)
{
	struct utsname system;

	MUST(uname(&system));
	return !strcmp(system.machine, "x86_64");
}

TEST(agrees_with_the_kernels_own)
{
	static const char *const kinds[] = {
		"do_syscall_64",	"net_rx_action", "handle_mm_fault",
		"update_process_times", "fx_hardirq",	 "fx_softirq",
		"fx_descend",		"fx_alloca",	 "fx_realigned",
		"plug_a_caller",	"plug_b_caller",
	};
	const char *count = "stackcount -K -s -v --buffer 32M " TARGETS;
	struct run *plain, *cached;
	struct blocks blocks;
	pid_t worker;

	SKIP_UNLESS(is_x86_64(), "only x86-64 has a second unwinder");
	NEED(TREE);
	worker = start_worker();
	plain = capture("%s --pid %d --plain-unwind", count, worker);
	cached = capture("%s --pid %d", count, worker);
	run_shift(worker);
	run_traced_shift(worker);
	run_shift(worker);

	blocks = sorted_blocks(stop_lossy(plain));
	check_identical(_metadata, blocks, sorted_blocks(stop_lossy(cached)));
	/* The kernel skips a kprobe in an interrupt that came inside another. */
	if (hooks_every_function()) {
		ASSERT_EQ(0, plain->lost);
		ASSERT_EQ(0, cached->lost);
	}
	TH_LOG("%ld stacks, %d distinct", plain->events, blocks.n);
	ASSERT_EQ(plain->events, cached->events);
	ASSERT_GE(plain->events, STACKS);
	/* Ticks add thousands more, but not on a fast machine. */
	ASSERT_GE(blocks.n, PATHS + 200);
	for (int i = 0; i < COUNT_OF(kinds); i++)
		ASSERT_THAT(strstr(plain->out, format(" %s+", kinds[i])),
			    "no stack has %s", kinds[i]);
	SKIP_UNLESS(address_was_reused(blocks, plain->out),
		    "the stacks agree, but no address was reused");
}

/* The kernel's unwinder would log a warning at the end of it. */
TEST(stops_in_the_trampoline_of_function_graph)
{
	struct run *run;

	SKIP_UNLESS(matches(feature_of(STK_FEATURE_KSTACK).method, "ORC") &&
			    has_function_graph(),
		    "this takes ORC and function_graph");
	run = capture("profile -K -f -F 4999 -p %d", getpid());
	start_function_graph("", "fx_leaf", "");
	for (double start = now(); now() - start < 2;)
		fx(FX_CALLERS, 1000, 0);
	reset_tracefs();
	ASSERT_MATCH(stop_lossy(run)->out, "stack cut\\];return_to_handler ");
	ASSERT_NO_MATCH(run->out, "fx_[a-z_]*;return_to_handler [0-9]");
}

TEST_HARNESS_MAIN
