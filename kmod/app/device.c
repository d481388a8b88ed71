// SPDX-License-Identifier: GPL-2.0
/* /dev/stk_events: the ioctls and writes of user_events. Any user may be calling. */

#include <linux/fs.h>
#include <linux/idr.h>
#include <linux/miscdevice.h>
#include <stk/events.h>

#include "app/device.h"
#include "app/enable.h"
#include "app/listener.h"
#include "app/process.h"
#include "compat/memory.h"
#include "compat/uio.h"

/* Larger records are allocated. */
#define STK_APP_SMALL_RECORD 256

/* The requests' numbers hold the size of a pointer, and so differ on 32 bits. */
#define STK_IOC_SIZE_MASK (_IOC_SIZEMASK << _IOC_SIZESHIFT)
#define STK_IOC_32(cmd) (((cmd) & ~STK_IOC_SIZE_MASK) | 4 << _IOC_SIZESHIFT)

/* A struct that starts with its size. What a newer one adds must be 0. */
static int stk_app_read_request(void *to, size_t known, const u8 __user *from)
{
	u32 size;
	u8 byte;

	if (copy_from_user(&size, from, sizeof(size)))
		return -EFAULT;
	if (size > PAGE_SIZE)
		return -E2BIG;
	if (size < known)
		return -EINVAL;
	while (size-- > known) {
		if (get_user(byte, from + size))
			return -EFAULT;
		if (byte)
			return -E2BIG;
	}
	return copy_from_user(to, from, known) ? -EFAULT : 0;
}

/* An index lasts as long as the file does. */
static int stk_app_index(struct idr *indexes, struct stk_app_event *event)
{
	struct stk_app_event *other;
	int index;

	idr_for_each_entry(indexes, other, index) {
		if (other == event)
			return index;
	}
	index = idr_alloc(indexes, event, 0, STK_MAX_FILE_EVENTS,
			  GFP_KERNEL_ACCOUNT);
	if (index >= 0)
		event->references++;
	return index == -ENOSPC ? -EMFILE : index;
}

static int stk_app_describe(struct idr *indexes, const char __user *from,
			    u16 flags, struct stk_app_event **event)
{
	char *description = strndup_user(from, STK_MAX_DESCRIPTION);
	int index;

	if (IS_ERR(description))
		return PTR_ERR(description);
	mutex_lock(&stk_app_lock);
	*event = stk_app_event_get(description, flags);
	if (IS_ERR(*event)) {
		/* What is in the way may be a program that has gone. */
		stk_app_processes_sweep();
		*event = stk_app_event_get(description, flags);
	}
	if (IS_ERR(*event)) {
		index = PTR_ERR(*event);
	} else {
		index = stk_app_index(indexes, *event);
		stk_app_event_put(*event);
	}
	mutex_unlock(&stk_app_lock);
	kfree(description);
	return index;
}

/* A 32-bit program may have extended the sign of a pointer; @mask takes that off. */
static int stk_app_register(struct idr *indexes, struct user_reg __user *from,
			    unsigned long mask)
{
	struct stk_app_bit bit;
	struct user_reg reg;
	unsigned long text;
	int err, index;

	err = stk_app_read_request(&reg, sizeof(reg), (u8 __user *)from);
	if (err)
		return err;
	bit.address = reg.enable_addr & mask;
	bit.size = reg.enable_size;
	bit.number = reg.enable_bit;
	if (reg.flags &
		    ~(USER_EVENT_REG_PERSIST | USER_EVENT_REG_MULTI_FORMAT) ||
	    (bit.size != sizeof(u32) && bit.size != sizeof(long)) ||
	    bit.address % bit.size || bit.number >= bit.size * BITS_PER_BYTE)
		return -EINVAL;
	if (!stk_access_ok((void __user *)bit.address, bit.size))
		return -EFAULT;
	if (stk_app_enable_has(&bit))
		return -EADDRINUSE;

	text = reg.name_args & mask;
	index = stk_app_describe(indexes, (char __user *)text, reg.flags,
				 &bit.event);
	if (index < 0)
		return index;
	err = stk_app_await_answers(bit.event);
	if (err)
		return err;
	err = stk_app_enable_add(&bit);
	if (err)
		return err;
	/* As in user_events, the registration stands even if this faults. */
	put_user(index, &from->write_index);
	return 0;
}

static int stk_app_unregister(void __user *from, unsigned long mask)
{
	struct stk_app_bit bit = {};
	struct user_unreg unreg;
	int err = stk_app_read_request(&unreg, sizeof(unreg), from);

	if (err)
		return err;
	if (unreg.__reserved || unreg.__reserved2)
		return -EINVAL;
	bit.address = unreg.disable_addr & mask;
	bit.number = unreg.disable_bit;
	return stk_app_enable_remove(&bit);
}

