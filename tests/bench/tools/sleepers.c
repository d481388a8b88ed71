// SPDX-License-Identifier: GPL-2.0
/*
 * Leaves a process behind with COUNT more threads, asleep in four ways, and
 * prints its id.
 *
 * Usage: sleepers COUNT
 */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "bench/lib/bench.h"

#define STACK_SIZE (64 * 1024)

static int silent[2];
static sem_t never;

static void *sleeper(void *number)
{
	struct pollfd fd = { .fd = silent[0], .events = POLLIN };
	char byte;

	switch ((uintptr_t)number % 4) {
	case 0:
		sem_wait(&never);
		break;
	case 1:
		poll(&fd, 1, -1);
		break;
	case 2:
		sleep(24 * 3600);
		break;
	default:
		if (read(silent[0], &byte, 1) < 0)
			err(1, "read");
	}
	errx(1, "a thread woke");
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;
	uintptr_t i, count;

	if (argc != 2)
		errx(2, "usage: sleepers COUNT");
	count = atol(argv[1]);
	if (pipe(silent) || sem_init(&never, 0, 0) || daemon(1, 1))
		err(1, "cannot start");

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	pthread_attr_setguardsize(&small, 0);
	for (i = 0; i < count; i++) {
		if (pthread_create(&thread, &small, sleeper, (void *)i))
			errx(1, "cannot start thread %lu", (unsigned long)i);
	}
	/* For the last of them to lie down. The caller waits for end of file. */
	sleep(1);
	printf("%d\n", getpid());
	fclose(stdout);
	pause();
	return 0;
}
