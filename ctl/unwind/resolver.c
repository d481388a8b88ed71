// SPDX-License-Identifier: GPL-2.0
/* Unwinds the user stacks of a stream, and puts each frame's record before its first use. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "runtime/runtime.h"
#include "unwind/describe.h"
#include "unwind/resolver.h"
#include "unwind/space.h"
#include "unwind/unwind.h"

/* Only a signal's frame can lead back down a stack, and so round in a circle. */
#define MAX_SIGNAL_FRAMES 1024
#define MAX_GENERATED_FRAME 8192
#define SPACES_PER_SWEEP 4096

struct file {
	struct object object;
	struct buf record; /* until a frame needs it in the stream */
	struct map rules; /* struct rule, by offset in the file and is_return */
};

/* What one address of a space stands for. */
struct known {
	const struct rule *rule;
	u32 frame; /* its id; 0 if there is no code there */
	u16 cause; /* USTACK_*, if there is no way on from here */
	bool is_uprobes;
	bool is_valid;
};

struct resolver {
	struct stage stage;
	struct search_path search;
	bool with_lines;
	bool recorded_lines;
	struct map files; /* struct file, by id */
	struct map spaces; /* struct space, by id */
	struct map frames; /* the id, by a record that has none */
	u64 round; /* goes up after each batch of live events; never 0 */
	struct buf brief
		[2]; /* ids with STK_MAPPING_ONCE, of this round and the last */
	size_t swept; /* the number of spaces at the last sweep */
	struct unwinder unwinder;
	struct buf record;
	struct buf event;
	int err;
};

const bool resolver_is_built_in = true;

static const struct rule no_rule,
	frame_pointer_rule = { .kind = RULE_FRAME_POINTER };

static struct resolver *to_resolver(struct stage *stage)
{
	return container_of(stage, struct resolver, stage);
}

static struct file *find_file(struct resolver *resolver, u32 id)
{
	return map_find(&resolver->files, &id, sizeof(id));
}

static void deliver(struct resolver *resolver, const struct stk_header *record)
{
	struct event event;

	if (!resolver->err)
		resolver->err = record_check(record, &event);
	if (!resolver->err)
		resolver->err = stream_deliver(resolver->stage.stream, record,
					       &event);
}

/* Before the first frame that is in it. Takes NULL. */
static void deliver_file(struct resolver *resolver, struct file *file)
{
	if (!file || !file->record.size)
		return;
	deliver(resolver, (const void *)file->record.data);
	buf_free(&file->record);
}

static void take_file(struct resolver *resolver, const struct rec_file *record)
{
	struct file *file = map_get(&resolver->files, &record->id,
				    sizeof(record->id), sizeof(*file));
	struct object *object = &file->object;

	if (object->path)
		return;
	object_init(object, &resolver->search, record);
	buf_add(&file->record, record, record->header.size);
}

void resolver_lend(struct stage *stage, u32 id, int fd, u32 pid)
{
	struct resolver *resolver = to_resolver(stage);
	struct file *file = find_file(resolver, id);

	file->object.fd = fd;
	file->object.pid = pid;
}

/* A process that was gone at the last sweep has no events left. */
static void sweep_spaces(struct resolver *resolver)
{
	size_t i;

	for (i = 0; i < map_count(&resolver->spaces); i++) {
		struct space *space = map_at(&resolver->spaces, i);

		if (space->seems_gone)
			space_free(space);
		else
			space->seems_gone = space->pid && kill(space->pid, 0) &&
					    errno == ESRCH;
	}
}

/* The event of such a space comes at the latest in the round after its mappings. */
static void free_brief_spaces(struct resolver *resolver)
{
	struct buf older = resolver->brief[1];
	const u64 *id;

	buf_for_each(id, &older)
		space_free(map_find(&resolver->spaces, id, sizeof(*id)));
	older.size = 0;
	resolver->brief[1] = resolver->brief[0];
	resolver->brief[0] = older;
}

static struct space *get_space(struct resolver *resolver, u64 id)
{
	return map_get(&resolver->spaces, &id, sizeof(id),
		       sizeof(struct space));
}

