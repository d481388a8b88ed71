// SPDX-License-Identifier: GPL-2.0
/* arm64: the kernel exports no unwinder, so this walks the frame records. */

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>

#include "arch/arguments.h"
#include "arch/arch.h"
#include "arch/nofault.h"
#include "base/kallsyms.h"
#include "compat/hijack.h"

#define STK_BTI_C 0xd503245f
#define STK_MOV_X9_LR 0xaa1e03e9
#define STK_BL 0x94000000
#define STK_BLR 0xd63f0000

#ifndef VA_BITS_MIN
#define VA_BITS_MIN VA_BITS
#endif

/* Since Linux 6.2, a hook gets less than a pt_regs. */
#ifndef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define stk_hook_sp(origin) ((origin)->regs->sp)
#define stk_hook_fp(origin) ((origin)->regs->regs[29])
#define stk_hook_lr(origin) ((origin)->regs->regs[30])
#else
#ifndef arch_ftrace_regs
#define arch_ftrace_regs(fregs) (fregs)
#endif
#define stk_hook_sp(origin) (arch_ftrace_regs((origin)->fregs)->sp)
#define stk_hook_fp(origin) (arch_ftrace_regs((origin)->fregs)->fp)
#define stk_hook_lr(origin) (arch_ftrace_regs((origin)->fregs)->lr)
#endif

struct stk_record {
	unsigned long fp;
	unsigned long lr;
};

struct stk_walker {
	struct stk_frames *frames;
	struct stk_hijacks hijacks;
	unsigned long stack; /* the task's */
	unsigned long last; /* the last record on it */
};

/* Text lies at the very top, so this also undoes a pointer signature. */
static unsigned long stk_arm64_strip(unsigned long address)
{
	return address | GENMASK(63, VA_BITS_MIN);
}

/* @fp is the frame pointer of the code that @lr returns to. */
static STK_HOT_INLINE bool stk_arm64_add(struct stk_walker *walker,
					 unsigned long lr, unsigned long fp)
{
	lr = stk_hijack_undo(&walker->hijacks, stk_arm64_strip(lr), fp);
	return lr && stk_frames_add(walker->frames, stk_arm64_strip(lr), false);
}

/*
 * The bounds of the interrupt stacks are not exported. But one that is mapped virtually is aligned
 * to its size, so all is known to be there from our own frame to the next such boundary.
 */
static noinline bool stk_arm64_read_elsewhere(unsigned long address,
					      unsigned long *word)
{
	unsigned long sp = current_stack_pointer;

	if (!IS_ENABLED(CONFIG_VMAP_STACK) || address < sp ||
	    (address ^ sp) >= THREAD_SIZE)
		return !copy_from_kernel_nofault(word, (void *)address,
						 sizeof(*word));
	*word = READ_ONCE_NOCHECK(*(unsigned long *)address);
	return true;
}

static STK_HOT_INLINE bool stk_arm64_read(const struct stk_walker *walker,
					  unsigned long address,
					  unsigned long *word)
{
	if (likely(address - walker->stack < THREAD_SIZE)) {
		*word = READ_ONCE_NOCHECK(*(unsigned long *)address);
		return true;
	}
	return walker->hijacks.task == current && !walker->last &&
	       stk_arm64_read_elsewhere(address, word);
}

/* Whether a call returns to @lr, in another function than that of @pc. */
static noinline bool stk_arm64_is_caller(unsigned long lr, unsigned long pc)
{
	unsigned long call = lr - sizeof(u32);
	struct stk_name name = {};
	__le32 insn;

	/* lr may hold any value, and a read can disturb a device. */
	if (lr % sizeof(u32) || !stk_symbol_lookup(&name, call) ||
	    pc - name.start < name.size ||
	    !stk_read_kernel(&insn, call, sizeof(insn)))
		return false;
	return (le32_to_cpu(insn) & 0xfc000000) == STK_BL ||
	       (le32_to_cpu(insn) & 0xfffffc1f) == STK_BLR;
}

