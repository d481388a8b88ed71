// SPDX-License-Identifier: GPL-2.0
/* Failing, waiting and memory. */
#include <stdarg.h>
#include <time.h>

#include "base.h"

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	fputs("# ", stderr);
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
	va_end(args);
	abort();
}

long must(long result, const char *what)
{
	if (result < 0)
		die("%s: %s", what, strerror(errno));
	return result;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void let_pass(int ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * 1000000 };

	while (nanosleep(&left, &left))
		;
}

void nap(double since, const char *awaited)
{
	double waited = now() - since;

	if (waited > PATIENCE)
		die("gave up waiting for: %s", awaited);
	/* Emulated CPUs may share one host thread, so polling is not free. */
	let_pass(waited < 0.2 ? 4 : 25);
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	MUST(vasprintf(&text, fmt, args));
	va_end(args);
	return text;
}

void *resize(void *memory, size_t size)
{
	void *moved = realloc(memory, size);

	if (!moved)
		die("out of memory");
	return moved;
}

void *zeroed(size_t size)
{
	return memset(resize(NULL, size), 0, size);
}

void *grow(void *array, size_t n, size_t size)
{
	if (!(n & (n - 1)))
		array = resize(array, (n ? 2 * n : 1) * size);
	memset((char *)array + n * size, 0, size);
	return array;
}
