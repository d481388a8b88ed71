// SPDX-License-Identifier: GPL-2.0
/* Turns matches into hooks, and explains the module's refusals. */
#include "target/app_event.h"
#include "target/counter.h"
#include "target/hook.h"
#include "target/kallsyms.h"
#include "target/late.h"
#include "target/watchpoint.h"
#include "util/error.h"
#include "util/parse.h"

static const char *const methods[] = {
	[STK_METHOD_FTRACE] = "ftrace",
	[STK_METHOD_KPROBE] = "kprobe",
	[STK_METHOD_KRETPROBE] = "kretprobe",
	[STK_METHOD_UPROBE] = "uprobe",
	[STK_METHOD_COUNTER] = "counter",
	[STK_METHOD_APP_EVENT] = "subscription",
};

static const char *const refusals[] = {
	[STK_REFUSAL_NOT_FUNCTION] =
		"no function starts there; see 'stkctl list'",
	[STK_REFUSAL_NO_SITE] =
		"it has no ftrace site; name it exactly to try a kprobe",
	[STK_REFUSAL_UNSAFE] =
		"it is unsafe, since hooks depend on it; trace a caller",
	[STK_REFUSAL_SELF] = "it is part of stk.ko; trace a caller",
	[STK_REFUSAL_BLACKLIST] =
		"the kernel refuses a kprobe there as unsafe; trace a caller",
	[STK_REFUSAL_BAD_OFFSET] =
		"the offset is past its end or inside an instruction; take one from a disassembly",
	[STK_REFUSAL_UNSUPPORTED] =
		"this kernel lacks an option for it; see 'stkctl doctor'",
	[STK_REFUSAL_DUPLICATE] = "it is hooked already",
	[STK_REFUSAL_INSTRUCTION] =
		"a probe can't step over the instruction there; trace a caller",
	[STK_REFUSAL_FILE_SYSTEM] =
		"this kernel's uprobes can't read that file system, as old ones can't read tmpfs; copy the file to a disk",
};

static const char *method_of(const struct match *match)
{
	return match->method < ARRAY_SIZE(methods) ? methods[match->method] :
						     "a new method";
}

static const char *refusal_of(const struct match *match)
{
	if (match->reason)
		return match->reason;
	if (match->refusal && match->refusal < ARRAY_SIZE(refusals))
		return refusals[match->refusal];
	return "stk.ko refuses it; a newer stkctl can say why";
}

bool hook_covers(const struct match *match)
{
	return match->method || match->refusal == STK_REFUSAL_DUPLICATE;
}

static enum stk_feature feature_for(const struct target *target)
{
	if (target->kind == STK_HOOK_RETURN)
		return STK_FEATURE_RETURN;
	return target->offset || target->line ? STK_FEATURE_OFFSET :
						STK_FEATURE_ENTRY;
}

static const char *const softirq_runners[] = { "__do_softirq",
					       "do_softirq",
					       "handle_softirqs",
					       "run_ksoftirqd",
					       "irq_exit",
					       "__irq_exit",
					       NULL };

u8 hook_flags(const struct target *target)
{
	bool by_name = target->kind >= STK_HOOK_ALLOC_BULK ||
		       (target->is_exact && !(target->flags & TARGET_OPTIONAL));

	return by_name ? STK_HOOK_F_KPROBE : 0;
}

/* A match that is to be hooked. */
struct wish {
	const struct source *source;
	struct match *match;
};

/* Aliases are sent too. The module answers that they are duplicates. */
static int add_batch(struct capture *capture, const struct target *target,
		     const struct wish *wishes, size_t count)
{
	struct stk_hook hooks[STK_MAX_BATCH];
	size_t i;
	int err;

	for (i = 0; i < count; i++) {
		const struct match *match = wishes[i].match;

		hooks[i] = (struct stk_hook){
			.address = match->address,
			.offset = target->offset + match->offset,
			.kind = target->kind,
			.flags = match->hook_flags | hook_flags(target) |
				 (begins_any(match->name, softirq_runners) ?
					  STK_HOOK_F_RUNS_SOFTIRQS :
					  0),
		};
	}
	err = capture_add_hooks(capture, wishes->source, -1, hooks, count);
	for (i = 0; !err && i < count; i++) {
		wishes[i].match->method = hooks[i].method;
		wishes[i].match->refusal = hooks[i].refusal;
	}
	return err;
}

static int compare_wishes(const void *left, const void *right)
{
	const struct wish *a = left, *b = right;

	return compare_u64(a->source->id, b->source->id) ?:
		       compare_u64((uintptr_t)a->match, (uintptr_t)b->match);
}

