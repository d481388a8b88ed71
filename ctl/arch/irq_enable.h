/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from the code around an interrupted instruction whether it had just enabled interrupts. */
#ifndef STKCTL_ARCH_IRQ_ENABLE_H
#define STKCTL_ARCH_IRQ_ENABLE_H

#include "arch/code_reader.h"

/*
 * False only if the code shows that it had not. @machine is as uname() gives it. @caller is the
 * return address of the function at @pc, or 0.
 */
bool irqs_may_just_be_enabled(struct code_reader *reader, const char *machine,
			      u64 pc, u64 caller);

#endif /* STKCTL_ARCH_IRQ_ENABLE_H */