/*
 * A leaf has no record, nor has any function in its prologue or its epilogue. Its caller is
 * then in @lr alone. Elsewhere @lr repeats the record, or is left from a call by that function.
 */
static bool stk_arm64_add_unsaved(struct stk_walker *walker, unsigned long pc,
				  unsigned long lr, unsigned long fp)
{
	struct stk_hijacks passed = walker->hijacks, beyond = walker->hijacks;
	struct stk_record saved;

	if (fp & 7 || !stk_arm64_read(walker, fp, &saved.fp) ||
	    !stk_arm64_read(walker, fp + sizeof(long), &saved.lr))
		return true;
	/* Both may be one trampoline, and yet stand for two callers. */
	lr = stk_hijack_undo(&passed, stk_arm64_strip(lr), fp);
	saved.lr = stk_hijack_undo(&beyond, stk_arm64_strip(saved.lr),
				   saved.fp);
	if (!lr)
		return !passed.is_lost;
	lr = stk_arm64_strip(lr);
	if (stk_arm64_strip(saved.lr) == lr || !stk_arm64_is_caller(lr, pc))
		return true;
	walker->hijacks = passed;
	return stk_frames_add(walker->frames, lr, false);
}

/* Adds what the exception with the record at @fp has interrupted. */
static bool stk_arm64_add_interrupted(struct stk_walker *walker,
				      unsigned long fp,
				      const struct stk_record *record)
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe), lr;

	if (!stk_frames_add(walker->frames, record->lr, true))
		return false;
	return !stk_arm64_read(walker,
			       regs + offsetof(struct pt_regs, regs[30]),
			       &lr) ||
	       stk_arm64_add_unsaved(walker, record->lr, lr, record->fp);
}

/*
 * An exception puts a record into its pt_regs. That repeats x29 and pc, or since
 * Linux 6.13 is empty and leaves them to be read.
 */
static bool stk_arm64_exception(const struct stk_walker *walker,
				unsigned long fp, struct stk_record *record)
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe);
	struct stk_record saved;

	if (!stk_arm64_read(walker, regs + offsetof(struct pt_regs, pc),
			    &saved.lr) ||
	    (record->lr && record->lr != saved.lr) ||
	    !stk_arm64_read(walker, regs + offsetof(struct pt_regs, regs[29]),
			    &saved.fp) ||
	    (record->lr && record->fp != saved.fp))
		return false;
	*record = saved;
	return true;
}

static void stk_arm64_walk(struct stk_walker *walker, unsigned long fp)
{
	unsigned long first =
		(unsigned long)task_pt_regs(walker->hijacks.task) +
		offsetof(struct pt_regs, stackframe);
	struct stk_record record;
	bool added = true;

	/* Before Linux 5.14, the chain ends in a 0. */
	for (; added && fp && fp != first; fp = record.fp) {
		if (fp & 7 || fp <= walker->last ||
		    !stk_arm64_read(walker, fp, &record.fp) ||
		    !stk_arm64_read(walker, fp + sizeof(long), &record.lr))
			break;
		if (fp - walker->stack < THREAD_SIZE)
			walker->last = fp;

		if (stk_arm64_exception(walker, fp, &record))
			added = stk_arm64_add_interrupted(walker, fp, &record);
		else
			added = stk_arm64_add(walker, record.lr, record.fp);
	}
	if (!added || (fp && fp != first))
		stk_frames_cut(walker->frames);
}

static struct stk_walker stk_arm64_begin(struct stk_frames *frames,
					 struct task_struct *task)
{
	return (struct stk_walker){
		.frames = frames,
		.hijacks.task = task,
		.stack = (unsigned long)task_stack_page(task),
	};
}

