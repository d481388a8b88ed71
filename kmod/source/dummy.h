/* SPDX-License-Identifier: GPL-2.0 */
/* Functions of stk's own that may be hooked, to try a mechanism on. */
#ifndef STK_SOURCE_DUMMY_H
#define STK_SOURCE_DUMMY_H

/* Returns @value. Any context. */
long stk_dummy(long value);

/* The same, by a tail call of it where the kernel is built with those. */
long stk_dummy_tail(long value);

/* Returns the address that it returns to. Any context. */
unsigned long stk_dummy_caller(void);

/* The same, for a kretprobe of its own; and a tail call of that. */
long stk_dummy_child(long value);
long stk_dummy_child_tail(long value);

/* Never called: a place for a kretprobe that is never armed. */
void stk_dummy_anchor(void);

#endif /* STK_SOURCE_DUMMY_H */
