// SPDX-License-Identifier: GPL-2.0
/* Asks /sys for build ids, and the module for a function's code as the kernel has patched it. */
#include "module/code.h"
#include "record/build_id.h"

/* Far more than any function has. The last symbol of some text can seem larger. */
#define MAX_CODE (1 << 20)

/* What the stream was last told of the kernel or a module. */
struct told {
	bool is_put;
	u32 epoch;
};

/* The module knows if the load of @epoch is gone. Asking it last shows that /sys was of that load. */
static bool find_build_id(struct netlink *nl, const char *module, u32 epoch,
			  struct buf *id)
{
	build_id_of_running("", module, id);
	if (!*module)
		return true;
	request_begin(nl, STK_CMD_UNLOADED);
	request_put(nl, STK_A_MODULE, module, strlen(module) + 1);
	request_put_u32(nl, STK_A_EPOCH, epoch);
	if (!netlink_call(nl, "ask for a build id") &&
	    !reply_find(nl, STK_A_DATA))
		return true;
	id->size = 0;
	reply_collect(nl, STK_A_DATA, id);
	return id->size;
}

static int put_image(struct netlink *nl, struct stream *stream,
		     const char *module, u32 epoch)
{
	struct buf __free(buf) id = {};
	bool is_unloaded = !find_build_id(nl, module, epoch, &id);

	return stream_put_image(stream, module, id.data, id.size, is_unloaded);
}

int code_put_image(struct code_keeper *keeper, struct netlink *nl,
		   struct stream *stream, const struct stk_symbol *symbol)
{
	const char *module = record_module(symbol->text);
	struct told *told;
	int err;

	/* The kernel's comes first, since the modules' types rest on it. */
	if (!map_count(&keeper->images)) {
		map_get(&keeper->images, "", 0, sizeof(*told));
		err = put_image(nl, stream, "", 0);
		if (err)
			return err;
	}
	if (!*module)
		return 0;

	/* Within an epoch, a name stands for one load. */
	told = map_get(&keeper->images, module, strlen(module), sizeof(*told));
	if (told->is_put && told->epoch == symbol->epoch)
		return 0;
	*told = (struct told){ true, symbol->epoch };
	return put_image(nl, stream, module, symbol->epoch);
}

bool code_read(struct netlink *nl, u64 start, u32 size, u32 epoch,
	       struct buf *code)
{
	u32 done, piece;

	if (size > MAX_CODE)
		return false;
	for (done = 0; done < size; done += piece) {
		size_t before = code->size;

		piece = min_u64(size - done, STK_MAX_PEEK);
		request_begin(nl, STK_CMD_CODE);
		request_put_u64(nl, STK_A_ADDRESS, start + done);
		request_put_u32(nl, STK_A_COUNT, piece);
		request_put_u32(nl, STK_A_EPOCH, epoch);
		if (netlink_call(nl, "read a function's code"))
			return false;
		reply_collect(nl, STK_A_DATA, code);
		if (code->size - before != piece)
			return false;
	}
	return true;
}

int code_put(struct code_keeper *keeper, struct netlink *nl,
	     struct stream *stream, const struct frame *frame, u32 epoch)
{
	const struct function *function = frame->function;
	struct rec_code head = { .start = frame->address - frame->offset,
				 .size = frame->size };
	const u64 key[] = { (uintptr_t)function, head.start };
	struct buf *record = &keeper->record;

	if (!head.size || map_find(&keeper->seen, key, sizeof(key)))
		return 0;
	map_get(&keeper->seen, key, sizeof(key), 0);

	record->size = 0;
	buf_extend(record, sizeof(head));
	build_id_of_running("", function->module, record);
	head.build_id_size = record->size - sizeof(head);
	/* annotate will say that it is missing. */
	if (!code_read(nl, head.start, head.size, epoch, record))
		return 0;
	memcpy(record->data, &head, sizeof(head));
	buf_add(record, function->name, strlen(function->name) + 1);
	buf_add(record, function->module, strlen(function->module) + 1);
	record_seal(record, REC_CODE)->flags = reply_find(nl, STK_A_THUMB) ?
						       CODE_THUMB :
						       0;
	return stream_put(stream, (const void *)record->data);
}

void code_free(struct code_keeper *keeper)
{
	map_free(&keeper->seen);
	map_free(&keeper->images);
	buf_free(&keeper->record);
}
