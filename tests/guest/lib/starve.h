/* SPDX-License-Identifier: GPL-2.0 */
/* Making the kernel's allocations fail. */
#ifndef GUEST_STARVE_H
#define GUEST_STARVE_H

#include "base.h"

/* Returns false if the kernel has no fault injection. */
bool prepare_starving(void);

/* The @nth allocation of thread @tid from now on fails; with 0, none. */
void fail_allocation(pid_t tid, int nth);
/* How many are still to come, up to the one that fails. */
int allocations_left(pid_t tid);

#endif /* GUEST_STARVE_H */
