/* SPDX-License-Identifier: GPL-2.0 */
/* Failing, waiting and memory: what every file of the guest tests starts with. */
#ifndef GUEST_BASE_H
#define GUEST_BASE_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * Each test is a process of its own, so nothing that the library returns needs
 * to be freed, and the library fails a test by aborting it, as ASSERT_*() does.
 */
#define PRINTF(n) __attribute__((format(printf, n, n + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

void die(const char *fmt, ...) PRINTF(1) __attribute__((noreturn));

/* For a call that reports failure as a negative value and errno. */
#define MUST(call) must(call, #call)
long must(long result, const char *what);

/* Seconds after which a wait is a hang, even on a loaded host's debug kernel. */
#define PATIENCE 150

#define WAIT_UNTIL(condition)                     \
	do {                                      \
		double since__ = now();           \
		while (!(condition))              \
			nap(since__, #condition); \
	} while (0)
void nap(double since, const char *awaited);

/* CLOCK_MONOTONIC, in seconds. */
double now(void);

/* Lets time pass, where a lower bound on a duration is the point. */
void let_pass(int ms);

char *format(const char *fmt, ...) PRINTF(1);

void *resize(void *memory, size_t size);
void *zeroed(size_t size);

/* Adds a zeroed element to an array that starts as NULL, and returns it. */
#define APPEND(array, n) \
	((array) = grow(array, n, sizeof(*(array))), &(array)[(n)++])
void *grow(void *array, size_t n, size_t size);

#endif /* GUEST_BASE_H */
