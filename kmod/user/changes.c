// SPDX-License-Identifier: GPL-2.0
/* The hooks that tell a capture of new mappings, and of code that moves. */

#include "base/guard.h"
#include "compat/memory.h"
#include "core/attr.h"
#include "core/stuck.h"
#include "user/changes.h"

/*
 * This is no arbitrary place: a task that holds only the mmap lock, for writing. So
 * unlike other handlers, it can allocate, except on a real-time kernel.
 */
static void stk_spaces_hit(struct stk_spaces *spaces,
			   struct vm_area_struct *vma,
			   void (*take)(struct stk_spaces *spaces,
					struct vm_area_struct *vma))
{
	struct stk_guard guard;
	unsigned long flags;

	if (!vma || !(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return;

	/* The guard does this behind lockdep's back, and the allocator asks lockdep. */
	local_irq_save(flags);
	if (stk_guard_enter(&guard)) {
		if (!spaces->filter ||
		    stk_filter_process(spaces->filter, current))
			take(spaces, vma);
		stk_guard_exit(&guard);
	}
	local_irq_restore(flags);
}

static int stk_spaces_mmap(struct kprobe *kp, struct pt_regs *regs)
{
	stk_spaces_hit(container_of(kp, struct stk_spaces, mmap_hook),
		       stk_mmap_hook_argument(regs), stk_space_note);
	return 0;
}

static int stk_spaces_mremap(struct kprobe *kp, struct pt_regs *regs)
{
	struct vm_area_struct **vma = stk_mmap_hook_argument(regs);

	stk_spaces_hit(container_of(kp, struct stk_spaces, mremap_hook),
		       vma ? *vma : NULL, stk_space_forget);
	return 0;
}

int stk_spaces_hook(struct stk_spaces *spaces, struct netlink_ext_ack *extack)
{
	int err;

	spaces->mmap_hook.symbol_name = "perf_event_mmap";
	spaces->mmap_hook.pre_handler = stk_spaces_mmap;
	err = register_kprobe(&spaces->mmap_hook);
	if (err)
		return stk_refuse(
			extack, err,
			"user stacks in events need " STK_MMAP_HOOK_NEEDS);
	spaces->hooked++;

	spaces->mremap_hook.symbol_name = "copy_vma";
	spaces->mremap_hook.pre_handler = stk_spaces_mremap;
	err = register_kprobe(&spaces->mremap_hook);
	spaces->hooked += !err;
	/* Link-time optimisation can inline it. */
	return err == -ENOMEM ? err : 0;
}

bool stk_spaces_unhook(struct stk_spaces *spaces)
{
	struct kprobe *hooks[] = { &spaces->mmap_hook, &spaces->mremap_hook };
	bool removed = true;

	unregister_kprobes(hooks, spaces->hooked);
	while (spaces->hooked) {
		if (stk_kprobe_is_stuck(hooks[--spaces->hooked]))
			removed = false;
	}
	return removed;
}
