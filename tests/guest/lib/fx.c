// SPDX-License-Identifier: GPL-2.0
/* Driving the fixture module, from the calling thread or from new ones. */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fx.h"
#include "system.h"
#include "text.h"

/* The least that arm64 takes. Only the pages that are touched cost memory. */
#define THREAD_STACK (128 << 10)
#define LOAD_THREADS 2
#define LOAD_BURST 4

static int device = -1;

void fx_close(void)
{
	close(device);
	device = -1;
}

void fx_swap_gate(void)
{
	static int other = -1;
	int own = device;

	device = other;
	other = own;
}

static struct fx_request request(unsigned long cmd, enum fx_op op, long a,
				 long b)
{
	static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
	struct fx_request req = { .op = op, .a = a, .b = b };

	if (__atomic_load_n(&device, __ATOMIC_ACQUIRE) < 0) {
		pthread_mutex_lock(&opening);
		if (device < 0)
			device = MUST(
				open("/dev/" FX_DEVICE, O_RDWR | O_CLOEXEC));
		pthread_mutex_unlock(&opening);
	}
	MUST(ioctl(device, cmd, &req));
	return req;
}

long fx(enum fx_op op, long a, long b)
{
	return request(FX_IOCTL, op, a, b).result;
}

long fx_unpreempted(enum fx_op op, long a, long b)
{
	return request(FX_IOCTL_ATOMIC, op, a, b).result;
}

double fx_timed(enum fx_op op, long a, long b)
{
	return request(FX_IOCTL, op, a, b).elapsed / 1e3;
}

/* @cpu is -1 for any. A thread that moved itself could be stuck behind its creator. */
static void start_thread(pthread_t *handle, int cpu, void *(*body)(void *),
			 void *arg)
{
	pthread_attr_t attr;
	sigset_t blocked;
	cpu_set_t cpus;
	int err;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, THREAD_STACK);
	pthread_attr_setguardsize(&attr, 0);
	if (cpu >= 0) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		pthread_attr_setaffinity_np(&attr, sizeof(cpus), &cpus);
	}
	/* One that came while the parent had it blocked would end the thread's wait. */
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	pthread_attr_setsigmask_np(&attr, &blocked);
	err = pthread_create(handle, &attr, body, arg);
	if (err)
		die("pthread_create: %s", strerror(err));
	pthread_attr_destroy(&attr);
}

static void *request_once(void *arg)
{
	struct fx_thread *self = arg;
	struct fx_request req;

	self->tid = syscall(SYS_gettid);
	req = request(FX_IOCTL, self->op, self->a, 0);
	self->result = req.result;
	self->us = req.elapsed / 1e3;
	return NULL;
}

struct fx_thread *fx_start_on(int cpu, int n, enum fx_op op, long a)
{
	struct fx_thread *threads = zeroed(n * sizeof(*threads));

	/* Huge pages would back every byte of the stacks. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (int i = 0; i < n; i++) {
		threads[i].op = op;
		threads[i].a = a;
		start_thread(&threads[i].handle, cpu, request_once,
			     &threads[i]);
	}
	return threads;
}

struct fx_thread *fx_start(int n, enum fx_op op, long a)
{
	return fx_start_on(-1, n, op, a);
}

void fx_join(struct fx_thread *threads, int n)
{
	for (int i = 0; i < n; i++)
		pthread_join(threads[i].handle, NULL);
}

struct fx_thread *fx_park(int n, char state)
{
	long before = fx(FX_WAITERS, 0, 0);
	struct fx_thread *threads;

	fx(FX_SET_GATE, false, 0);
	threads = fx_start(n, FX_WAIT, state == 'D');
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == before + n);
	/* A thread counts itself just before it sleeps. */
	for (int i = 0; i < n; i++)
		WAIT_UNTIL(task_state(threads[i].tid) == state);
	return threads;
}

struct fx_thread *fx_lock(enum fx_lock first, enum fx_lock second)
{
	struct fx_thread *thread = fx_start(1, FX_LOCK,
					    FX_LOCKS(first, second));

	WAIT_UNTIL(__atomic_load_n(&thread->tid, __ATOMIC_RELAXED));
	/* It may sleep for other things on its way. A return probe can hide its stack. */
	WAIT_UNTIL(
		starts_with(read_file(format("/proc/%d/syscall", thread->tid)),
			    format("%d ", SYS_ioctl)));
	return thread;
}

void fx_release(struct fx_thread *threads, int n)
{
	fx(FX_SET_GATE, true, 0);
	fx_join(threads, n);
	for (int i = 0; i < n; i++)
		if (threads[i].result != FX_WOKEN)
			die("thread %d came back with %#lx", threads[i].tid,
			    threads[i].result);
}

char *use_plug(const char *name, int calls)
{
	char *text;

	load_module(name);
	text = read_file(format("/sys/module/%s/sections/.text", name));
	while (calls--)
		write_file(format("/sys/module/%s/parameters/call", name), "1");
	unload_module(name);
	return extract(text, "^(0x[0-9a-f]+)$");
}

static pthread_t load_threads[LOAD_THREADS];
static _Atomic bool load_wanted;
static _Atomic long load_rounds;

static void *make_load(void *unused)
{
	while (load_wanted) {
		/* In bursts, because under emulation a wake-up costs the most. */
		for (int i = 0; i < LOAD_BURST; i++) {
			if (fx(FX_TREE, 0, FX_WOKEN) != FX_WOKEN)
				die("fx_root() returned a wrong value");
			load_rounds++;
		}
		fx(FX_INTERRUPT, 1, 0);
		if (has_ipv4())
			send_packets(1);
		/* Lets the CPUs idle too, and leaves some time for stkctl. */
		let_pass(2 * LOAD_BURST);
	}
	return unused;
}

void start_load(void)
{
	load_wanted = true;
	load_rounds = 0;
	for (int i = 0; i < LOAD_THREADS; i++)
		start_thread(&load_threads[i], -1, make_load, NULL);
	WAIT_UNTIL(load_rounds);
}

long stop_load(void)
{
	load_wanted = false;
	for (int i = 0; i < LOAD_THREADS; i++)
		pthread_join(load_threads[i], NULL);
	return load_rounds;
}
