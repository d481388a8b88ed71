/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own table of names, out of an image of its memory. */
#ifndef STKCTL_VMCORE_KALLSYMS_H
#define STKCTL_VMCORE_KALLSYMS_H

#include "record/ksyms.h"
#include "vmcore/memory.h"

/* In the table of tokens each digit stands for itself, so that has these bytes. */
#define KALLSYMS_DIGITS "0\0001\0002\0003\0004\0005\0006\0007\0008\0009"

/* A quick look at what follows those digits. */
bool kallsyms_may_be_at(struct memory *memory, u64 digits);

/*
 * Fills in the empty @ksyms, if the digits are in the table of the kernel that @settings describe.
 * That has the other byte order if @is_swapped.
 */
bool kallsyms_read(struct ksyms *ksyms, struct memory *memory, u64 digits,
		   const struct settings *settings, bool is_swapped);

#endif /* STKCTL_VMCORE_KALLSYMS_H */