static const struct rule *get_rule(struct resolver *resolver, struct file *file,
				   u64 in_file, bool is_return)
{
	u64 key = in_file << 1 | is_return, address;
	struct object *object = &file->object;
	struct rule *rule;

	if (!runtime_load(object) ||
	    object->header.e_machine != resolver->unwinder.abi->machine ||
	    !object_address(object, in_file - is_return, &address))
		return &no_rule;
	rule = map_find(&file->rules, &key, sizeof(key));
	if (!rule) {
		rule = map_get(&file->rules, &key, sizeof(key), sizeof(*rule));
		rule_find(rule, resolver->unwinder.abi, object,
			  address + is_return, is_return);
	}
	return rule;
}

static u32 get_frame(struct resolver *resolver, const struct rec_frame *head,
		     struct file *file, const struct jit_symbol *jit)
{
	const struct stk_header *record;
	u32 *id;

	record = describe_frame(&resolver->record, head,
				file ? &file->object : NULL, jit,
				resolver->with_lines ||
					resolver->recorded_lines);
	id = map_get(&resolver->frames, record, record->size, sizeof(*id));
	if (*id != 0)
		return *id;

	deliver_file(resolver, file);
	*id = map_count(&resolver->frames);
	((struct rec_frame *)resolver->record.data)->id = *id;
	deliver(resolver, record);
	return *id;
}

static void learn(struct resolver *resolver, struct space *space,
		  struct known *known, u64 pc, bool is_return)
{
	const struct mapping *mapping = space_find(space, space->known_stamp,
						   pc - is_return);
	struct rec_frame head = { .header.flags = is_return ? FRAME_RETURN : 0,
				  .address = pc };
	const struct jit_symbol *jit = NULL;
	const struct mapping *at_pc;
	struct file *file = NULL;

	/* The trampoline is at the very start of its page. */
	at_pc = space_find(space, space->known_stamp, pc);
	known->is_uprobes = at_pc && at_pc->is_uprobes;
	known->is_valid = true;
	known->rule = &no_rule;
	if (!mapping && is_return)
		return;

	if (mapping)
		file = find_file(resolver, mapping->file);
	if (mapping && mapping->is_anonymous &&
	    !(file && runtime_load(&file->object))) {
		file = NULL;
		jit = jit_find(&space->jit, &resolver->search, space->pid,
			       pc - is_return);
		if (!space->jit_round) {
			space->jit_round = resolver->round;
			space->jit_count = buf_count(&space->jit.symbols, *jit);
		}
		known->rule = &frame_pointer_rule;
		known->cause = USTACK_GENERATED;
		head.header.flags |= FRAME_JIT;
	} else if (file) {
		head.file = mapping->file;
		head.in_file = pc - mapping->start + mapping->offset;
		known->rule = get_rule(resolver, file, head.in_file, is_return);
		head.header.flags |=
			(mapping->flags & STK_MAPPING_PROGRAM ? FRAME_PROGRAM :
								0) |
			(known->rule->is_signal ? FRAME_SIGNAL : 0);
	}
	if (!known->cause && mapping && mapping->has_path &&
	    !(file && runtime_load(&file->object)))
		known->cause = USTACK_NO_FILE;
	known->frame = get_frame(resolver, &head, file, jit);
}

static const struct known *look_up(struct resolver *resolver,
				   struct space *space, u64 pc, bool is_return)
{
	u64 key = pc << 1 | is_return;
	struct known *known = map_get(&space->known, &key, sizeof(key),
				      sizeof(*known));

	if (!known->is_valid)
		learn(resolver, space, known, pc, is_return);
	return known;
}

/* Puts back the return address that a uprobe has replaced. */
static bool undo_uprobe(struct unwinder *unwinder, const struct event *event)
{
	const struct abi *abi = unwinder->abi;
	u64 at_entry = unwinder->regs.values[abi->sp] - abi->pushed;
	size_t i;

	for (i = 0; i < event->nr_returns; i++) {
		if (event->returns[i].address == at_entry) {
			unwinder->pc = event->returns[i].value &
				       ~(u64)abi->thumb_bit;
			return true;
		}
	}
	return false;
}

static u16 cause_of_hole(const struct stk_uregs *regs)
{
	return regs->header.flags & STK_UREGS_NO_SWAP ? USTACK_UNMAPPED :
							USTACK_PAGED_OUT;
}

/*
 * Before a step by the frame pointer. If that is an outer function's, the step passes over a
 * return address. One that an older call left behind looks the same, so this can only suspect it.
 */
