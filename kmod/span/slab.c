// SPDX-License-Identifier: GPL-2.0
/* The span of a block of the kernel's slab allocator, until it is freed. */

#include "arch/nofault.h"
#include "compat/hijack.h"
#include "compat/slab.h"
#include "span/span.h"

/* Below this, the second argument of kvfree_call_rcu() is the offset of the first. */
#define STK_MAX_RCU_OFFSET 4096
/* A page of pointers, which is what RCU frees at once. */
#define STK_MAX_BULK (PAGE_SIZE / sizeof(void *))

struct stk_slab_block {
	struct stk_open open; /* by address */
	u64 stack_id;
	u32 size;
	u32 cpu;
};

struct stk_slab {
	struct stk_span_source spans;
	bool by_address;
	bool hooks_cache_free; /* and so has no use for its tracepoint */
	struct stk_opens blocks;
};

/* What a note has of a call of kmem_cache_alloc_bulk(). */
enum {
	STK_BULK_CACHE,
	STK_BULK_COUNT,
	STK_BULK_ARRAY
};

static struct stk_slab *stk_to_slab(struct stk_span_source *spans)
{
	return container_of(spans, struct stk_slab, spans);
}

static void stk_slab_free(struct stk_slab *slab, unsigned long address,
			  bool is_seen)
{
	struct stk_span span = { .header.flags = STK_SPAN_LAST,
				 .kind = STK_SPAN_FREED };
	struct stk_open_bucket *bucket = stk_opens_bucket(&slab->blocks, 0,
							  address);
	struct stk_slab_block *block;

	/* If it is listed, then that was before the caller could know of it. */
	if (!READ_ONCE(bucket->first))
		return;
	arch_spin_lock(&bucket->lock);
	block = stk_opens_find(bucket, 0, address);
	if (block) {
		span.site = block->stack_id;
		span.total = block->size;
		if (is_seen && block->cpu != raw_smp_processor_id())
			span.header.flags |= STK_SPAN_OTHER_CPU;
		stk_opens_remove(&slab->blocks, bucket, &block->open);
	}
	stk_opens_unlock(bucket);
	if (span.site)
		stk_sink_measure(slab->spans.capture, &span, NULL);
}

static void *stk_slab_put_caller(struct stk_kstack *part, unsigned long caller)
{
	struct stk_hijacks hijacks = { current };
	struct stk_frames frames;

	stk_frames_begin(&frames, part);
	caller = stk_hijack_undo(&hijacks, caller, 0);
	if (caller)
		stk_frames_add(&frames, caller, false);
	else
		stk_frames_cut(&frames);
	return stk_frames_end(&frames, part);
}

/* The blocks of one call, which share their stack. */
struct stk_allocation {
	struct stk_cache_sizes sizes;
	struct stk_span span;
	struct stk_event *event; /* NULL if they are not wanted */
	struct stk_blocks *part; /* goes here */
};

static __always_inline void stk_slab_begin(struct stk_slab *slab,
					   const struct stk_guard *guard,
					   const struct stk_origin *origin,
					   struct stk_allocation *call)
{
	call->span = (struct stk_span){ .kind = STK_SPAN_SITE,
					.total = call->sizes.allocated };
	call->event = stk_span_collect(&slab->spans, guard, origin,
				       &call->span);
	if (!call->event)
		return;
	call->part = (void *)call->event + call->event->header.size;
	if (!(slab->spans.capture->collector.what & STK_COLLECT_KSTACK))
		call->part = stk_slab_put_caller((void *)call->part,
						 origin->caller);
}

static void stk_slab_list(struct stk_slab *slab,
			  const struct stk_allocation *call,
			  unsigned long address)
{
	struct stk_capture *capture = slab->spans.capture;
	struct stk_open_bucket *bucket;
	struct stk_slab_block *block;

	/* What was there has been freed, in a way that we can't see. */
	stk_slab_free(slab, address, false);
	if (!call->event)
		return;
	*call->part = (struct stk_blocks){
		.header = { STK_PART_BLOCKS, call->span.header.flags,
			    sizeof(*call->part) },
		.address = slab->by_address ? address : 0,
		.requested = call->sizes.requested,
	};
	call->event->header.size = (void *)(call->part + 1) -
				   (void *)call->event;

	bucket = stk_opens_lock(&slab->blocks, 0, address);
	block = stk_opens_add(&slab->blocks, bucket, 0, address);
	if (block) {
		block->size = call->sizes.allocated;
		block->cpu = raw_smp_processor_id();
		block->stack_id = stk_sink_sum_blocks(capture, call->event,
						      &call->span);
	} else {
		stk_capture_lose(capture, STK_LOSS_OPEN_SPANS, 1);
	}
	stk_opens_unlock(bucket);
}

