// SPDX-License-Identifier: GPL-2.0
/* The argument that a kernel thread was created with. */

#include <linux/kthread.h>

#ifdef HAVE_KTHREAD_DATA

void __init stk_kthread_data_init(void)
{
}

void *stk_kthread_data(struct task_struct *task)
{
	return kthread_data(task);
}

#else

/*
 * struct kthread is private. vfork_done points at one of its members, and the
 * argument lies a few words before that. A thread of our own shows how many.
 */
#define STK_KTHREAD_MAX_WORDS 32

static unsigned int stk_kthread_words;

static void *stk_kthread_word(struct task_struct *task, unsigned int back)
{
	void **member = (void **)READ_ONCE(task->vfork_done), *word;

	if (!member ||
	    copy_from_kernel_nofault(&word, member - back, sizeof(word)))
		return NULL;
	return word;
}

static int stk_kthread_never_runs(void *data)
{
	return 0;
}

void __init stk_kthread_data_init(void)
{
	struct task_struct *task = kthread_create(stk_kthread_never_runs,
						  &stk_kthread_words,
						  "stk_layout");
	unsigned int back;

	if (IS_ERR(task))
		return;
	for (back = 1; back <= STK_KTHREAD_MAX_WORDS && !stk_kthread_words;
	     back++) {
		if (stk_kthread_word(task, back) == &stk_kthread_words)
			stk_kthread_words = back;
	}
	kthread_stop(task);
}

void *stk_kthread_data(struct task_struct *task)
{
	return stk_kthread_words ? stk_kthread_word(task, stk_kthread_words) :
				   NULL;
}

#endif
