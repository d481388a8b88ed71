// SPDX-License-Identifier: GPL-2.0
/* A capture ends when it should and keeps what came before, whatever stkctl is held up by. */
#include "lib/guest.h"

#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define CALLS 3
#ifdef __i386__
#define BURST_STACKS 8192 /* its vmalloc area is small */
#else
#define BURST_STACKS 16384
#endif

/* A pipe with no room left, as under a pager. */
static int full_pipe(const char *path)
{
	static const char line[] = "#\n";
	int fd;

	unlink(path);
	MUST(mkfifo(path, 0600));
	fd = MUST(open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC));
	while (write(fd, line, strlen(line)) > 0)
		;
	return fd;
}

/* Reads the pipe until stkctl has ended. */
static char *read_out(struct run *run, int fd)
{
	char *text = zeroed(1), part[4096];
	bool ended;

	do {
		ssize_t size;

		ended = has_ended(run);
		while ((size = read(fd, part, sizeof(part))) > 0)
			text = format("%s%.*s", text, (int)size, part);
		let_pass(20);
	} while (!ended);
	succeed(run);
	return text;
}

static bool is_blocked(struct run *run)
{
	return starts_with(read_file(format("/proc/%d/syscall", run->pid)),
			   format("%d 0x1 ", SYS_write));
}

static bool is_hooked(void)
{
	return strstr(read_file(TRACEFS "enabled_functions"), "fx_leaf");
}

static const char *const commands[] = {
	"trace --json fx_leaf",
	"funcgraph --json -m 1 fx_leaf",
	"stackcount --json -K -i 0.1 fx_leaf",
};

/* With SIGSTOP, none of stkctl's threads can help. */
TEST(the_module_disarms_at_the_deadline)
{
	struct run *runs[COUNT_OF(commands)];

	NEED(TREE);
	NEED_LIST_OF_HOOKS();
	for (int i = 0; i < COUNT_OF(commands); i++) {
		runs[i] = capture("%s --duration 2", commands[i]);
		/* On a slow host it may be over already. */
		kill(runs[i]->pid, SIGSTOP);
	}
	WAIT_UNTIL(!is_hooked());
	fx(FX_CALLERS, CALLS, 0);
	for (int i = 0; i < COUNT_OF(commands); i++) {
		if (runs[i]->pid)
			kill(runs[i]->pid, SIGCONT);
		succeed(runs[i]);
		ASSERT_THAT(!runs[i]->events && !runs[i]->lost, "%s",
			    runs[i]->err);
	}
}

static void check_blocked(struct __test_metadata *_metadata,
			  const char *command, void (*end)(struct run *run))
{
	int fd = full_pipe("pager");
	struct run *run = capture("%s >pager", command);

	fx(FX_CALLERS, CALLS, 0);
	WAIT_UNTIL(is_blocked(run));
	end(run);
	WAIT_UNTIL(!is_hooked());
	fx(FX_CALLERS, 100, 0);
	ASSERT_MATCH(read_out(run, fd), "fx_leaf");
	ASSERT_EQ(CALLS, run->events);
	ASSERT_EQ(0, run->lost);
	close(fd);
}

static void terminate(struct run *run)
{
	send_signal(run, SIGTERM);
}

TEST(a_signal_disarms_while_the_output_is_blocked)
{
	NEED(TREE);
	NEED_LIST_OF_HOOKS();
	for (int i = 0; i < COUNT_OF(commands); i++)
		check_blocked(_metadata, commands[i], terminate);
}

static void let_program_exit(struct run *run)
{
	write_file("gate", "");
}

TEST(so_does_the_exit_of_the_program)
{
	NEED_LIST_OF_HOOKS();
	MUST(mkfifo("gate", 0600));
	check_blocked(_metadata, "trace --json --all fx_leaf -- cat gate",
		      let_program_exit);
}

/* stkctl opens these itself, so the module can't stop them. */
TEST(perfs_counters_end_on_time)
{
	int fd = full_pipe("pager");
	struct run *run;
	double since, over;
	char *json;

	NEED(COUNTER);
	since = now();
	run = capture("stat --json -e sw:cpu-clock -c 0 -D 0.2 -i 0.1 >pager");
	WAIT_UNTIL(is_blocked(run) &&
		   matches(read_file(format("/proc/%d/status", run->pid)),
			   "^Threads:.1$"));
	over = now();
	/* A counter that ran on would now have more than all the time until then. */
	let_pass((over - since) * 1000);
	json = read_out(run, fd);
	ASSERT_GE(json_sum(json, "\"count\",", "count"), 0.2e9);
	ASSERT_LE(json_sum(json, "\"count\",", "count"), (over - since) * 1e9);
	ASSERT_LE(json_sum(json, "\"period\"", "length_ns"),
		  (over - since) * 1e9);
}

TEST(a_burst_of_new_stacks_fits_the_default_buffer)
{
	struct run *runs[2];

	NEED(ENTRY);
	runs[0] = capture("stackcount -f fx_leaf");
	runs[1] = capture("stackcount -f -K fx_leaf");
	pause_run(runs[0]);
	pause_run(runs[1]);
	pin(0, 0);
	fx(FX_WALK_PATHS, BURST_STACKS, 0);
	for (int i = 0; i < COUNT_OF(runs); i++) {
		struct run *run = stop(send_signal(runs[i], SIGCONT));

		ASSERT_THAT(count_of(run->out, "fx_leaf") == BURST_STACKS &&
				    run->events == 2 * BURST_STACKS - 1,
			    "%s", run->err);
	}
}

TEST(trace_in_a_time_namespace)
{
	const int uptime = now();
	struct run *run;
	double since;

	NEED(ENTRY);
	SKIP_UNLESS(exists("/proc/self/timens_offsets"),
		    "this kernel has no time namespaces");
	MUST(unshare(CLONE_NEWTIME));
	/* As far back as it can be set. Lines would be late by that much. */
	write_file("/proc/self/timens_offsets",
		   format("monotonic -%d 0", uptime));
	run = capture("trace fx_leaf");
	since = now();
	fx(FX_CALLERS, CALLS, 0);
	WAIT_UNTIL(count_of(peek(run), "fx_leaf") >= CALLS);
	ASSERT_LT(now() - since, uptime);
	stop(run);
}

TEST_HARNESS_MAIN
