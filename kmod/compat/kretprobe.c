// SPDX-License-Identifier: GPL-2.0
/*
 * Until Linux 5.10, open calls are kept in a private hash table, under locks.
 * So stk keeps notes of the returns that it takes over, to repair stacks with,
 * and calls a pre_handler only through a gate that is shut while those locks
 * may be held.
 */

#include <linux/hash.h>
#include <linux/mutex.h>

#include "arch/arch.h"
#include "compat/kretprobe.h"
#include "compat/optprobe.h"

#ifdef HAVE_KRETPROBE_LOCKS

#define STK_NOTE_SET_BITS 11
#define STK_NOTE_WAYS 8
#define STK_NOTES (STK_NOTE_WAYS << STK_NOTE_SET_BITS)

/* Written only by its task. Without room for one, the stack is marked cut. */
struct stk_return_note {
	struct stk_kretprobe *owner; /* NULL if the note is free */
	pid_t pid; /* a new task often gets a dead one's task_struct and stack */
	unsigned long key;
	unsigned long address;
};

struct stk_gate_request {
	struct stk_kretprobe *probe;
	struct pt_regs *regs;
	bool passed;
	bool in_nmi;
};

static DEFINE_MUTEX(stk_kretprobe_lock);
static struct stk_return_note *stk_notes;
static unsigned int stk_notes_users;
static unsigned long stk_trampoline;
static struct kprobe stk_gate_probe;
static struct stk_unprobed stk_gate_unprobed;
static unsigned int stk_gate_users;
static DEFINE_PER_CPU(struct stk_gate_request *, stk_gate_request);

static struct stk_return_note *stk_note_set(struct stk_return_note *notes,
					    unsigned long key)
{
	return notes + hash_long(key, STK_NOTE_SET_BITS) * STK_NOTE_WAYS;
}

static void stk_note_free(struct stk_return_note *note)
{
	WRITE_ONCE(note->key, 0);
	/* Pairs with the cmpxchg of the next user. */
	smp_store_release(&note->owner, NULL);
}

static struct stk_return_note *stk_note_make(struct stk_kretprobe *probe,
					     struct pt_regs *regs)
{
	unsigned long key, address = stk_arch_return_address(regs, &key);
	struct stk_return_note *set = stk_note_set(stk_notes, key), *note;

	/* After a tail call, the earlier note holds the real address. */
	if (!key || address == stk_trampoline)
		return NULL;

	/* Any note of this place is from a task that died with the call open. */
	for (note = set; note < set + STK_NOTE_WAYS; note++) {
		if (READ_ONCE(note->key) == key && note->pid != current->pid)
			stk_note_free(note);
	}
	for (note = set; note < set + STK_NOTE_WAYS; note++) {
		if (READ_ONCE(note->owner) ||
		    cmpxchg(&note->owner, NULL, probe))
			continue;
		note->pid = current->pid;
		note->address = address;
		barrier();
		WRITE_ONCE(note->key, key);
		return note;
	}
	return NULL;
}

unsigned long stk_kretprobe_noted(struct task_struct *task, unsigned long key)
{
	struct stk_return_note *notes, *note;
	unsigned long address = 0;
	int way;

	preempt_disable_notrace();
	notes = READ_ONCE(stk_notes);
	for (way = 0; notes && key && way < STK_NOTE_WAYS; way++) {
		note = stk_note_set(notes, key) + way;
		if (READ_ONCE(note->key) == key && note->pid == task->pid)
			address = note->address;
	}
	preempt_enable_notrace();
	return address;
}

static struct stk_return_note **stk_note_of(struct stk_kretprobe *probe,
					    struct kretprobe_instance *ri)
{
	return (void *)ri->data + probe->note_offset;
}

static int stk_kretprobe_enter(struct kretprobe_instance *ri,
			       struct pt_regs *regs)
{
	struct stk_kretprobe *probe = container_of(ri->rp, struct stk_kretprobe,
						   rp);

	if (probe->entry_handler(ri, regs))
		return 1;
	*stk_note_of(probe, ri) = stk_note_make(probe, regs);
	return 0;
}

static int stk_kretprobe_return(struct kretprobe_instance *ri,
				struct pt_regs *regs)
{
	struct stk_kretprobe *probe = container_of(ri->rp, struct stk_kretprobe,
						   rp);

	if (*stk_note_of(probe, ri))
		stk_note_free(*stk_note_of(probe, ri));
	return probe->handler(ri, regs);
}

int stk_kretprobe_register(struct stk_kretprobe *probe)
{
	struct kretprobe *rp = &probe->rp;
	int err;

	mutex_lock(&stk_kretprobe_lock);
	if (!stk_notes_users++)
		/* The first user's zeroes come before any reader's pointer. */
		smp_store_release(&stk_notes,
				  vzalloc(STK_NOTES * sizeof(*stk_notes)));
	err = stk_notes ? 0 : -ENOMEM;
	mutex_unlock(&stk_kretprobe_lock);

	probe->entry_handler = rp->entry_handler;
	probe->handler = rp->handler;
	probe->note_offset = ALIGN(rp->data_size, sizeof(long));
	rp->entry_handler = stk_kretprobe_enter;
	rp->handler = stk_kretprobe_return;
	rp->data_size = probe->note_offset + sizeof(long);

	if (!err)
		err = register_kretprobe(rp);
	if (err)
		stk_kretprobe_release(probe);
	return err;
}

