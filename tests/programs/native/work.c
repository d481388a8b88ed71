// SPDX-License-Identifier: GPL-2.0
/* work MODE: spends its time in known places, and says how much where it can tell. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#define PAGES 300
#define ROUNDS 10

static int bytes[2];

static long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec % 1000 * 1000000 + now.tv_nsec / 1000;
}

/* Adds the time that @call takes to @sum, also when the clock wraps. */
#define TIMED(sum, clock, call)                                       \
	do {                                                          \
		long start = microseconds(clock);                     \
		call;                                                 \
		(sum) += (microseconds(clock) - start + 1000000000) % \
			 1000000000;                                  \
	} while (0)

static FRAME void work_spin(long turns)
{
	while (turns--)
		asm volatile("");
}

static FRAME void work_light(long turns)
{
	work_spin(turns);
}

static FRAME void work_medium(long turns)
{
	work_spin(3 * turns);
}

static FRAME void work_heavy(long turns)
{
	work_spin(6 * turns);
}

static void split(void)
{
	long light = 0, medium = 0, heavy = 0;

	while (light + medium + heavy < 3000000) {
		long turns = 200000 + rand() % 200000;

		TIMED(light, CLOCK_THREAD_CPUTIME_ID, work_light(turns));
		TIMED(medium, CLOCK_THREAD_CPUTIME_ID, work_medium(turns));
		TIMED(heavy, CLOCK_THREAD_CPUTIME_ID, work_heavy(turns));
	}
	printf("work_light %ld\nwork_medium %ld\nwork_heavy %ld\n", light,
	       medium, heavy);
}

static FRAME void work_doze(void)
{
	usleep(20000);
}

static FRAME void work_slumber(void)
{
	usleep(100000);
}

static void naps(void)
{
	long doze = 0, slumber = 0;

	for (int i = 0; i < ROUNDS; i++) {
		TIMED(doze, CLOCK_MONOTONIC, work_doze());
		work_spin(3000000);
		TIMED(slumber, CLOCK_MONOTONIC, work_slumber());
	}
	printf("work_doze %ld\nwork_slumber %ld\n", doze, slumber);
}

static FRAME void work_receive(void)
{
	char byte;

	if (read(bytes[0], &byte, 1) != 1)
		abort();
}

static FRAME void work_send(void)
{
	if (write(bytes[1], "", 1) != 1)
		abort();
}

static FRAME void *work_sender(void *unused)
{
	prctl(PR_SET_NAME, "sender");
	for (int i = 0; i < ROUNDS; i++) {
		work_slumber();
		work_send();
	}
	return NULL;
}

static void relay(void)
{
	pthread_t thread;

	if (pipe(bytes))
		abort();
	pthread_create(&thread, NULL, work_sender, NULL);
	for (int i = 0; i < ROUNDS; i++)
		work_receive();
	pthread_join(thread, NULL);
}

static FRAME void *work_thread(void *name)
{
	cpu_set_t first;

	prctl(PR_SET_NAME, name);
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	sched_setaffinity(0, sizeof(first), &first);
	for (;;) {
		work_spin(300000);
		if (!strcmp(name, "napper"))
			work_doze();
	}
	return NULL;
}

/* Two rivals and a napper share a CPU, and the first thread never runs. */
static void crowd(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work_thread, "rival-a");
	pthread_create(&thread, NULL, work_thread, "rival-b");
	pthread_create(&thread, NULL, work_thread, "napper");
	puts("ready");
	fflush(stdout);
	pause();
}

static FRAME void work_touch(char *pages)
{
	for (int i = 0; i < PAGES; i++)
		pages[i * 4096] = 1;
}

static void faults(void)
{
	char *pages = mmap(NULL, PAGES * 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * 4096, MADV_NOHUGEPAGE);
	work_touch(pages);
}

static FRAME void work_say(void)
{
	work_slumber();
	if (write(STDOUT_FILENO, "\n", 1) != 1)
		abort();
}

static void plug(void)
{
	void (*run)(void (*call)(void));

	for (int i = 0; i < 5; i++)
		work_say();
	run = dlsym(dlopen("/opt/native/plug_a.so", RTLD_NOW), "plug_run");
	for (int i = 0; i < 5; i++)
		run(work_say);
}

static FRAME void work_in_a(void)
{
	work_spin(20000000);
}

static FRAME void work_in_b(void)
{
	work_spin(20000000);
}

/* Two libraries take turns at one address. */
static void swap(void)
{
	for (int i = 0; i < 2 * ROUNDS; i++) {
		void *library = dlopen(i % 2 ? "/opt/native/plug_b.so" :
					       "/opt/native/plug_a.so",
				       RTLD_NOW);
		void (*run)(void (*call)(void)) = dlsym(library, "plug_run");

		run(i % 2 ? work_in_b : work_in_a);
		dlclose(library);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "split", split }, { "naps", naps },	  { "relay", relay },
		{ "crowd", crowd }, { "faults", faults }, { "plug", plug },
		{ "swap", swap },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(modes) / sizeof(*modes);
	     i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run();
			return 0;
		}
	}
	return 2;
}