void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin)
{
	struct stk_walker walker = stk_arm64_begin(frames, current);
	bool hook = origin->kind == STK_AT_FTRACE;
	unsigned long fp = hook ? stk_hook_fp(origin) : origin->regs->regs[29];
	unsigned long lr = hook ? stk_hook_lr(origin) : origin->regs->regs[30];

	if (!hook)
		stk_hijack_from_trap(&walker.hijacks, frames, origin->address);
	if (origin->kind == STK_AT_RETURN)
		lr = origin->caller;
	/* Outside its body, a function has no record that names its caller. */
	if (origin->kind == STK_AT_INSTRUCTION ?
		    stk_arm64_add_unsaved(&walker, origin->address, lr, fp) :
		    stk_arm64_add(&walker, lr, fp))
		stk_arm64_walk(&walker, fp);
	else
		stk_frames_cut(frames);
}

void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task)
{
	struct stk_walker walker = stk_arm64_begin(frames, task);

	/* A new task starts at the first instruction of a function. */
	stk_frames_add(frames, stk_arm64_strip(thread_saved_pc(task)),
		       !task->nvcsw && !task->nivcsw);
	stk_arm64_walk(&walker, thread_saved_fp(task));
}

void stk_arch_unwind_regs(struct stk_frames *frames, struct pt_regs *regs)
{
	struct stk_walker walker = stk_arm64_begin(frames, current);

	stk_hijack_from_trap(&walker.hijacks, frames, regs->pc);
	stk_frames_add(frames, regs->pc, true);
	if (stk_arm64_add_unsaved(&walker, regs->pc, regs->regs[30],
				  regs->regs[29]))
		stk_arm64_walk(&walker, regs->regs[29]);
	else
		stk_frames_cut(frames);
}

void stk_arch_unwind_interrupted(struct stk_frames *frames)
{
	stk_arch_unwind_maybe_user(frames, get_irq_regs());
}

void stk_arch_unwind_self(struct stk_frames *frames)
{
	struct stk_walker walker = stk_arm64_begin(frames, current);

	stk_arm64_walk(&walker, (unsigned long)__builtin_frame_address(0));
}

/* The site is the instruction after the one that saves lr. */
unsigned long stk_arch_ftrace_site(unsigned long function, unsigned long size)
{
	__le32 insns[2];
	int at;

	if (copy_from_kernel_nofault(insns, (void *)function, sizeof(insns)))
		return 0;
	/* A kprobe may have replaced either. */
	at = le32_to_cpu(insns[0]) == STK_BTI_C ||
	     le32_to_cpu(insns[1]) == STK_MOV_X9_LR;
	return size > (at + 2) * sizeof(u32) ?
		       function + (at + 1) * sizeof(u32) :
		       0;
}

bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	if (n > 31)
		return false;
	*value = n == 31 ? regs->sp : regs->regs[n];
	return true;
}

/* Whatever a hook gets, it begins with the eight registers of the arguments. */
int stk_arch_argument_index(unsigned int n)
{
	return stk_argument_register(STK_ABI_ARM64, n);
}

bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return false;
}

unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key)
{
	*key = regs->regs[29];
	return regs->regs[30];
}

#if defined(STK_FTRACE) && defined(CONFIG_KRETPROBES)
#include "compat/kretprobe.h"

/* A kretprobe looks at these registers only; at sp only from Linux 5.10 to 5.15. */
bool stk_arch_hook_return(struct stk_kretprobe *probe, unsigned long site,
			  struct ftrace_regs *fregs)
{
	struct stk_origin origin = { .fregs = fregs };
	struct pt_regs regs;
	bool called;

	regs.sp = stk_hook_sp(&origin);
	regs.regs[29] = stk_hook_fp(&origin);
	regs.regs[30] = stk_hook_lr(&origin);
	called = stk_kretprobe_call(probe, &regs);
	stk_hook_lr(&origin) = regs.regs[30];
	return called;
}
#endif

#define STK_PAR_FAULT BIT_ULL(0)
#define STK_PAR_OUTER_CACHE GENMASK_ULL(63, 60) /* 0 for a device */

/* The MMU is asked, since no walk of the tables is safe in every context. */
bool stk_arch_is_memory(unsigned long address)
{
	u64 saved = read_sysreg(par_el1), result;

	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	result = read_sysreg(par_el1);
	write_sysreg(saved, par_el1);
	return !(result & STK_PAR_FAULT) && result & STK_PAR_OUTER_CACHE;
}
