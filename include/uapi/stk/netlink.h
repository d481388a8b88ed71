/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The control protocol of stk.ko: the generic netlink family "stk".
 *
 * Every command needs CAP_SYS_ADMIN in the initial user namespace. An error
 * carries an extended ack that names its cause. Unknown attributes and unknown
 * flags are refused. Attributes in [brackets] are optional. Ids are those of
 * the sender's pid namespace.
 *
 * Under lockdown's confidentiality, all commands but INFO, MARK and STOP fail with
 * EPERM, as do read() and mmap() of a capture's file. Captures stop within a second,
 * and poll() then reports them readable. MODULE_SYMBOLS and CODE also need
 * CAP_SYSLOG, and kernel.kptr_restrict below 2.
 *
 * STK_CMD_INFO
 *	reply: VERSION, FEATURE...
 *
 * STK_CMD_CAPTURE_NEW: SINK, BUFFER_SIZE, [COLLECT], [USTACK_SIZE], [FILTER],
 *		[TREE | SLEEP | HEAP | LOCKS | SLAB | SWITCHES], [TRIGGER | PULLS]
 *	reply: FD, BUFFER_SIZE (as rounded), CPUS (those that have a buffer)
 *
 *	Makes a capture, source -> filter -> [span] -> collect -> sink, and
 *	opens a close-on-exec file for it in the sender. Closing the file ends
 *	the capture and undoes everything. A ring's size is rounded up to a
 *	power of two. TREE and SWITCHES need STK_SINK_RING. SLEEP, HEAP, LOCKS and
 *	SLAB need STK_SINK_TABLE, and deliver events with STK_PART_SPAN.
 *
 * STK_CMD_HOOK_ADD: FD, HOOKS, [FILE | TICKET], [SOURCE]
 *	reply: HOOKS, with @method and @refusal filled in
 *
 *	Adds sources to a capture that has not started. A refused hook is not
 *	an error. Nothing is patched yet, so a capture that never starts tells
 *	what can be traced.
 *
 *	With TICKET, the hooks are in the module of that offer, and the capture may
 *	have started. Fails with ESTALE if the offer has ended.
 *
 *	With FILE, the hooks are uprobes: @address is an offset in that file, and
 *	@offset that of a USDT semaphore, or 0. The kernel checks an instruction
 *	only where it is mapped, so the sender should have a private, read-only
 *	mapping of the file. That check holds for all processes, so the file must be
 *	of the sender's own instruction set. The sender itself is not probed.
 *
 *	No return address is replaced there. So an accepted hook that awaits a return
 *	must be followed by the function's exits; see STK_HOOK_EXIT.
 *
 * STK_CMD_PATTERN_ADD: FD, PATTERN, MODULE, [[HOOKS], [SOURCE] | OFFER]
 *	no reply but the ack
 *
 *	For a capture that has not started. Whenever a module is loaded whose name
 *	matches, hooks its functions that match, before any of them runs. Both are
 *	wildcards, as for STK_OP_MATCH. HOOKS has one entry, whose @kind and @flags
 *	they get; the default is STK_HOOK_ENTRY. Patterns apply in order.
 *
 *	With OFFER, a module that has such a function is offered to the sender, for
 *	hooks that depend on how it was built. Its loading waits STK_OFFER_TAKE_MS
 *	for STK_CMD_OFFER, and then STK_OFFER_ANSWER_MS for the answer. After that
 *	it goes on as STK_LOSS_MODULE, and none waits until all offers are answered.
 *
 * STK_CMD_OFFER: FD, [COUNT]
 *	reply: [TICKET, MODULE, [DATA], COUNT, RECORDS], the oldest module on offer
 *
 *	DATA is its build id. RECORDS has its functions, as for STK_CMD_MODULE_SYMBOLS.
 *	Unless COUNT is 0, send it back for more of them. An offer ends when its
 *	module goes or the capture stops, and gets a new TICKET when the module's init
 *	code is freed.
 *
 * STK_CMD_OFFER_ANSWER: FD, TICKET, [COUNT]
 *	no reply but the ack
 *
 *	Arms the hooks that were added with TICKET, and lets the module run. COUNT
 *	is added to that of STK_CMD_TOTALS. Fails with ESTALE if the offer has ended.
 *
 * STK_CMD_COUNTER_ADD: FD, COUNTER, [SOURCE], [MODULE, PATTERN, ADDRESS], [COUNT]
 *	no reply but the ack
 *
 *	Adds a source that takes samples on every CPU that the filter allows. With
 *	SLEEP it can only be STK_COUNTER_CLOCK; other spans take none. Fails
 *	with ENOENT if the machine can't sample the counter, and with EEXIST if it
 *	has been added before.
 *
 *	STK_COUNTER_SYSCALL needs the event's name in PATTERN, and in COUNT the offset
 *	at which the last field of its format ends. It fails with EOPNOTSUPP if only
 *	PERF_TYPE_TRACEPOINT can deliver that event.
 *
 *	A watchpoint fails with ENOSPC if the hardware has no more. With MODULE, it is
 *	taken out when that is unloaded, and each load sets it again, ADDRESS bytes into
 *	the variable that is called PATTERN. Its @config is 0 until the first. Its hits
 *	have a record like a tracepoint's: a u64 with the value at the trap.
 *
 * STK_CMD_APP_EVENTS: FD, [PREFIX]
 *	reply: [APP_EVENT, APP_NAME, APP_FORMAT], the oldest event on offer
 *
 *	With PREFIX, which is for a capture without a span that has not started, each
 *	event of events.h whose name starts so is offered to the capture: those that
 *	exist, and those that are made later. While the capture is live, a program that
 *	registers an event on offer waits for the answer, for up to STK_APP_ANSWER_MS.
 *	After that, none waits until all offers are answered, and writes count as lost.
 *
 * STK_CMD_APP_ADD: FD, APP_EVENT, [SOURCE | DECLINE]
 *	no reply but the ack
 *
 *	Answers the oldest offer, before or after the start. Unless it is declined, the
 *	event is a source of the capture, and stays registered until that stops.
 *
 * STK_CMD_MARK: TEXT
 *	reply: COUNT, the captures that took it
 *
 *	Puts an event with WHO and MARK into each live capture that has
 *	STK_COLLECT_MARKS, whatever its filters.
 *
 * STK_CMD_START: FD, [DURATION]
 *	reply: [ADDRESSES]
 *
 *	Arms every hook, then lets them all count at once. ADDRESSES are
 *	functions that trees leave out, because this kernel calls them on its
 *	way back from a timed call. After DURATION nothing counts any more, and
 *	the module disarms the capture itself. STK_CMD_STOP may still follow.
 *
 *	With SLEEP, this first takes the stacks of the threads that are asleep, and
 *	fails with EAGAIN whenever those fill the table. Drain it, and repeat the
 *	command. The same goes for STK_CMD_STOP, which ends their sleeps, and with
 *	LOCKS for the waits that are going on at either time.
 *
 * STK_CMD_KEEP: FD, DATA
 *	no reply but the ack
 *
 *	From the first of these until it stops, "stkctl recover" can find the capture in
 *	an image of memory. DATA, a multiple of 8 bytes, is added to what is kept with
 *	it: the records of a recording that describe it. Needs STK_FEATURE_RECOVER.
 *
 * STK_CMD_NARROW: FD
 *	reply: COUNT, the number of functions that stay hooked
 *
 *	For a live capture with STK_TREE_A_LOOK: unhooks every child that has not
 *	been seen in a tree, kept or not. Fails with EAGAIN until a second after
 *	the first tree, and while ftrace is off. Where ftrace can't change many
 *	sites at once, trees that are open meanwhile are counted as lost.
 *
 * STK_CMD_SKIPPED: FD
 *	reply: [DATA...]
 *
 *	For trees whose children are found in the code: the functions that have been
 *	found and left out since the last such command. Each DATA is one byte of enum
 *	stk_hook_refusal, and a name with its NUL. Ask until a reply has none.
 *
 * STK_CMD_STOP: FD
 *	no reply but the ack
 *
 *	Disarms for good, and delivers open trees as unfinished. The sink can
 *	still be drained. Drain a ring before, too, so that they find room.
 *
 * STK_CMD_TOTALS: FD
 *	reply: RECORDS, one struct stk_totals; DURATION, for how long it has counted;
 *	COUNT, the functions that a pattern matched and could not hook;
 *	REJECTS, one struct stk_rejects; [RESOLUTION], one struct stk_resolution
 *
 * STK_CMD_SYMBOLS: ADDRESSES, EPOCH
 *	reply: RECORDS, a struct stk_symbol for each address, in order
 *
 *	The reply ends early if it is full; ask again for the rest. While any
 *	capture's file is open, the names of text that is freed are kept, up to
 *	a limit past which the oldest go. So ask as soon as events are drained.
 *
 *	Without kallsyms, only the text of a module has a symbol: one for all of it,
 *	with the name "[unknown]".
 *
 * STK_CMD_LANDMARKS
 *	reply: RECORDS..., a struct stk_symbol for each of some exported functions
 *
 *	They are spread over the kernel's text, so they tell its System.map from that
 *	of another build. @size and @epoch are 0.
 *
 * STK_CMD_MODULE_SYMBOLS: PREFIX
 *	reply: RECORDS, a struct stk_symbol for each name in the text of a module
 *	that starts with PREFIX; @size and @epoch are 0
 *
 *	/proc/kallsyms has these last, behind all of the kernel's data. Fails with
 *	E2BIG if they don't fit the reply, and EOPNOTSUPP without CONFIG_SYSFS.
 *
 * STK_CMD_CODE: ADDRESS, COUNT, EPOCH
 *	reply: DATA, [THUMB]
 *
 *	Reads up to STK_MAX_PEEK bytes of one symbol of the kernel or a module, as
 *	they are now. Fails with ENOENT if no symbol has them all, or not the one that
 *	was there in EPOCH. While a capture with STK_TREE_A_CALLERS is open, text that
 *	is freed is kept as its names are, and can still be read.
 *
 * STK_CMD_UNLOADED: MODULE, EPOCH
 *	reply: [DATA]
 *
 *	If the module that had this name in EPOCH has been unloaded since, DATA is its
 *	build id, which is empty if that is not known.
 *
 * STK_CMD_TASKS, with NLM_F_DUMP: [FILTER], [STATES], [BLOCKED_FOR], [SCHED], [CHAINS], [FD]
 *	replies: RECORDS, each with any number of struct stk_event
 *
 *	Every thread that passes the filters appears once, in order of id,
 *	flagged STK_EVENT_LISTED, with WHO, STATE, [WORK], [LOCK...] and KSTACK.
 *	With SCHED, runnable tasks, busy workers and holders of locks that do
 *	not pass appear too, without the flag and the stack. Then follows one
 *	event flagged STK_EVENT_CURRENT for each online CPU, with WHO and STATE.
 *
 *	With CHAINS, every task appears with its stack, since any may hold a lock; only
 *	the flag tells those that pass. One that waits for a lock ends with WAIT.
 *
 *	FD is a capture with STK_COLLECT_USTACK, which need not have started. Listed
 *	threads then have user stacks, and their mappings go to that capture. A
 *	record may then go on in the next message. See also STK_UREGS_DENIED.
 *
 * STK_CMD_MAPPINGS: FD
 *	reply: RECORDS, any number of struct stk_mapping; COUNT
 *
 *	For a capture with STK_COLLECT_USTACK. Ask after draining, until a reply has
 *	no records. COUNT is the number of processes whose mappings are still to
 *	come, because their mmap lock is held.
 *
 * STK_CMD_OPEN: FD, TICKET
 *	reply: FILE
 *
 *	Opens the file of a mapping in the latest reply to STK_CMD_MAPPINGS, with
 *	O_PATH and close-on-exec, even if it has no name any more. To read it, open
 *	/proc/self/fd/FILE: that checks permissions, and may wait for the file system.
 *
 * STK_CMD_PEEK: FD, TID, ADDRESS, COUNT
 *	reply: DATA
 *
 *	Reads up to STK_MAX_PEEK bytes of a thread's memory, and waits for nothing.
 *	DATA ends early at a page that is not in memory. Fails with EBUSY if the
 *	mmap lock is held. Needs CAP_SYS_PTRACE too, and fails with EACCES unless
 *	the sender may open /proc/TID/mem.
 *
 * STK_CMD_REARM: FD
 *	no reply but the ack
 *
 *	For a capture with STK_SINK_HISTORY, which is made with a TRIGGER. That
 *	fires when its condition holds, or at the first record of a capture that
 *	was made with PULLS; the other records of that one are dropped. The
 *	history then stands still and the module dumps all tasks, with no help from
 *	the sender. This command forgets all of that, and lets the trigger fire
 *	again once its cooldown is over. Fails with EAGAIN unless it has fired.
 *
 * The capture's file
 *	poll() reports it readable when a buffer is filling up, not for every
 *	event, so a reader also drains on a timer. POLLPRI tells of an event or a
 *	module on offer.
 *
 *	mmap() maps the ring of CPU n, shared and writable: one page of struct
 *	stk_ring_control and BUFFER_SIZE bytes of data, at the offset of n
 *	pages.
 *
 *	read() drains the tables, in rounds, and never blocks for events. The
 *	first read of a round takes all that has been counted so far, and
 *	counting goes on in the other half of each buffer. Reads return whole
 *	records, then 0 to end the round. They need a buffer of at least
 *	STK_MIN_READ bytes.
 *
 *	A history is readable from a firing until STK_CMD_REARM. read() gives a
 *	struct stk_firing, each CPU's events and the task dump, cut anywhere, and
 *	then 0. STK_CMD_STOP waits for a firing that is under way.
 */