static int add_wishes(struct capture *capture, const struct target *target,
		      struct buf *list)
{
	const struct wish *wishes = (void *)list->data;
	size_t left = buf_count(list, *wishes), count;
	int err = 0;

	if (left && wishes->source)
		buf_sort(list, sizeof(*wishes), compare_wishes);
	for (; !err && left; left -= count, wishes += count) {
		for (count = 1; count < min_u64(left, STK_MAX_BATCH) &&
				wishes[count].source == wishes->source;)
			count++;
		err = add_batch(capture, target, wishes, count);
	}
	return err;
}

int hook_matches(struct capture *capture, struct target *target)
{
	struct buf __free(buf) wishes = {};
	struct wish wish;
	int err;

	buf_for_each(wish.match, &target->matches) {
		if (wish.match->reason)
			continue;
		err = probe_spec_compile(capture->probe_spec, target,
					 wish.match, &wish.source);
		if (err)
			return err;
		if (!wish.match->reason)
			buf_add(&wishes, &wish, sizeof(wish));
	}
	return add_wishes(capture, target, &wishes);
}

static void describe(const struct target *target)
{
	const struct match *match;

	buf_for_each(match, &target->matches) {
		u64 address = match->address + target->offset + match->offset;

		if (match->method)
			notice("hooked %s at 0x%llx by %s", match->name,
			       address, method_of(match));
		else if (!match->is_alias && !hook_covers(match))
			notice("skipped %s at 0x%llx: %s", match->name, address,
			       refusal_of(match));
	}
}

int hook_conclude(const struct target *target, bool debug)
{
	const struct match *first = (void *)target->matches.data, *match;

	if (debug)
		describe(target);
	buf_for_each(match, &target->matches) {
		if (hook_covers(match))
			return 0;
	}
	if (target->waits && !first)
		return 0;
	if (target->is_exact)
		return fail("cannot trace '%s': %s", target->text,
			    refusal_of(first));
	return fail("cannot trace anything that '%s' matches; for %s, %s",
		    target->text, first->name, refusal_of(first));
}

int hook_targets(struct capture *capture, const struct info *info,
		 struct buf *targets, bool debug)
{
	struct target *target;
	int err = late_add_patterns(capture, info, targets);

	if (!err && targets->size)
		err = kallsyms_find_live(capture->nl, targets);
	buf_for_each(target, targets) {
		if (!err)
			err = info_require(info, feature_for(target));
		if (!err)
			err = hook_matches(capture, target);
		if (!err && !(target->flags & TARGET_OPTIONAL))
			err = hook_conclude(target, debug);
	}
	return err;
}

static int add_counter(struct capture *capture, const struct info *info,
		       struct target *target, struct rate rate)
{
	int err;

	if (target->watchpoint.is_set)
		return watchpoint_add(capture, info, target);
	err = counter_find(target, info);
	if (err)
		return err;
	return counter_add(capture, info, target, rate);
}

int hook_counters(struct capture *capture, const struct info *info,
		  struct buf *targets, struct rate rate, bool debug)
{
	struct target *target;
	int err = app_events_hook(capture, targets);

	buf_for_each(target, targets) {
		if (!err && !target->is_app_event)
			err = add_counter(capture, info, target, rate);
		if (!err)
			err = hook_conclude(target, debug);
	}
	return err;
}

size_t hook_count_skipped(const struct target *target)
{
	const struct match *match;
	size_t count = 0;

	buf_for_each(match, &target->matches)
		count += !match->is_alias && !hook_covers(match);
	return target->flags & TARGET_OPTIONAL ? 0 : count;
}

size_t hook_count(const struct buf *targets)
{
	const struct target *target;
	const struct match *match;
	size_t count = 0;

	buf_for_each(target, targets) {
		if (target->flags & TARGET_OPTIONAL)
			continue;
		count += target->is_app_event && !target->matches.size;
		buf_for_each(match, &target->matches)
			count += !!match->method;
	}
	return count;
}

void hook_report_skipped(const struct buf *targets)
{
	const struct target *target;
	size_t count = 0;

	buf_for_each(target, targets) {
		count += hook_count_skipped(target);
		if (target->waits && !target->matches.size &&
		    (target->module || target->is_app_event))
			notice("nothing matches '%s' yet; it takes effect when %s",
			       target->text,
			       target->is_app_event ?
				       "a program registers it" :
				       "such a module is loaded");
	}
	if (count)
		notice("skipped %zu functions that cannot be traced; --debug lists them",
		       count);
}
