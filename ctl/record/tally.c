// SPDX-License-Identifier: GPL-2.0
/* Adds up events and losses, and explains the losses. */
#include "record/settings.h"
#include "record/tally.h"
#include "util/error.h"

static const struct {
	const char *why;
	const char *what; /* if not "events" */
} losses[NR_LOSSES] = {
	[STK_LOSS_RING_FULL] = {
		"the ring was full; use a larger --buffer, a filter or -o FILE",
	},
	[STK_LOSS_TABLE_FULL] = {
		"the table was full; use a larger --buffer",
	},
	[STK_LOSS_OPEN_TREES] = {
		"too many were open at once; use a filter or a larger --buffer",
		"trees",
	},
	[STK_LOSS_CALLS] = {
		"their trees had no room for them; use -m, --exclude or a larger --buffer",
		"calls",
	},
	[STK_LOSS_RETURNS] = {
		"too many calls awaited their return; use a filter, fewer targets or a larger --buffer",
	},
	[STK_LOSS_NESTED] = {
		"they came inside another probe or an NMI; stop other tracers, or trace a caller",
		"or fewer events",
	},
	[STK_LOSS_IDLE] = {
		"they came on a CPU in deep idle or going offline, where tracing is unsafe; trace a caller",
	},
	[STK_LOSS_NEW_CPU] = {
		"their CPU was plugged in or came online after the start; run the command again",
		"or more events",
	},
	[STK_LOSS_NARROWING] = {
		"they were open while --narrow changed the hooks; leave it out, or use --include",
		"trees",
	},
	[STK_LOSS_OVERLOAD] = {
		"tracing interrupts took half of a CPU's time; use fewer targets",
	},
	[STK_LOSS_OPEN_SPANS] = {
		"there were too many threads, waits or live blocks to follow; use a filter or a larger --buffer",
	},
	[STK_LOSS_THROTTLED] = {
		"the kernel paused the counter; use a lower -F, or raise kernel.perf_event_max_sample_rate",
		"runs of events",
	},
	[STK_LOSS_THUMB] = {
		"Thumb code called a function whose return is probed, and the kernel can't return there; build the callers with -marm",
		"or more events",
	},
	[STK_LOSS_UNANSWERED] = {
		"stkctl was held up while a program registered them; keep it running, and its output flowing",
	},
	[STK_LOSS_USER_DEPTH] = {
		"the kernel follows a thread's returns only 64 probed calls deep; trace the entry",
	},
	[STK_LOSS_USER_RETURN] = {
		"a function ended in a tail call to another file or through a pointer, or an allocator was left by a jump; trace the callee, or build with -fno-optimize-sibling-calls",
	},
	[STK_LOSS_EARLY_WAITS] = {
		"they began before the start, and this kernel does not show their end; start earlier",
		"waits",
	},
	[STK_LOSS_MODULE] = {
		"stkctl was held up while a module with a target was loaded, which then ran untraced; keep it running, and its output flowing",
		"or more events",
	},
	[STK_LOSS_SWITCHED_OFF] = {
		"kprobes or ftrace were switched off during the capture; leave kprobes/enabled in debugfs and kernel.ftrace_enabled at 1",
		"runs of events",
	},
	[STK_LOSS_UNHOOKED] = {
		"a function had no kprobe yet, and got one for the trees that followed; trace more calls of the root",
		"parts of trees",
	},
	[STK_LOSS_PROBE_LIMIT] = {
		"the children took all 2048 kprobes, or half of the free memory; use a smaller -m, --exclude, or a root further down",
		"parts of trees",
	},
	[STK_LOSS_UNWATCHED] = {
		"the kernel allows no kprobe at a call through a pointer; name the children with --include, or trace its target",
		"or fewer parts of trees",
	},
	[STK_LOSS_IRQS_OFF] = {
		"a function ran with interrupts off, which this kernel's kprobes turn on, so stk stopped probing it; dmesg names it; trace a caller",
		"runs of events",
	},
	[STK_LOSS_WATCHPOINT] = {
		"a watchpoint could not be set in a new load of its module; check the variable's name, offset and length in the new build",
		"runs of events",
	},
	[STK_LOSS_OVERWRITTEN] = {
		"--black-box and a memory image keep only the newest; a larger --buffer keeps more",
	},
	[STK_LOSS_STALL] = {
		"they were going on when the capture ended; let it run for longer",
		"stalls",
	},
	[STK_LOSS_UNRECOVERED] = {
		"the memory image lacks them, or has them damaged; recover from a whole one",
	},
	[LOSS_UNKNOWN] = {
		"for a reason that this stkctl does not know; use a newer one",
	},
	[LOSS_UNDELIVERED] = {
		"stk.ko counted them but did not deliver them; please report this",
	},
};

