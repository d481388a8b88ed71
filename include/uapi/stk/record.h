/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The records that stk.ko produces.
 *
 * Rings, tables and the task dump all deliver the same records, and a
 * recording stores them unchanged. Fields have fixed widths and the byte order
 * of the traced machine, so a layout is the same on 32 and 64 bits.
 *
 * A record starts with a struct stk_header. An event is a struct stk_event
 * followed by parts, which start with the same header. Every size is a
 * multiple of 8. A reader skips records and parts whose type it does not know,
 * ignores flags that it does not know, and accepts a fixed-size part that is
 * longer than its own definition.
 *
 * Names are bytes from the traced system. They are NUL-padded and
 * NUL-terminated, and may hold anything else.
 */
#ifndef _UAPI_STK_RECORD_H
#define _UAPI_STK_RECORD_H

#include <linux/types.h>

#define STK_ALIGN 8
#define STK_COMM_LEN 16
#define STK_WORKQUEUE_LEN 32

/* The most entries in one stack, marks included. */
#define STK_MAX_FRAMES 2048

struct stk_header {
	__u16 type;
	__u16 flags; /* their meaning depends on the type */
	__u32 size; /* in bytes, this header included */
};

enum stk_record_type {
	STK_REC_EVENT = 1,
	STK_REC_SYMBOL = 2,
	STK_REC_TOTALS = 3,
	STK_REC_MAPPING = 4,
	STK_REC_FIRING = 5,
	STK_REC_REJECTS = 6,
	STK_REC_RESOLUTION = 7,
	/* The module never uses types from here on; recordings do. */
	STK_REC_TOOL = 0x100,
};

/*
 * Something that happened @count times.
 *
 * In a ring @time is CLOCK_MONOTONIC in nanoseconds, and @count is 1, except that
 * a sample stands for all the counter's events, or the clock's periods, since the last.
 * A table sums events whose parts are equal byte for byte, and leaves @time 0. It
 * may deliver the same parts many times; the reader adds them up.
 *
 * Module text is freed and reused, so an address has a name only together with
 * the @epoch of the event that holds it.
 */
struct stk_event {
	struct stk_header header;
	__u64 time;
	__u64 count;
	__u32 cpu;
	__u32 epoch;
};

/* Flags of an event in the task dump. */
#define STK_EVENT_LISTED (1U << 0) /* passed the filter; has a stack */
#define STK_EVENT_CURRENT (1U << 1) /* not from the walk: what @cpu runs */
#define STK_EVENT_NO_ANSWER \
	(1U << 2) /* with CURRENT: no parts, @cpu is stuck */

enum stk_part_type {
	STK_PART_WHO = 1,
	STK_PART_KSTACK = 2,
	STK_PART_TREE = 3,
	STK_PART_STATE = 4,
	STK_PART_WORK = 5,
	STK_PART_LOCK = 6,
	STK_PART_UREGS = 7,
	STK_PART_UWORDS = 8,
	STK_PART_URETURNS = 9,
	STK_PART_SPAN = 10,
	STK_PART_HIT = 11,
	STK_PART_RAW = 12,
	STK_PART_NUMBER = 13,
	STK_PART_STRING = 14,
	STK_PART_MARK = 15,
	STK_PART_SWITCH = 16,
	STK_PART_DELAYS = 17,
	STK_PART_LOCK_ID = 18,
	STK_PART_BLOCKS = 19,
	STK_PART_WAIT = 20,
	STK_PART_NOTES = 21,
	STK_PART_STALL = 22,
	/* The module never uses types from here on; recordings do. */
	STK_PART_TOOL = 0x100,
};

/*
 * The task. Ids are those of the pid namespace that asked, and 0 for a task
 * outside it and for the idle tasks. A field that was not collected is 0.
 */
struct stk_who {
	struct stk_header header;
	__u32 tgid;
	__u32 tid;
	char comm[STK_COMM_LEN];
};