#ifndef _UAPI_STK_NETLINK_H
#define _UAPI_STK_NETLINK_H

#include <linux/types.h>

#define STK_GENL_NAME "stk"
/* Changes only if an old program could no longer work. */
#define STK_GENL_VERSION 1

#define STK_MIN_BUFFER (4U << 10)
#define STK_MAX_BUFFER (1U << 30)
#define STK_MIN_READ (128U << 10)
#define STK_MAX_BATCH 1024 /* entries of HOOKS or ADDRESSES in one message */
#define STK_MAX_IDS 64 /* entries of PIDS, TIDS or COMMS */
#define STK_MAX_DEPTH 1024
#define STK_MAX_CHILD_PROBES 2048 /* for children that are found in the code */
#define STK_MAX_STEPS 4096 /* blocks of one function */
#define STK_MAX_PEEK (16U << 10)
#define STK_MAX_MARK 1024 /* bytes, with the NUL */
#define STK_APP_ANSWER_MS 2000
#define STK_OFFER_TAKE_MS 5000
#define STK_OFFER_ANSWER_MS 30000
#define STK_MIN_STALL 1000000 /* ns */
#define STK_MAX_PATTERNS 1024
#define STK_MIN_USTACK (1U << 10)
#define STK_DEFAULT_USTACK (128U << 10)
#define STK_MAX_USTACK (8U << 20)

