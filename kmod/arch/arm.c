// SPDX-License-Identifier: GPL-2.0
/*
 * 32-bit ARM: stacks from walk_stackframe(). On SMP, save_stack_trace_tsk() is
 * exported but returns nothing for another task.
 */

#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/opcodes.h>
#include <stk/arm_ahead.h>

#include "arch/arguments.h"
#include "arch/arch.h"
#include "arch/nofault.h"
#include "base/guard.h"
#include "base/kallsyms.h"
#include "compat/arm_frames.h"
#include "compat/hijack.h"

#define STK_PUSH_LR 0xe52de004
/* stm sp, {r0-lr}: the second instruction of an optimised kprobe's detour. */
#define STK_OPTPROBE_SAVE 0xe88d7fff
#define STK_MAX_PROLOGUE 256
/* No address, and not 0, which the unwinder takes for "unknown". */
#define STK_LR_NOT_SAVED 1

/* A kretprobe's trampoline saves r0 to r11; since Linux 5.16, in room for all 16. */
#define STK_TRAMPOLINE_WORDS (IS_ENABLED(HAVE_ARM_KR_CUR) ? 16 : 12)

/* The first frame lies at most this far below the task's pt_regs. */
#define STK_FIRST_FRAME_SLACK 64
/* The bytes that the entry of system calls puts on the stack, and at most has as code. */
#define STK_SYSCALL_PUSHES 8
#define STK_SYSCALL_CODE 1024

struct stk_walker {
	struct stackframe frame;
	struct stackframe
		body; /* the one before, if that was exact; else its pc is 0 */
	struct stk_frames *frames; /* NULL: stop after one step */
	struct stk_hijacks hijacks;
	const struct kprobe *kprobe; /* NULL, or the one that was hit */
	unsigned long ip; /* r12 in the first frame */
	unsigned int steps;
	unsigned int skip; /* frames that are already there */
	bool exact; /* the first pc is no return address */
};

static bool stk_thumb_follows_call(unsigned long address)
{
	u16 halves[2], first, last;

	if (copy_from_kernel_nofault(halves, (u16 *)address - 2,
				     sizeof(halves)))
		return false;
	first = __mem_to_opcode_thumb16(halves[0]);
	last = __mem_to_opcode_thumb16(halves[1]);
	/* bl, or blx with a register */
	return ((first & 0xf800) == 0xf000 && (last & 0xc000) == 0xc000) ||
	       (last & 0xff87) == 0x4780;
}

/* The entry code sets lr by hand, to the first instruction of a function. */
static bool stk_arm_follows_call(unsigned long address)
{
	u32 insn;

	if (IS_ENABLED(CONFIG_THUMB2_KERNEL))
		return stk_thumb_follows_call(address);
	if (copy_from_kernel_nofault(&insn, (u32 *)address - 1, sizeof(insn)))
		return false;
	insn = __mem_to_opcode_arm(insn);
	/* bl, or blx with a register */
	return (insn & 0x0f000000) == 0x0b000000 ||
	       (insn & 0x0ffffff0) == 0x012fff30;
}

/*
 * stk's own notes of calls go by sp. The kernel's go by r11, which need not be a frame
 * pointer, so only their order tells those apart.
 */
static unsigned long stk_arm_call_key(unsigned long sp)
{
	return IS_ENABLED(HAVE_KRETPROBE_LOCKS) ? sp : 0;
}

/*
 * An exception pushes no frame record, so frame pointers pass over the function that it
 * interrupted. Returns that one's pc, if @frame is the entry code's, which has it at sp.
 */
static unsigned long stk_arm_interrupted(const struct stackframe *frame)
{
	const struct pt_regs *at = (void *)frame->sp;
	struct stk_name name;
	struct pt_regs regs;

	if (IS_ENABLED(CONFIG_ARM_UNWIND) ||
	    copy_from_kernel_nofault(&regs.ARM_fp, &at->ARM_fp, sizeof(long)) ||
	    regs.ARM_fp != frame->fp ||
	    copy_from_kernel_nofault(&regs, at, sizeof(regs)) ||
	    processor_mode(&regs) != SVC_MODE)
		return 0;
	/* The entry code marks its registers as those of no system call. */
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return regs.ARM_ORIG_r0 == ULONG_MAX ? regs.ARM_pc : 0;
	return stk_symbol_lookup(&name, frame->pc) &&
			       strstr(name.function, "_svc") ?
		       regs.ARM_pc :
		       0;
}