/*
 * What fired. The addresses are 0 unless that is a hook in the kernel, or a watchpoint. That has
 * its instruction in @address, or else the end of it in @caller.
 */
struct stk_hit {
	struct stk_header header;
	__u32 source; /* STK_SOURCE_A_ID, or 0 */
	__u32 reserved;
	__u64 address; /* an instruction of the function */
	__u64 caller; /* a return address; 0 if it is not known, as at an offset */
};

#define STK_MAX_RAW 8192

/* The record of a tracepoint, as its format file describes it. */
struct stk_raw {
	struct stk_header header;
	__u32 size;
	__u32 reserved;
	__u8 data[];
};

/* A program's values are a part each, in order: STK_PART_NUMBER or STK_PART_STRING. */
struct stk_value {
	struct stk_header header;
	union {
		__u64 number;
		char text[8]; /* goes on to the end of the part */
	};
};

#define STK_VALUE_FAULT (1U << 0)
#define STK_VALUE_CUT (1U << 1) /* the string is longer */

/* A note from STK_CMD_MARK. */
struct stk_mark {
	struct stk_header header;
	char text[];
};

/*
 * A kernel stack, innermost frame first.
 *
 * An entry is a return address, which belongs to the function that holds the
 * byte before it, unless it follows STK_MARK_EXACT. Entries from STK_MARK_MIN
 * up are marks, not addresses.
 */
struct stk_kstack {
	struct stk_header header;
	__u64 frames[];
};

#define STK_MARK_MIN ((__u64)-256)
/* The next entry is an instruction: a hook, or where an interrupt came. */
#define STK_MARK_EXACT ((__u64)-1)
/* The next entry follows the instruction that hit a watchpoint, as a return address would. */
#define STK_MARK_AFTER ((__u64)-2)

/* The outer frames are missing. With no frames, the stack was unreadable. */
#define STK_KSTACK_CUT (1U << 0)
/* There are no frames, because the task is running in user space. */
#define STK_KSTACK_IN_USER (1U << 1)

enum stk_abi {
	STK_ABI_X86_64 = 1,
	STK_ABI_I386 = 2,
	STK_ABI_ARM64 = 3,
	STK_ABI_ARM = 4,
	STK_ABI_MIPS = 5, /* o32, in either byte order */
	STK_ABI_RISCV64 = 6,
};

/*
 * A thread's registers in user space. With STK_PART_UWORDS, this is what it takes
 * to unwind its stack. A kernel thread has neither, nor has a task that is between
 * two programs or at the end of its exit.
 *
 * Registers and stack words go through a sieve. It keeps every value that points
 * into the stack or at code, without the signature of pointer authentication, and
 * may keep others. So events of one call path are mostly equal, and a table can
 * sum them.
 */
struct stk_uregs {
	struct stk_header header;
	__u64 space; /* see struct stk_mapping */
	__u64 pc;
	__u64 sp;
	__u64 thread_pointer; /* 0 if unknown */
	__u64 returned_from; /* at a return probe: the function; else 0 */
	__u32 stamp;
	__u32 abi; /* enum stk_abi */
	__u64 present; /* bit n: DWARF's register n is in @values */
	__u64 values[]; /* in order of number */
};

/* The process's memory could not be read: its mmap lock is held. */
#define STK_UREGS_LOCKED (1U << 0)
/* In the task dump: the thread was on a CPU. */
#define STK_UREGS_RUNNING (1U << 1)
/* The sender may not open /proc/TID/mem, and gets no registers, words or mappings. */
#define STK_UREGS_DENIED (1U << 2)
/* The thread was on a CPU, and its process had nothing in swap. */
#define STK_UREGS_NO_SWAP (1U << 3)

struct stk_word {
	__u64 address;
	__u64 value;
};