static const char *const cuts[NR_CUTS] = {
	[CUT_UNWIND] =
		"code without unwind tables, or too deep; install debug info, or use a larger --stack-size",
	[CUT_LOCKED] =
		"the process's mmap lock was held; try again, or look at its kernel stacks",
	[CUT_PAGED_OUT] =
		"a page of the stack was swapped out or dropped; try again once it has run",
	[CUT_DENIED] =
		"the kernel's ptrace access check forbids reading the process; it takes CAP_SYS_PTRACE, and the consent of Yama and other security modules",
	[CUT_UNMAPPED] =
		"the kernel had a page of the stack unmapped at that instant, as when it copies one after a fork; the kernel's frames are whole",
	[CUT_GENERATED] =
		"generated code without a frame pointer; have its runtime keep one, as Java does with -XX:+PreserveFramePointer",
	[CUT_NO_FILE] =
		"their code is in a file that could not be read; make it readable, or bring a copy with --sysroot",
};

static int cut_of(u16 flags)
{
	if (flags & USTACK_LOCKED)
		return CUT_LOCKED;
	if (flags & USTACK_DENIED)
		return CUT_DENIED;
	if (flags & USTACK_UNMAPPED)
		return CUT_UNMAPPED;
	if (flags & USTACK_GENERATED)
		return CUT_GENERATED;
	if (flags & USTACK_NO_FILE)
		return CUT_NO_FILE;
	return flags & USTACK_PAGED_OUT ? CUT_PAGED_OUT : CUT_UNWIND;
}

/* Totals run from the capture's start, so each replaces the one before. */
static void take_totals(struct tally *tally, const struct stk_totals *totals)
{
	size_t kinds = (totals->header.size - sizeof(*totals)) / sizeof(u64);
	u64 lost[NR_LOSSES] = {};
	size_t i;

	for (i = 0; i < kinds; i++)
		lost[min_u64(i, LOSS_UNKNOWN)] += totals->lost[i];
	lost[LOSS_UNDELIVERED] = sub_u64(totals->events, tally->events_here);

	for (i = 0; i < NR_LOSSES; i++) {
		tally->lost[i] += lost[i] - tally->lost_here[i];
		tally->lost_here[i] = lost[i];
	}
}

/* A recording has one, at its end. */
static void take_rejects(struct tally *tally, const struct stk_rejects *rejects)
{
	size_t i;

	if (rejects->header.size < sizeof(*rejects))
		return;
	for (i = 0; i < STK_REJECT_KINDS; i++)
		tally->rejected[i] += rejects->hits[i];
	tally->reject_flags = rejects->header.flags &
			      (tally->has_rejects ? tally->reject_flags : ~0);
	tally->has_rejects = true;
}

static struct stk_resolution coarsest(const struct tally *tally)
{
	const struct stk_resolution *a = &tally->resolution,
				    *b = &tally->earlier;

	return (struct stk_resolution){ .tick = max_u64(a->tick, b->tick),
					.mean = max_u64(a->mean, b->mean),
					.longest = max_u64(a->longest,
							   b->longest) };
}

static void take_event(struct tally *tally, const struct event *event)
{
	u64 count = event->head->count;

	if (!event_is_listed(event) || event_is_measure(event))
		return;
	tally->events += count;
	tally->events_here += count;
	if (event->kstack && event->kstack->header.flags & STK_KSTACK_CUT)
		tally->cut_stacks += count;
	if (event->ustack && event->ustack->header.flags & USTACK_CUT)
		tally->cut_user_stacks[cut_of(event->ustack->header.flags)] +=
			count;
	if (event->ustack && event->ustack->header.flags & USTACK_MAY_SKIP)
		tally->may_skip += count;
}

static void take_settings(struct tally *tally, const struct stk_header *record)
{
	struct settings __free(settings) settings = {};

	settings_from_record(&settings, record);
	tally->is_of_stalls = !strcmp(settings_get(&settings, "command"),
				      "stalls");
	tally->unended++;
	tally->earlier = coarsest(tally);
	tally->events_here = 0;
	memset(tally->lost_here, 0, sizeof(tally->lost_here));
}

static noinline void take_other(struct tally *tally,
				const struct stk_header *record)
{
	switch (record->type) {
	case STK_REC_TOTALS:
		take_totals(tally, (const void *)record);
		break;
	case STK_REC_REJECTS:
		take_rejects(tally, (const void *)record);
		break;
	case STK_REC_RESOLUTION:
		if (record->size >= sizeof(tally->resolution))
			memcpy(&tally->resolution, record,
			       sizeof(tally->resolution));
		break;
	case REC_COUNT:
		if (!(record->flags & COUNT_TIME))
			tally->events +=
				((const struct rec_count *)record)->value;
		break;
	case REC_SETTINGS:
		take_settings(tally, record);
		break;
	case REC_END:
		tally->unended--;
		break;
	}
}

