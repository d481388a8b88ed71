/* SPDX-License-Identifier: GPL-2.0 */
/* The open file that a capture belongs to. */
#ifndef STK_CONTROL_FILE_H
#define STK_CONTROL_FILE_H

struct file;
struct stk_capture;

/* On success the file owns @capture. May sleep. */
struct file *stk_file_create(struct stk_capture *capture);

/*
 * The caller's file @fd, to be released with fput(), or NULL if that is not a
 * capture. Its private_data is the capture.
 */
struct file *stk_file_get(unsigned int fd);

#endif /* STK_CONTROL_FILE_H */