/* Calls that are still open will return without a word, so their notes go. */
void stk_kretprobe_release(struct stk_kretprobe *probe)
{
	struct stk_return_note *notes, *note;

	mutex_lock(&stk_kretprobe_lock);
	notes = stk_notes;
	for (note = notes; notes && note < notes + STK_NOTES; note++) {
		if (READ_ONCE(note->owner) == probe)
			stk_note_free(note);
	}
	if (!--stk_notes_users) {
		WRITE_ONCE(stk_notes, NULL);
		synchronize_rcu();
		vfree(notes);
	}
	mutex_unlock(&stk_kretprobe_lock);
}

static int stk_kretprobe_ignore(struct kretprobe_instance *ri,
				struct pt_regs *regs)
{
	return 0;
}

/* It has no ftrace site, so ftrace's switch and the graph tracer don't matter. */
static noinline unsigned long stk_kretprobe_bait(void)
{
	unsigned long address;

	asm volatile("nop" ::: "memory");
	stk_thumb_push_more();
	address = _RET_IP_;
	OPTIMIZER_HIDE_VAR(address);
	return address;
}

/* The kernel refuses a probe there, but only after it has looked up the name. */
static unsigned long stk_kretprobe_look_up_trampoline(void)
{
	static struct kprobe kp = { .symbol_name = "kretprobe_trampoline",
				    .flags = KPROBE_FLAG_DISABLED };

	if (!register_kprobe(&kp))
		unregister_kprobe(&kp);
	return (unsigned long)kp.addr;
}

unsigned long stk_kretprobe_find_trampoline(void)
{
	static struct kretprobe rp = {
		.kp.addr = (kprobe_opcode_t *)stk_kretprobe_bait,
		.handler = stk_kretprobe_ignore,
		.maxactive = 1,
	};
	struct stk_unprobed unprobed = {};

	stk_unprobed_note(&unprobed, rp.kp.addr);
	if (!register_kretprobe(&rp)) {
		stk_trampoline = stk_kretprobe_bait();
		unregister_kretprobe(&rp);
		stk_unprobed_wait(&unprobed, jiffies);
	}
	/* It returned to here if kprobes are off, or if a breakpoint counts as an NMI. */
	if (within_module(stk_trampoline, THIS_MODULE))
		stk_trampoline = stk_kretprobe_look_up_trampoline();
	return stk_trampoline;
}

/* Long enough for the jump that replaces the breakpoint. */
static noinline void stk_gate(void)
{
	asm volatile("nop\n nop\n nop\n nop\n nop\n nop" ::: "memory");
}

static int stk_gate_pass(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_gate_request *request = raw_cpu_read(stk_gate_request);

	if (!request)
		return 0;
	request->passed = true;
	request->in_nmi = in_nmi();
	if (request->probe)
		request->probe->rp.kp.pre_handler(&request->probe->rp.kp,
						  request->regs);
	return 0;
}

/*
 * kprobe_running() is not exported, but the kernel skips a kprobe's handler
 * while it is true. So the call is made from a kprobe. That also keeps other
 * kretprobes out of the locks that the pre_handler takes.
 */
static __always_inline void stk_gate_enter(struct stk_gate_request *request)
{
	raw_cpu_write(stk_gate_request, request);
	stk_gate();
	raw_cpu_write(stk_gate_request, NULL);
}

bool stk_kretprobe_call(struct stk_kretprobe *probe, struct pt_regs *regs)
{
	struct stk_gate_request request = { probe, regs };

	stk_gate_enter(&request);
	return request.passed;
}

int stk_kretprobe_lend(void)
{
	struct stk_gate_request request = {};
	int err = 0;

	mutex_lock(&stk_kretprobe_lock);
	if (!stk_gate_users) {
		stk_gate_probe = (struct kprobe){
			.addr = (kprobe_opcode_t *)stk_gate,
			.pre_handler = stk_gate_pass,
		};
		stk_unprobed_note(&stk_gate_unprobed, stk_gate_probe.addr);
		err = register_kprobe(&stk_gate_probe);
	}
	stk_gate_users += !err;
	mutex_unlock(&stk_kretprobe_lock);
	if (err)
		return err;

	local_irq_disable();
	stk_gate_enter(&request);
	local_irq_enable();
	/* With kprobes switched off, the gate would stay shut without a word. */
	if (!request.passed) {
		stk_kretprobe_unlend();
		return -EBUSY;
	}
	/* A breakpoint may count as an NMI, in which many kernels catch no return. */
	if (request.in_nmi)
		stk_kretprobe_settle();
	return 0;
}

/* A jump replaces the breakpoint, unless that is switched off, with no notice. */
void stk_kretprobe_settle(void)
{
#if defined(CONFIG_OPTPROBES) && defined(stk_arch_is_breakpoint)
	unsigned long deadline = jiffies + HZ;

	while (stk_arch_is_breakpoint(stk_gate_probe.addr) &&
	       time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
#endif
}

void stk_kretprobe_unlend(void)
{
	mutex_lock(&stk_kretprobe_lock);
	if (!--stk_gate_users) {
		unregister_kprobe(&stk_gate_probe);
		stk_unprobed_wait(&stk_gate_unprobed, jiffies);
	}
	mutex_unlock(&stk_kretprobe_lock);
}

#endif /* HAVE_KRETPROBE_LOCKS */