enum stk_cmd {
	STK_CMD_UNSPEC,
	STK_CMD_INFO,
	STK_CMD_CAPTURE_NEW,
	STK_CMD_HOOK_ADD,
	STK_CMD_START,
	STK_CMD_STOP,
	STK_CMD_TOTALS,
	STK_CMD_SYMBOLS,
	STK_CMD_TASKS,
	STK_CMD_NARROW,
	STK_CMD_MODULE_SYMBOLS,
	STK_CMD_MAPPINGS,
	STK_CMD_OPEN,
	STK_CMD_PEEK,
	STK_CMD_COUNTER_ADD,
	STK_CMD_PATTERN_ADD,
	STK_CMD_REARM,
	STK_CMD_APP_EVENTS,
	STK_CMD_APP_ADD,
	STK_CMD_MARK,
	STK_CMD_CODE,
	STK_CMD_OFFER,
	STK_CMD_OFFER_ANSWER,
	STK_CMD_SKIPPED,
	STK_CMD_LANDMARKS,
	STK_CMD_UNLOADED,
	STK_CMD_KEEP,
	__STK_CMD_END
};

enum stk_attr {
	STK_A_UNSPEC,
	STK_A_VERSION, /* string: the module's release */
	STK_A_FEATURE, /* nested: enum stk_feature_attr */
	STK_A_FD, /* u32 */
	STK_A_SINK, /* u32: enum stk_sink_kind */
	STK_A_BUFFER_SIZE, /* u32: bytes for each CPU */
	STK_A_COLLECT, /* u32: STK_COLLECT_* */
	STK_A_FILTER, /* nested: enum stk_filter_attr */
	STK_A_TREE, /* nested: enum stk_tree_attr */
	STK_A_CPUS, /* u32[]: bit n % 32 of word n / 32 is CPU n */
	STK_A_HOOKS, /* struct stk_hook[] */
	STK_A_ADDRESSES, /* u64[] */
	STK_A_EPOCH, /* u32 */
	STK_A_RECORDS, /* records of record.h, aligned to 4 bytes only */
	STK_A_STATES, /* string: the letters of the states to list */
	STK_A_BLOCKED_FOR, /* u64: list tasks with a blocked_time of these ns or more */
	STK_A_SCHED, /* flag */
	STK_A_COUNT, /* u32 */
	STK_A_PREFIX, /* string */
	STK_A_USTACK_SIZE, /* u32: the most bytes of a user stack to look at */
	STK_A_FILE, /* u32: a file descriptor */
	STK_A_TICKET, /* u32 */
	STK_A_TID, /* u32 */
	STK_A_ADDRESS, /* u64 */
	STK_A_DATA, /* bytes */
	STK_A_COUNTER, /* struct stk_counter */
	STK_A_DURATION, /* u64: ns */
	STK_A_SLEEP, /* u32: STK_SLEEP_* */
	STK_A_HEAP, /* u32: STK_HEAP_* */
	STK_A_SOURCE, /* nested: enum stk_source_attr */
	STK_A_PATTERN, /* string */
	STK_A_MODULE, /* string */
	STK_A_TRIGGER, /* nested: enum stk_trigger_attr */
	STK_A_PULLS, /* u32: for a ring, the file of a capture with a trigger */
	STK_A_APP_EVENT, /* u32: an id */
	STK_A_APP_NAME, /* string: printable ASCII */
	STK_A_APP_FORMAT, /* string: a tracepoint's format file, up to "print fmt" */
	STK_A_DECLINE, /* flag */
	STK_A_TEXT, /* string */
	STK_A_LOCKS, /* u32: STK_LOCKS_* */
	STK_A_SLAB, /* u32: STK_SLAB_* */
	STK_A_SWITCHES, /* u32: 0 */
	STK_A_CHAINS, /* flag */
	STK_A_THUMB, /* flag: the kernel is built as Thumb-2 */
	STK_A_OFFER, /* flag */
	STK_A_REJECTS, /* as STK_A_RECORDS */
	STK_A_RESOLUTION, /* as STK_A_RECORDS */
	/*
	 * u32: microseconds. Counts as a span, for a ring that collects the whole task and its
	 * kernel stack. Each stall that is so long is an event with a struct stk_stall.
	 */
	STK_A_STALLS,
	/* flag: a full ring moves its tail over the oldest events. Read it only after STK_CMD_STOP. */
	STK_A_BLACK_BOX,
	__STK_A_END
};