/* Only the kprobe that was hit tells what it has replaced. Any other ends the look-ahead. */
static bool stk_arm_read_code(const void *context, u32 address, u32 *code)
{
	__le32 words[2];
#ifdef CONFIG_KPROBES
	const struct kprobe *kprobe = context;

	if (kprobe && address == ((unsigned long)kprobe->addr & ~1UL)) {
		*code = kprobe->opcode;
		if (IS_ENABLED(CONFIG_THUMB2_KERNEL) && *code > U16_MAX)
			*code = ror32(*code, 16);
		return true;
	}
#endif
	if (!stk_read_kernel(words, address, sizeof(words)))
		return false;
	/* Only BE-32 has big-endian instructions. */
	*code = IS_ENABLED(CONFIG_CPU_ENDIAN_BE32) ? (__force u32)words[0] :
						     le32_to_cpu(words[0]);
	return le32_to_cpu(words[1]) != STK_OPTPROBE_SAVE;
}

static unsigned long stk_arm_evaluate(const struct stk_walker *walker,
				      struct stk_arm_value value)
{
	if (value.base == STK_ARM_SP)
		return walker->frame.sp + value.offset;
	if (value.base == STK_ARM_IP)
		return walker->ip + value.offset;
	return walker->frame.fp + value.offset;
}

static bool stk_arm_restore(const struct stk_arm_ahead *ahead, unsigned long sp,
			    unsigned int reg, unsigned long *value)
{
	return !(ahead->loaded & BIT(reg)) ||
	       stk_read_kernel(value, sp - ahead->sp.offset + ahead->at[reg],
			       sizeof(*value));
}

/* The entry of system calls has no caller, and sets lr by hand. */
static bool stk_arm_in_syscall_entry(const struct stk_walker *walker)
{
	const struct stackframe *frame = &walker->frame;
	unsigned long depth =
		(unsigned long)task_pt_regs(walker->hijacks.task) - frame->sp;
	struct stk_name name;

	/* There, lr is still the program's, or points just before in the same code. */
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return depth <= STK_SYSCALL_PUSHES &&
		       (frame->lr < MODULES_VADDR ||
			frame->pc - frame->lr < STK_SYSCALL_CODE);
	return depth <= STK_FIRST_FRAME_SLACK &&
	       stk_symbol_lookup(&name, walker->frame.pc) &&
	       (!strcmp(name.function, "vector_swi") ||
		!strcmp(name.function, "local_restart") ||
		!strncmp(name.function, "__sys_trace", strlen("__sys_trace")));
}

/* Takes a frame from any instruction to its function's body or to its caller. */
static enum stk_arm_place stk_arm_settle(struct stk_walker *walker)
{
	const struct stk_arm_code code = { stk_arm_read_code, walker->kprobe,
					   IS_ENABLED(CONFIG_THUMB2_KERNEL) };
	struct stackframe *frame = &walker->frame;
	struct stk_arm_ahead ahead;
	enum stk_arm_place place;
	unsigned long sp;

	place = stk_arm_look_ahead(&ahead, &code, frame->pc & ~1UL);
	if (place == STK_ARM_IN_BODY) {
		if (((frame->sp + ahead.body.sp) ^ frame->sp) >= THREAD_SIZE)
			return STK_ARM_LOST;
		frame->fp = stk_arm_evaluate(walker, ahead.body.fp);
		frame->sp += ahead.body.sp;
		/* At a function's very start, the unwinder would not apply the table. */
		if (ahead.body.sp)
			frame->pc |= 1;
		return place;
	}

	sp = stk_arm_evaluate(walker, ahead.sp);
	if (place == STK_ARM_LOST || (sp ^ frame->sp) >= THREAD_SIZE ||
	    !stk_arm_restore(&ahead, sp, STK_ARM_LR, &frame->lr) ||
	    !stk_arm_restore(&ahead, sp, ahead.body.fp_reg, &frame->fp))
		return STK_ARM_LOST;
	frame->sp = sp;
	frame->pc = frame->lr;
	return place;
}

/* Returns whether to go on. */
static bool stk_arm_add_frame(struct stk_walker *walker, bool exact)
{
	struct stackframe *frame = &walker->frame;
	unsigned long pc, interrupted;

	if (walker->steps++ < walker->skip)
		return true;
	if (!walker->frames)
		return false;

	frame->pc = stk_hijack_undo(&walker->hijacks, frame->pc,
				    stk_arm_call_key(frame->sp));
	if (frame->pc < MODULES_VADDR)
		return false;
	pc = frame->pc & ~STK_THUMB_BIT;
	exact = exact || !stk_arm_follows_call(pc);
	if (!stk_frames_add(walker->frames, pc, exact))
		return false;
	interrupted = stk_arm_interrupted(frame);
	if (interrupted && !stk_frames_add(walker->frames, interrupted, true))
		return false;
	/* The unwinder would complain in the log that it has no table for this. */
	if (!virt_addr_valid(frame->pc) && !stk_symbol_is_compiled(frame->pc))
		return false;
	/* After a call that never returns, the next function has begun. */
	if (!exact && IS_ENABLED(CONFIG_ARM_UNWIND))
		frame->pc -= 2;
	return true;
}