static bool may_skip(struct unwinder *unwinder, const struct space *space)
{
	const struct abi *abi = unwinder->abi;
	const struct regs *regs = &unwinder->regs;
	u64 at = regs->values[abi->sp], fp, value, link;

	if (!unwind_get(unwinder, regs, abi->fp, &fp) ||
	    !unwind_load(unwinder, fp + abi->word, &value))
		return false;
	if (abi->link && !unwinder->is_return &&
	    unwind_get(unwinder, regs, abi->link, &link) && link != value)
		return true;
	for (; at < fp && fp - at <= MAX_GENERATED_FRAME; at += abi->word) {
		if (unwind_load(unwinder, at, &value) &&
		    space_find(space, space->known_stamp, value))
			return true;
	}
	return at < fp;
}

/* Appends the ids of the frames to the event that is being built. Returns USTACK_*. */
static u16 walk(struct resolver *resolver, struct space *space,
		const struct event *event)
{
	struct unwinder *unwinder = &resolver->unwinder;
	unsigned int signals = 0, count;
	u16 flags = 0;
	bool skips;

	if (event->uregs->returned_from)
		buf_add(&resolver->event,
			&look_up(resolver, space, event->uregs->returned_from,
				 false)
				 ->frame,
			sizeof(u32));

	for (count = 1; count < MAX_USER_FRAMES && signals < MAX_SIGNAL_FRAMES;
	     count++) {
		const struct known *known = look_up(resolver, space,
						    unwinder->pc,
						    unwinder->is_return);

		if (known->is_uprobes && undo_uprobe(unwinder, event))
			known = look_up(resolver, space, unwinder->pc, true);
		if (!known->frame)
			break;
		buf_add(&resolver->event, &known->frame, sizeof(known->frame));
		if (known->rule->kind == RULE_OUTERMOST)
			return flags;
		skips = !flags && known->rule == &frame_pointer_rule &&
			may_skip(unwinder, space);
		if (!unwind_step(unwinder, known->rule))
			return flags | USTACK_CUT |
			       (unwinder->hit_hole ?
					cause_of_hole(event->uregs) :
					known->cause);
		if (skips)
			flags = USTACK_MAY_SKIP;
		signals += known->rule->is_signal;
	}
	return flags | USTACK_CUT;
}

static void copy_other_parts(struct buf *to, const struct event *event)
{
	struct cursor parts = { (const char *)(event->head + 1),
				event->head->header.size -
					sizeof(*event->head) };
	const struct stk_header *part;

	to->size = 0;
	buf_add(to, event->head, sizeof(*event->head));
	while ((part = cursor_next(&parts))) {
		if (part->type != STK_PART_UREGS &&
		    part->type != STK_PART_UWORDS &&
		    part->type != STK_PART_URETURNS)
			buf_add(to, part, part->size);
	}
}

/* A JIT compiler reuses memory: an address that a new line covers has another name now. */
static void forget_reused_code(struct resolver *resolver, struct space *space)
{
	size_t i;

	jit_update(&space->jit, &resolver->search, space->pid);
	for (i = 0; i < map_count(&space->known); i++) {
		struct known *known = map_at(&space->known, i);
		u64 key = *(const u64 *)map_key(known);

		if (known->rule == &frame_pointer_rule &&
		    jit_find_since(&space->jit, space->jit_count,
				   (key >> 1) - (key & 1)))
			known->is_valid = false;
	}
	space->jit_round = resolver->round;
	space->jit_count = buf_count(&space->jit.symbols, struct jit_symbol);
}

static void take_event(struct resolver *resolver, const struct event *event)
{
	const struct stk_uregs *regs = event->uregs;
	struct space *space = get_space(resolver, regs->space);
	const struct abi *abi = abi_of(regs->abi);
	struct buf *built = &resolver->event;
	struct part_ustack part = { .header = { PART_USTACK, USTACK_CUT },
				    .thread_pointer = regs->thread_pointer };
	size_t start;

	if (space->known_stamp != regs->stamp)
		map_free(&space->known);
	space->known_stamp = regs->stamp;
	if (space->jit_round && space->jit_round != resolver->round)
		forget_reused_code(resolver, space);

	copy_other_parts(built, event);
	start = built->size;
	buf_extend(built, sizeof(part));
	if (abi && space->mappings.size) {
		unwind_begin(&resolver->unwinder, abi, event);
		part.header.flags = walk(resolver, space, event);
	}
	if (part.header.flags & USTACK_CUT &&
	    regs->header.flags & STK_UREGS_LOCKED)
		part.header.flags = USTACK_CUT | USTACK_LOCKED;
	if (regs->header.flags & STK_UREGS_DENIED)
		part.header.flags = USTACK_CUT | USTACK_DENIED;
	part.word_size = abi ? abi->word : sizeof(u64);
	part.nr_frames = (built->size - start - sizeof(part)) / sizeof(u32);

	buf_fill(built, 0, ALIGN(built->size, STK_ALIGN) - built->size);
	part.header.size = built->size - start;
	memcpy(built->data + start, &part, sizeof(part));
	((struct stk_header *)built->data)->size = built->size;
	deliver(resolver, (const void *)built->data);
}

