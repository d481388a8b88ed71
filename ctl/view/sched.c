// SPDX-License-Identifier: GPL-2.0
/* Builds the ending of a task dump from the dump's own events. */
#include <stdlib.h>

#include "view/sched.h"

struct runner {
	struct task task;
	unsigned int recording;
	u16 flags; /* STK_EVENT_* */
};

struct held_lock {
	struct stk_who who;
	unsigned int index;
	u64 address;
	char *name;
	const struct frame *taken_at;
};

void sched_add(struct sched *sched, struct view *view,
	       const struct event *event, const struct task *task)
{
	u16 flags = event->head->header.flags;
	const struct stk_lock *lock = NULL;
	unsigned int index = 0;

	if (flags & STK_EVENT_CURRENT || task->state.state == 'R') {
		struct runner runner = { *task, view->recording, flags };

		buf_add(&sched->runners, &runner, sizeof(runner));
	}
	if (task->work)
		buf_add(&sched->workers, task, sizeof(*task));

	while ((lock = event_next_lock(event, lock))) {
		struct held_lock held = {
			.who = task->who,
			.index = index,
			.address = lock->address,
			.name = xstrdup(lock->name),
			.taken_at = view_frame(view, event, lock->taken_at,
					       true),
		};

		buf_add(&sched->locks, &held, sizeof(held));
		index++;
	}
}

static bool is_current(const struct runner *runner)
{
	return runner->flags & STK_EVENT_CURRENT;
}

static int compare_cpus(const struct runner *a, const struct runner *b)
{
	return compare_u64(a->recording, b->recording) ?:
		       compare_u64(a->task.cpu, b->task.cpu);
}

static int compare_runners(const void *left, const void *right)
{
	const struct runner *a = left, *b = right;

	return compare_cpus(a, b)		     ?:
		       is_current(b) - is_current(a) ?:
		       compare_u64(a->task.who.tid, b->task.who.tid);
}

static void print_runner(struct printer *out, const struct runner *runner)
{
	const struct task *task = &runner->task;

	json_open(out, NULL, '{');
	json_flag(out, "current", is_current(runner));
	print_text(out, is_current(runner) ? ">" : " ");
	print_task_state(out, task);
	print_text(out, " ");
	print_string(out, "comm", task->who.comm, -15);
	print_uint(out, "tid", task->who.tid, 8);
	print_int(out, "prio", task->state.prio, 6);
	print_text(out, " ");
	print_uint(out, "switches", task->state.switches, 10);
	print_text(out, " ");
	print_time(out, "run_ns", task->state.run_time, NSEC_PER_MSEC, 14);
	print_text(out, " ");
	if (task->state.header.flags & STK_STATE_HAS_WAIT)
		print_time(out, "wait_ns", task->state.wait_time, NSEC_PER_MSEC,
			   14);
	else
		print_text(out, "             -");
	print_text(out, "\n");
	json_close(out, '}');
}

/* Prints the @count runners of one CPU. */
static void print_cpu(struct printer *out, const struct runner *first,
		      size_t count)
{
	bool stuck = first->flags & STK_EVENT_NO_ANSWER;
	size_t i;

	json_begin(out, "cpu");
	print_text(out, "cpu#");
	print_uint(out, "cpu", first->task.cpu, 0);
	print_text(out, stuck ? ": no answer\n" : ":\n");
	json_flag(out, "no_answer", stuck);
	print_text(
		out,
		" S task                tid  prio   switches        run(ms)       wait(ms)\n");

	json_open(out, "tasks", '[');
	for (i = stuck; i < count; i++) {
		/* The walk has met the current task too. */
		if (!i || first[i].task.who.tid != first->task.who.tid)
			print_runner(out, &first[i]);
	}
	json_close(out, ']');
	print_end(out);
}

static void print_cpus(struct printer *out, struct buf *runners)
{
	size_t count = buf_count(runners, struct runner), start = 0, end;
	const struct runner *all = (const void *)runners->data;

	buf_sort(runners, sizeof(*all), compare_runners);
	for (end = 1; end <= count; end++) {
		if (end < count && !compare_cpus(&all[start], &all[end]))
			continue;
		print_cpu(out, &all[start], end - start);
		start = end;
	}
}

static void begin_row(struct printer *out, const char *type,
		      const struct stk_who *who)
{
	json_begin(out, type);
	print_string_in(out, " ", "comm", who->comm, " tid:");
	print_uint(out, "tid", who->tid, 0);
}

static void print_worker(struct printer *out, const struct task *task)
{
	begin_row(out, "worker", &task->who);
	print_uint_in(out, " cpu:", "cpu", task->cpu, " state:");
	print_task_state(out, task);
	print_text(out, " ");
	print_task_work(out, task);
	print_end(out);
}

static void print_lock(struct printer *out, const struct held_lock *lock)
{
	begin_row(out, "lock", &lock->who);
	print_uint_in(out, " #", "index", lock->index, ": ");
	print_hex(out, "address", lock->address, 0);
	print_string_in(out, " (", "name", lock->name, ") at ");
	print_frame(out, "at", lock->taken_at, TASK_DETAILS);
	print_end(out);
}

static void print_title(struct printer *out, const char *title,
			const struct buf *rows)
{
	print_text(out, title);
	print_text(out, rows->size ? ":\n" : ":\n none\n");
}

void sched_print(struct sched *sched, struct view *view)
{
	struct printer *out = &view->out;
	const struct held_lock *lock;
	const struct task *worker;

	print_cpus(out, &sched->runners);

	/* "none" would be a lie where the module cannot see them. */
	if (sched->workers.size || view_has(view, "has-workers"))
		print_title(out, "Busy workers", &sched->workers);
	buf_for_each(worker, &sched->workers)
		print_worker(out, worker);

	if (sched->locks.size || view_has(view, "has-locks"))
		print_title(out, "\nLocks held", &sched->locks);
	buf_for_each(lock, &sched->locks)
		print_lock(out, lock);
}

void sched_free(struct sched *sched)
{
	struct held_lock *lock;

	buf_for_each(lock, &sched->locks)
		free(lock->name);
	buf_free(&sched->locks);
	buf_free(&sched->workers);
	buf_free(&sched->runners);
}
