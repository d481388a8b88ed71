/* SPDX-License-Identifier: GPL-2.0 */
/* Loading an installed stk.ko. */
#ifndef STKCTL_MODULE_LOAD_H
#define STKCTL_MODULE_LOAD_H

/* For when the kernel does not know stk's family. Fails with the cause and its cure. */
int module_load(void);

#endif /* STKCTL_MODULE_LOAD_H */
