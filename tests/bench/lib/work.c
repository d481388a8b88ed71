// SPDX-License-Identifier: GPL-2.0
/* The work that is traced: timed batches of operations, on every CPU. */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <regex.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "bench/lib/bench.h"

struct kind {
	const char *name;
	int (*open)(void);
	void (*run)(int fd, long number);
	long batch; /* small, so that most batches meet no timer tick */
};

struct worker {
	pthread_t thread;
	int cpu;
	const struct work *work;
	const struct kind *kind;
	int64_t *batches;
	int64_t start, end, cpu_time;
};

static pthread_barrier_t all_ready;

static void run_getppid(int fd, long number)
{
	(void)getppid();
}

/* Connected to itself. */
static int open_udp(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	struct sockaddr *generic = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0 || bind(fd, generic, size) ||
	    getsockname(fd, generic, &size) || connect(fd, generic, size))
		err(1, "loopback socket");
	return fd;
}

static void run_udp(int fd, long number)
{
	if (send(fd, &number, sizeof(number), 0) < 0 ||
	    recv(fd, &number, sizeof(number), 0) < 0)
		err(1, "loopback packet");
}

static int open_stacks(void)
{
	int fd = open("/sys/module/stk_bench_stacks/parameters/path", O_WRONLY);

	if (fd < 0)
		err(1, "stk_bench_stacks");
	return fd;
}

static void run_stacks(int fd, long number)
{
	char text[24];

	if (write(fd, text, sprintf(text, "%ld", number)) < 0)
		err(1, "stk_bench_stacks");
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Ordinary code in user space: many instructions, on stacks that differ in depth. */
static void run_parse(int fd, long number)
{
	char words[32][24];
	regmatch_t parts[4];
	regex_t regex;

	for (long i = 0; i < 32; i++)
		snprintf(words[i], sizeof(words[i]), "k%lx=%.3f",
			 number * i * 7919 % 4096, number / (i + 1.0));
	qsort(words, 32, sizeof(*words), compare_words);
	if (regcomp(&regex, "^(k[0-9a-f]+)=([0-9]+)(\\.[0-9]{3})?$",
		    REG_EXTENDED) ||
	    regexec(&regex, words[number % 32], 4, parts, 0))
		errx(1, "a word does not match");
	regfree(&regex);
}

static void *echo(void *argument)
{
	int fd = (long)argument;
	char byte;

	while (read(fd, &byte, 1) == 1 && write(fd, &byte, 1) == 1)
		;
	close(fd);
	return NULL;
}

/* In this class no wake-up preempts, so each exchange is two sleeps and two switches. */
static int open_switches(void)
{
	const struct sched_param none = {};
	pthread_t thread;
	int ends[2];

	if (sched_setscheduler(0, SCHED_BATCH, &none) ||
	    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) ||
	    pthread_create(&thread, NULL, echo, (void *)(long)ends[1]))
		err(1, "a thread to switch to");
	pthread_detach(thread);
	return ends[0];
}

static void run_switches(int fd, long number)
{
	char byte = 0;

	if (write(fd, &byte, 1) != 1 || read(fd, &byte, 1) != 1)
		err(1, "an exchange");
}

static const struct kind kinds[] = { { "getppid", NULL, run_getppid, 100 },
				     { "udp", open_udp, run_udp, 10 },
				     { "stacks", open_stacks, run_stacks, 10 },
				     { "parse", NULL, run_parse, 1 },
				     { "switches", open_switches, run_switches,
				       10 },
				     {} };

static void *worker_run(void *argument)
{
	struct worker *worker = argument;
	const struct work *work = worker->work;
	const struct kind *kind = worker->kind;
	int fd = kind->open ? kind->open() : -1;
	int64_t *batch = worker->batches;
	long done = 0;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(worker->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %d", worker->cpu);
	pthread_barrier_wait(&all_ready);

	worker->cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	worker->start = now();
	while (done < work->count) {
		long end = done + kind->batch;
		int64_t start;

		if (work->rate)
			sleep_until(worker->start +
				    done * NSEC_PER_SEC / work->rate);
		start = now();
		while (done < end)
			kind->run(fd, done++);
		*batch++ = now() - start;
	}
	worker->end = now();
	worker->cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID) - worker->cpu_time;

	if (fd >= 0)
		close(fd);
	return NULL;
}

static const struct kind *kind_of(const struct work *work)
{
	const struct kind *kind = kinds;

	while (kind->name && strcmp(kind->name, work->kind))
		kind++;
	if (!kind->name)
		errx(2, "no work is called %s", work->kind);
	if (work->count <= 0 || work->count % kind->batch)
		errx(2, "%s comes in batches of %ld", kind->name, kind->batch);
	return kind;
}

void work_run(struct work *work)
{
	const struct kind *kind = kind_of(work);
	int cpu, nr_cpus = get_nprocs();
	size_t each = work->count / kind->batch, all = each * nr_cpus;
	struct worker *workers = resize(NULL, nr_cpus, sizeof(*workers));
	int64_t *batches = resize(NULL, all, sizeof(*batches));
	int64_t start = INT64_MAX, end = 0;

	/* Page faults are no part of the work. */
	memset(batches, -1, all * sizeof(*batches));
	pthread_barrier_init(&all_ready, NULL, nr_cpus);
	for (cpu = 0; cpu < nr_cpus; cpu++) {
		struct worker *worker = &workers[cpu];

		worker->cpu = cpu;
		worker->work = work;
		worker->kind = kind;
		worker->batches = batches + cpu * each;
		if (pthread_create(&worker->thread, NULL, worker_run, worker))
			errx(1, "cannot start a thread");
	}

	work->cpu = 0;
	for (cpu = 0; cpu < nr_cpus; cpu++) {
		struct worker *worker = &workers[cpu];

		pthread_join(worker->thread, NULL);
		work->cpu += worker->cpu_time;
		start = worker->start < start ? worker->start : start;
		end = worker->end > end ? worker->end : end;
	}
	work->done = work->count * nr_cpus;
	work->elapsed = end - start;
	work->median = (double)median(batches, all) / kind->batch;
	work->least = (double)batches[0] / kind->batch;

	pthread_barrier_destroy(&all_ready);
	free(batches);
	free(workers);
}
