// SPDX-License-Identifier: GPL-2.0
/* Prints the newest events in a capture's rings, which user space can write and a crash may have hit. */

#include <linux/math64.h>

#include "arch/nofault.h"
#include "crash/crash.h"

#define STK_CRASH_EVENTS 12
#define STK_CRASH_CALLERS 3
#define STK_CRASH_PARTS 24

/* The start of one record, which is all that is shown. */
static union {
	struct stk_event event;
	char bytes[1024];
} stk_crash_copy;
static char stk_crash_line[512];
static size_t stk_crash_length;

#define stk_crash_append(...)                         \
	(stk_crash_length +=                          \
	 scnprintf(stk_crash_line + stk_crash_length, \
		   sizeof(stk_crash_line) - stk_crash_length, __VA_ARGS__))

static void *stk_crash_pointer(u64 address)
{
	return (void *)(unsigned long)address;
}

/* Copies up to @size bytes of the record at @pos, and returns how many; or 0. Its CPU may still be running. */
static u32 stk_crash_read(const struct stk_ring *ring, u32 pos, u32 size)
{
	const struct stk_header *header = &stk_crash_copy.event.header;
	u32 behind, done;

	for (done = 0; done < size; done += STK_ALIGN) {
		if (!__stk_read_kernel(stk_crash_copy.bytes + done,
				       (unsigned long)ring->data +
					       ((pos + done) &
						(ring->size - STK_ALIGN)),
				       STK_ALIGN))
			return 0;
	}
	/* It is whole if it had not been written over by the end of the copy. */
	smp_rmb();
	behind = local_read(&ring->head) - pos;
	if (behind > ring->size || header->type != STK_REC_EVENT ||
	    header->size > behind || header->size < sizeof(struct stk_event))
		return 0;
	return min(size, header->size);
}

static void stk_crash_add_text(const char *text, size_t size)
{
	for (; size-- && *text; text++)
		stk_crash_append("%c",
				 *text >= ' ' && *text <= '~' ? *text : '?');
}

static void stk_crash_add_hit(const struct stk_capture *capture,
			      const struct stk_hit *hit)
{
	const struct stk_source *source;
	unsigned int left = capture->source_count;

	if (hit->address)
		stk_crash_append(" %pS", stk_crash_pointer(hit->address));
	list_for_each_entry(source, &capture->sources, node) {
		if (source->id == hit->source && *source->name) {
			stk_crash_append(" ");
			stk_crash_add_text(source->name, sizeof(source->name));
		}
		if (!left--)
			break;
	}
	if (hit->caller)
		stk_crash_append(" <-%pB", stk_crash_pointer(hit->caller));
}

static void stk_crash_add_stack(const u64 *frame, const u64 *end)
{
	unsigned int count = 0;

	for (; frame < end && count < STK_CRASH_CALLERS; frame++) {
		if (*frame < STK_MARK_MIN)
			stk_crash_append(count++ ? " <-%pB" : " at %pS",
					 stk_crash_pointer(*frame));
	}
}