#define STK_A_MAX (__STK_A_END - 1)

enum stk_sink_kind {
	STK_SINK_RING = 1,
	STK_SINK_TABLE = 2,
	STK_SINK_HISTORY = 3, /* a ring that overwrites; see STK_CMD_REARM */
};

enum stk_trigger_attr {
	STK_TRIGGER_A_UNSPEC,
	STK_TRIGGER_A_COOLDOWN, /* u64: the least ns from one firing to the next */
	/* The rest is for a condition. */
	STK_TRIGGER_A_CONDITION, /* a filter whose record is a struct stk_metrics */
	STK_TRIGGER_A_EVERY, /* u64: ns between two checks */
	STK_TRIGGER_A_CENSUS, /* flag: walk the tasks, for the metrics of those */
	__STK_TRIGGER_A_END
};

#define STK_TRIGGER_A_MAX (__STK_TRIGGER_A_END - 1)
#define STK_MIN_EVERY 10000000ULL
#define STK_MAX_EVERY 3600000000000ULL

#define STK_COLLECT_COMM (1U << 0)
#define STK_COLLECT_TGID (1U << 1)
#define STK_COLLECT_TID (1U << 2)
#define STK_COLLECT_KSTACK (1U << 3)
/* Let the kernel's unwinder take every step, to check the cached one against. */
#define STK_COLLECT_PLAIN_UNWIND (1U << 4)
#define STK_COLLECT_USTACK (1U << 5) /* not with TREE */
#define STK_COLLECT_HIT (1U << 6) /* STK_PART_HIT */
#define STK_COLLECT_RAW (1U << 7) /* STK_PART_RAW */
#define STK_COLLECT_MARKS (1U << 8) /* see STK_CMD_MARK; not with a span */

