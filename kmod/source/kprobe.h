/* SPDX-License-Identifier: GPL-2.0 */
/* Offsets, returns, and functions that ftrace can't reach. All may sleep. */
#ifndef STK_SOURCE_KPROBE_H
#define STK_SOURCE_KPROBE_H

#include "arch/code.h"
#include "source/knob.h"
#include "span/span.h"

/* A kprobe on an ftrace site needs both, and the kernel does not say which. */
#define STK_SWITCHED_OFF \
	"ftrace or kprobes are switched off; run sysctl kernel.ftrace_enabled=1, and write 1 to /sys/kernel/debug/kprobes/enabled"

/*
 * Registers a probe, disabled, by @request->method. If the kernel refuses it,
 * sets @request->refusal and returns 0. Return probes get 1/@share of the
 * capture's room for open calls.
 */
int stk_kprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct stk_hook *request, unsigned int share,
		   struct netlink_ext_ack *extack);

/* A call through a pointer, which a span watches. */
struct stk_pointer_site {
	unsigned long function;
	unsigned long address;
	struct stk_pointer pointer;
	bool is_after; /* the probe fires after an instruction that may lead to @address */
	bool is_early; /* and a branch may come in between */
};

/* Registers a probe, disabled, on the instruction at @address, for the span's @site_hit. */
int stk_kprobe_add_site(struct list_head *probes, struct stk_capture *capture,
			unsigned long address,
			const struct stk_pointer_site *site);

struct stk_text_range {
	unsigned long start; /* 0 if there is none */
	u32 size;
};

/* A block of instructions that a span follows a function through. */
struct stk_step {
	struct stk_text_range function;
	struct stk_text_range block;
	struct stk_text_range unprobed[2]; /* that it can lead to */
	bool jumps_anywhere;
};

/* The same for the span's @step_hit. The caller fills in the result, before it arms the probe. */
struct stk_step *stk_kprobe_add_step(struct list_head *probes,
				     struct stk_capture *capture,
				     unsigned long address);

/*
 * Tells what the breakpoint or the jump of a kprobe at @address has replaced, by joining that
 * with a probe that does nothing. Until this one is removed, it is a breakpoint.
 */
int stk_kprobe_borrow(struct list_head *probes, unsigned long address,
		      u32 *opcode);

/* With kprobes switched off, enabling one succeeds and it never fires: -EBUSY. */
int stk_kprobes_try(struct netlink_ext_ack *extack);
/* Arms those that are new. After an error, the second counts and forgets the rest. */
int stk_kprobes_arm(struct list_head *probes, bool killable,
		    struct netlink_ext_ack *extack);
unsigned int stk_kprobes_give_up(struct list_head *probes);

/*
 * With STK_ARCH_TRAP_ENABLES_IRQS: disables the probes that were hit with interrupts off, and
 * counts each as a loss. Nothing tells that before the first hit.
 */
void stk_kprobes_disable_unsafe(struct list_head *probes);

/* Adds a probe on the function that throws a switch, of which the kernel tells nobody. */
int stk_kprobe_watch(struct list_head *probes, struct stk_capture *capture,
		     enum stk_knob which);

/* Afterwards no handler is running, and none will, even for an open call. False if stuck. */
bool stk_kprobes_remove(struct list_head *probes);
/* The same, for only those on the children of our own that a tree's cost is measured on. */
bool stk_kprobes_remove_own(struct list_head *probes);

/* Takes the hits that the kernel missed; with @count, as the capture's losses. */
void stk_kprobes_take_missed(struct list_head *probes, bool count);
/* Does that for the probes in text that is about to be freed, and removes them. False if stuck. */
bool stk_kprobes_retire(struct list_head *probes, unsigned long start,
			unsigned long size, bool count);

/* This one is for a span's own kretprobe handler, in any context. NULL while it is being removed. */
const struct stk_hook *stk_kprobe_hook(struct kretprobe_instance *ri,
				       const struct stk_source **source);

#endif /* STK_SOURCE_KPROBE_H */
