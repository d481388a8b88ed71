/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides. Any context, unless stated. Its own header
 * adds these:
 *
 * STK_ARCH_UNWINDER		how stacks are taken; NULL if they can't be
 * STK_ARCH_CAN_HOOK_RETURN	whether stk_arch_hook_return() works
 * STK_ARCH_NEVER_CHILDREN	patterns, each with a comma, never to be timed
 * STK_ARCH_NEVER_STACKS	the same, where no stack may be taken
 * stk_arch_in_trap()		whether kprobes may be half-way through a trap
 *				that does not count as an NMI
 *
 * These are optional:
 *
 * STK_ARCH_HOOK_RETURN_NEEDS	what is missing, without STK_ARCH_CAN_HOOK_RETURN
 * STK_ARCH_HOOK_RETURN_VARIES	true if that takes much longer in one function than in another
 * STK_ARCH_CHILDREN_NEEDS	what is missing to find children, if not ftrace
 * STK_ARCH_HIJACKS_BY_ORDER	a hijacked return is found by its order, not its place
 * STK_ARCH_TRAP_ENABLES_IRQS	true if a kprobe's does, even in code that has them off; then
 * stk_arch_had_irqs_off(regs) tells of that code
 * stk_arch_is_breakpoint(address), of a kprobe that is not yet optimised
 * stk_arch_can_probe(address), false where the kernel takes a kprobe and gets it wrong
 * stk_arch_room_for_probe(), a statement that lets a function begin with no such place
 * stk_arch_graph_key(entry), if the key of a return is not in the graph tracer's @retp
 * stk_arch_first_argument(regs), at a function's first instruction
 */
#ifndef STK_ARCH_H
#define STK_ARCH_H

#include <linux/sched.h>

#include "base/kstack.h"
#include "base/origin.h"

#include STK_ARCH_HEADER

#ifndef STK_ARCH_HOOK_RETURN_NEEDS
#define STK_ARCH_HOOK_RETURN_NEEDS "x86, arm64 or 32-bit ARM"
#endif
#ifndef STK_ARCH_HOOK_RETURN_VARIES
#define STK_ARCH_HOOK_RETURN_VARIES false
#endif
#ifndef STK_ARCH_CHILDREN_NEEDS
#define STK_ARCH_CHILDREN_NEEDS STK_FTRACE_NEEDS
#endif
#ifndef STK_ARCH_TRAP_ENABLES_IRQS
#define STK_ARCH_TRAP_ENABLES_IRQS false
#define stk_arch_had_irqs_off(regs) false
#endif
#ifndef stk_arch_can_probe
#define stk_arch_can_probe(address) true
#endif
#ifndef stk_arch_room_for_probe
#define stk_arch_room_for_probe() ((void)0)
#endif

#define STK_ARCH_UNWINDER_NEEDS                                                           \
	"arm64 or ARM; x86-64 with CONFIG_UNWINDER_ORC; CONFIG_FRAME_POINTER on x86-64, " \
	"riscv64 or i386 from Linux 5.9; or CONFIG_KALLSYMS on MIPS32 before release 6, " \
	"without microMIPS or EVA"

/*
 * These add frames, innermost first, with real callers in place of return
 * trampolines. A stack that does not reach its task's first frame is marked cut.
 */

/* The callers of the hooked function. Inside the guard. */
void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin);
/* Under @task's pi_lock. If it runs meanwhile, the result is harmless junk. */
void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task);
/* The current task, from where it was interrupted in the kernel. Inside the guard. */
void stk_arch_unwind_regs(struct stk_frames *frames, struct pt_regs *regs);
/* The same from the handler of a cross call, which is not told where that was. */
void stk_arch_unwind_interrupted(struct stk_frames *frames);
/* The current task, from here. Inside the guard. */
void stk_arch_unwind_self(struct stk_frames *frames);

/* Takes NULL, and registers of user space. Inside the guard. */
static inline void stk_arch_unwind_maybe_user(struct stk_frames *frames,
					      struct pt_regs *regs)
{
	if (!regs)
		stk_frames_cut(frames);
	else if (user_mode(regs))
		frames->flags |= STK_KSTACK_IN_USER;
	else
		stk_arch_unwind_regs(frames, regs);
}

/* For an unwinder that remembers what it learns about text. Both may sleep. */
#ifdef STK_ARCH_HAS_CACHE
void stk_arch_init(void);
void stk_arch_forget_text(unsigned long start, unsigned long size);
#else
#define stk_arch_init() ((void)0)
#define stk_arch_forget_text(start, size) ((void)0)
#endif

/* Where a function's ftrace site would be, or 0 if it can't have one. */
unsigned long stk_arch_ftrace_site(unsigned long function, unsigned long size);

/*
 * With STK_AT_FTRACE or STK_AT_ENTRY: where word @n of the arguments is. The first gives its
 * index among the words of the hook's registers, or -1. The second reads it from the stack.
 */
int stk_arch_argument_index(unsigned int n);
bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value);
/* The register with DWARF's number @n, if there is one. */
bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value);

/* Whether the kernel's @address may be read: false for a device, which would notice. */
bool stk_arch_is_memory(unsigned long address);

/* At a function's entry: its return address, and the key of compat/hijack.h. */
unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key);

/*
 * From an ftrace hook: calls @probe as if it were on the hooked function's first
 * instruction. Returns what stk_kretprobe_call() does. Inside the guard.
 */
struct stk_kretprobe;
bool stk_arch_hook_return(struct stk_kretprobe *probe, unsigned long site,
			  struct ftrace_regs *fregs);

#endif /* STK_ARCH_H */
