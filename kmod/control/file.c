// SPDX-License-Identifier: GPL-2.0
/*
 * The open file that a capture belongs to. It is anonymous, so there is no
 * device node to create or to protect.
 */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/poll.h>

#include "app/listener.h"
#include "control/file.h"
#include "control/lifecycle.h"
#include "control/lockdown.h"
#include "source/hook.h"
#include "trigger/trigger.h"

static ssize_t stk_file_read(struct file *file, char __user *buf, size_t size,
			     loff_t *pos)
{
	struct stk_capture *capture = file->private_data;
	int err = stk_lockdown_check();

	if (err)
		return err;
	if (capture->trigger)
		return stk_trigger_read(capture->trigger, buf, size);
	return stk_sink_read(&capture->sink, buf, size);
}

static __poll_t stk_file_poll(struct file *file, poll_table *wait)
{
	struct stk_capture *capture = file->private_data;
	bool readable, offers;

	poll_wait(file, &capture->sink.readers, wait);
	readable = capture->trigger ? stk_trigger_fired(capture->trigger) :
				      stk_sink_filling(&capture->sink);
	readable |= READ_ONCE(capture->lockdown.stopped);
	offers = stk_listener_has_offer(capture) ||
		 stk_offer_any(capture->hooks);
	return (readable ? EPOLLIN | EPOLLRDNORM : 0) | (offers ? EPOLLPRI : 0);
}

static int stk_file_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct stk_capture *capture = file->private_data;
	int err = stk_lockdown_check();

	if (err)
		return err;
	return stk_sink_map(&capture->sink, vma);
}

static int stk_file_release(struct inode *inode, struct file *file)
{
	struct stk_capture *capture = file->private_data;

	stk_lockdown_poll_stop(&capture->lockdown);
	stk_capture_destroy(capture);
	return 0;
}

static const struct file_operations stk_file_ops = {
	.owner = THIS_MODULE,
	.read = stk_file_read,
	.poll = stk_file_poll,
	.mmap = stk_file_mmap,
	.release = stk_file_release,
	.llseek = noop_llseek,
};

struct file *stk_file_create(struct stk_capture *capture)
{
	struct file *file;

	file = anon_inode_getfile("[stk]", &stk_file_ops, capture, O_RDWR);
	if (!IS_ERR(file))
		stk_lockdown_poll_start(&capture->lockdown, file);
	return file;
}

struct file *stk_file_get(unsigned int fd)
{
	struct file *file = fget(fd);

	if (file && file->f_op != &stk_file_ops) {
		fput(file);
		return NULL;
	}
	return file;
}