/* A recording's frames get better names if the user has brought the means. */
static const struct stk_header *rename_frame(struct resolver *resolver,
					     const struct rec_frame *frame)
{
	struct file *file = find_file(resolver, frame->file);
	const struct rec_frame *new;

	deliver_file(resolver, file);
	if (!file || !(resolver->with_lines || resolver->search.sysroot) ||
	    !runtime_load(&file->object))
		return &frame->header;
	new = (const void *)describe_frame(&resolver->record, frame,
					   &file->object, NULL,
					   resolver->with_lines ||
						   resolver->recorded_lines);
	return new->size || !frame->size ? &new->header : &frame->header;
}

static void forget(struct resolver *resolver)
{
	size_t i, j;

	for (i = 0; i < map_count(&resolver->files); i++) {
		struct file *file = map_at(&resolver->files, i);

		for (j = 0; j < map_count(&file->rules); j++)
			buf_free(&((struct rule *)map_at(&file->rules, j))
					  ->program);
		map_free(&file->rules);
		buf_free(&file->record);
		object_free(&file->object);
	}
	for (i = 0; i < map_count(&resolver->spaces); i++)
		space_free(map_at(&resolver->spaces, i));
	map_free(&resolver->files);
	map_free(&resolver->spaces);
	buf_free(&resolver->brief[0]);
	buf_free(&resolver->brief[1]);
	map_free(&resolver->frames);
}

/* The thin build records the wish for lines, and leaves it to us. */
static void take_settings(struct resolver *resolver,
			  const struct stk_header *record)
{
	struct settings __free(settings) settings = {};

	settings_from_record(&settings, record);
	resolver->recorded_lines = settings_has(&settings, "lines");
}

static int resolver_put(struct stage *stage, const struct stk_header *record,
			const struct event *event)
{
	struct resolver *resolver = to_resolver(stage);
	const struct stk_mapping *mapping = (const void *)record;

	if (event->uregs) {
		take_event(resolver, event);
		return resolver->err;
	}
	switch (record->type) {
	case STK_REC_MAPPING:
		space_add(get_space(resolver, mapping->space), mapping);
		if (record->flags & STK_MAPPING_ONCE)
			buf_add(&resolver->brief[0], &mapping->space,
				sizeof(u64));
		return 0;
	case REC_FILE:
		take_file(resolver, (const void *)record);
		return 0;
	case REC_FRAME:
		record = rename_frame(resolver, (const void *)record);
		break;
	case REC_SETTINGS:
		forget(resolver);
		take_settings(resolver, record);
		break;
	case STK_REC_TOTALS:
		resolver->round += resolver->search.is_live;
		free_brief_spaces(resolver);
		if (resolver->search.is_live &&
		    map_count(&resolver->spaces) >
			    resolver->swept + SPACES_PER_SWEEP) {
			resolver->swept = map_count(&resolver->spaces);
			sweep_spaces(resolver);
		}
		break;
	}
	return stream_deliver(stage->stream, record, event);
}

static void resolver_free(struct stage *stage)
{
	struct resolver *resolver = to_resolver(stage);

	forget(resolver);
	buf_free(&resolver->unwinder.sorted);
	buf_free(&resolver->record);
	buf_free(&resolver->event);
	free(resolver);
}

static const struct stage_ops resolver_ops = {
	.put = resolver_put,
	.free = resolver_free,
};

struct stage *resolver_create(struct stream *stream, struct search_path search,
			      bool with_lines)
{
	struct resolver *resolver = xzalloc(sizeof(*resolver));

	resolver->stage = (struct stage){ &resolver_ops, stream };
	resolver->search = search;
	resolver->round = 1;
	resolver->with_lines = with_lines;
	return &resolver->stage;
}
