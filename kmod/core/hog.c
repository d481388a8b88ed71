// SPDX-License-Identifier: GPL-2.0
/*
 * To remove an ftrace_ops, the kernel waits for a worker on every CPU, and holds ftrace's lock
 * meanwhile. Beside a real-time poller that hangs the caller, every other tracer and every
 * insmod. So such steps are put off for as long as there is a poller. Looking for it among the
 * tasks disturbs no CPU, and leaves no worker starving there.
 */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "core/hog.h"

/* For so long a hog has not slept. */
#define STK_HOG_MS 100

static DEFINE_MUTEX(stk_hog_lock);
/* The latest one that was found, and its count of sleeps. */
static pid_t stk_hog_id;
static unsigned long stk_hog_sleeps;
static LIST_HEAD(stk_hog_backlog);
static bool stk_hog_is_busy; /* with a step that has left the backlog */
static bool stk_hog_has_given_up;

static bool stk_hog_may_be(const struct task_struct *task)
{
	return task && task != current && READ_ONCE(task->prio) < MAX_RT_PRIO &&
	       task_is_running(task);
}

static bool stk_hog_stays(void)
{
	struct task_struct *task;
	bool stays;

	rcu_read_lock();
	task = pid_task(find_pid_ns(stk_hog_id, &init_pid_ns), PIDTYPE_PID);
	stays = stk_hog_may_be(task) &&
		READ_ONCE(task->nvcsw) == stk_hog_sleeps;
	rcu_read_unlock();
	return stays;
}

/* Moves on to the next real-time thread that is runnable, or to 0. */
static void stk_hog_next(void)
{
	struct task_struct *task;
	struct pid *pid;

	rcu_read_lock();
	do {
		pid = find_ge_pid(stk_hog_id + 1, &init_pid_ns);
		task = pid_task(pid, PIDTYPE_PID);
		stk_hog_id = pid_nr(pid);
	} while (pid && !stk_hog_may_be(task));
	if (task)
		stk_hog_sleeps = READ_ONCE(task->nvcsw);
	rcu_read_unlock();
}

static bool stk_hog_find(void)
{
	if (stk_hog_stays())
		return true;
	for (stk_hog_id = 0, stk_hog_next(); stk_hog_id; stk_hog_next()) {
		msleep(STK_HOG_MS);
		if (stk_hog_stays())
			return true;
	}
	return false;
}

bool stk_hog_exists(void)
{
	bool exists;

	mutex_lock(&stk_hog_lock);
	exists = stk_hog_find();
	mutex_unlock(&stk_hog_lock);
	return exists;
}

static void stk_hog_catch_up(struct work_struct *work);
static DECLARE_DELAYED_WORK(stk_hog_work, stk_hog_catch_up);

/* A step runs without the lock, because a hog can come back and hold it up. */
static void stk_hog_catch_up(struct work_struct *work)
{
	mutex_lock(&stk_hog_lock);
	while (!list_empty(&stk_hog_backlog) && !stk_hog_has_given_up) {
		struct stk_deferred *deferred = list_first_entry(
			&stk_hog_backlog, struct stk_deferred, node);

		if (stk_hog_find()) {
			queue_delayed_work(system_dfl_wq, &stk_hog_work, HZ);
			break;
		}
		list_del(&deferred->node);
		stk_hog_is_busy = true;
		mutex_unlock(&stk_hog_lock);
		deferred->run(deferred);
		mutex_lock(&stk_hog_lock);
		stk_hog_is_busy = false;
		module_put(THIS_MODULE);
	}
	mutex_unlock(&stk_hog_lock);
}

static void stk_hog_append(struct stk_deferred *deferred,
			   void (*run)(struct stk_deferred *deferred))
{
	__module_get(THIS_MODULE);
	deferred->run = run;
	list_add_tail(&deferred->node, &stk_hog_backlog);
	queue_delayed_work(system_dfl_wq, &stk_hog_work, HZ);
}

void stk_hog_defer(struct stk_deferred *deferred,
		   void (*run)(struct stk_deferred *deferred))
{
	mutex_lock(&stk_hog_lock);
	stk_hog_append(deferred, run);
	mutex_unlock(&stk_hog_lock);
}

void stk_hog_follow(struct stk_deferred *deferred,
		    void (*run)(struct stk_deferred *deferred))
{
	bool is_due;

	mutex_lock(&stk_hog_lock);
	is_due = list_empty(&stk_hog_backlog) && !stk_hog_is_busy &&
		 !stk_hog_has_given_up;
	if (!is_due)
		stk_hog_append(deferred, run);
	mutex_unlock(&stk_hog_lock);
	if (is_due)
		run(deferred);
}

void stk_hog_give_up(void)
{
	mutex_lock(&stk_hog_lock);
	stk_hog_has_given_up = true;
	mutex_unlock(&stk_hog_lock);
}

/* The worker may still be on its way out. */
void stk_hog_exit(void)
{
	cancel_delayed_work_sync(&stk_hog_work);
}
