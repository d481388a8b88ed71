// SPDX-License-Identifier: GPL-2.0
/*
 * known MODE [N]: reaches known_leaf() through known_outer() and known_inner(), in the
 * way that MODE names. A mode that waits prints "ready" first.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define FRAME __attribute__((noipa))
#define SIGNAL_STACK (256 << 10)

#define SEMAPHORE __attribute__((section(".probes"))) unsigned short

SEMAPHORE known_order_semaphore;

static void (*action)(void);
static long number;
static unsigned long in_main; /* an address in its frame */

static FRAME void known_leaf(void)
{
	action();
}

static inline __attribute__((always_inline)) void known_inlined(void)
{
	known_leaf(); /* the line of the inlined call */
}

static FRAME void known_inner(void)
{
	known_inlined();
}

/* Its frame has pages that are never touched. */
static FRAME void known_outer(void)
{
	char unused[20 << 10];

	asm volatile("" : : "r"(unused) : "memory");
	known_inner();
}

static void say_ready(void)
{
	puts("ready");
	fflush(stdout);
}

static FRAME void known_sleep(void)
{
	for (;;)
		pause();
}

static FRAME void known_spin(void)
{
	for (;;)
		asm volatile("");
}

static FRAME void known_clock(void)
{
	struct timespec now;

	for (;;)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static FRAME void known_call(void)
{
	if (getppid() < 0)
		abort();
}

static FRAME void known_order(void)
{
	if (__atomic_load_n(&known_order_semaphore, __ATOMIC_RELAXED))
		STAP_PROBE(known, order);
}

/* The parent of a vfork() waits in state D. */
static FRAME void known_vfork(void)
{
	if (!vfork()) {
		syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
		_exit(0);
	}
}

static FRAME void known_handler(int signal)
{
	known_sleep();
}

static FRAME void known_raise(void)
{
	raise(SIGUSR1);
}

static FRAME void known_descend(long depth)
{
	if (depth > 1)
		known_descend(depth - 1);
	else
		known_outer();
}

static FRAME void known_corrupt(void)
{
	unsigned long here[1], *word = here;

	asm volatile("" : "+r"(word));
	for (int i = 0; i < 64; i++)
		word[i] = i % 2 ? (unsigned long)word :
				  (unsigned long)known_inner + 8;
	known_sleep();
}

/* To a reader, a page that was dropped is as absent as one that was swapped out. */
static FRAME void known_drop(void)
{
	unsigned long page = getpagesize(), first = (in_main - page) & -page;

	if (madvise((void *)first, 2 * page, MADV_DONTNEED))
		abort();
	known_sleep();
}

static FRAME void *known_thread(void *unused)
{
	known_outer();
	return NULL;
}

static void prepare_signal(int flags)
{
	struct sigaction handler = { .sa_handler = known_handler,
				     .sa_flags = flags };
	stack_t stack = { .ss_sp = malloc(SIGNAL_STACK),
			  .ss_size = SIGNAL_STACK };

	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &handler, NULL);
}

static FRAME void known_plug(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*run)(void (*call)(void)) = dlsym(library, "plug_run");

	printf("%p\n", run);
	for (long i = 0; i < number; i++)
		run(known_call);
	dlclose(library);
}

/*
 * A function with a frame pointer that calls its argument, as a JIT compiler makes. With
 * the number 2, it does so through a second one that has none.
 */
static FRAME void known_jit(void)
{
#if defined(__x86_64__)
	static const unsigned char codes[][16] = {
		{ 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 },
		{ 0x55, 0x48, 0x89, 0xe5, 0xe8, 2, 0, 0, 0, 0x5d, 0xc3, 0x53,
		  0xff, 0xd7, 0x5b, 0xc3 },
	};
#elif defined(__i386__)
	static const unsigned char codes[][20] = {
		{ 0x55, 0x89, 0xe5, 0xff, 0x55, 8, 0x5d, 0xc3 },
		{ 0x55, 0x89, 0xe5, 0xe8, 2, 0, 0, 0, 0x5d, 0xc3, 0x53, 0xff,
		  0x55, 8, 0x5b, 0xc3 },
	};
#elif defined(__aarch64__)
	static const unsigned int codes[][9] = {
		{ 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 },
		{ 0xa9bf7bfd, 0x910003fd, 0x94000003, 0xa8c17bfd, 0xd65f03c0,
		  0xf81f0ffe, 0xd63f0000, 0xf84107fe, 0xd65f03c0 },
	};
#else
	static const unsigned int codes[2][3] = { { 0xe92d4010, 0xe12fff30,
						    0xe8bd8010 } };
#endif
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	     path[64];
	FILE *map;

	memcpy(page, codes[number > 1], sizeof(*codes));
	__builtin___clear_cache(page, page + sizeof(*codes));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx %zx stale\n%lx %zx LazyCompile:*made; at run time\n",
		(unsigned long)page, sizeof(*codes), (unsigned long)page,
		sizeof(*codes));
	fclose(map);
	((void (*)(void (*)(void)))page)(known_sleep);
}

static const struct {
	const char *name;
	void (*action)(void);
} modes[] = {
	{ "sleep", known_sleep },     { "spin", known_spin },
	{ "clock", known_clock },     { "vfork", known_vfork },
	{ "signal", known_raise },    { "altstack", known_raise },
	{ "corrupt", known_corrupt }, { "jit", known_jit },
	{ "threads", known_sleep },   { "deep", known_sleep },
	{ "call", known_call },	      { "order", known_order },
	{ "plugs", known_call },      { "serve", known_call },
	{ "drop", known_drop },	      { "recurse", known_call },
};

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	in_main = (unsigned long)&thread;
	number = argc > 2 ? atol(argv[2]) : 0;
	for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++) {
		if (!strcmp(mode, modes[i].name))
			action = modes[i].action;
	}
	if (!action)
		return 2;
	prepare_signal(strcmp(mode, "altstack") ? 0 : SA_ONSTACK);

	if (!strcmp(mode, "plugs")) {
		known_plug("/opt/native/plug_a.so");
		known_plug("/opt/native/plug_b.so");
	} else if (!strcmp(mode, "call") || !strcmp(mode, "order")) {
		for (long i = 0; i < number; i++)
			known_outer();
	} else if (!strcmp(mode, "recurse")) {
		known_descend(number);
	} else if (!strcmp(mode, "serve")) {
		/* For each byte of a FIFO: N calls, and then the semaphore's value. */
		int fifo = open("requests", O_RDWR);
		char byte;

		for (say_ready(); read(fifo, &byte, 1) == 1; fflush(stdout)) {
			for (long i = 0; i < number; i++)
				known_outer();
			printf("semaphore %c %d\n", byte,
			       __atomic_load_n(&known_order_semaphore,
					       __ATOMIC_RELAXED));
		}
	} else {
		for (long i = 0; !strcmp(mode, "threads") && i < number; i++)
			pthread_create(&thread, NULL, known_thread, NULL);
		say_ready();
		if (!strcmp(mode, "deep"))
			known_descend(number);
		known_outer();
	}
	return 0;
}
