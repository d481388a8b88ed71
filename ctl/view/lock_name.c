// SPDX-License-Identifier: GPL-2.0
/* Names a lock. */
#include "view/lock_name.h"
#include "view/stack.h"

const char *lock_kind_name(u32 kind)
{
	static const char *const names[STK_LOCK_KINDS] = {
		[STK_LOCK_MUTEX] = "mutex",
		[STK_LOCK_RWSEM_READ] = "rwsem:R",
		[STK_LOCK_RWSEM_WRITE] = "rwsem:W",
		[STK_LOCK_SPIN] = "spinlock",
		[STK_LOCK_RWLOCK_READ] = "rwlock:R",
		[STK_LOCK_RWLOCK_WRITE] = "rwlock:W",
		[STK_LOCK_RT_MUTEX] = "rtmutex",
		[STK_LOCK_SEMAPHORE] = "semaphore",
		[STK_LOCK_PERCPU_READ] = "pcpu-sem:R",
		[STK_LOCK_PERCPU_WRITE] = "pcpu-sem:W",
	};

	return kind && kind < STK_LOCK_KINDS ? names[kind] : "lock";
}

void lock_name_load(struct lock_name *name, struct view *view,
		    const struct event *event, u32 kind, u64 address)
{
	const struct frame *frame = view_frame(view, event, address, false);

	memset(name, 0, sizeof(*name));
	name->address = address;
	name->kind = kind;
	/* Without CONFIG_KALLSYMS_ALL, a module's data gets the name of its last function. */
	if (address && frame->offset < frame->size) {
		name->variable = frame->function;
		name->offset = frame->offset;
	}
}

void print_lock_address(struct printer *out, const struct lock_name *name)
{
	if (!name->address) {
		print_text(out, "unknown");
		json_null(out, "address");
		return;
	}
	print_hex(out, "address", name->address, 0);
	if (!name->variable)
		return;
	print_text(out, " (");
	print_string(out, "name", name->variable->name, 0);
	if (name->offset)
		print_distance(out, "offset", "+0x", name->offset);
	print_text(out, ")");
}
