// SPDX-License-Identifier: GPL-2.0
/*
 * Questions to the compiler about the kernel. Vendors backport, so a version
 * number tells nothing; those here only say when mainline changed.
 *
 * probe.sh compiles each block alone, and defines HAVE_NAME if that works. It
 * does the same for each of these functions that the kernel exports:
 *
 * export: find_ge_pid
 * export: ftrace_free_filter
 * export: ftrace_set_filter_ips
 * export: kthread_data
 */

#define PROBE(statement)               \
	static inline void probe(void) \
	{                              \
		statement;             \
	}

#ifdef PROBE_ANYTHING
#include <linux/sched.h>
PROBE((void)current->pid)
#endif

/* 4.12 */
#ifdef PROBE_EXT_ACK
#include <linux/netlink.h>
PROBE((void)sizeof(struct netlink_ext_ack))
#endif

/* 5.2, with strict parsing */
#ifdef PROBE_GENL_POLICY
#include <net/genetlink.h>
PROBE((void)((struct genl_family *)0)->policy)
#endif

/* 5.14 */
#ifdef PROBE_TASK_STATE_RENAMED
#include <linux/sched.h>
PROBE((void)current->__state)
#endif

/* 4.14 */
#ifdef PROBE_TASK_STATE_TO_CHAR
#include <linux/sched.h>
PROBE(task_state_to_char(current))
#endif

/* 4.12 */
#ifdef PROBE_KVMALLOC
#include <linux/mm.h>
#include <linux/slab.h>
PROBE(kvfree(kvmalloc_array(1, 1, GFP_KERNEL)))
#endif

/* 4.13 */
#ifdef PROBE_CPUS_READ_LOCK
#include <linux/cpu.h>
PROBE(cpus_read_lock())
#endif

/* 6.17 */
#ifdef PROBE_DFL_WQ
#include <linux/workqueue.h>
PROBE((void)system_dfl_wq)
#endif

/* 4.16 */
#ifdef PROBE_POLL_T
#include <linux/types.h>
PROBE((void)sizeof(__poll_t))
#endif

/* 4.14 */
#ifdef PROBE_CALL_SINGLE_DATA_T
#include <linux/smp.h>
PROBE((void)sizeof(call_single_data_t))
#endif

/* Until 5.0 */
#ifdef PROBE_SYNCHRONIZE_SCHED
#include <linux/rcupdate.h>
PROBE(synchronize_sched())
#endif

/* 5.8 */
#ifdef PROBE_COPY_NOFAULT
#include <linux/uaccess.h>
PROBE((void)copy_from_kernel_nofault)
#endif

/* 6.7 */
#ifdef PROBE_BPF_THROW
#include <linux/bpf.h>
PROBE((void)((struct bpf_prog_aux *)0)->exception_cb)
#endif

/* 6.4 */
#ifdef PROBE_MODULE_MEM
#include <linux/module.h>
PROBE((void)((struct module *)0)->mem[MOD_TEXT].base)
#endif

/* 5.4 */
#ifdef PROBE_LOCKED_DOWN
#include <linux/security.h>
PROBE((void)LOCKDOWN_KPROBES)
#endif

/* 4.15 */
#ifdef PROBE_PID_IDR
#include <linux/pid_namespace.h>
PROBE((void)init_pid_ns.idr)
#endif

/* 5.11 */
#ifdef PROBE_FTRACE_REGS
#include <linux/ftrace.h>
PROBE((void)ftrace_get_regs(NULL))
#endif

/* 5.5 */
#ifdef PROBE_FTRACE_PERMANENT
#include <linux/ftrace.h>
PROBE((void)FTRACE_OPS_FL_PERMANENT)
#endif

/* Until 5.10 */
#ifdef PROBE_FTRACE_RECURSION_SAFE
#include <linux/ftrace.h>
PROBE((void)FTRACE_OPS_FL_RECURSION_SAFE)
#endif

/* Until 6.10 */
#ifdef PROBE_GRAPH_ARRAY
#include <linux/ftrace.h>
PROBE((void)current->ret_stack[0].ret)
#endif

/* By architecture, until 6.10 */
#ifdef PROBE_GRAPH_RETP
#include <linux/ftrace.h>
PROBE((void)((struct ftrace_ret_stack *)0)->retp)
#endif

/* Without CONFIG_KPROBES, in some */
#ifdef PROBE_KRETPROBE_INSTANCE
#include <linux/kprobes.h>
PROBE((void)sizeof(struct kretprobe_instance))
#endif

/* Until 5.13 */
#ifdef PROBE_KPROBE_FAULT_HANDLER
#include <linux/kprobes.h>
PROBE((void)((struct kprobe *)0)->fault_handler)
#endif

/* Until 5.10 */
#ifdef PROBE_KRETPROBE_LOCKS
#include <linux/kprobes.h>
PROBE((void)((struct kretprobe_instance *)0)->hlist)
#endif

