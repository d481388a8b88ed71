// SPDX-License-Identifier: GPL-2.0
/*
 * Arms a tracer, does work beneath it, stops it, and prints what each cost.
 *
 * Usage: measure NAME [STEP]... [-- TRACER [ARG]...]
 *
 *   LABEL=KIND:COUNT[@RATE]  work, whose facts are NAME.LABEL.*
 *   await=TEXT               wait for TEXT on the tracer's stderr
 *   pause                    keep the tracer stopped during the next work
 */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "bench/lib/bench.h"

/* Longer than any tracer's period of polling its ring, or a grace period. */
#define WINDOW (300 * NSEC_PER_MSEC)
#define PATIENCE (60 * NSEC_PER_SEC)

static const char *name;
static struct child tracer;
static bool paused;

static void pass_window(void)
{
	sleep_until(now() + WINDOW);
	if (tracer.pid && child_reap(&tracer, false))
		errx(1, "the tracer left early");
}

/*
 * Returns the tracer's CPU time once it has nothing more to do. Banners are no
 * guide: some come before the hooks are in, and some are held in a buffer.
 */
static int64_t settle(void)
{
	int64_t before, after = child_cpu(&tracer), end = now() + PATIENCE;

	do {
		if (now() > end)
			errx(1, "the tracer never came to rest");
		before = after;
		pass_window();
		after = child_cpu(&tracer);
	} while (after - before > WINDOW / 20);
	return after;
}

static bool has_said(const char *text)
{
	FILE *file = open_file(tracer.err, "r");
	bool found = false;
	char line[512];

	while (!found && fgets(line, sizeof(line), file))
		found = strstr(line, text);
	fclose(file);
	return found;
}

static void await(const char *text)
{
	int64_t end = now() + PATIENCE;

	while (!has_said(text)) {
		if (now() > end)
			errx(1, "the tracer never said '%s'", text);
		pass_window();
	}
	settle();
}

/* 0 while stk_bench_timer.ko is not loaded. */
static double timer_read(const char *parameter)
{
	char text[128];
	double value = 0;
	FILE *file;

	snprintf(text, sizeof(text),
		 "/sys/module/stk_bench_timer/parameters/%s", parameter);
	file = fopen(text, "r");
	if (!file)
		return 0;
	if (fgets(text, sizeof(text), file))
		value = atof(text);
	fclose(file);
	return value;
}

static void run_work(const char *step)
{
	double calls = timer_read("calls"), ns = timer_read("ns");
	char label[32], kind[32], prefix[128];
	struct work work = { .kind = kind };
	int64_t start = 0, end = 0;

	if (sscanf(step, "%31[^=]=%31[^:]:%ld@%ld", label, kind, &work.count,
		   &work.rate) < 3)
		errx(2, "'%s' is no step", step);
	snprintf(prefix, sizeof(prefix), "%s.%s", name, label);

	if (tracer.pid)
		start = child_cpu(&tracer);
	work_run(&work);
	if (tracer.pid) {
		end = child_cpu(&tracer);
		if (paused)
			kill(tracer.pid, SIGCONT);
		paused = false;
		fact(prefix, "during", end - start);
		fact(prefix, "after", settle() - end);
		fact(prefix, "rss", child_peak_rss(&tracer));
	}

	fact(prefix, "done", work.done);
	fact(prefix, "median", work.median);
	fact(prefix, "least", work.least);
	fact(prefix, "elapsed", work.elapsed);
	fact(prefix, "cpu", work.cpu);
	calls = timer_read("calls") - calls;
	if (calls)
		fact(prefix, "ip_rcv", (timer_read("ns") - ns) / calls);
}

static void run_step(const char *step)
{
	if (tracer.pid && !strncmp(step, "await=", 6)) {
		await(step + 6);
	} else if (tracer.pid && !strcmp(step, "pause")) {
		kill(tracer.pid, SIGSTOP);
		waitpid(tracer.pid, NULL, WUNTRACED);
		paused = true;
	} else {
		run_work(step);
	}
}

static off_t output_size(void)
{
	struct stat status;

	if (stat(tracer.out, &status))
		err(1, "%s", tracer.out);
	return status.st_size;
}

static void stop_tracer(void)
{
	int64_t cpu = child_cpu(&tracer);
	off_t size = output_size();

	kill(tracer.pid, SIGINT);
	child_reap(&tracer, true);
	fact(name, "stop", tracer.cpu - cpu);
	fact(name, "rss", tracer.rss);
	fact(name, "bytes", output_size());
	fact(name, "late_bytes", output_size() - size);
}

int main(int argc, char **argv)
{
	int i, end = 2;

	if (argc < 3)
		errx(2, "usage: measure NAME [STEP]... [-- TRACER [ARG]...]");
	name = argv[1];
	while (end < argc && strcmp(argv[end], "--"))
		end++;

	/* What the last run left to kernel threads is not this one's cost. */
	pass_window();
	if (end + 1 < argc) {
		child_start(&tracer, name, argv + end + 1);
		fact(name, "start", settle());
		fact(name, "start_rss", child_peak_rss(&tracer));
	}
	for (i = 2; i < end; i++)
		run_step(argv[i]);
	if (tracer.pid)
		stop_tracer();
	return 0;
}
