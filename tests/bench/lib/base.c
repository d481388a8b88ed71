// SPDX-License-Identifier: GPL-2.0
/* Clocks, memory, simple statistics and the printing of results. */
#include <errno.h>

#include "bench/lib/bench.h"

static struct tally {
	char *text;
	long count;
} *tallies;
static size_t nr_tallies;

int64_t clock_ns(clockid_t clock)
{
	struct timespec time;

	if (clock_gettime(clock, &time))
		err(1, "clock_gettime");
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

int64_t now(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

void sleep_until(int64_t time)
{
	struct timespec end = { time / NSEC_PER_SEC, time % NSEC_PER_SEC };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) ==
	       EINTR)
		;
}

void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count, size);
	if (!array)
		errx(1, "out of memory");
	return array;
}

FILE *open_file(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(1, "%s", path);
	return file;
}

static int compare(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

int64_t median(int64_t *values, size_t count)
{
	if (!count)
		return 0;
	qsort(values, count, sizeof(*values), compare);
	return values[count / 2];
}

void fact(const char *name, const char *key, double value)
{
	printf("%s.%s %.15g\n", name, key, value);
}

void tally_add(const char *text, long count)
{
	size_t i = 0;

	while (i < nr_tallies && strcmp(tallies[i].text, text))
		i++;
	if (i == nr_tallies) {
		tallies = resize(tallies, ++nr_tallies, sizeof(*tallies));
		tallies[i].text = strcpy(resize(NULL, strlen(text) + 1, 1),
					 text);
		tallies[i].count = 0;
	}
	tallies[i].count += count;
}

const char *tally_commonest(void)
{
	size_t i, best = 0;

	for (i = 1; i < nr_tallies; i++) {
		if (tallies[i].count > tallies[best].count)
			best = i;
	}
	return nr_tallies ? tallies[best].text : "";
}
