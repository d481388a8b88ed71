/* SPDX-License-Identifier: GPL-2.0 */
/* Being an application that has events. */
#ifndef GUEST_APP_H
#define GUEST_APP_H

#include "base.h"

#include <stk/events.h>
#include <sys/ioctl.h>

int app_open(void);

/* A request for bit 0 of @word, which the caller may change. */
struct user_reg app_request(const char *description, void *word);

/* These return a negative errno, or else the index, 0 or the bytes of @data. */
int app_try(int fd, struct user_reg reg);
int app_unregister(int fd, void *word, int bit);
int app_delete(int fd, const char *name);
int app_write(int fd, int index, const void *data, size_t size);

/* Fails the test if it is refused. */
int app_register(int fd, const char *description, void *word);

/* What the module may change at any time. */
#define app_word(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)

#endif /* GUEST_APP_H */