void tally_add(struct tally *tally, const struct stk_header *record,
	       const struct event *event)
{
	if (record->type == STK_REC_EVENT)
		take_event(tally, event);
	else
		take_other(tally, record);
}

#define add_line(lines, format, ...) \
	buf_printf(lines, format "%c", __VA_ARGS__, '\0')

static const char *why_rejected(const struct tally *tally, size_t cause)
{
	if (cause == STK_REJECT_FILTER)
		return "hits were rejected by --filter";
	if (cause == STK_REJECT_SUCCEEDED)
		return "calls returned no error, and --failing left them out";
	if (cause == STK_REJECT_FAST)
		return "calls were too quick for --slower-than";
	if (tally->reject_flags & STK_REJECTS_OFFSPRING)
		return "hits were in tasks other than the program's; add --all to trace those too";
	return "hits were in tasks, or on CPUs, that were not traced; see the options that choose those";
}

static const char *why_no_hit(const struct tally *tally)
{
	if (tally->is_of_stalls)
		return "no CPU stalled for that long";
	if (tally->reject_flags & STK_REJECTS_NO_HOOK)
		return "the target was never hooked: no module came in which it could be";
	if (tally->reject_flags & STK_REJECTS_COMPLETE)
		return "the target was never hit, by any task";
	return "no task that was traced had such an event";
}

/* Says why there is no event, unless the losses do. */
static void explain_zero(const struct tally *tally, u64 lost, struct buf *lines)
{
	bool is_explained = lost;
	size_t i;

	for (i = 0; i < STK_REJECT_KINDS; i++) {
		if (!tally->rejected[i])
			continue;
		add_line(lines, "%llu %s", tally->rejected[i],
			 why_rejected(tally, i));
		is_explained = true;
	}
	if (!is_explained)
		add_line(lines, "%s", why_no_hit(tally));
}

/* The arguments for "%llu.%llu ms". */
#define MS(ns) ((ns) + 50000) / NSEC_PER_MSEC, ((ns) + 50000) / 100000 % 10

static void describe_resolution(const struct tally *tally, struct buf *lines)
{
	const struct stk_resolution resolution = coarsest(tally);

	if (resolution.tick)
		add_line(
			lines,
			"resolution %llu.%llu ms: without high-resolution timers, samples fall on the kernel's ticks, and miss what runs only between two",
			MS(resolution.tick));
	if (resolution.mean)
		add_line(
			lines,
			"resolution %llu.%llu ms, at worst %llu.%llu ms: without tracepoints, sleepers are sampled, and a shorter sleep or wait counts for a stack near it",
			MS(resolution.mean), MS(resolution.longest));
}

bool tally_describe(const struct tally *tally, struct buf *lines)
{
	u64 lost = 0, cut = tally->cut_stacks;
	size_t i;

	for (i = 0; i < NR_LOSSES; i++)
		lost += tally->lost[i];
	add_line(lines, "%llu events, %llu lost", tally->events, lost);

	for (i = 0; i < NR_LOSSES; i++) {
		if (tally->lost[i])
			add_line(lines, "%llu %s lost: %s", tally->lost[i],
				 losses[i].what ?: "events", losses[i].why);
	}
	describe_resolution(tally, lines);
	if (!tally->events && tally->has_rejects)
		explain_zero(tally, lost, lines);
	if (tally->cut_stacks)
		add_line(
			lines,
			"%llu stacks cut: too deep, or the kernel could not unwind them",
			tally->cut_stacks);
	for (i = 0; i < NR_CUTS; i++) {
		if (tally->cut_user_stacks[i])
			add_line(lines, "%llu user stacks cut: %s",
				 tally->cut_user_stacks[i], cuts[i]);
		cut += tally->cut_user_stacks[i];
	}
	if (tally->may_skip)
		add_line(lines, "%llu or fewer user stacks lack a caller: %s",
			 tally->may_skip, cuts[CUT_GENERATED]);
	return !lost && !cut && !tally->unended;
}

bool tally_report(const struct tally *tally)
{
	struct buf __free(buf) lines = {};
	bool is_whole = tally_describe(tally, &lines);
	size_t at;

	for (at = 0; at < lines.size; at += strlen(lines.data + at) + 1)
		notice("%s", lines.data + at);
	return is_whole;
}