/* @size bytes of it are there. */
static void stk_crash_add_part(const struct stk_capture *capture,
			       const struct stk_header *part, u32 size)
{
	const struct stk_call *root = ((const struct stk_tree *)part)->calls;
	const struct stk_stall *stall = (const void *)part;
	const struct stk_value *value = (const void *)part;
	const struct stk_who *who = (const void *)part;

	if (part->type == STK_PART_WHO && size >= sizeof(*who)) {
		stk_crash_append(" ");
		stk_crash_add_text(who->comm, sizeof(who->comm));
		stk_crash_append("-%u:", who->tid ?: who->tgid);
	} else if (part->type == STK_PART_KSTACK) {
		stk_crash_add_stack((const u64 *)(part + 1),
				    (const void *)part + size);
	} else if (part->type == STK_PART_STALL && size >= sizeof(*stall)) {
		stk_crash_append(" a stall of %llu ns", stall->duration);
	} else if (part->type == STK_PART_HIT &&
		   size >= sizeof(struct stk_hit)) {
		stk_crash_add_hit(capture, (const void *)part);
	} else if (STK_HAS_PART(TREES) && part->type == STK_PART_TREE &&
		   size >= sizeof(*part) + sizeof(*root)) {
		stk_crash_append(" %ps() = %#llx, %zu calls in %lld ns",
				 stk_crash_pointer(root->address), root->retval,
				 part->size / sizeof(*root),
				 max_t(s64, root->duration - root->overhead,
				       0));
	} else if (STK_HAS_PART(HOOKS) && part->type >= STK_PART_NUMBER &&
		   part->type <= STK_PART_STRING) {
		stk_crash_append(" ");
		if (part->flags & STK_VALUE_FAULT)
			stk_crash_append("(fault)");
		else if (part->type == STK_PART_STRING)
			stk_crash_add_text((const char *)(part + 1),
					   min_t(u32, size - sizeof(*part),
						 64));
		else if (size >= sizeof(*value))
			stk_crash_append("%#llx", value->number);
	}
}

static void stk_crash_print_event(const struct stk_capture *capture, u32 size)
{
	const struct stk_event *event = &stk_crash_copy.event;
	u32 at = sizeof(*event), left = STK_CRASH_PARTS, ns;
	u64 seconds = div_u64_rem(event->time, NSEC_PER_SEC, &ns);

	stk_crash_length = 0;
	stk_crash_append("[%03u] %llu.%06u", event->cpu, seconds, ns / 1000);
	while (left-- && at + sizeof(struct stk_header) <= size) {
		const struct stk_header *part =
			(const void *)stk_crash_copy.bytes + at;
		u32 there = min(part->size, size - at);

		if (there < sizeof(*part) || there % STK_ALIGN)
			break;
		stk_crash_add_part(capture, part, there);
		at += there;
	}
	stk_crash_print("  %s", stk_crash_line);
}

struct stk_crash_pick {
	const struct stk_ring *ring;
	u32 pos;
	u64 time;
};

/* @picks are in order of time, and the oldest makes way. Returns how many there are now. */
static unsigned int stk_crash_pick(struct stk_crash_pick *picks,
				   unsigned int count,
				   struct stk_crash_pick new)
{
	unsigned int at;

	if (count == STK_CRASH_EVENTS) {
		if (new.time <= picks->time)
			return count;
		memmove(picks, picks + 1, --count * sizeof(*picks));
	}
	for (at = count; at && picks[at - 1].time > new.time; at--)
		picks[at] = picks[at - 1];
	picks[at] = new;
	return count + 1;
}

void stk_crash_print_events(const struct stk_capture *capture)
{
	static struct stk_crash_pick picks[STK_CRASH_EVENTS];
	unsigned int count = 0, i;
	u64 total = 0;
	int cpu;

	for_each_cpu(cpu, capture->sink.cpus) {
		const struct stk_ring *ring =
			&per_cpu_ptr(capture->sink.percpu, cpu)->ring;

		total += per_cpu_ptr(capture->counters, cpu)->events;
		total += per_cpu_ptr(capture->counters, cpu)
				 ->lost[STK_LOSS_OVERWRITTEN];
		for (i = 0;
		     i < min_t(unsigned long, ring->count, STK_RING_RECENT);
		     i++) {
			u32 pos = READ_ONCE(ring->recent[i]);

			if (stk_crash_read(ring, pos, sizeof(struct stk_event)))
				count = stk_crash_pick(
					picks, count,
					(struct stk_crash_pick){
						ring, pos,
						stk_crash_copy.event.time });
		}
	}
	stk_crash_print(" %llu events%s", total, count ? "; the newest:" : "");
	for (i = 0; i < count; i++) {
		u32 size = stk_crash_read(picks[i].ring, picks[i].pos,
					  sizeof(stk_crash_copy));

		if (size)
			stk_crash_print_event(capture, size);
	}
}
