// SPDX-License-Identifier: GPL-2.0
/*
 * A log has no landmarks, but most of its tasks sleep in schedule(). That function is near the
 * end of the kernel's text, so nearly any change of the kernel moves it. It also tells how far
 * KASLR has moved the kernel. The stacks are held back until that is known.
 */

#include "arch/after_call.h"
#include "import/nameless.h"
#include "import/symbol.h"
#include "util/parse.h"

#define KASLR_STEP 0x10000
/* So many stacks at a second place are no accident. */
#define OTHER_BOOT 3
/* One in this many addresses may be where an interrupt came, and so follow no call. */
#define INTERRUPTED 10

#define BANNER "Linux version "

void nameless_note(struct nameless *log, const char *text)
{
	const char *number = strstr(text, " 0x");
	u64 address;

	if (begins(text, BANNER)) {
		log->next_banner.size = 0;
		buf_add(&log->next_banner, text,
			trim_end(text, strchr(text, '\0')) - text);
	} else if (begins(text, "Workqueue: ") && number &&
		   parse_number(number + 1, &address)) {
		buf_add(&log->work, &address, sizeof(address));
	}
}

void nameless_mark_exact(struct nameless *log, const char *address)
{
	u64 number;

	if (parse_number(address, &number))
		map_get(&log->exact, &number, sizeof(number), 0);
}

void nameless_begin_task(struct nameless *log)
{
	log->banner.size = 0;
	buf_add(&log->banner, log->next_banner.data, log->next_banner.size);
}

void nameless_hold(struct nameless *log, struct input *in)
{
	buf_add(&log->frames, in->frames.data, in->frames.size);
	in->frames.size = 0;
}

static bool address_of(const struct input *in, const struct input_frame *frame,
		       u64 *address)
{
	const char *text = profile_text(in->profile, frame->name);

	return frame->kind == KIND_KERNEL && begins(text, "0x") &&
	       parse_number(text, address);
}

/* Counts each stack that has @schedule, under its shift. Returns the number that have addresses. */
static u64 vote(const struct nameless *log, const struct input *in,
		const struct ksyms_function *schedule, struct map *votes)
{
	bool has_address = false, has_voted = false;
	const struct input_frame *frame;
	u64 stacks = 0, address;

	buf_for_each(frame, &log->frames) {
		u64 distance, shift;

		if (frame->kind == KIND_TASK) {
			stacks += has_address;
			has_address = false;
			has_voted = false;
		}
		if (has_voted || !address_of(in, frame, &address))
			continue;
		has_address = true;
		distance = address - 1 - schedule->start;
		shift = distance - distance % KASLR_STEP;
		has_voted = distance - shift < schedule->size &&
			    !(shift && log->is_arm);
		if (has_voted)
			++*(u64 *)map_get(votes, &shift, sizeof(shift),
					  sizeof(u64));
	}
	return stacks;
}

static int most_first(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)b, *(const u64 *)a);
}

static int find_shift(const struct nameless *log, struct input *in)
{
	struct ksyms_function schedule;
	struct map __free(map) votes = {};
	u64 stacks, most;

	in->ksyms->shift = 0;
	if (!ksyms_find(in->ksyms, "schedule", &schedule))
		return fail("it has no function schedule");
	stacks = vote(log, in, &schedule, &votes);
	map_sort(&votes, most_first);
	most = map_count(&votes) ? *(u64 *)map_at(&votes, 0) : 0;
	if (map_count(&votes) > 1 && *(u64 *)map_at(&votes, 1) >= OTHER_BOOT)
		return fail(
			"the log has stacks of several boots, and one must be cut out");
	if (2 * most < stacks)
		return fail(
			"with it, only %llu of %llu tasks would be in schedule()",
			most, stacks);
	in->ksyms->shift = *(const u64 *)map_key(map_at(&votes, 0));
	return 0;
}