static void stk_slab_trace_allocation(struct stk_slab *slab,
				      unsigned long caller, const void *block,
				      size_t requested, size_t allocated)
{
	const struct stk_origin origin = { STK_AT_CALL, .caller = caller };
	struct stk_allocation call;
	struct stk_guard guard;

	if (ZERO_OR_NULL_PTR(block) || !stk_span_enter(&slab->spans, &guard))
		return;
	call.sizes = (struct stk_cache_sizes){ .allocated = allocated,
					       .requested = requested };
	stk_slab_begin(slab, &guard, &origin, &call);
	stk_slab_list(slab, &call, (unsigned long)block);
	stk_guard_exit(&guard);
}

static void stk_slab_kmalloc(void *data, unsigned long caller,
			     const void *block, STK_KMALLOC_ARGS)
{
	stk_slab_trace_allocation(data, caller, block, requested, allocated);
}

static void stk_slab_node(void *data, unsigned long caller, const void *block,
			  STK_KMALLOC_ARGS, int on_node)
{
	stk_slab_trace_allocation(data, caller, block, requested, allocated);
}

static void stk_slab_cache_alloc(void *data, unsigned long caller,
				 const void *block, STK_CACHE_ALLOC_ARGS)
{
	stk_slab_trace_allocation(data, caller, block, STK_CACHE_REQUESTED,
				  STK_CACHE_ALLOCATED);
}

static void stk_slab_kfree(void *data, unsigned long caller, const void *block)
{
	struct stk_slab *slab = data;
	struct stk_guard guard;

	if (!ZERO_OR_NULL_PTR(block) && stk_span_enter(&slab->spans, &guard)) {
		stk_slab_free(slab, (unsigned long)block, true);
		stk_guard_exit(&guard);
	}
}

static void stk_slab_cache_free(void *data, unsigned long caller,
				STK_CACHE_FREE_ARGS)
{
	struct stk_slab *slab = data;

	if (!READ_ONCE(slab->hooks_cache_free))
		stk_slab_kfree(slab, caller, block);
}

static enum stk_hook_method stk_slab_method(unsigned int kind)
{
	if (kind == STK_HOOK_ALLOC_BULK)
		return STK_METHOD_KRETPROBE;
	return kind == STK_HOOK_FREE || kind == STK_HOOK_FREE_BULK ||
			       kind == STK_HOOK_FREE_RCU ?
		       STK_METHOD_KPROBE :
		       STK_METHOD_NONE;
}

/* The sender chose the function, so its arguments may be anything. */
static unsigned long stk_slab_bulk_entry(const struct stk_guard *guard,
					 unsigned long array,
					 unsigned long index)
{
	unsigned long address;

	stk_guard_allow_faults(guard);
	if (!stk_read_kernel(&address, array + index * sizeof(address),
			     sizeof(address)))
		address = 0;
	stk_guard_end_faults(guard);
	return address;
}

static unsigned long stk_slab_bulk_count(struct stk_span_source *spans,
					 unsigned long count)
{
	if (count <= STK_MAX_BULK)
		return count;
	stk_capture_lose(spans->capture, STK_LOSS_OPEN_SPANS,
			 count - STK_MAX_BULK);
	return STK_MAX_BULK;
}

static bool stk_slab_called(struct stk_span_source *spans,
			    const struct stk_guard *guard,
			    const struct stk_origin *origin, unsigned int kind,
			    struct stk_call_note *note)
{
	unsigned long first = stk_span_argument(origin, 0),
		      second = stk_span_argument(origin, 1),
		      third = stk_span_argument(origin, 2), i;
	struct stk_slab *slab = stk_to_slab(spans);

