/* SPDX-License-Identifier: GPL-2.0 */
/* What can be learnt about the running kernel without stk.ko. */
#ifndef STKCTL_MODULE_MACHINE_H
#define STKCTL_MODULE_MACHINE_H

#include "record/settings.h"

enum lockdown {
	LOCKDOWN_NONE,
	LOCKDOWN_INTEGRITY, /* only signed modules load */
	LOCKDOWN_CONFIDENTIALITY, /* nor may root see into the kernel */
};

enum lockdown machine_lockdown(void);

/* Whether the caller has CAP_SYS_ADMIN in the initial user namespace. */
bool machine_is_admin(void);

/* Whether /proc/kallsyms hides its addresses from the caller. */
bool machine_hides_addresses(void);

/* Whether this is a virtual machine that has never been told of time that its host took. */
bool machine_hides_steal(void);

/* One more than the highest CPU that can ever be online. */
unsigned int machine_cpus(void);

/* The default for --buffer. */
u32 machine_buffer_size(void);

/* The kernel's, in bytes. */
unsigned int machine_word_size(void);

/* Sets "release", "machine", "word-bits" and "cpus". */
void machine_describe(struct settings *settings);

/* Fails, with the likely cause and its cure. */
int machine_explain_no_access(void);

#endif /* STKCTL_MODULE_MACHINE_H */