/* Mail and syslog may squeeze spaces, and a console may cut the line. */
static int check_banner(struct nameless *log, struct ksyms *ksyms)
{
	char *own = (char *)buf_str(&ksyms->banner),
	     *seen = (char *)buf_str(&log->banner);

	squeeze(own);
	squeeze(seen);
	ksyms->banner.size = strlen(own);
	if (*own && !begins(own, seen))
		return fail("it is \"%s\", and the log is of \"%s\"", own,
			    seen);
	return 0;
}

static int check_work(const struct nameless *log, const struct ksyms *ksyms)
{
	struct ksyms_function function;
	const u64 *address;

	/* Thumb-2 sets the lowest bit. */
	buf_for_each(address, &log->work) {
		if (ksyms_at(ksyms, *address, &function) &&
		    *address - function.start > log->is_arm)
			return fail(
				"no function would begin at 0x%llx, which a work item runs",
				*address);
	}
	return 0;
}

/* The entry code makes up its return addresses. */
static int check_calls(const struct nameless *log, const struct input *in)
{
	const struct ksyms *ksyms = in->ksyms;
	const struct input_frame *frame;
	struct ksyms_function function;
	u64 all = 0, wrong = 0, address;

	buf_for_each(frame, &log->frames) {
		u64 offset;

		if (!address_of(in, frame, &address) ||
		    !ksyms_at(ksyms, address, &function) ||
		    function.start == address || is_kernel_entry(function.name))
			continue;
		offset = (address & ~(u64)log->is_arm) - ksyms->shift -
			 ksyms->text.start;
		if (offset < CALL_BYTES || offset > ksyms->code.size)
			continue;
		all++;
		wrong += !may_end_with_call(ksyms->elf_machine,
					    ksyms->is_big_endian,
					    (const u8 *)ksyms->code.data +
						    offset - CALL_BYTES);
	}
	if (wrong > 1 + all / INTERRUPTED)
		return fail(
			"in it, %llu of %llu return addresses follow no call",
			wrong, all);
	return 0;
}

/* As the kernel would print it. The entry code sets a return address to a function's start. */
static bool find_function(const struct nameless *log, const struct ksyms *ksyms,
			  u64 address, struct ksyms_function *function)
{
	bool is_exact = log->is_arm ||
			map_find(&log->exact, &address, sizeof(address));

	if (ksyms_at(ksyms, address, function) &&
	    (is_exact || is_kernel_entry(function->name)))
		return true;
	return !is_exact && ksyms_at(ksyms, address - 1, function);
}

/* A kernel with kallsyms prints an address only now and then. */
static bool lacks_names(const struct nameless *log, const struct input *in)
{
	const struct input_frame *frame;
	u64 all = 0, nameless = 0, address;

	buf_for_each(frame, &log->frames) {
		all += frame->kind == KIND_KERNEL;
		nameless += address_of(in, frame, &address);
	}
	return 2 * nameless > all;
}

int nameless_commit(struct nameless *log, struct input *in)
{
	struct buf __free(buf) whose = {};
	const struct input_frame *held;

	in->has_used_ksyms = lacks_names(log, in);
	buf_printf(&whose, "the kernel that wrote %s", in->lines.name);
	if (in->has_used_ksyms &&
	    (check_banner(log, in->ksyms) || find_shift(log, in) ||
	     check_work(log, in->ksyms) || check_calls(log, in)))
		return ksyms_refuse(in->ksyms, buf_str(&whose));

	buf_for_each(held, &log->frames) {
		struct input_frame frame = *held;
		struct ksyms_function function;
		u64 address;

		if (in->has_used_ksyms && address_of(in, held, &address) &&
		    find_function(log, in->ksyms, address, &function))
			frame.name = profile_name(in->profile, function.name,
						  strlen(function.name));
		buf_add(&in->frames, &frame, sizeof(frame));
		if (frame.kind == KIND_TASK && input_commit(in, 1))
			return ERR_FAILED;
	}
	return 0;
}

void nameless_free(struct nameless *log)
{
	buf_free(&log->frames);
	map_free(&log->exact);
	buf_free(&log->work);
	buf_free(&log->banner);
	buf_free(&log->next_banner);
}