	if (kind == STK_HOOK_ALLOC_BULK) {
		note->words[STK_BULK_CACHE] = first;
		note->words[STK_BULK_COUNT] = third;
		note->words[STK_BULK_ARRAY] = stk_span_argument(origin, 3);
		return true;
	}
	if (kind == STK_HOOK_FREE) {
		if (!READ_ONCE(slab->hooks_cache_free))
			WRITE_ONCE(slab->hooks_cache_free, true);
		stk_slab_free(slab, second, true);
		return false;
	}
	if (kind == STK_HOOK_FREE_RCU) {
		stk_slab_free(slab,
			      second < STK_MAX_RCU_OFFSET ? first - second :
							    second,
			      true);
		return false;
	}
	for (i = stk_slab_bulk_count(spans, second); i--;)
		stk_slab_free(slab, stk_slab_bulk_entry(guard, third, i), true);
	return false;
}

/* It gives all or nothing, and says which by a count or by a bool. */
static void stk_slab_returned(struct stk_span_source *spans,
			      const struct stk_guard *guard,
			      const struct stk_origin *origin,
			      const struct stk_call_note *note)
{
	unsigned long count = note->words[STK_BULK_COUNT],
		      result = regs_return_value(origin->regs), i;
	struct stk_slab *slab = stk_to_slab(spans);
	struct stk_allocation call;
	bool known;

	if ((u32)result != count && (u8)result != 1)
		return;
	stk_guard_allow_faults(guard);
	known = stk_cache_peek(note->words[STK_BULK_CACHE], &call.sizes);
	stk_guard_end_faults(guard);
	if (!known)
		return;
	stk_slab_begin(slab, guard, origin, &call);
	for (i = stk_slab_bulk_count(spans, count); i--;) {
		unsigned long address = stk_slab_bulk_entry(
			guard, note->words[STK_BULK_ARRAY], i);

		if (address)
			stk_slab_list(slab, &call, address);
	}
}

static int stk_slab_arm(struct stk_span_source *spans,
			struct netlink_ext_ack *extack)
{
	int err = stk_span_attach(spans, "kfree", stk_slab_kfree);

	if (!err)
		err = stk_span_attach(spans, "kmem_cache_free",
				      stk_slab_cache_free);
	if (!err)
		err = stk_span_attach(spans, "kmalloc", stk_slab_kmalloc);
	if (!err)
		err = stk_span_attach(spans, "kmem_cache_alloc",
				      stk_slab_cache_alloc);
	if (!err && STK_SLAB_HAS_NODE_EVENTS)
		err = stk_span_attach(spans, "kmalloc_node", stk_slab_node);
	if (!err && STK_SLAB_HAS_NODE_EVENTS)
		err = stk_span_attach(spans, "kmem_cache_alloc_node",
				      stk_slab_node);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(
			extack,
			"the kernel's allocations need CONFIG_TRACEPOINTS");
	return err;
}

static void stk_slab_destroy(struct stk_span_source *spans)
{
	stk_opens_destroy(&stk_to_slab(spans)->blocks);
}

static int stk_slab_create(struct stk_span_source *spans,
			   const struct nlattr *attr,
			   struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = spans->capture;
	u32 flags = nla_get_u32(attr);
	int err = stk_span_check_collect(capture, extack);
	struct stk_slab *slab = stk_to_slab(spans);

	if (err)
		return err;
	if (flags & ~STK_SLAB_ADDRESS)
		return stk_refuse(extack, -EINVAL,
				  "unknown flag for the span of the slab");
	if (!STK_SLAB_IS_KNOWN || !stk_cache_learn())
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"stk does not know this kernel's allocator; use a newer stk");
	slab->by_address = flags & STK_SLAB_ADDRESS;
	return stk_opens_init(&slab->blocks, sizeof(struct stk_slab_block),
			      2 * stk_sink_memory(&capture->sink));
}

const struct stk_span_ops stk_slab_ops = {
	.size = sizeof(struct stk_slab),
	.create = stk_slab_create,
	.arm = stk_slab_arm,
	.destroy = stk_slab_destroy,
	.method = stk_slab_method,
	.called = stk_slab_called,
	.returned = stk_slab_returned,
};