/*
 * STK_PART_UWORDS: words of the stack, and then those of the usual stack if that was
 * a signal's. An odd @address marks pages that are not in memory, from the byte before it to @value.
 *
 * STK_PART_URETURNS: return addresses that uprobes have replaced, innermost first.
 * @address is the stack pointer at the probed function's first instruction.
 */
struct stk_words {
	struct stk_header header;
	struct stk_word words[];
};

/* The stack goes on beyond STK_A_USTACK_SIZE, or beyond the room for words. */
#define STK_UWORDS_CUT (1U << 0)

/*
 * Executable memory of a process.
 *
 * @space names an address space, and is never used for another. Of the mappings of
 * a space that hold an address, an event means the last whose @stamp is not above
 * its own. If there is none, it means the first, provided that is STK_MAPPING_FOUND.
 */
struct stk_mapping {
	struct stk_header header;
	__u64 space;
	__u64 start;
	__u64 end;
	__u64 offset; /* in the file */
	__u64 file; /* equal for one file while it is open; 0 if there is none */
	__u32 stamp;
	__u32 pid;
	__u32 ticket; /* for STK_CMD_OPEN */
	__u32 reserved;
	char path[]; /* or a name such as "[vdso]"; empty for anonymous memory */
};

/* Seen in a look at the whole space, and so older than @stamp. */
#define STK_MAPPING_FOUND (1U << 0)
/* The file is the process's program. */
#define STK_MAPPING_PROGRAM (1U << 1)
/* A server provides the file, as with NFS or FUSE, so any use of it can hang. */
#define STK_MAPPING_REMOTE (1U << 2)
/*
 * A guess that follows the record of anonymous memory: this lies where a part of the file
 * would, and may be a copy of it. @offset is counted back from the file's next mapping.
 */
#define STK_MAPPING_GUESS (1U << 3)
/* Only one event has this @space, and comes no later than the next round. */
#define STK_MAPPING_ONCE (1U << 4)

/*
 * One call of a tree. Times are nanoseconds, as read from the clock. @overhead is
 * an estimate, so it can exceed @duration; it is 0 without STK_FEATURE_COST.
 */
struct stk_call {
	__u64 address; /* an instruction of the function */
	__u64 start; /* CLOCK_MONOTONIC */
	__u64 duration;
	__u64 off_cpu; /* the part of @duration asleep or preempted */
	__u64 overhead; /* the part of @duration spent in hooks */
	__u64 retval; /* the return register, sign-extended on 32 bits */
	__u32 lost; /* calls beneath that were wanted and found no room */
	__u16 cpu_in;
	__u16 cpu_out;
	__u16 depth; /* 0 for the root */
	__u16 flags;
	__u32 incomplete; /* 1 if it may have made calls that had no hook */
};

/*
 * The call had not returned. Only @address, @start, @lost, @cpu_in, @depth and
 * @incomplete are valid.
 */
#define STK_CALL_UNFINISHED (1U << 0)

/*
 * A call of a root with the calls beneath it, in the order of their entry. A
 * call's parent is the nearest earlier one that is one level less deep.
 * @lost is counted in the innermost listed call only.
 */
struct stk_tree {
	struct stk_header header;
	struct stk_call calls[];
};

/* The root is unfinished because its task exited, not the capture. */
#define STK_TREE_EXITED (1U << 0)

enum stk_note_kind {
	/* Each call has one of these two, so the nth is of the nth call. */
	STK_NOTE_CALL =
		1, /* @value is its return address; 0 if that is not known */
	STK_NOTE_TAIL_CALL =
		2, /* its parent jumped to it, or another kretprobe has its return */
	STK_NOTE_ARGUMENT = 3, /* the next of its registers with arguments */
	/* The rest is of the latest call at @depth. */
	STK_NOTE_STEP =
		4, /* it has entered the block of @size bytes at @value */
	STK_NOTE_UNPROBED =
		5, /* that may lead to this block, which has no probe */
	STK_NOTE_TABLE_JUMP = 6, /* or it ends in a jump through a pointer */
};

