/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file's write_iter() and copy_from_iter(), which came in Linux 3.18. STK_WRITE_ITER() names
 * the handler in a struct file_operations, after STK_DEFINE_WRITE_ITER().
 */
#ifndef STK_COMPAT_UIO_H
#define STK_COMPAT_UIO_H

#include <linux/aio.h>
#include <linux/fs.h>
#include <linux/uaccess.h>
#include <linux/uio.h>

#ifdef HAVE_COPY_FROM_ITER
#define STK_DEFINE_WRITE_ITER(handler)
#define STK_WRITE_ITER(handler) .write_iter = handler
#else
struct stk_iov_iter {
	const struct iovec *iov;
	size_t offset; /* in *@iov */
	size_t count;
};

static inline size_t stk_copy_from_iter(void *to, size_t size,
					struct stk_iov_iter *from)
{
	size_t done = 0;

	while (done < size && from->count) {
		size_t piece = min(size - done,
				   from->iov->iov_len - from->offset);

		if (copy_from_user(to + done,
				   from->iov->iov_base + from->offset, piece))
			break;
		done += piece;
		from->count -= piece;
		from->offset += piece;
		if (from->offset == from->iov->iov_len) {
			from->iov++;
			from->offset = 0;
		}
	}
	return done;
}

#define iov_iter stk_iov_iter
#define iov_iter_count(iter) ((iter)->count)
#define copy_from_iter stk_copy_from_iter

#define STK_DEFINE_WRITE_ITER(handler)                                      \
	static ssize_t handler##_iov(struct kiocb *iocb,                    \
				     const struct iovec *iov,               \
				     unsigned long pieces, loff_t pos)      \
	{                                                                   \
		struct iov_iter from = { iov, 0, iov_length(iov, pieces) }; \
		return handler(iocb, &from);                                \
	}
#define STK_WRITE_ITER(handler) .aio_write = handler##_iov
#endif

#endif /* STK_COMPAT_UIO_H */
