/* SPDX-License-Identifier: GPL-2.0 */
/* Functions of stk's own that may be hooked, to try a mechanism on. */
#ifndef STK_SOURCE_DUMMY_H
#define STK_SOURCE_DUMMY_H

/* Returns @value. Any context. */
long stk_dummy(long value);

/* More that do what stk_dummy() does, each at a site of its own. Only with ftrace. */
#define STK_DUMMY_TWINS 8
extern long (*const stk_dummy_twins[STK_DUMMY_TWINS])(long value);

/* Returns the address that it returns to. Any context. */
unsigned long stk_dummy_caller(void);

/* The same, by a tail call of it where the kernel is built with those. */
long stk_dummy_tail(long value);

/* Such a pair for kretprobes of their own. */
long stk_dummy_child(long value);
long stk_dummy_child_tail(long value);
/* The code of the first, which nothing hooks. */
long stk_dummy_bare(long value);

/* Every capture of trees keeps this hooked, to see what other tracers add to a hook. */
long stk_dummy_gauge(long value);

/* Never called: a place for a kretprobe that is never armed. */
void stk_dummy_anchor(void);

#endif /* STK_SOURCE_DUMMY_H */