struct stk_note {
	__u16 kind; /* enum stk_note_kind */
	__u16 depth;
	__u32 size;
	__u64 value;
};

/* With STK_TREE_A_CALLERS: more about the calls of the event's tree, in order of time. */
struct stk_notes {
	struct stk_header header;
	struct stk_note notes[];
};

/*
 * Whether a return value looks like an errno. The module has no types, so this
 * takes a negative long, an error pointer, and a negative int, which leaves
 * the upper half of a 64-bit register 0.
 */
#define STK_RETVAL_FAILED(v) \
	((__u32)(v) >= (__u32)-4095 && (__u32)(((__u64)(v) >> 32) + 1) <= 1)

/*
 * The last part of every event in a capture with a span of sleeps, locks or blocks.
 *
 * A span's stacks are known at its start and its length at its end, maybe hours later
 * and on another CPU. So the start is an event of its own, a *site*, and the end is a
 * *measure* that refers to the site's @id. A site is drained in the same round as
 * its measures or an earlier one. Of its @count spans, each ends with one measure
 * that has STK_SPAN_LAST, or that has it as its @waker.
 *
 * A measure without a site has STK_PART_WHO instead. Measures are not among the
 * events of struct stk_totals. @total and @id don't keep a table from summing events.
 */
struct stk_span {
	struct stk_header header;
	__u32 kind; /* enum stk_span_kind */
	__u32 reserved;
	__u64 site; /* or 0 */
	__u64 waker; /* the site of the wake-up; or 0 */
	__u64 total; /* ns or bytes, for all of the event's @count */
	union {
		__u64 id;
		__u64 longest; /* in a measure: the largest share of @total */
	};
};

enum stk_span_kind {
	/* In the heap, @total is what was asked for; in the slab, what was given. */
	STK_SPAN_SITE = 1,
	STK_SPAN_SAMPLE =
		2, /* @total is what the thread ran since its last sample */
	/* The rest are measures. */
	STK_SPAN_RUNNING = 3, /* what a thread ran after its last sample */
	STK_SPAN_WAITING = 4, /* for a CPU */
	STK_SPAN_ASLEEP = 5,
	STK_SPAN_FREED = 6,
	STK_SPAN_BLOCKED = 7, /* on a lock */
};

#define STK_SPAN_LAST (1U << 0)
/* A site in an interrupt. It has nothing of the task that was interrupted. */
#define STK_SPAN_IN_IRQ (1U << 1)
/* A measure without a site, of a thread that has yet to run. Otherwise that was lost. */
#define STK_SPAN_NEW (1U << 2)
/* A wait that was still going on when the capture ended. */
#define STK_SPAN_UNFINISHED (1U << 3)
/* A block that was freed on another CPU than it was allocated on. */
#define STK_SPAN_OTHER_CPU (1U << 4)
/* A measure without a site, of time in which no sample of the sleepers found the thread. */
#define STK_SPAN_UNSAMPLED (1U << 5)

enum stk_lock_kind {
	STK_LOCK_MUTEX = 1,
	STK_LOCK_RWSEM_READ = 2,
	STK_LOCK_RWSEM_WRITE = 3,
	STK_LOCK_SPIN = 4,
	STK_LOCK_RWLOCK_READ = 5,
	STK_LOCK_RWLOCK_WRITE = 6,
	STK_LOCK_RT_MUTEX = 7,
	STK_LOCK_SEMAPHORE = 8,
	STK_LOCK_PERCPU_READ = 9,
	STK_LOCK_PERCPU_WRITE = 10,
	STK_LOCK_KINDS
};

struct stk_lock_id {
	struct stk_header header;
	__u32 kind; /* enum stk_lock_kind */
	__u32 reserved;
	__u64 address; /* 0 if it was not asked for, or is not known */
};

/* Of a site in the slab, just before its span, whose flags it has. A table sums @requested. */
struct stk_blocks {
	struct stk_header header;
	__u64 address; /* 0 if it was not asked for */
	__u64 requested; /* bytes, for all of the event's @count */
};