/*
 * What the hooks or the counter of one request have in common; with no span but TREE. A request
 * with the ID of the one before it, or with a TICKET that of any before it, shares that
 * one's programs, which program.h describes.
 *
 * For a root, FILTER and VALUES run at its return, and the values follow its tree. A filter
 * that reads neither the result nor the duration runs right after ENTRY instead. If the root is
 * unfinished they run in another task, so only ENTRY should read the task or its memory.
 */
enum stk_source_attr {
	STK_SOURCE_A_UNSPEC,
	STK_SOURCE_A_ID, /* u32, not 0: for struct stk_hit */
	STK_SOURCE_A_FILTER, /* struct stk_op[] */
	STK_SOURCE_A_VALUES, /* struct stk_op[]: runs for a hit that has passed */
	STK_SOURCE_A_CONSTANTS, /* strings, each with its NUL */
	/* struct stk_op[]: for a return in the kernel or a root, runs at the entry; see STK_OP_SAVED */
	STK_SOURCE_A_ENTRY,
	STK_SOURCE_A_NAME, /* string: of its hits, for the console at a crash; may be cut */
	__STK_SOURCE_A_END
};

#define STK_SOURCE_A_MAX (__STK_SOURCE_A_END - 1)

/*
 * An event must pass every attribute, and one entry of each list. In an
 * interrupt the task is the one that was interrupted. A tree is filtered when
 * its root is entered.
 */
