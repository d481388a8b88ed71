// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 with ORC: the trampoline. It is an ordinary function to objtool, which therefore gives it
 * unwind data and a return thunk. Sites call it directly, so it needs no ENDBR. Like
 * ftrace_caller, it may change r10, r11 and the flags.
 */

#include <linux/ftrace.h>
#include <linux/objtool.h>

#include "arch/trampoline.h"

#if STK_HAS_TRAMPOLINE

/* It saves what ftrace_caller does, at the same places of a struct pt_regs. */
static_assert(offsetof(struct pt_regs, bp) == 32 &&
	      offsetof(struct pt_regs, r9) == 64 &&
	      offsetof(struct pt_regs, di) == 112 &&
	      offsetof(struct pt_regs, ip) == 128 &&
	      offsetof(struct pt_regs, sp) == 152 &&
	      sizeof(struct pt_regs) == 168 && MCOUNT_INSN_SIZE == 5);

#ifdef CONFIG_SMP
#define STK_THIS_CPU "%gs:"
#else
#define STK_THIS_CPU ""
#endif

/* clang-format off */
asm(
	".pushsection .text, \"ax\"\n"
	".globl stk_trampoline\n"
	".type stk_trampoline, @function\n"
	".balign 64\n"
	"stk_trampoline:\n"
	ANNOTATE_NOENDBR "\n"
	"	movzbl	1(%rsp), %r11d\n"
	"	cmpb	$0, " STK_THIS_CPU "stk_trampoline_table(%r11)\n"
	"	jne	1f\n"
	ASM_RET
	"1:	subq	$168, %rsp\n"
	"	movq	%rbp, 32(%rsp)\n"
	"	movq	%r9, 64(%rsp)\n"
	"	movq	%r8, 72(%rsp)\n"
	"	movq	%rax, 80(%rsp)\n"
	"	movq	%rcx, 88(%rsp)\n"
	"	movq	%rdx, 96(%rsp)\n"
	"	movq	%rsi, 104(%rsp)\n"
	"	movq	%rdi, 112(%rsp)\n"
	/* Above our own return address lies that of the hooked function. */
	"	leaq	176(%rsp), %rax\n"
	"	movq	%rax, 152(%rsp)\n"
	"	movq	168(%rsp), %rdi\n"
	"	subq	$5, %rdi\n"
	"	movq	%rdi, 128(%rsp)\n"
	"	movq	$0, 136(%rsp)\n"
	"	movq	(%rax), %rsi\n"
	"	movq	%rsp, %rdx\n"
	"	call	stk_trampoline_call\n"
	"	movq	32(%rsp), %rbp\n"
	"	movq	64(%rsp), %r9\n"
	"	movq	72(%rsp), %r8\n"
	"	movq	80(%rsp), %rax\n"
	"	movq	88(%rsp), %rcx\n"
	"	movq	96(%rsp), %rdx\n"
	"	movq	104(%rsp), %rsi\n"
	"	movq	112(%rsp), %rdi\n"
	"	addq	$168, %rsp\n"
	ASM_RET
	".size stk_trampoline, . - stk_trampoline\n"
	".popsection\n");
/* clang-format on */

/* With call depth accounting, a function must count its own entry, by means that are private. */
unsigned long stk_arch_trampoline(void)
{
#ifdef X86_FEATURE_CALL_DEPTH
	if (boot_cpu_has(X86_FEATURE_CALL_DEPTH))
		return 0;
#endif
	return (unsigned long)stk_trampoline;
}

#endif /* STK_HAS_TRAMPOLINE */
