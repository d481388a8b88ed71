/* SPDX-License-Identifier: GPL-2.0 */
/* Driving the fixture module, from the calling thread or from new ones. */
#ifndef GUEST_FX_H
#define GUEST_FX_H

#include "base.h"

#include <pthread.h>

#include "fixture/ioctl.h"

/* Keeps funcgraph from hooking every function, which takes seconds. */
#define FX_ONLY "--include 'fx_*:mod:stk_fixture'"
/* The shapes, as in struct tree, of FX_TREE and FX_WAIT. */
#define FX_TREE_SHAPE "fx_root(fx_slow(fx_spin) fx_quick(fx_leaf fx_leaf))"
#define FX_WAIT_SHAPE "fx_wait_outer(fx_wait_inner fx_leaf)"

/* A test has one gate, which its threads and later children share. */
long fx(enum fx_op op, long a, long b);
/*
 * With every function hooked, a preemption adds the scheduler's calls to a tree. No priority
 * prevents that, since RCU makes even a real-time task reschedule. @op must not sleep.
 */
long fx_unpreempted(enum fx_op op, long a, long b);
/* Changes to a second gate, or back. */
void fx_swap_gate(void);
/* Lets go of the module, until the next request. */
void fx_close(void);
/* Returns the microseconds that the fixture measured around the calls. */
double fx_timed(enum fx_op op, long a, long b);

struct fx_thread {
	pthread_t handle;
	enum fx_op op;
	long a;
	pid_t tid;
	long result;
	double us;
};

/* Starts @n threads that each make one request. Returns an array. */
struct fx_thread *fx_start(int n, enum fx_op op, long a);
/*
 * The same on one CPU. The caller must not visit that to pass it on: a thread that spins there
 * in the kernel could keep it from leaving.
 */
struct fx_thread *fx_start_on(int cpu, int n, enum fx_op op, long a);
void fx_join(struct fx_thread *threads, int n);

/* Shuts the gate, and returns when @n more threads sleep there in @state. */
struct fx_thread *fx_park(int n, char state);
/* Starts a thread that does FX_LOCK, and returns when it sleeps: at the gate, or for a lock. */
struct fx_thread *fx_lock(enum fx_lock first, enum fx_lock second);
/* Opens the gate, and fails the test unless they all return normally. */
void fx_release(struct fx_thread *threads, int n);

/*
 * Loads stk_plug_*.ko unless it is loaded, makes it call fx_leaf(), and unloads
 * it. Returns where its text was.
 */
char *use_plug(const char *name, int calls);

/* Keeps two threads calling the fixture and sending packets. */
void start_load(void);
/* Returns how many times they ran FX_TREE. */
long stop_load(void);

#endif /* GUEST_FX_H */
