/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's list of symbols. */
#ifndef GUEST_KALLSYMS_H
#define GUEST_KALLSYMS_H

#include "base.h"

#define KALLSYMS "/proc/kallsyms"

/* Returns 0 if there is none. For text that stays loaded. */
uint64_t symbol_address(const char *name);

/*
 * Most of a short capture's time goes to the kernel's printing of the list. So
 * this puts a copy in its place, for this program and what it starts.
 */
void freeze_kallsyms(void);
/* Brings the kernel's own back, for the rest of the program. */
void thaw_kallsyms(void);

#endif /* GUEST_KALLSYMS_H */