enum stk_filter_attr {
	STK_FILTER_A_UNSPEC,
	STK_FILTER_A_PIDS, /* u32[]: every thread of these processes */
	STK_FILTER_A_TIDS, /* u32[] */
	STK_FILTER_A_COMMS, /* char[][STK_COMM_LEN] */
	STK_FILTER_A_CPUS, /* as STK_A_CPUS */
	STK_FILTER_A_CGROUP_FD, /* u32: a cgroup2 directory, with all below it */
	/*
	 * The rest is for captures only. Where STK_FEATURE_OFFSPRING works only in part, the sender
	 * must be a child subreaper; see prctl(2).
	 */
	STK_FILTER_A_OFFSPRING, /* flag: what the sender forks from now on, with an exit signal */
	STK_FILTER_A_NOT_SELF, /* flag: not the sender, unless in an interrupt */
	__STK_FILTER_A_END
};

#define STK_FILTER_A_MAX (__STK_FILTER_A_END - 1)

/* The span that makes each call of a hooked function the root of a tree. */
enum stk_tree_attr {
	STK_TREE_A_UNSPEC,
	STK_TREE_A_DEPTH, /* u32: levels to keep; 1 is the root alone */
	STK_TREE_A_ALL_CHILDREN, /* flag: every ftrace site, or what the code calls */
	STK_TREE_A_OFF_CPU, /* flag: fill in stk_call.off_cpu */
	/* These two keep an unfinished tree only if it is already too slow. */
	STK_TREE_A_SLOWER_THAN, /* u64: ns; on a CPU, if OFF_CPU is given */
	STK_TREE_A_FAILING, /* flag: see STK_RETVAL_FAILED */
	STK_TREE_A_RAW_TIMES, /* flag: SLOWER_THAN counts the overhead too */
	STK_TREE_A_LOOK, /* flag: with ALL_CHILDREN, allows STK_CMD_NARROW */
	STK_TREE_A_KPROBES, /* flag: do as a kernel without ftrace does */
	STK_TREE_A_CALLERS, /* flag: add STK_PART_NOTES. The next two imply it. */
	STK_TREE_A_ARGUMENTS, /* flag: with STK_NOTE_ARGUMENT */
	STK_TREE_A_STEPS, /* flag: allows STK_HOOK_STEP */
	__STK_TREE_A_END
};

#define STK_TREE_A_MAX (__STK_TREE_A_END - 1)

/*
 * The span that measures how long each thread is asleep, by the stack that it went
 * to sleep with. It is its own source. The filter decides at every switch. Without
 * STK_FEATURE_SLEEP it samples the threads instead, and takes only STK_SLEEP_WALL.
 */
#define STK_SLEEP_WAKER (1U << 0) /* also by the stack that woke it */
/* Also the time that it waits for a CPU, and that it runs. Add a clock for that. */
#define STK_SLEEP_WALL (1U << 1)
/* On its own, and without stacks: STK_PART_DELAYS for each thread, in place of spans. */
#define STK_SLEEP_DELAYS (1U << 2)

/* The span of each block that the hooked allocator hands out, until it is freed. */
#define STK_HEAP_NO_MEASURES \
	(1U << 0) /* only the sites, and so no limit on blocks */

/*
 * The span of each wait for a lock that is held. Its sites have STK_PART_LOCK_ID, and no user
 * stack. It takes the kinds of STK_LOCKS_KIND() from the kernel's tracepoints; for the others,
 * add hooks of STK_HOOK_WAIT. The filter decides when a wait begins.
 */
#define STK_LOCKS_KIND(kind) (1U << (kind))
/* Also those that sleep already at the start, where the filter decides and their time begins. */
#define STK_LOCKS_EARLY(kinds) ((kinds) << 16)
#define STK_LOCKS_ADDRESS (1U << 31) /* keeps each lock apart */

/*
 * The span of each block of the kernel's slab allocator, until it is freed. It is its own
 * source, but for the calls that have no tracepoint: see STK_HOOK_ALLOC_BULK. Its sites have
 * STK_PART_BLOCKS, and no user stack. Without STK_COLLECT_KSTACK, their stack is the call
 * site alone. The filter decides at the allocation.
 */
#define STK_SLAB_ADDRESS (1U << 0) /* keeps each address apart */

/*
 * STK_A_SWITCHES is a source, and counts as a span in that the capture takes no other: an
 * event with STK_PART_SWITCH whenever a task that passes the filter gets or leaves a CPU.
 */