/* Called before each step. Returns whether to go on. */
static bool stk_arm_visit(struct stk_walker *walker)
{
	struct stackframe *frame = &walker->frame;
	/* Only an exception's frame restores a pc apart from lr. */
	bool exact = walker->steps ? IS_ENABLED(CONFIG_ARM_UNWIND) &&
					     frame->pc != frame->lr :
				     walker->exact;
	enum stk_arm_place place;

	if (walker->body.pc)
		stk_arm_mend_step(frame, &walker->body);
	walker->body.pc = 0;
	if (!stk_arm_add_frame(walker, exact))
		return false;
	place = exact && !stk_arm_in_syscall_entry(walker) ?
			stk_arm_settle(walker) :
			STK_ARM_IN_BODY;
	if (place == STK_ARM_AT_CALLER)
		return stk_arm_add_frame(walker, false);
	if (place == STK_ARM_LOST)
		stk_frames_cut(walker->frames);
	else if (exact)
		walker->body = *frame;
	return place == STK_ARM_IN_BODY;
}

#ifdef HAVE_ARM_WALK_FRAMES
static int stk_arm_callback(struct stackframe *frame, void *walker)
{
	return !stk_arm_visit(walker);
}
#else
static bool stk_arm_callback(void *walker, unsigned long pc)
{
	return stk_arm_visit(walker);
}
#endif

static void stk_arm_begin(struct stk_walker *walker, struct stk_frames *frames,
			  struct task_struct *task, struct pt_regs *regs)
{
	*walker = (struct stk_walker){ .frames = frames, .hijacks.task = task };
	walker->ip = regs->ARM_ip;
	arm_get_current_stackframe(regs, &walker->frame);
}

static void stk_arm_walk(struct stk_walker *walker)
{
	struct task_struct *task = walker->hijacks.task;
	unsigned long low = (unsigned long)task_pt_regs(task) -
			    STK_FIRST_FRAME_SLACK;
	unsigned long high = (unsigned long)task_stack_page(task) + THREAD_SIZE;

	walk_stackframe(&walker->frame, stk_arm_callback, walker);
	if (walker->frame.sp < low || walker->frame.sp > high)
		stk_frames_cut(walker->frames);
}

/* The unwinder takes a lock, so no hook may fire in it and unwind again. */
static void stk_arm_walk_guarded(struct stk_walker *walker)
{
	struct stk_guard guard;

	if (stk_guard_enter(&guard)) {
		stk_arm_walk(walker);
		stk_guard_exit(&guard);
	} else {
		stk_frames_cut(walker->frames);
	}
}

void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin)
{
	struct stk_walker walker;

	stk_arm_begin(&walker, frames, current, origin->regs);
	if (origin->kind != STK_AT_FTRACE)
		stk_hijack_from_trap(&walker.hijacks, frames, origin->address);
	if (origin->kind == STK_AT_RETURN) {
		walker.frame.sp = (unsigned long)&origin->regs
					  ->uregs[STK_TRAMPOLINE_WORDS];
		walker.frame.pc = origin->caller;
		walker.hijacks.kretprobes = origin->returning;
	} else if (origin->kind == STK_AT_ENTRY) {
		walker.frame.pc = origin->regs->ARM_lr;
	} else {
		walker.frame.pc = origin->address;
		walker.skip = 1;
		walker.exact = origin->kind == STK_AT_INSTRUCTION;
		walker.kprobe = walker.exact ? origin->kprobe : NULL;
	}
	stk_arm_walk(&walker);
}

void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task)
{
	struct stk_walker walker;
	struct pt_regs regs = {};

	frame_pointer(&regs) = stk_thread_saved_fp(task);
	regs.ARM_sp = thread_saved_sp(task);
	regs.ARM_pc = thread_saved_pc(task);
	stk_arm_begin(&walker, frames, task, &regs);
	stk_arm_walk_guarded(&walker);
}

void stk_arch_unwind_regs(struct stk_frames *frames, struct pt_regs *regs)
{
	struct stk_walker walker;

	stk_arm_begin(&walker, frames, current, regs);
	stk_hijack_from_trap(&walker.hijacks, frames, regs->ARM_pc);
	walker.exact = true;
	stk_arm_walk(&walker);
}