/*
 * In the task dump: the task sleeps in the code that waits for a lock. @address is 0 unless
 * the task was found among that lock's waiters. @holder is 0 unless the lock names a task that
 * exists, and that may have been born before the lock's first waiter last ran.
 */
struct stk_wait {
	struct stk_header header;
	__u32 kind; /* enum stk_lock_kind */
	__u32 holder; /* a thread */
	__u64 address;
	__u64 holder_switches; /* as in struct stk_state, at that moment */
	__u32 readers; /* with STK_WAIT_READERS; 0 if the kernel does not tell */
	__u32 reserved;
};

/* A further @kind: the task flushes or cancels an item of work. @holder runs it, and there is no @address. */
#define STK_WAIT_WORK 0x100

/* The lock is held for reading. The kernel does not record by whom. */
#define STK_WAIT_READERS (1U << 0)
/* The holder was asleep. While its switches stay the same, it has been ever since. */
#define STK_WAIT_HOLDER_ASLEEP (1U << 1)

/* What the event's CPU did not do. */
enum stk_stall_kind {
	STK_STALL_INTERRUPTS = 0,
	STK_STALL_SOFTIRQS = 1,
	STK_STALL_SCHEDULING = 2,
	STK_STALL_KINDS
};

/* The event's task and stack are the culprit's: at the end of the first kind, and during the others. */
struct stk_stall {
	struct stk_header header;
	__u32 kind; /* enum stk_stall_kind */
	__u32 reserved;
	__u64 start; /* CLOCK_MONOTONIC */
	__u64 duration;
};

/* It has not ended, and will be an event again when it does. */
#define STK_STALL_ONGOING (1U << 0)
/* With these two it has no stack. The hypervisor says that it took half of the time or more. */
#define STK_STALL_STOLEN (1U << 1)
/* The CPU was idle or in user space when it ended. stkctl adds code that had interrupts on. */
#define STK_STALL_NO_CULPRIT (1U << 2)

/* The event's task leaves its CPU to @next. */
struct stk_switch {
	struct stk_header header;
	struct stk_who next;
	__s16 prio; /* these as in struct stk_state */
	__s16 next_prio;
	__u8 state; /* R if it was preempted; W if it is being woken already */
	__u8 reserved[3];
};

/* @next passes the filter, so the switch away from it will be an event too. */
#define STK_SWITCH_NEXT_PASSES (1U << 0)

/* A task that ran while another was waiting for its CPU. */
struct stk_holder {
	struct stk_who who;
	__u64 time; /* ns; 0 in an entry that is not used */
	__u32 cpu;
	__u32 reserved;
};

#define STK_MAX_HOLDERS 4

/*
 * What a thread has had from the scheduler since its last such event. The event's @count is
 * the number of times that it got a CPU, and may be 0. Times are nanoseconds.
 */
struct stk_delays {
	struct stk_header header;
	__u64 until; /* CLOCK_MONOTONIC */
	__u64 run_time;
	__u64 count; /* of its waits for a CPU */
	__u64 total;
	/* The longest of those, or 0 if an earlier event has had a longer one. */
	__u64 worst;
	__u64 worst_start; /* CLOCK_MONOTONIC */
	/* Only with @worst: those that ran longest meanwhile, in that order. */
	struct stk_holder holders[];
};

/* The worst delay was still going on when the capture ended. */
#define STK_DELAYS_UNFINISHED (1U << 0)

/* What the scheduler knows of a task. The event's @cpu is the task's CPU. */
struct stk_state {
	struct stk_header header;
	__u64 thread_flags; /* thread_info's, as sysrq-t prints them */
	__u64 switches;
	__u64 run_time; /* ns on a CPU */
	__u64 wait_time; /* ns on a run queue; see STK_STATE_HAS_WAIT */
	__u64 blocked_time; /* ns since it last ran; 0 in state R */
	__u32 ppid;
	__u32 stack_free; /* bytes of stack never used; 0 if unknown */
	__s32 prio; /* the kernel's: 120 is nice 0 */
	__u8 state; /* a letter of /proc/PID/stat: R S D T t X Z P I */
	__u8 reserved[3];
};

