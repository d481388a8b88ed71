// SPDX-License-Identifier: GPL-2.0
/*
 * loads [later]: calls functions that the loader finds, 100 times each. With "later", it
 * does so once the file "go" is there, and after its main thread has exited.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "two.h"

#define FRAME __attribute__((noipa))

static char to[100], from[100] = "text";

static FRAME int first_version(void)
{
	return 1;
}

static FRAME int second_version(void)
{
	return 2;
}

static volatile int wants_second = 1;

static void *pick(void)
{
	return wants_second ? second_version : first_version;
}

int picked(void) __attribute__((ifunc("pick")));

static FRAME void loads_calls(void)
{
	for (int i = 0; i < 100; i++) {
		memcpy(to, from, 77);
		memset(to, 'x', 78);
		if (two_add(picked()) != 4 || to[77] != 'x' || to[78])
			abort();
	}
}

static void *wait_and_call(void *main_thread)
{
	pthread_join(*(pthread_t *)main_thread, NULL);
	puts("ready");
	fflush(stdout);
	while (access("go", F_OK))
		usleep(20000);
	loads_calls();
	exit(0);
}

int main(int argc, char **argv)
{
	static pthread_t self, other;

	if (argc > 1) {
		self = pthread_self();
		pthread_create(&other, NULL, wait_and_call, &self);
		pthread_exit(NULL);
	}
	loads_calls();
	return 0;
}
