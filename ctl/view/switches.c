// SPDX-License-Identifier: GPL-2.0
/* sched script and sched map: a line for each switch of tasks. */
#include <stdio.h>

#include "view/task.h"

#define IDLE_TAG "."
#define UNSEEN_TAG "-"
#define TAG_WIDTH 4

/* A row of the map, by thread. */
struct tag {
	char text[16];
	char comm[STK_COMM_LEN]; /* as last explained */
};

static void print_party(struct printer *out, const char *key,
			const struct stk_who *who, int prio)
{
	json_open(out, key, '{');
	print_string(out, "comm", who->comm, 0);
	json_uint(out, "pid", who->tgid);
	print_uint_in(out, ":", "tid", who->tid, " [");
	print_int(out, "prio", prio, 0);
	print_text(out, "]");
	json_close(out, '}');
}

static void switches_event(struct view *view, const struct event *event)
{
	const struct stk_switch *change = event->change;
	struct buf *stack = &view->key;
	struct printer *out = &view->out;

	if (!change)
		return;
	json_begin(out, "switch");
	print_event_head(out, event);
	print_party(out, "prev", event->who, change->prio);
	print_string_in(out, " ", "state", (char[]){ change->state, '\0' },
			" ==> ");
	print_party(out, "next", &change->next, change->next_prio);
	print_text(out, "\n");
	stack->size = 0;
	if (event->kstack)
		print_stack(out, stack_load(view, event, 0, stack), " => ", 0);
	json_end(out);
}

/* A0 to Z0, then A1, and so on. */
static struct tag *tag_of(struct view *view, const struct stk_who *who)
{
	size_t count = map_count(&view->rows);
	struct stk_who key = { .tgid = view->recording, .tid = who->tid };
	struct tag *tag;

	if (!who->tid && !strncmp(who->comm, "swapper", strlen("swapper")))
		return NULL;
	if (!who->tid)
		memcpy(key.comm, who->comm, strlen(who->comm));
	tag = map_get(&view->rows, &key, sizeof(key), sizeof(*tag));
	if (!*tag->text)
		snprintf(tag->text, sizeof(tag->text), "%c%u",
			 (int)('A' + count % 26), (unsigned int)(count / 26));
	return tag;
}

static void print_cpus(struct printer *out, const struct buf *cpus,
		       const char *const *switched)
{
	const char *const *cpu;

	json_open(out, "cpus", '[');
	buf_for_each(cpu, cpus) {
		print_text(out, cpu == switched ? "*" : " ");
		print_string(out, NULL, *cpu ?: UNSEEN_TAG, -TAG_WIDTH);
	}
	json_close(out, ']');
}

/* The list has the tag of what each CPU runs; NULL before its first switch. */
static void map_event(struct view *view, const struct event *event)
{
	struct printer *out = &view->out;
	const struct stk_who *next;
	const char **cpu;
	struct tag *tag;

	if (!event->change || event->head->cpu >= FILTER_MAX_CPUS)
		return;
	next = &event->change->next;
	tag = tag_of(view, next);
	buf_fill(&view->list, 0,
		 sub_u64((event->head->cpu + 1) * sizeof(*cpu),
			 view->list.size));
	cpu = (const char **)view->list.data + event->head->cpu;
	*cpu = tag ? tag->text : IDLE_TAG;

	json_begin(out, "map");
	print_moment(out, "time_ns", event->head->time, 12);
	json_uint(out, "cpu", event->head->cpu);
	print_text(out, " ");
	print_cpus(out, &view->list, cpu);
	if (tag && (is_json(out) || strcmp(tag->comm, next->comm))) {
		memcpy(tag->comm, next->comm, sizeof(tag->comm));
		print_string_in(out, " ", "tag", tag->text, " => ");
		print_who(out, next);
	}
	while (!is_json(out) && out->buf.data[out->buf.size - 1] == ' ')
		out->buf.size--;
	print_end(out);

	/* Its end won't be seen. */
	if (!(event->change->header.flags & STK_SWITCH_NEXT_PASSES) ||
	    (view->only && !filter_passes(view->only, event->head, next)))
		*cpu = NULL;
}

static void map_record(struct view *view, const struct stk_header *record,
		       const struct event *event)
{
	if (record->type == REC_SETTINGS)
		view->list.size = 0;
}

const struct view_ops switches_view = {
	.in_order = true,
	.event = switches_event,
};

const struct view_ops switch_map_view = {
	.in_order = true,
	.event = map_event,
	.record = map_record,
};
