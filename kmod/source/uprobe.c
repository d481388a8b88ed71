// SPDX-License-Identifier: GPL-2.0
/* Instructions and returns in user space. */

#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/uprobe.h"
#include "source/uprobe.h"
#include "span/heap.h"

struct stk_uprobe {
	struct list_head node;
	struct list_head among_all;
	struct stk_capture *capture;
	const struct stk_source *source;
	struct stk_hook hook;
	struct path path;
	struct inode *inode;
	struct pid *owner;
	/* The probes of any capture that take the return here. */
	unsigned int returns;
	struct task_struct *registrar; /* while a consumer is being registered */
	/*
	 * An instruction that can't be probed is reported only when a breakpoint is
	 * set during registration. So this sets one, in the owner's own mapping.
	 */
	struct stk_consumer trial;
	struct stk_consumer real;
};

static LIST_HEAD(stk_uprobes);
static DEFINE_MUTEX(stk_uprobes_lock);

static bool stk_uprobe_is_owner(const struct stk_uprobe *probe)
{
	return task_tgid(current) == probe->owner;
}

/* The kernel gives up on such a return, and tells only its log. */
static void stk_uprobe_check_depth(struct stk_capture *capture)
{
	struct stk_guard guard;

	if (!current->utask || current->utask->depth < MAX_URETPROBE_DEPTH ||
	    !stk_guard_enter(&guard))
		return;
	if (stk_capture_admit(capture) &&
	    stk_filter_pass(&capture->filter, current, raw_smp_processor_id(),
			    false))
		stk_capture_lose(capture, STK_LOSS_USER_DEPTH, 1);
	stk_guard_exit(&guard);
}

/*
 * Whether the hit must be answered with UPROBE_HANDLER_REMOVE, which alone keeps the kernel from
 * taking over the return. Before Linux 6.12 it also takes the breakpoint out of the process.
 */
static bool stk_uprobe_declines(struct uprobe_consumer *consumer,
				struct pt_regs *regs)
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						real.consumer);

	if (stk_uprobe_is_owner(probe))
		return true;
	if (READ_ONCE(probe->returns) && stk_arch_user_return_unsafe(regs)) {
		stk_capture_lose(probe->capture, STK_LOSS_THUMB, 1);
		return true;
	}
	if (consumer->ret_handler)
		stk_uprobe_check_depth(probe->capture);
	return false;
}

static void stk_uprobe_fire(struct uprobe_consumer *consumer,
			    unsigned long returned_from)
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						real.consumer);
	const struct stk_origin origin = { STK_AT_USER, returned_from };
	struct stk_guard guard;

	if (probe->capture->heap && returned_from) {
		stk_heap_return(probe->capture->heap, &probe->hook, &origin);
	} else if (probe->capture->heap) {
		stk_heap_enter(probe->capture->heap, &probe->hook);
	} else if (stk_guard_enter(&guard)) {
		stk_collect_hit(probe->source, &guard, &origin);
		stk_guard_exit(&guard);
	}
}

static int stk_uprobe_hit(struct uprobe_consumer *consumer,
			  STK_UPROBE_REGS(regs))
{
	if (stk_uprobe_declines(consumer, regs))
		return UPROBE_HANDLER_REMOVE;
	stk_uprobe_fire(consumer, 0);
	return 0;
}

static int stk_uprobe_return(struct uprobe_consumer *consumer,
			     unsigned long function, STK_UPROBE_REGS(regs))
{
	if (!stk_uprobe_is_owner(
		    container_of(consumer, struct stk_uprobe, real.consumer)))
		stk_uprobe_fire(consumer, function);
	return 0;
}

/* The breakpoint goes only if every consumer asks for that. */
static int stk_uprobe_decline(struct uprobe_consumer *consumer,
			      STK_UPROBE_REGS(regs))
{
	return UPROBE_HANDLER_REMOVE;
}

static int stk_uprobe_enter(struct uprobe_consumer *consumer,
			    STK_UPROBE_REGS(regs))
{
	return stk_uprobe_declines(consumer, regs) ? UPROBE_HANDLER_REMOVE : 0;
}

static bool stk_uprobe_tries(struct uprobe_consumer *consumer,
			     STK_UPROBE_MM(mm))
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						trial.consumer);

	return READ_ONCE(probe->registrar) == current && mm == current->mm &&
	       !probe->real.registered;
}

/*
 * Whether a process gets the breakpoint. It is asked about all of them when we
 * register, or when another consumer leaves, and then about itself as it maps the file.
 */
static bool stk_uprobe_wants(struct uprobe_consumer *consumer,
			     STK_UPROBE_MM(mm))
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						real.consumer);
	const struct stk_filter *filter = &probe->capture->filter;

	if (mm == current->mm && stk_uprobe_is_owner(probe))
		return false;
	if (!stk_filter_may_pass_mm(filter, mm))
		return false;
	if (!filter->offspring)
		return true;
	if (mm == current->mm)
		return stk_filter_process(filter, current);
	return READ_ONCE(probe->registrar) != current;
}