static int stk_app_delete(const char __user *from)
{
	char *name = strndup_user(from, STK_MAX_DESCRIPTION);
	int err;

	if (IS_ERR(name))
		return PTR_ERR(name);
	mutex_lock(&stk_app_lock);
	stk_app_processes_sweep();
	err = stk_app_event_delete(name);
	mutex_unlock(&stk_app_lock);
	kfree(name);
	return err;
}

static long stk_app_command(struct file *file, unsigned int cmd,
			    unsigned long arg, bool is_32)
{
	unsigned long mask = is_32 ? U32_MAX : ULONG_MAX;
	void __user *from = (void __user *)(arg & mask);

	if (_IOC_SIZE(cmd) != (is_32 ? sizeof(u32) : sizeof(long)))
		return -ENOTTY;
	switch (STK_IOC_32(cmd)) {
	case STK_IOC_32(DIAG_IOCSREG):
		return stk_app_register(file->private_data, from, mask);
	case STK_IOC_32(DIAG_IOCSUNREG):
		return stk_app_unregister(from, mask);
	case STK_IOC_32(DIAG_IOCSDEL):
		return stk_app_delete(from);
	}
	return -ENOTTY;
}

static long stk_app_ioctl(struct file *file, unsigned int cmd,
			  unsigned long arg)
{
	return stk_app_command(file, cmd, arg, false);
}

static long stk_app_compat_ioctl(struct file *file, unsigned int cmd,
				 unsigned long arg)
{
	return stk_app_command(file, cmd, arg, true);
}

/* The record is copied first, so the program can't change what has been checked. */
static int stk_app_record(struct stk_app_event *event, struct iov_iter *from)
{
	u64 small[STK_APP_SMALL_RECORD / sizeof(u64)];
	struct stk_app_common *record = (void *)small;
	size_t payload = iov_iter_count(from);
	size_t size = sizeof(*record) + payload;
	int err = 0;

	if (size < event->layout->size)
		return -EINVAL;
	if (!READ_ONCE(event->wanted))
		return -EBADF;
	if (payload > STK_MAX_PAYLOAD)
		return -EMSGSIZE;
	if (size > sizeof(small))
		record = kmalloc(size, GFP_KERNEL_ACCOUNT);
	if (!record)
		return -ENOMEM;

	*record = (struct stk_app_common){ .type = event->id,
					   .pid = current->pid };
	if (copy_from_iter(record + 1, payload, from) == payload &&
	    stk_app_layout_check(event->layout, (u8 *)record, size))
		stk_app_deliver(event, record, size);
	else
		err = -EFAULT;
	if (size > sizeof(small))
		kfree(record);
	return err;
}

static ssize_t stk_app_write(struct kiocb *iocb, struct iov_iter *from)
{
	size_t count = iov_iter_count(from);
	struct stk_app_event *event;
	s32 index;
	int err;

	if (copy_from_iter(&index, sizeof(index), from) != sizeof(index))
		return -EFAULT;
	if (index < 0)
		return -EINVAL;
	rcu_read_lock();
	event = idr_find(iocb->ki_filp->private_data, index);
	rcu_read_unlock();
	if (!event)
		return -ENOENT;
	err = stk_app_record(event, from);
	if (err)
		return err;
	return count;
}

STK_DEFINE_WRITE_ITER(stk_app_write)

static int stk_app_open(struct inode *inode, struct file *file)
{
	struct idr *indexes;

	/* A load that fails yet frees the module, whoever holds it. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENODEV;
	indexes = kmalloc(sizeof(*indexes), GFP_KERNEL_ACCOUNT);
	if (!indexes)
		return -ENOMEM;
	idr_init(indexes);
	file->private_data = indexes;
	return 0;
}

static int stk_app_release(struct inode *inode, struct file *file)
{
	struct idr *indexes = file->private_data;
	struct stk_app_event *event;
	int index;

	mutex_lock(&stk_app_lock);
	idr_for_each_entry(indexes, event, index)
		stk_app_event_put(event);
	/* Exit and exec let go of the memory before the files. */
	stk_app_processes_sweep();
	mutex_unlock(&stk_app_lock);
	idr_destroy(indexes);
	kfree(indexes);
	return 0;
}

static const struct file_operations stk_app_ops = {
	.owner = THIS_MODULE,
	.open = stk_app_open,
	STK_WRITE_ITER(stk_app_write),
	.unlocked_ioctl = stk_app_ioctl,
	.compat_ioctl = stk_app_compat_ioctl,
	.release = stk_app_release,
};

static struct miscdevice stk_app_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "stk_events",
	.fops = &stk_app_ops,
	.mode = 0600,
};

int __init stk_app_init(void)
{
	int err = stk_app_processes_init();

	if (err)
		return err;
	err = misc_register(&stk_app_device);
	if (err)
		stk_app_processes_exit();
	return err;
}

void stk_app_exit(void)
{
	misc_deregister(&stk_app_device);
	stk_app_processes_exit();
	stk_app_events_clear();
}
