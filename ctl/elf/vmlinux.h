/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a vmlinux for --symbols. */
#ifndef STKCTL_ELF_VMLINUX_H
#define STKCTL_ELF_VMLINUX_H

#include "record/ksyms.h"

/* Adds the symbols of the ELF file @fd, and what tells its build from others. */
int vmlinux_read(struct ksyms *ksyms, int fd);

#endif /* STKCTL_ELF_VMLINUX_H */
