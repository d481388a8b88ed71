/* SPDX-License-Identifier: GPL-2.0 */
/* The switches that turn all kprobes or all of ftrace off. */
#ifndef STK_SOURCE_KNOB_H
#define STK_SOURCE_KNOB_H

#include <linux/types.h>

struct stk_origin;

enum stk_knob {
	STK_KNOB_KPROBES,
	STK_KNOB_FTRACE,
};

struct stk_knob_setter {
	const char *function;
	/* For a handler at its entry, which must allow faults. */
	bool (*stays_on)(const struct stk_origin *origin);
};

/*
 * The functions that set @knob in one kernel or another, up to one without a name. NULL if this
 * kernel has no such knob.
 */
const struct stk_knob_setter *stk_knob_setters(enum stk_knob knob);

#endif /* STK_SOURCE_KNOB_H */