struct stk_counter {
	__u32 type; /* one of the two below, or a PERF_TYPE_* of perf_event_open(2) */
	__u32 flags;
	__u64 config; /* as there; for PERF_TYPE_BREAKPOINT, an address of the kernel */
	__u64 period; /* events between two samples: 1 for a tracepoint, ns for the clock */
};

/* A timer of stk's own. It takes no samples of an idle CPU. */
#define STK_COUNTER_CLOCK 0xffffffffU
#define STK_MIN_CLOCK_PERIOD 100000
/* As PERF_TYPE_TRACEPOINT, for an event of the system "syscalls", but cheaper. */
#define STK_COUNTER_SYSCALL 0xfffffffeU
/* @period is the number of samples that are wanted each second. Not for the clock. */
#define STK_COUNTER_F_FREQUENCY (1U << 0)
/* The rest is for a watchpoint, whose @period is 1. It fires at writes, and with this at reads. */
#define STK_COUNTER_F_READS (1U << 1)
/* At a load of its module, its length is that of the rest of the variable, up to a word. */
#define STK_COUNTER_F_FIT (1U << 2)
#define STK_COUNTER_LENGTH_SHIFT 8 /* from here on, its length in bytes */

struct stk_hook {
	__u64 address; /* the start of a function, as in /proc/kallsyms */
	__u32 offset; /* with STK_HOOK_ENTRY: hook this instruction instead */
	__u8 kind; /* enum stk_hook_kind */
	__u8 flags;
	__u8 method; /* in the reply: enum stk_hook_method */
	__u8 refusal; /* in the reply: enum stk_hook_refusal */
};

/*
 * Use a kprobe if the function has no ftrace site. Such a function was often
 * built that way for a reason, so this is meant for one that was asked for by
 * name. It is implied on a kernel without ftrace.
 */
#define STK_HOOK_F_KPROBE (1U << 0)

/*
 * For a root that exists to run softirqs: those are its children, although other
 * trees leave them out as interrupts.
 */
#define STK_HOOK_F_RUNS_SOFTIRQS (1U << 1)

/*
 * For a root under STK_TREE_A_FAILING: its result is an int, or a long or a pointer.
 * With neither, STK_RETVAL_FAILED() guesses.
 */
#define STK_HOOK_F_RESULT_INT (1U << 2)
#define STK_HOOK_F_RESULT_LONG (1U << 3)

/* In a tree, the first hook added for a function decides its kind. */
enum stk_hook_kind {
	STK_HOOK_ENTRY = 1, /* an event; in a tree, a root */
	STK_HOOK_RETURN = 2, /* an event; not in a tree */
	/* The rest is for trees only. */
	STK_HOOK_CHILD = 3,
	STK_HOOK_EXCLUDE = 4, /* left out, with all that it calls */
	/*
	 * Code that enters or leaves an interrupt, and runs while the kernel
	 * does not count itself as in one. Left out like EXCLUDE, also from the
	 * trees that it interrupts.
	 */
	STK_HOOK_IRQ_EDGE = 5,
	/*
	 * The uprobes of a capture with HEAP, which takes no others: functions with
	 * the first arguments and the result of these. Of allocations inside one
	 * another, the outermost counts. The filter decides when that returns; a
	 * block is freed by whichever thread.
	 */
	STK_HOOK_MALLOC = 6,
	STK_HOOK_CALLOC = 7,
	STK_HOOK_REALLOC = 8,
	STK_HOOK_MEMALIGN = 9,
	STK_HOOK_POSIX_MEMALIGN = 10,
	STK_HOOK_FREE = 11,
	/* With SLAB: the kernel's kmem_cache_alloc_bulk(), and so on. FREE is kmem_cache_free(). */
	STK_HOOK_ALLOC_BULK = 12,
	STK_HOOK_FREE_BULK = 13,
	STK_HOOK_FREE_RCU = 14, /* kvfree_call_rcu() */
	/*
	 * In a file: the instructions by which the function of the latest other hook
	 * ends. If one is refused, none of that function is armed. @offset is 0, but
	 * for a return that pops the pc on 32-bit ARM: there it is the register list.
	 */
	STK_HOOK_EXIT = 15, /* one of its own return instructions */
	/* These count only for a call that was seen at the function's entry. */
	STK_HOOK_EXIT_SHARED = 16, /* a return in code that it jumps to */
	STK_HOOK_EXIT_ARGUMENT =
		17, /* a jump to what returns its first argument */
	STK_HOOK_EXIT_UNKNOWN =
		18, /* any other jump away: STK_LOSS_USER_RETURN */
	/*
	 * For trees: notes each block of instructions that a call of the function enters. This is
	 * beside the hook that makes it a root or a child.
	 */
	STK_HOOK_STEP = 19,
	/*
	 * With LOCKS, and plus an enum stk_lock_kind: a function that waits for the lock
	 * in its first argument.
	 */
	STK_HOOK_WAIT = 32,
};

