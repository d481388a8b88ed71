// SPDX-License-Identifier: GPL-2.0
/* Prints a thread as sysrq-t does. */
#include "view/task.h"

void task_load(struct task *task, struct view *view, const struct event *event)
{
	const struct stk_work *work = event->work;

	*task = (struct task){ .cpu = event->head->cpu };
	if (event->who)
		task->who = *event->who;
	if (event->state)
		task->state = *event->state;
	if (work) {
		task->work =
			view_frame(view, event, work->function, false)->function;
		memcpy(task->workqueue, work->workqueue,
		       sizeof(task->workqueue));
	}
}

void print_task_state(struct printer *out, const struct task *task)
{
	const char letter[] = { task->state.state, '\0' };

	print_string(out, "state", letter, 0);
}

void print_task_work(struct printer *out, const struct task *task)
{
	print_string(out, "workqueue", task->workqueue, 0);
	print_text(out, " ");
	json_open(out, "work", '{');
	print_function(out, task->work, SHOW_MODULE);
	json_close(out, '}');
}

void print_task(struct printer *out, const struct task *task, bool blocked_time)
{
	const struct stk_state *state = &task->state;

	print_text(out, "task:");
	print_string(out, "comm", task->who.comm, -15);
	print_text(out, " state:");
	print_task_state(out, task);
	print_text(out, " stack:");
	print_uint(out, "stack_free", state->stack_free, -5);
	print_text(out, " pid:");
	print_uint(out, "tid", task->who.tid, -5);
	print_text(out, " tgid:");
	print_uint(out, "pid", task->who.tgid, -5);
	print_text(out, " ppid:");
	print_uint(out, "ppid", state->ppid, -6);
	print_text(out, " flags:0x");
	if (is_json(out))
		json_uint(out, "flags", state->thread_flags);
	else
		buf_add_hex(&out->buf, state->thread_flags, 8);
	print_text(out, "\n");
	json_uint(out, "cpu", task->cpu);
	json_flag(out, "kthread", state->header.flags & STK_STATE_KTHREAD);

	if (task->work) {
		print_text(out, "Workqueue: ");
		print_task_work(out, task);
		print_text(out, "\n");
	}
	if (blocked_time || is_json(out)) {
		bool is_bound = state->header.flags & STK_STATE_BLOCKED_AT_MOST;

		print_text(out,
			   is_bound ? "Blocked for at most " : "Blocked for ");
		print_time(out, "blocked_ns", state->blocked_time, NSEC_PER_SEC,
			   0);
		json_flag(out, "blocked_at_most", is_bound);
		print_text(out, " s\n");
	}
}

void print_task_trace(struct printer *out, const struct stack *stack)
{
	print_text(out, "Call Trace:\n");
	print_stack(out, stack, " ", TASK_DETAILS);
	if (!stack_is_empty(stack_after(stack)))
		print_text(out, "User Trace:\n");
	print_stack(out, stack_after(stack), " ", TASK_DETAILS);
	print_text(out, "\n");
}

void print_who(struct printer *out, const struct stk_who *who)
{
	print_string(out, "comm", who->comm, 0);
	json_uint(out, "pid", who->tgid);
	print_uint_in(out, " [", "tid", who->tid, "]");
}
