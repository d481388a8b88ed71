// SPDX-License-Identifier: GPL-2.0
/*
 * heap [MODE]: allocates in every way. A function called leak_* keeps the number of bytes
 * in its name, and one called clean_* keeps none.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME extern "C" __attribute__((noipa))
#define TIMES 10
#define RIVALS 4

static void *passed[TIMES];

/* Keeps the compiler from leaving a call out. */
template <typename T> static T *use(T *block)
{
	asm volatile("" : "+r"(block) : : "memory");
	return block;
}

FRAME void leak_malloc_100(void)
{
	use(malloc(100));
}

FRAME void leak_calloc_210(void)
{
	use(calloc(7, 30));
}

FRAME void leak_posix_memalign_320(void)
{
	void *block;

	if (posix_memalign(&block, 64, 320))
		abort();
	use(block);
}

FRAME void leak_aligned_alloc_512(void)
{
	use(aligned_alloc(256, 512));
}

FRAME void leak_new_440(void)
{
	use(new char[440]);
}

FRAME void leak_realloc_5000(void *block)
{
	use(realloc(block, 5000));
}

FRAME void leak_realloc_of_nothing_60(void)
{
	use(realloc(use((char *)NULL), 60));
}

FRAME void *leak_not_resized_70(void)
{
	return use(malloc(70));
}

FRAME void clean_failed(void *block)
{
	void *unused;

	if (use(realloc(block, PTRDIFF_MAX)) || use(malloc(PTRDIFF_MAX)) ||
	    !posix_memalign(&unused, 64, PTRDIFF_MAX))
		abort();
}

FRAME void *clean_moved(void)
{
	return use(malloc(30));
}

FRAME void clean_grown(void)
{
	void *block = use(malloc(16));

	for (int size = 1000; size <= 3000; size += 1000)
		block = use(realloc(block, size));
	free(block);
}

FRAME void clean_shrunk_to_nothing(void)
{
	free(use(realloc(use(malloc(80)), 0)));
}

FRAME void clean_new(void)
{
	delete use(new long);
	delete[] use(new long[4]);
}

FRAME void *clean_passed(void)
{
	return use(malloc(90));
}

FRAME void *free_passed(void *unused)
{
	for (void *block : passed)
		free(block);
	return NULL;
}

/* With one arena and no cache, an address that one frees is the next that another gets. */
FRAME void *clean_rival(void *unused)
{
	for (int i = 0; i < 100; i++)
		free(use(realloc(use(malloc(2000)), 4000 + i)));
	return NULL;
}

static void every_way(void)
{
	pthread_t thread;

	for (int i = 0; i < TIMES; i++) {
		leak_malloc_100();
		leak_calloc_210();
		leak_posix_memalign_320();
		leak_aligned_alloc_512();
		leak_new_440();
		leak_realloc_5000(clean_moved());
		leak_realloc_of_nothing_60();
		clean_failed(leak_not_resized_70());
		clean_grown();
		clean_shrunk_to_nothing();
		clean_new();
		passed[i] = clean_passed();
	}
	pthread_create(&thread, NULL, free_passed, NULL);
	pthread_join(thread, NULL);
}

static void rivals(void)
{
	pthread_t threads[RIVALS];

	mallopt(M_ARENA_MAX, 1);
	for (pthread_t &thread : threads)
		pthread_create(&thread, NULL, clean_rival, NULL);
	for (pthread_t thread : threads)
		pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "rivals")) {
		rivals();
	} else if (!strcmp(mode, "many")) {
		for (int i = 0; i < 2000; i++)
			leak_malloc_100();
	} else if (!strcmp(mode, "later")) {
		void *before = clean_moved();

		puts("ready");
		fflush(stdout);
		while (access("go", F_OK))
			usleep(20000);
		free(before);
		every_way();
	} else {
		every_way();
	}
	return 0;
}
