// SPDX-License-Identifier: GPL-2.0
/* Takes stacks from a process that goes on running, and rejects torn ones. */

#include "view/goroutines/dump.h"
#include "util/error.h"
#include "util/wait.h"

/* Each round samples the threads once, and tries all that are still missing. */
#define ROUNDS 12

bool goroutine_is_alive(const struct goroutine *goroutine)
{
	u64 status = go_status_of(&goroutine->g);

	return status != GO_IDLE && status != GO_DEAD &&
	       status != GO_DEAD_EXTRA;
}

static bool is_missing(const struct goroutine *goroutine)
{
	return goroutine_is_alive(goroutine) &&
	       (goroutine->stack == GO_STACK_RUNNING ||
		goroutine->stack == GO_STACK_MOVING);
}

static bool is_running(const struct go_g *g)
{
	return go_status_of(g) == GO_RUNNING && !g->syscall_sp;
}

static bool has_same_stack(const struct go_g *a, const struct go_g *b)
{
	return a->id == b->id && a->stack_low == b->stack_low &&
	       a->stack_high == b->stack_high;
}

static bool has_stayed(const struct go_g *a, const struct go_g *b)
{
	return has_same_stack(a, b) && go_status_of(a) == go_status_of(b) &&
	       a->wait_reason == b->wait_reason && a->pc == b->pc &&
	       a->sp == b->sp && a->syscall_pc == b->syscall_pc &&
	       a->syscall_sp == b->syscall_sp;
}

static size_t count_frames(const struct go_dump *dump)
{
	return buf_count(&dump->stacks.frames, struct go_frame);
}

static void drop_frames(struct go_dump *dump, size_t first)
{
	if (first == count_frames(dump))
		return;
	dump->stacks.text.size = go_dump_frame(dump, first)->args;
	dump->stacks.frames.size = first * sizeof(struct go_frame);
}

static void walk(struct go_dump *dump, struct go_runtime *runtime,
		 struct goroutine *goroutine, const struct thread *thread)
{
	bool is_whole;

	goroutine->first_frame = count_frames(dump);
	is_whole = go_walk(runtime, &goroutine->g, thread, &dump->stacks);
	goroutine->nr_frames = count_frames(dump) - goroutine->first_frame;
	goroutine->stack = is_whole ? GO_STACK_WHOLE : GO_STACK_CUT;
}

static void reject(struct go_dump *dump, struct goroutine *goroutine,
		   enum go_stack why)
{
	drop_frames(dump, goroutine->first_frame);
	goroutine->nr_frames = 0;
	goroutine->stack = why;
}

/* It may have run and parked at the same place, but under other callers. */
static bool walks_alike(struct go_dump *dump, struct go_runtime *runtime,
			const struct goroutine *first)
{
	struct goroutine second = *first;
	bool is_alike = true;
	size_t i;

	walk(dump, runtime, &second, NULL);
	/* The dump's limits may end one walk before the other. */
	if (second.nr_frames != first->nr_frames &&
	    second.stack == GO_STACK_WHOLE)
		is_alike = false;
	for (i = 0; is_alike && i < min_u64(first->nr_frames, second.nr_frames);
	     i++)
		is_alike =
			go_dump_frame(dump, first->first_frame + i)->location ==
			go_dump_frame(dump, second.first_frame + i)->location;
	drop_frames(dump, second.first_frame);
	return is_alike;
}

static void take_parked(struct go_dump *dump, struct go_runtime *runtime,
			struct goroutine *goroutine)
{
	struct go_g after;

	walk(dump, runtime, goroutine, NULL);
	if (go_runtime_read_g(runtime, goroutine->address, &after) ||
	    !has_stayed(&goroutine->g, &after) ||
	    !walks_alike(dump, runtime, goroutine))
		reject(dump, goroutine, GO_STACK_MOVING);
}

static const struct thread *thread_on(const struct buf *threads,
				      const struct go_g *g)
{
	const struct thread *thread;

	buf_for_each(thread, threads) {
		if (thread->sp >= g->stack_low && thread->sp < g->stack_high)
			return thread;
	}
	return NULL;
}

/* @goroutine was last read before the @threads were sampled. */
static int take(struct go_dump *dump, struct go_runtime *runtime,
		struct goroutine *goroutine, const struct buf *threads,
		bool is_last_round)
{
	struct go_g before = goroutine->g, *g = &goroutine->g;
	int err = go_runtime_read_g(runtime, goroutine->address, g);
	const struct thread *thread;

	if (err || !goroutine_is_alive(goroutine))
		return err;
	if (!go_is_goroutine(g, goroutine->address)) {
		*g = before;
		return fail("it is no goroutine");
	}
	goroutine->stack = is_running(g) ? GO_STACK_RUNNING : GO_STACK_MOVING;
	if (go_status_of(g) == GO_COPYING_STACK)
		return 0;

	/* A stack that was its own before and after was so in between. */
	thread = has_same_stack(&before, g) ? thread_on(threads, g) : NULL;
	if (!is_running(g))
		take_parked(dump, runtime, goroutine);
	if (thread && is_missing(goroutine)) {
		if (go_status_of(g) != GO_SYSCALL)
			g->status = GO_RUNNING;
		walk(dump, runtime, goroutine, thread);
		if (goroutine->stack == GO_STACK_CUT && !is_last_round)
			reject(dump, goroutine, GO_STACK_RUNNING);
	}
	return 0;
}

static int take_all(struct go_dump *dump, struct go_runtime *runtime)
{
	struct buf __free(buf) addresses = {}, no_threads = {};
	int err = go_runtime_list(runtime, &addresses);
	const u64 *address;

	if (err)
		return err;
	buf_for_each(address, &addresses) {
		struct goroutine goroutine = { .address = *address };

		if (take(dump, runtime, &goroutine, &no_threads, false))
			dump->nr_unreadable++;
		else if (goroutine_is_alive(&goroutine))
			buf_add(&dump->goroutines, &goroutine,
				sizeof(goroutine));
	}
	return 0;
}

static bool misses_any(const struct go_dump *dump)
{
	const struct goroutine *goroutine;

	buf_for_each(goroutine, &dump->goroutines) {
		if (is_missing(goroutine))
			return true;
	}
	return false;
}

int go_dump_take(struct go_dump *dump, struct go_runtime *runtime)
{
	int round, err = take_all(dump, runtime);
	struct goroutine *goroutine;
	struct buf __free(buf) threads = {};

	/* What fails now stays missing, and is reported as that. */
	for (round = 1; !err && round <= ROUNDS && misses_any(dump); round++) {
		if (process_threads(runtime->process, &threads))
			threads.size = 0;
		buf_for_each(goroutine, &dump->goroutines) {
			if (is_missing(goroutine))
				take(dump, runtime, goroutine, &threads,
				     round == ROUNDS);
		}
	}

	dump->time = monotonic_now_of(runtime->process->pid);
	return err;
}

void go_dump_free(struct go_dump *dump)
{
	buf_free(&dump->goroutines);
	buf_free(&dump->stacks.frames);
	buf_free(&dump->stacks.text);
}