/* 5.10, where kprobes count as busy whenever they hold the kretprobe locks */
#ifdef PROBE_KPROBE_BUSY
#include <linux/kprobes.h>
PROBE((void)__kretprobe_trampoline_handler)
#endif

/* 5.18 */
#ifdef PROBE_SWITCH_STATE
#include <trace/events/sched.h>
PROBE(trace_sched_switch(false, current, current, 0))
#endif

/* 4.15 */
#ifdef PROBE_X86_UNWIND_REGS
#ifndef CONFIG_X86
#error "another architecture"
#endif
#include <linux/sched.h>
#include <asm/unwind.h>
PROBE(unwind_get_entry_regs(NULL, NULL))
#endif

/* 5.8, where a breakpoint trap counts as an NMI */
#ifdef PROBE_X86_IDTENTRY
#ifndef CONFIG_X86
#error "another architecture"
#endif
#include <linux/sched.h>
#include <asm/traps.h>
PROBE((void)asm_exc_int3)
#endif

/* 5.18 */
#ifdef PROBE_ARM_LR_ADDR
#ifndef CONFIG_ARM
#error "another architecture"
#endif
#include <linux/sched.h>
#include <asm/stacktrace.h>
PROBE((void)((struct stackframe *)0)->lr_addr)
#endif

/* 5.16, with kretprobes */
#ifdef PROBE_ARM_KR_CUR
#ifndef CONFIG_ARM
#error "another architecture"
#endif
#include <linux/sched.h>
#include <asm/stacktrace.h>
PROBE((void)((struct stackframe *)0)->kr_cur)
#endif

/* Until 6.1 */
#ifdef PROBE_ARM_WALK_FRAMES
#ifndef CONFIG_ARM
#error "another architecture"
#endif
#include <linux/sched.h>
#include <asm/stacktrace.h>
PROBE((void)BUILD_BUG_ON_ZERO(!__same_type(
	walk_stackframe, void(struct stackframe *,
			      int (*)(struct stackframe *, void *), void *))))
#endif

/* 4.17 */
#ifdef PROBE_ARM64_THREAD_UW
#ifndef CONFIG_ARM64
#error "another architecture"
#endif
#include <linux/sched.h>
PROBE((void)current->thread.uw.tp_value)
#endif

/* 6.7 */
#ifdef PROBE_OBJPOOL
#include <linux/objpool.h>
PROBE((void)sizeof(struct objpool_head))
#endif

/* 5.8 */
#ifdef PROBE_MMAP_LOCK
#include <linux/mm.h>
PROBE(mmap_read_unlock(NULL))
#endif

/* 4.11 */
#ifdef PROBE_MMGET
#include <linux/sched/mm.h>
PROBE(mmget(NULL))
#endif

/* Until 4.20 */
#ifdef PROBE_ACCESS_OK_TYPE
#include <linux/uaccess.h>
PROBE((void)VERIFY_WRITE)
#endif

/* 4.12 */
#ifdef PROBE_RAW_COPY
#include <linux/uaccess.h>
PROBE((void)!raw_copy_from_user(NULL, NULL, 0))
#endif

/* 5.11 */
#ifdef PROBE_EXEC_UPDATE_LOCK
#include <linux/sched/signal.h>
PROBE(up_read(&current->signal->exec_update_lock))
#endif

/* 5.16 */
#ifdef PROBE_FOLL_NOFAULT
#include <linux/mm.h>
PROBE((void)FOLL_NOFAULT)
#endif

/* 6.5 */
#ifdef PROBE_GUP_WITHOUT_VMAS
#include <linux/mm.h>
PROBE(get_user_pages_remote(NULL, 0, 0, 0, NULL, NULL))
#endif

/* 5.9 to 6.4 */
#ifdef PROBE_GUP_WITHOUT_TASK
#include <linux/mm.h>
PROBE((void)BUILD_BUG_ON_ZERO(!__same_type(
	get_user_pages_remote,
	long(struct mm_struct *, unsigned long, unsigned long, unsigned int,
	     struct page **, struct vm_area_struct **, int *))))
#endif

/* 4.10 to 5.8 */
#ifdef PROBE_GUP_LOCKED
#include <linux/mm.h>
PROBE(get_user_pages_remote(NULL, NULL, 0, 0, 0, NULL, NULL, NULL))
#endif

/* 4.20 to 6.11 */
#ifdef PROBE_UPROBE_REGISTER_REFCTR
#include <linux/sched.h>
#include <linux/uprobes.h>
PROBE((void)uprobe_register_refctr)
#endif

/* 6.12 */
#ifdef PROBE_UPROBE_UNREGISTER_NOSYNC
#include <linux/sched.h>
#include <linux/uprobes.h>
PROBE((void)uprobe_unregister_nosync)
#endif

/* Until 6.11 */
#ifdef PROBE_UPROBE_FILTER_CTX
#include <linux/sched.h>
#include <linux/uprobes.h>
PROBE((void)UPROBE_FILTER_MMAP)
#endif