#define STK_STATE_KTHREAD (1U << 0)
#define STK_STATE_HAS_WAIT (1U << 1)
#define STK_STATE_BLOCKED_AT_MOST (1U << 2) /* that time is an upper bound */

/* The item that a busy workqueue worker is running. */
struct stk_work {
	struct stk_header header;
	__u64 function;
	char workqueue[STK_WORKQUEUE_LEN];
};

/* A lock that lockdep says the task holds; one part each, oldest first. */
struct stk_lock {
	struct stk_header header;
	__u64 address;
	__u64 taken_at; /* a return address */
	char name[];
};

/*
 * The name of @address in @epoch. @text is the function's name, a NUL, its
 * module's name (empty for the kernel itself) and a NUL. Where the address has
 * no name, both are empty and @start and @size are 0.
 */
struct stk_symbol {
	struct stk_header header;
	__u64 address;
	__u64 start;
	__u32 size;
	__u32 epoch;
	char text[];
};

/* The address is in the kernel's own text: the name holds in every epoch. */
#define STK_SYMBOL_PERMANENT (1U << 0)
/* Its module has been unloaded since, so one of that name now may be another build. */
#define STK_SYMBOL_UNLOADED (1U << 1)

/* The state of the machine, as a trigger's condition sees it. */
struct stk_metrics {
	/* Hundredths of a percent of all online CPUs' time, since the last check. */
	__u64 usr; /* with nice and guest */
	__u64 sys;
	__u64 irq;
	__u64 softirq;
	__u64 steal;
	__u64 iowait;
	__u64 idle;
	__u64 load; /* of one minute, in hundredths */
	/* From the latest whole walk over the threads. */
	__u64 runnable;
	__u64 blocked; /* in state D, and counting for the load */
	__u64 blocked_for; /* ns: the longest of those */
};

/* A trigger has fired. Times are nanoseconds of CLOCK_MONOTONIC. */
struct stk_firing {
	struct stk_header header;
	__u64 time;
	__u64 real_time; /* the same moment, since 1970 */
	__u64 since; /* the history is whole from here on */
	__u64 dump_start;
	__u64 dump_end;
	__u64 window; /* that @metrics cover; 0 if an event fired, and there are none */
	struct stk_metrics metrics;
};

#define STK_FIRING_CENSUS (1U << 0) /* the metrics of threads are valid */
#define STK_FIRING_OVERWRITTEN (1U << 1) /* the buffer's size set @since */
#define STK_FIRING_DUMP_CUT (1U << 2) /* no memory for the rest of the tasks */
#define STK_FIRING_BLOCKED_AT_MOST (1U << 3) /* blocked_for is an upper bound */
#define STK_FIRING_ESTIMATED \
	(1U << 4) /* a CPU's ticks missed some of its time */

