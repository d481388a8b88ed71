/* SPDX-License-Identifier: GPL-2.0 */
/* What the benchmark's programs share. Each of these exits if it fails. */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

#define NSEC_PER_MSEC INT64_C(1000000)
#define NSEC_PER_SEC INT64_C(1000000000)

int64_t clock_ns(clockid_t clock);
int64_t now(void);
void sleep_until(int64_t time);
void *resize(void *array, size_t count, size_t size);
FILE *open_file(const char *path, const char *mode);

/* Sorts @values; 0 if there are none. */
int64_t median(int64_t *values, size_t count);

/* Prints the line "@name.@key @value", which is all that the report reads. */
void fact(const char *name, const char *key, double value);

/* Counts texts, of which few may differ. */
void tally_add(const char *text, long count);
const char *tally_commonest(void);

/* A program under measurement, whose outputs are the files NAME.out and .err. */
struct child {
	pid_t pid;
	char out[128];
	char err[128];
	int64_t cpu; /* once it has exited: user and system time */
	long rss; /* and its peak, in KiB */
};

void child_start(struct child *child, const char *name, char **argv);
/* Returns whether it has exited, which it must have done with status 0. */
bool child_reap(struct child *child, bool block);
int64_t child_cpu(const struct child *child);
long child_peak_rss(const struct child *child);

/* Operations of one kind, of which each CPU does @count. */
struct work {
	const char *kind; /* one of those in work.c */
	long count;
	long rate; /* a second, or 0 for flat out */

	long done; /* by all CPUs */
	double median, least; /* an operation, in the batch that is so */
	int64_t elapsed; /* includes whatever else ran meanwhile */
	int64_t cpu; /* of the working threads alone */
};

void work_run(struct work *work);

#endif
