/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/stk_events: events that an application defines and writes.
 *
 * The ABI is that of the kernel's user_events_data, as of Linux 6.9. This header has
 * the names of <linux/user_events.h> for systems that lack it; use either.
 *
 * ioctl(DIAG_IOCSREG, struct user_reg *)
 *	Makes the event, or finds the one of that name and those fields, and gives
 *	the file an index for it. From then on the enable bit is set whenever the
 *	event is traced. That holds for the whole address space and its copies in
 *	children, whether the file stays open or not, until exec or exit.
 *
 *	EINVAL		a bad size, flag, alignment, bit or description
 *	EADDRINUSE	the bit is taken, or the name has other fields
 *	EPERM		USER_EVENT_REG_PERSIST needs CAP_PERFMON or CAP_SYS_ADMIN
 *	EMFILE		one of the limits below
 *	EFAULT		a bad pointer; but a word that can't be written is ENOMEM
 *
 * ioctl(DIAG_IOCSUNREG, struct user_unreg *)
 *	Clears the bit, and never touches it again. ENOENT if it is not registered;
 *	after ENOMEM, it still is.
 *
 * ioctl(DIAG_IOCSDEL, const char *name)
 *	Deletes the persistent events of that name. Others go by themselves, with
 *	the last file, bit or capture that has them. ENOENT, EBUSY or EPERM.
 *
 * write(), writev(): a __u32 index, then the fields without padding, then the data
 * of the dynamic ones.
 *
 *	ENOENT		no such index
 *	EINVAL		shorter than the fields
 *	EBADF		the event is not traced
 *	EMSGSIZE	longer than STK_MAX_PAYLOAD
 *	EFAULT		a bad pointer, dynamic data past the end, or dynamic text
 *			whose last byte is no NUL
 */
#ifndef _UAPI_STK_EVENTS_H
#define _UAPI_STK_EVENTS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define STK_EVENTS_PATH "/dev/stk_events"

#define STK_MAX_DESCRIPTION 512 /* bytes, with the NUL */
#define STK_MAX_ARRAY 1024 /* the N of char[N] */
#define STK_MAX_PAYLOAD 8184 /* bytes after the index */
#define STK_MAX_APP_EVENTS 4096
#define STK_MAX_USER_EVENTS 1024 /* made by one user without CAP_SYS_ADMIN */
#define STK_MAX_FILE_EVENTS 1024 /* indexes of one open file */
#define STK_MAX_ENABLE_BITS 1024 /* in one process */

#ifndef DIAG_IOCSUNREG

/*
 * The value of a dynamic field. For __rel_loc, @offset counts from the end of that
 * field; for __data_loc, from 8 bytes before the first field.
 */
#define DYN_LOC(offset, size) ((size) << 16 | (offset))

enum user_reg_flag {
	USER_EVENT_REG_PERSIST = 1, /* stays until it is deleted */
	/* The name may have several sets of fields. Each is traced as NAME.ID. */
	USER_EVENT_REG_MULTI_FORMAT = 2,
};

struct user_reg {
	__u32 size; /* of this struct */
	__u8 enable_bit;
	__u8 enable_size; /* of the word: 4, or 8 on a 64-bit kernel */
	__u16 flags;
	__u64 enable_addr; /* of the word, aligned to its size */
	__u64 name_args; /* points to "NAME TYPE FIELD; TYPE FIELD..." */
	__u32 write_index; /* the result */
} __attribute__((packed));

struct user_unreg {
	__u32 size;
	__u8 disable_bit;
	__u8 __reserved; /* both 0 */
	__u16 __reserved2;
	__u64 disable_addr;
} __attribute__((packed));

#define DIAG_IOC_MAGIC '*'
#define DIAG_IOCSREG _IOWR(DIAG_IOC_MAGIC, 0, void *)
#define DIAG_IOCSDEL _IOW(DIAG_IOC_MAGIC, 1, void *)
#define DIAG_IOCSUNREG _IOW(DIAG_IOC_MAGIC, 2, void *)

#endif /* DIAG_IOCSUNREG */

#endif /* _UAPI_STK_EVENTS_H */