enum stk_loss {
	STK_LOSS_RING_FULL = 0, /* events */
	STK_LOSS_TABLE_FULL = 1, /* events */
	STK_LOSS_OPEN_TREES = 2, /* trees: too many roots open at once */
	STK_LOSS_CALLS = 3, /* calls missing from trees that were delivered */
	STK_LOSS_RETURNS = 4, /* events: too many calls awaited their return */
	STK_LOSS_NESTED = 5, /* events inside a kprobe handler or an NMI */
	STK_LOSS_IDLE = 6, /* events where RCU is off: deep idle, CPU hotplug */
	STK_LOSS_NEW_CPU = 7, /* events on a CPU plugged in after the start */
	STK_LOSS_NARROWING = 8, /* trees that were open during STK_CMD_NARROW */
	STK_LOSS_OVERLOAD = 9, /* events that would have swamped interrupts */
	STK_LOSS_OPEN_SPANS =
		10, /* sleeps, waits or blocks: too many at once */
	STK_LOSS_THROTTLED =
		11, /* times that perf paused a counter for a tick */
	STK_LOSS_THUMB =
		12, /* returns to Thumb code; may end a uprobe in that process */
	STK_LOSS_UNANSWERED =
		13, /* writes of an event that was still on offer */
	STK_LOSS_USER_DEPTH = 14, /* returns inside 64 probed calls */
	STK_LOSS_USER_RETURN = 15, /* calls that ended where no uprobe is */
	STK_LOSS_EARLY_WAITS = 16, /* began before the start; ended unseen */
	STK_LOSS_MODULE =
		17, /* modules that ran while they were still on offer */
	STK_LOSS_SWITCHED_OFF = 18, /* times that kprobes or ftrace were */
	/* These count the trees in which a call is incomplete. */
	STK_LOSS_UNHOOKED = 19, /* a child had yet to be hooked */
	STK_LOSS_PROBE_LIMIT = 20, /* there was no room for its probe */
	STK_LOSS_UNWATCHED =
		21, /* a call through a pointer can have no probe */
	/* Kprobes that were disabled, since their trap let interrupts into code that had them off. */
	STK_LOSS_IRQS_OFF = 22,
	STK_LOSS_WATCHPOINT =
		23, /* loads of its module in which it could not be set */
	STK_LOSS_OVERWRITTEN = 24, /* events that made way for newer ones */
	STK_LOSS_STALL = 25, /* stalls that were going on at the end */
	STK_LOSS_UNRECOVERED =
		26, /* events that a memory image lacks; never from the module */
	STK_LOSS_KINDS
};

/*
 * A capture's totals since its start. @events counts those that reached the
 * sink. @lost is indexed by enum stk_loss, and fills the rest of the record.
 */
struct stk_totals {
	struct stk_header header;
	__u64 events;
	__u64 lost[];
};

enum stk_reject {
	STK_REJECT_TASK = 0, /* by STK_A_FILTER */
	STK_REJECT_FILTER = 1, /* by STK_SOURCE_A_FILTER */
	STK_REJECT_SUCCEEDED = 2, /* by STK_TREE_A_FAILING */
	STK_REJECT_FAST = 3, /* by STK_TREE_A_SLOWER_THAN */
	STK_REJECT_KINDS
};

/* The hits since a capture's start that it did not want, indexed by enum stk_reject. */
struct stk_rejects {
	struct stk_header header;
	__u64 hits[STK_REJECT_KINDS];
};

/* Every hit of every task was seen, as it is not with a sample or a uprobe. */
#define STK_REJECTS_COMPLETE (1U << 0)
/* The filter has STK_FILTER_A_OFFSPRING. */
#define STK_REJECTS_OFFSPRING (1U << 1)
/* The capture has only patterns, and none has hooked a function. */
#define STK_REJECTS_NO_HOOK (1U << 2)

/* How coarse a capture has been since its start, in ns. A field is 0 where it was exact. */
struct stk_resolution {
	struct stk_header header;
	__u64 tick; /* samples by the clock fall on the kernel's ticks, this far apart */
	__u64 mean; /* between two samples of the sleepers */
	__u64 longest;
};

/*
 * The first page of a CPU's ring; the data follows from the second page.
 *
 * @head and @tail count bytes and wrap at 2^32; the position in the data is
 * the count modulo the ring's size, a power of two. A record may wrap round the
 * end. The reader loads @head with acquire order, copies the records out, and
 * stores @tail with release order. When the ring is full, new events are lost.
 */
struct stk_ring_control {
	__u32 head;
	__u32 reserved[31]; /* keeps the two writers on different cache lines */
	__u32 tail;
};

#endif /* _UAPI_STK_RECORD_H */