static int stk_uprobe_register(struct stk_uprobe *probe,
			       struct stk_consumer *consumer)
{
	int err;

	WRITE_ONCE(probe->registrar, current);
	err = stk_consumer_register(consumer, probe->inode, probe->hook.address,
				    probe->hook.offset);
	WRITE_ONCE(probe->registrar, NULL);
	return err;
}

static void stk_uprobe_free(struct stk_uprobe *probe)
{
	put_pid(probe->owner);
	path_put(&probe->path);
	kfree(probe);
}

static enum stk_hook_refusal stk_uprobe_check(struct list_head *probes,
					      const struct inode *inode,
					      const struct stk_hook *request)
{
	const struct stk_uprobe *probe;

	if (request->offset && !STK_HAS_SEMAPHORES)
		return STK_REFUSAL_UNSUPPORTED;
	/* Older kernels don't check these, and the breakpoint must fit its page. */
	if (request->address >= i_size_read(inode) ||
	    request->address % UPROBE_SWBP_INSN_SIZE ||
	    request->offset % sizeof(short))
		return STK_REFUSAL_BAD_OFFSET;
	list_for_each_entry(probe, probes, node) {
		if (probe->inode == inode &&
		    (probe->hook.kind == STK_HOOK_RETURN) ==
			    (request->kind == STK_HOOK_RETURN) &&
		    probe->hook.address == request->address)
			return STK_REFUSAL_DUPLICATE;
	}
	return STK_REFUSAL_NONE;
}

/* The kernel leaves a return alone only if all consumers decline. */
static void stk_uprobe_share_return(struct stk_uprobe *own, bool joins)
{
	int change = own->real.consumer.ret_handler ? (joins ? 1 : -1) : 0;
	struct stk_uprobe *probe;

	mutex_lock(&stk_uprobes_lock);
	if (joins)
		list_add(&own->among_all, &stk_uprobes);
	else
		list_del(&own->among_all);
	list_for_each_entry(probe, &stk_uprobes, among_all) {
		if (probe->inode != own->inode ||
		    probe->hook.address != own->hook.address)
			continue;
		WRITE_ONCE(probe->returns, probe->returns + change);
		if (probe != own && probe->real.consumer.ret_handler)
			own->returns++;
	}
	mutex_unlock(&stk_uprobes_lock);
}

int stk_uprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct file *file, struct stk_hook *request)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	struct stk_uprobe *probe;
	int err;

	request->refusal = stk_uprobe_check(probes, inode, request);
	if (request->refusal)
		return 0;
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return -ENOMEM;

	probe->capture = source->capture;
	probe->source = source;
	probe->hook = *request;
	probe->path = file->f_path;
	path_get(&probe->path);
	probe->inode = inode;
	probe->owner = get_pid(task_tgid(current));
	probe->trial.consumer.handler = stk_uprobe_decline;
	probe->trial.consumer.filter = stk_uprobe_tries;
	probe->real.consumer.filter = stk_uprobe_wants;
	probe->real.consumer.handler = stk_uprobe_hit;
	if (request->kind == STK_HOOK_RETURN)
		probe->real.consumer.handler = stk_uprobe_enter;
	if (request->kind != STK_HOOK_ENTRY && request->kind != STK_HOOK_FREE)
		probe->real.consumer.ret_handler = stk_uprobe_return;

	err = stk_uprobe_register(probe, &probe->trial);
	if (err) {
		stk_uprobe_free(probe);
		request->refusal = STK_REFUSAL_INSTRUCTION;
		return err == -ENOMEM ? err : 0;
	}
	stk_uprobe_share_return(probe, true);
	list_add_tail(&probe->node, probes);
	request->method = STK_METHOD_UPROBE;
	return 0;
}

int stk_uprobes_arm(struct list_head *probes, struct netlink_ext_ack *extack)
{
	struct stk_uprobe *probe;

	list_for_each_entry(probe, probes, node) {
		int err;

		if (fatal_signal_pending(current))
			return -EINTR;
		/* While the trial is there, the checked instruction is kept. */
		err = stk_uprobe_register(probe, &probe->real);
		if (err) {
			NL_SET_ERR_MSG(
				extack,
				"a uprobe could not be set in some process; narrow the capture with a process filter");
			return err;
		}
		stk_consumer_unregister(&probe->trial, probe->inode,
					probe->hook.address);
		cond_resched();
	}
	return 0;
}

void stk_uprobes_remove(struct list_head *probes)
{
	struct stk_uprobe *probe, *next;

	if (list_empty(probes))
		return;
	list_for_each_entry(probe, probes, node) {
		stk_consumer_unregister(&probe->real, probe->inode,
					probe->hook.address);
		stk_consumer_unregister(&probe->trial, probe->inode,
					probe->hook.address);
		cond_resched();
	}
	uprobe_unregister_sync();
	list_for_each_entry_safe(probe, next, probes, node) {
		stk_uprobe_share_return(probe, false);
		stk_uprobe_free(probe);
		cond_resched();
	}
	INIT_LIST_HEAD(probes);
}
