// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a program to its end, and prints its CPU time and peak memory.
 *
 * Usage: timed NAME [--stall] PROGRAM [ARG]...
 *
 * --stall adds the worst lateness of a real-time thread meanwhile. That thread's
 * interrupts add to the program's CPU time.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "bench/lib/bench.h"

/* A stall can begin this long before it makes the thread late. */
#define PERIOD 50000

static atomic_bool finished;
static int64_t worst;

static void *watch(void *unused)
{
	while (!finished) {
		int64_t due = now() + PERIOD, late;

		sleep_until(due);
		late = now() - due;
		if (late > worst)
			worst = late;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	bool stall = argc > 2 && !strcmp(argv[2], "--stall");
	struct sched_param priority = { .sched_priority = 99 };
	struct child child;
	pthread_t watcher;

	if (argc < 3 + stall)
		errx(2, "usage: timed NAME [--stall] PROGRAM [ARG]...");
	if (stall && (pthread_create(&watcher, NULL, watch, NULL) ||
		      pthread_setschedparam(watcher, SCHED_FIFO, &priority)))
		errx(1, "cannot start a real-time thread");

	child_start(&child, argv[1], argv + 2 + stall);
	child_reap(&child, true);
	fact(argv[1], "cpu", child.cpu);
	fact(argv[1], "rss", child.rss);

	if (stall) {
		finished = true;
		pthread_join(watcher, NULL);
		fact(argv[1], "stall", worst);
	}
	return 0;
}