/* 6.13 */
#ifdef PROBE_UPROBE_SESSION
#include <linux/sched.h>
#include <linux/uprobes.h>
PROBE(((struct uprobe_consumer *)0)->handler(NULL, NULL, NULL))
#endif

/* 6.7 */
#ifdef PROBE_FILE_USER_PATH
#include <linux/fs.h>
PROBE((void)file_user_path(NULL))
#endif

/* 4.13 */
#ifdef PROBE_X86_READ_CR3_PA
#include <linux/sched.h>
PROBE((void)read_cr3_pa())
#endif

/* Until 5.9 on x86-64, 5.10 on arm64 and 5.14 on ARM */
#ifdef PROBE_SET_FS
#include <linux/uaccess.h>
PROBE(set_fs(USER_DS))
#endif

/* 5.11 */
#ifdef PROBE_KMAP_LOCAL
#include <linux/highmem.h>
PROBE((void)kmap_local_page(NULL))
#endif

/* 6.13 */
#ifdef PROBE_HRTIMER_SETUP
#include <linux/hrtimer.h>
PROBE((void)hrtimer_setup)
#endif

/* 5.4 */
#ifdef PROBE_HRTIMER_HARD
#include <linux/hrtimer.h>
PROBE((void)HRTIMER_MODE_REL_PINNED_HARD)
#endif

/* 5.9 */
#ifdef PROBE_SCHED_SET_FIFO
#include <linux/sched.h>
PROBE(sched_set_fifo(current))
#endif

/* 4.11 */
#ifdef PROBE_SCHED_TYPES
#include <linux/sched.h>
#include <uapi/linux/sched/types.h>
#endif

/* 5.5 */
#ifdef PROBE_KCPUSTAT_FETCH
#include <linux/kernel_stat.h>
PROBE(kcpustat_cpu_fetch(NULL, 0))
#endif

/* Until 4.10 */
#ifdef PROBE_CPUTIME_UNITS
#include <linux/kernel_stat.h>
PROBE((void)cputime_one_jiffy)
#endif

/* 5.19 */
#ifdef PROBE_CONTENTION
#include <trace/events/lock.h>
PROBE(trace_contention_begin(NULL, LCB_F_MUTEX))
#endif

/* Before 4.10, only with some options */
#ifdef PROBE_MUTEX_OWNER
#include <linux/mutex.h>
PROBE((void)offsetof(struct mutex, owner))
#endif

/* Before 5.3, only with some options */
#ifdef PROBE_RWSEM_OWNER
#include <linux/rwsem.h>
PROBE((void)offsetof(struct rw_semaphore, owner))
#endif

/* 5.3, where the count tells of a writer too */
#ifdef PROBE_RWSEM_ATOMIC_OWNER
#include <linux/rwsem.h>
PROBE((void)((struct rw_semaphore *)0)->owner.counter)
#endif

/* After 6.12, where the waiters are a ring that has no head in the lock */
#ifdef PROBE_MUTEX_FIRST_WAITER
#include <linux/mutex.h>
PROBE((void)offsetof(struct mutex, first_waiter))
#endif

#ifdef PROBE_RWSEM_FIRST_WAITER
#include <linux/rwsem.h>
PROBE((void)offsetof(struct rw_semaphore, first_waiter))
#endif

/* Until 5.19 */
#ifdef PROBE_KMALLOC_PLAIN
#include <linux/slab.h>
#include <trace/events/kmem.h>
PROBE(trace_kmalloc_node(0, NULL, 0, 0, 0, 0))
#endif

/* 6.0 alone */
#ifdef PROBE_KMALLOC_CACHE_AND_SIZES
#include <linux/slab.h>
#include <trace/events/kmem.h>
PROBE(trace_kmalloc_node(0, NULL, NULL, 0, 0, 0, 0))
#endif

/* 6.1. Until 5.19 it has as many parameters, but no cache. */
#ifdef PROBE_KMALLOC_UNIFIED
#include <linux/slab.h>
#include <trace/events/kmem.h>
PROBE(trace_kmem_cache_alloc(0, NULL, NULL, 0, 0))
static inline void probe_kmalloc(void)
{
	trace_kmalloc(0, NULL, 0, 0, 0, 0);
}
#endif

/* 5.12 */
#ifdef PROBE_CACHE_FREE_NAME
#include <linux/slab.h>
#include <trace/events/kmem.h>
PROBE(trace_kmem_cache_free(0, NULL, NULL))
#endif

/* Until 6.7 */
#ifdef PROBE_SLAB_DEF
#include <linux/mm.h>
#include <linux/slab.h>
#ifdef CONFIG_SLAB
#include <linux/slab_def.h>
#elif defined(CONFIG_SLUB)
#include <linux/slub_def.h>
#endif
PROBE((void)((struct kmem_cache *)0)->size)
#endif
