// SPDX-License-Identifier: GPL-2.0
/* Holds events back until they can be handed to a view in order of time. */
#include "view/view.h"

struct held {
	u64 time;
	size_t offset;
};

void queue_add(struct queue *queue, const struct stk_event *head)
{
	struct held held = { head->time, queue->records.size };

	buf_add(&queue->places, &held, sizeof(held));
	buf_add(&queue->records, head, head->header.size);
}

static int compare_held(const void *left, const void *right)
{
	const struct held *a = left, *b = right;

	return compare_u64(a->time, b->time) ?:
					       compare_u64(a->offset, b->offset);
}

void queue_release(struct view *view, u64 time)
{
	struct queue old = view->queue;
	const struct held *held;

	/* Or rounds that let little through would sort the same events over and over. */
	if (time < old.latest_left && old.records.size < 2 * old.size_left)
		return;

	view->queue = (struct queue){};
	buf_sort(&old.places, sizeof(*held), compare_held);
	buf_for_each(held, &old.places) {
		const struct stk_event *head =
			(const void *)(old.records.data + held->offset);
		struct event event;

		if (held->time > time) {
			queue_add(&view->queue, head);
			view->queue.latest_left = held->time;
		} else if (!record_check(&head->header, &event)) {
			view_show(view, &event);
			print_spill(&view->out);
		}
	}
	view->queue.size_left = view->queue.records.size;
	queue_free(&old);
}

void queue_free(struct queue *queue)
{
	buf_free(&queue->records);
	buf_free(&queue->places);
}