enum stk_hook_method {
	STK_METHOD_NONE = 0, /* refused */
	STK_METHOD_FTRACE = 1,
	STK_METHOD_KPROBE = 2,
	STK_METHOD_KRETPROBE = 3,
	STK_METHOD_UPROBE = 4,
	STK_METHOD_COUNTER = 5, /* never in a reply: see STK_CMD_COUNTER_ADD */
	STK_METHOD_APP_EVENT = 6, /* nor this: see STK_CMD_APP_ADD */
};

enum stk_hook_refusal {
	STK_REFUSAL_NONE = 0,
	STK_REFUSAL_NOT_FUNCTION = 1, /* no function starts at the address */
	STK_REFUSAL_NO_SITE = 2, /* no ftrace site, and no STK_HOOK_F_KPROBE */
	STK_REFUSAL_UNSAFE = 3, /* hooks themselves depend on this code */
	STK_REFUSAL_SELF = 4, /* it is part of stk.ko */
	STK_REFUSAL_BLACKLIST = 5, /* the kernel refuses a kprobe there */
	STK_REFUSAL_BAD_OFFSET = 6, /* past the end, or inside an instruction */
	STK_REFUSAL_UNSUPPORTED = 7, /* needs a feature that is missing */
	STK_REFUSAL_DUPLICATE = 8, /* already hooked, maybe by another name */
	STK_REFUSAL_INSTRUCTION = 9, /* a probe can't step over it */
	/* It is hooked, but not all of its calls can be told; only in STK_CMD_SKIPPED. */
	STK_REFUSAL_POINTER = 10,
	STK_REFUSAL_FILE_SYSTEM = 11, /* uprobes can't read its files */
};

enum stk_feature_attr {
	STK_FEATURE_A_UNSPEC,
	STK_FEATURE_A_ID, /* u32: enum stk_feature */
	STK_FEATURE_A_NAME, /* string: what it is, for people */
	STK_FEATURE_A_METHOD, /* string: how it works here; absent if it can't */
	STK_FEATURE_A_NEEDS, /* string: what is missing, in whole or in part */
	__STK_FEATURE_A_END
};

#define STK_FEATURE_A_MAX (__STK_FEATURE_A_END - 1)

enum stk_feature {
	STK_FEATURE_ENTRY = 1,
	STK_FEATURE_OFFSET = 2,
	STK_FEATURE_RETURN = 3,
	STK_FEATURE_TREE = 4,
	STK_FEATURE_ALL_CHILDREN = 5,
	STK_FEATURE_OFF_CPU = 6,
	STK_FEATURE_KSTACK = 7,
	STK_FEATURE_TASKS = 8,
	STK_FEATURE_WORKERS = 9,
	STK_FEATURE_LOCKS = 10,
	STK_FEATURE_CGROUP = 11,
	STK_FEATURE_OFFSPRING = 12,
	STK_FEATURE_COST = 13,
	STK_FEATURE_THREAD_USTACK = 14,
	STK_FEATURE_EVENT_USTACK = 15,
	STK_FEATURE_UPROBE = 16,
	STK_FEATURE_SEMAPHORE = 17,
	STK_FEATURE_CLOCK = 18,
	STK_FEATURE_COUNTER = 19,
	STK_FEATURE_SLEEP = 20,
	STK_FEATURE_TRACEPOINT = 21,
	STK_FEATURE_PATTERN = 22,
	STK_FEATURE_APP_EVENTS = 23,
	STK_FEATURE_CONTENTION = 24,
	STK_FEATURE_SPIN_WAITS = 25,
	STK_FEATURE_SLAB = 26,
	STK_FEATURE_CHAINS = 27,
	STK_FEATURE_SAMPLE_USTACK =
		28, /* in a capture that has only the clock, or SLEEP */
	STK_FEATURE_WALL = 29, /* SLEEP, if only by samples */
	STK_FEATURE_NAMES = 30,
	STK_FEATURE_TIME = 31, /* in part, times move only at the tick */
	STK_FEATURE_STEPS = 32,
	STK_FEATURE_WATCHPOINT = 33,
	STK_FEATURE_STALLS = 34,
	STK_FEATURE_CRASH = 35,
	STK_FEATURE_RECOVER = 36,
};

#endif /* _UAPI_STK_NETLINK_H */
