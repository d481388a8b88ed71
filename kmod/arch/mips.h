/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit MIPS: see arch.h. */
#ifndef STK_ARCH_MIPS_H
#define STK_ARCH_MIPS_H

#define STK_ARCH_UNWINDER "each function's instructions"
#define STK_ARCH_HAS_CACHE
#define STK_ARCH_CAN_HOOK_RETURN false

/* A kprobe's trap comes through these, and the kernel lets them be probed. */
#define STK_ARCH_NEVER_CHILDREN                                             \
	"do_bp", "handle_bp*", "__get_inst*", "notify_die",                 \
		"*atomic_notifier_call_chain", "notifier_call_chain*",      \
		"arch_uprobe_exception_notify", "arch_local_irq_*",         \
		"preempt_count_*", "__rcu_read_*", "trace_hardirqs_*",      \
		"resume", "restore_all", "restore_partial", "handle_*_int", \
		"except_vec*", "handle_int", "handle_sys", "rollback_*",    \
		"handle_tlb*", "tlb_do_page_fault_*", "tlbmiss_*",          \
		"*r4k_wait*", STK_MIPS_IRQ_PATH STK_MIPS_IRQS_OFF
#define STK_ARCH_NEVER_STACKS

/*
 * That trap turns interrupts on, even where the probed code has them off. Until an interrupt is
 * masked, it would come again without end. While it is being left, a task could be preempted on
 * the interrupt stack.
 */
#define STK_MIPS_IRQ_PATH                                                     \
	"*irq_enter*", "*irq_exit*", "*irq*dispatch*", "do_*IRQ",             \
		"generic_handle_*", "handle_irq_desc", "handle_*_irq",        \
		"*irq_resolve_mapping", "irq_to_desc", "*mask_*irq*",         \
		"*8259*", "gic_*", "irqtime_account_*", "spurious_interrupt", \
		"handle_softirqs", "__do_softirq",

/* For the same reason, an interrupt could enter these parts of the scheduler, timers and locks. */
#define STK_MIPS_IRQS_OFF                                                      \
	"*raw_spin_*", "*raw_read_*", "*raw_write_*", "queued_*_slowpath",     \
		"*queue_task*", "*queue_entity*", "*activate_task", "ttwu_*",  \
		"try_to_wake_up", "*wake_function", "pick_next_*",             \
		"put_prev_*", "set_next_*", "update_curr*", "update_rq_clock", \
		"*update_load_*", "finish_task_switch*", "timerqueue_*",       \
		"enqueue_*timer", "__remove_hrtimer", "__queue_work",

#ifndef STK_HAS_ISA
#define STK_ARCH_CHILDREN_NEEDS \
	"a build with STK_MIPS_CHILDREN=y, at the risk that a kprobe lets interrupts into a child that has them off"
#endif

#define STK_ARCH_TRAP_ENABLES_IRQS true
#define stk_arch_had_irqs_off(regs) (!((regs)->cp0_status & ST0_IE))

/* A kretprobe notes no place on the stack. */
#define STK_ARCH_HIJACKS_BY_ORDER

bool stk_mips_can_probe(unsigned long address);

#define stk_arch_in_trap() false
/* The assembler may move the second into the delay slot of a return. */
#define stk_arch_room_for_probe() asm volatile("nop\n nop" ::: "memory")
#define stk_arch_can_probe stk_mips_can_probe
#define stk_arch_first_argument(pt_regs) ((pt_regs)->regs[4])

#endif /* STK_ARCH_MIPS_H */
