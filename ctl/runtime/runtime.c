// SPDX-License-Identifier: GPL-2.0
/* Finds the runtime that a file belongs to, and passes questions on to it. */
#include "debuginfo/lines.h"
#include "runtime/go/ops.h"
#include "runtime/runtime.h"

static const struct runtime_ops *const runtimes[] = { &go_ops };

bool runtime_load(struct object *object)
{
	size_t i;

	if (!object_load(object))
		return false;
	if (object->runtime_tried)
		return true;
	object->runtime_tried = true;
	for (i = 0; i < ARRAY_SIZE(runtimes) && !object->runtime; i++) {
		object->runtime_data = runtimes[i]->open(object);
		if (object->runtime_data) {
			object->runtime = runtimes[i];
			object->free_runtime_data = runtimes[i]->close;
		}
	}
	return true;
}

bool runtime_find(struct object *object, u64 address,
		  struct runtime_place *place)
{
	return object->runtime && object->runtime->find(object, address, place);
}

void runtime_find_lines(struct object *object, u64 address, struct buf *places)
{
	if (!object->runtime ||
	    !object->runtime->find_lines(object, address, places))
		lines_in_dwarf(object_dwarf(object), address, places);
}
