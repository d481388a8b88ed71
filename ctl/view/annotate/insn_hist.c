// SPDX-License-Identifier: GPL-2.0
/* Adds up a stream by instruction. */
#include "view/annotate/insn_hist.h"

static void code_key(struct buf *key, const char *name, const char *module,
		     u32 size)
{
	buf_add(key, &size, sizeof(size));
	buf_add(key, name, strlen(name) + 1);
	buf_add_str(key, module);
}

static void add_code(struct insn_hist *insn_hist, const struct rec_code *code)
{
	const char *name = record_code_name(code);
	struct buf __free(buf) key = {};
	struct buf *copy;

	code_key(&key, name, record_module(name), code->size);
	copy = map_get(&insn_hist->code, key.data, key.size, sizeof(*copy));
	if (!copy->size)
		buf_add(copy, code, code->header.size);
}

const struct rec_code *insn_hist_code(struct insn_hist *insn_hist,
				      const struct body *body)
{
	const struct buf *copy;
	struct buf __free(buf) key = {};

	code_key(&key, body->function->name, body->function->module,
		 body->size);
	copy = map_find(&insn_hist->code, key.data, key.size);
	return copy ? (const void *)copy->data : NULL;
}

static void add_file(struct insn_hist *insn_hist, const struct rec_file *file)
{
	struct object *object = map_get(&insn_hist->objects, &file->id,
					sizeof(u32), sizeof(*object));

	insn_hist->search.sysroot = insn_hist->view->sysroot;
	if (!object->path)
		object_init(object, &insn_hist->search, file);
	object->is_quiet = true;
}

void insn_hist_record(struct insn_hist *insn_hist,
		      const struct stk_header *record)
{
	const struct rec_frame *frame = (const void *)record;

	if (record->type == REC_CODE)
		add_code(insn_hist, (const void *)record);
	else if (record->type == REC_FILE)
		add_file(insn_hist, (const void *)record);
	else if (record->type == REC_FRAME)
		memcpy(map_get(&insn_hist->frames, &frame->id, sizeof(u32),
			       sizeof(*frame)),
		       frame, sizeof(*frame));
}

static bool find_in_user(struct insn_hist *insn_hist, u32 id, struct body *body,
			 u32 *offset)
{
	const struct rec_frame *frame = map_find(&insn_hist->frames, &id,
						 sizeof(id));
	const struct user_frame *user =
		symtab_user_frame(&insn_hist->view->symbols, id);

	if (!frame)
		return false;
	*offset = frame->offset;
	body->is_user = true;
	body->function = user->frames[user->count - 1][false]->function;
	body->size = frame->size;
	body->object = map_find(&insn_hist->objects, &frame->file, sizeof(u32));
	body->in_file = frame->in_file - frame->offset;
	return true;
}

static bool find_instruction(struct insn_hist *insn_hist,
			     const struct event *event, struct body *body,
			     u32 *offset)
{
	struct stack_cursor at = {};
	const struct frame *frame;

	if (event_next_frame(event, &at)) {
		frame = symtab_frame(&insn_hist->view->symbols, at.address,
				     at.is_return, event->head->epoch);
		body->function = frame->function;
		body->size = frame->size;
		*offset = frame->offset;
		return !at.is_return;
	}
	if (event->kstack &&
	    !(event->kstack->header.flags & STK_KSTACK_IN_USER))
		return false;
	return event->ustack && event->ustack->nr_frames &&
	       find_in_user(insn_hist, event->ustack->frames[0], body, offset);
}

void insn_hist_add(struct insn_hist *insn_hist, const struct event *event)
{
	struct body found = {}, *body;
	u32 offset = 0;
	u64 key[4];

	if (!find_instruction(insn_hist, event, &found, &offset) ||
	    offset >= found.size)
		return;
	key[0] = (uintptr_t)found.function;
	key[1] = (uintptr_t)found.object;
	key[2] = found.in_file;
	key[3] = found.size;
	body = map_get(&insn_hist->bodies, key, sizeof(key), sizeof(*body));
	if (!body->function)
		*body = found;
	*(u64 *)map_get(&body->values, &offset, sizeof(offset),
			sizeof(u64)) += event->value;
	body->sum += event->value;
}

void insn_hist_clear(struct insn_hist *insn_hist)
{
	size_t i;

	for (i = 0; i < map_count(&insn_hist->bodies); i++)
		map_free(
			&((struct body *)map_at(&insn_hist->bodies, i))->values);
	map_free(&insn_hist->bodies);
}

void insn_hist_free(struct insn_hist *insn_hist)
{
	size_t i;

	insn_hist_clear(insn_hist);
	debug_free(&insn_hist->debug);
	for (i = 0; i < map_count(&insn_hist->objects); i++)
		object_free(map_at(&insn_hist->objects, i));
	map_free(&insn_hist->objects);
	map_free(&insn_hist->frames);
	map_free_bufs(&insn_hist->code);
}
