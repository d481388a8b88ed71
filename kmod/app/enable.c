// SPDX-License-Identifier: GPL-2.0
/* Adds and removes the enable bits of the calling process. */

#include <linux/sched.h>
#include <stk/events.h>

#include "app/enable.h"
#include "app/process.h"

bool stk_app_enable_has(const struct stk_app_bit *bit)
{
	struct stk_app_process *process;
	bool has = false;

	mutex_lock(&stk_app_lock);
	process = stk_app_process_own();
	if (process) {
		has = stk_app_bits_find(process->bits, bit);
		stk_app_process_put(process);
	}
	mutex_unlock(&stk_app_lock);
	return has;
}

/* The set is made first, so that nothing fails once the bit has been written. */
static int stk_app_enable_enter(struct stk_app_process *process,
				const struct stk_app_bit *bit)
{
	struct stk_app_bits *bits;
	unsigned long changed;
	bool on, written;

	if (stk_app_bits_find(process->bits, bit))
		return -EADDRINUSE;
	if (process->bits && process->bits->count >= STK_MAX_ENABLE_BITS)
		return -EMFILE;

	mutex_lock(&stk_app_lock);
	bits = stk_app_bits_edit(process->bits, bit, NULL);
	if (IS_ERR(bits)) {
		mutex_unlock(&stk_app_lock);
		return PTR_ERR(bits);
	}
	do {
		changed = bit->event->changed;
		on = bit->event->wanted;
		mutex_unlock(&stk_app_lock);
		written = stk_app_bit_write(process->mm, bit, on, false);
		mutex_lock(&stk_app_lock);
	} while (written && changed != bit->event->changed);
	if (written)
		stk_app_process_set(process, bits);
	else
		stk_app_bits_put(bits);
	mutex_unlock(&stk_app_lock);
	/* That is what user_events says. */
	return written ? 0 : -ENOMEM;
}

static int stk_app_enable_leave(struct stk_app_process *process,
				const struct stk_app_bit *bit)
{
	const struct stk_app_bit *found = stk_app_bits_find(process->bits, bit);
	struct stk_app_bits *bits;
	struct stk_app_bit old;

	if (!found)
		return -ENOENT;
	old = *found;
	mutex_lock(&stk_app_lock);
	bits = stk_app_bits_edit(process->bits, NULL, found);
	if (!IS_ERR(bits))
		stk_app_process_set(process, bits);
	mutex_unlock(&stk_app_lock);
	if (IS_ERR(bits))
		return PTR_ERR(bits);
	return stk_app_bit_write(process->mm, &old, false, false) ? 0 : -EFAULT;
}

static int stk_app_enable_edit(const struct stk_app_bit *bit, bool add)
{
	struct stk_app_process *process;
	int err;

	if (!current->mm)
		return -EINVAL;
	mutex_lock(&stk_app_lock);
	process = stk_app_process_own();
	if (!process)
		process = add ? stk_app_process_make() : ERR_PTR(-ENOENT);
	mutex_unlock(&stk_app_lock);
	if (IS_ERR(process))
		return PTR_ERR(process);

	err = mutex_lock_killable(&process->lock);
	if (!err) {
		err = add ? stk_app_enable_enter(process, bit) :
			    stk_app_enable_leave(process, bit);
		mutex_unlock(&process->lock);
	}

	mutex_lock(&stk_app_lock);
	stk_app_process_put(process);
	mutex_unlock(&stk_app_lock);
	return err;
}

int stk_app_enable_add(const struct stk_app_bit *bit)
{
	return stk_app_enable_edit(bit, true);
}

int stk_app_enable_remove(const struct stk_app_bit *bit)
{
	return stk_app_enable_edit(bit, false);
}