void stk_arch_unwind_interrupted(struct stk_frames *frames)
{
	stk_arch_unwind_maybe_user(frames, get_irq_regs());
}

void stk_arch_unwind_self(struct stk_frames *frames)
{
	struct stk_walker walker;
	struct pt_regs regs = {};

	frame_pointer(&regs) = (unsigned long)__builtin_frame_address(0);
	asm volatile("mov %0, sp\n mov %1, pc"
		     : "=r"(regs.ARM_sp), "=r"(regs.ARM_pc));
	stk_arm_begin(&walker, frames, current, &regs);
	stk_arm_walk(&walker);
	/* This frame must still be there. */
	barrier();
}

/* The call of the hook follows the prologue, behind a push of lr. */
unsigned long stk_arch_ftrace_site(unsigned long function, unsigned long size)
{
	unsigned long at, site = 0;
	u32 insn;

	for (at = 0; at + 4 < min_t(unsigned long, size, STK_MAX_PROLOGUE);
	     at += 4) {
		if (copy_from_kernel_nofault(&insn, (void *)function + at, 4))
			return 0;
		insn = __mem_to_opcode_arm(insn);
		/* bl; add sp, sp, #4; or the older pop {lr} */
		if (site && (insn >> 24 == 0xeb || insn == 0xe28dd004 ||
			     insn == 0xe8bd4000))
			return site;
		/* In a leaf the push comes first, where a kprobe may have replaced it. */
		site = insn == STK_PUSH_LR || !at ? function + at + 4 : 0;
	}
	return 0;
}

bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	if (n > 14)
		return false;
	*value = regs->uregs[n];
	return true;
}

int stk_arch_argument_index(unsigned int n)
{
	return stk_argument_register(STK_ABI_ARM, n);
}

/* They lie beyond a prologue of unknown size. */
bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return false;
}

unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key)
{
	*key = stk_arm_call_key(regs->ARM_sp);
	return regs->ARM_lr;
}

#if defined(STK_FTRACE) && defined(CONFIG_KRETPROBES)
#include "compat/kretprobe.h"

/*
 * The function will return through the lr that its prologue saved, and with the
 * r11 of its caller, which the kretprobe checks. One step of unwinding finds both.
 */
bool stk_arch_hook_return(struct stk_kretprobe *probe, unsigned long site,
			  struct ftrace_regs *fregs)
{
#ifdef HAVE_ARM_LR_ADDR
	struct pt_regs *hooked = (struct pt_regs *)fregs;
	unsigned long *lr = &hooked->ARM_lr;
	struct stk_walker walker;
	struct pt_regs regs;
	bool called;

	stk_arm_begin(&walker, NULL, current, hooked);
	walker.frame.pc = site;
	walker.frame.lr = STK_LR_NOT_SAVED;
	walker.skip = 1;
	walk_stackframe(&walker.frame, stk_arm_callback, &walker);
	/* A function that never returns may have no table. */
	if (walker.steps != 2)
		return true;
	if (walker.frame.lr != STK_LR_NOT_SAVED)
		lr = walker.frame.lr_addr;

	regs.ARM_fp = walker.frame.fp;
	regs.ARM_lr = *lr;
	called = stk_kretprobe_call(probe, &regs);
	*lr = regs.ARM_lr;
	return called;
#else
	return true;
#endif
}
#endif

#define STK_PAR_FAULT BIT(0)
#define STK_PAR_SUPERSECTION BIT(1) /* only devices are mapped so */
#define STK_PAR_PAGE GENMASK_ULL(39, PAGE_SHIFT)

/* Devices lie from VMALLOC_START up. Before ARMv7, the MMU can't be asked about them. */
bool stk_arch_is_memory(unsigned long address)
{
	u64 result;
	u32 low;

	if (address < VMALLOC_START)
		return true;
	if (__LINUX_ARM_ARCH__ < 7)
		return false;

	asm volatile("mcr p15, 0, %0, c7, c8, 0" : : "r"(address));
	isb();
	if (IS_ENABLED(CONFIG_ARM_LPAE)) {
		asm volatile("mrrc p15, 0, %Q0, %R0, c7" : "=r"(result));
	} else {
		asm volatile("mrc p15, 0, %0, c7, c4, 0" : "=r"(low));
		result = low & STK_PAR_SUPERSECTION ? STK_PAR_FAULT : low;
	}
	return !(result & STK_PAR_FAULT) &&
	       pfn_valid((result & STK_PAR_PAGE) >> PAGE_SHIFT);
}
