// SPDX-License-Identifier: GPL-2.0
/* sched script and sched map: a line for each switch of tasks. */
#include "view/hit.h"
#include "view/task.h"

#define IDLE_TAG "."
#define UNSEEN_TAG "-"
#define TAG_WIDTH 4

struct tag {
	char text[16];
	char comm[STK_COMM_LEN]; /* as last explained */
};

struct switches {
	struct view view;
	struct buf stack;
	/* For the map. */
	struct map tags; /* by thread */
	struct buf
		cpus; /* const char *: the tag of what each runs; NULL before its first switch */
};

static struct switches *to_switches(struct view *view)
{
	return container_of(view, struct switches, view);
}

static void print_party(struct printer *out, const char *key,
			const struct stk_who *who, int prio)
{
	json_open(out, key, '{');
	print_string(out, "comm", who->comm, 0);
	json_uint(out, "pid", who->tgid);
	print_text(out, ":");
	print_uint(out, "tid", who->tid, 0);
	print_text(out, " [");
	print_int(out, "prio", prio, 0);
	print_text(out, "]");
	json_close(out, '}');
}

static void switches_event(struct view *view, const struct event *event)
{
	const struct stk_switch *change = event->change;
	struct buf *stack = &to_switches(view)->stack;
	struct printer *out = &view->out;

	if (!change)
		return;
	json_begin(out, "switch");
	print_event_head(out, event);
	print_party(out, "prev", event->who, change->prio);
	print_text(out, " ");
	print_string(out, "state", (char[]){ change->state, '\0' }, 0);
	print_text(out, " ==> ");
	print_party(out, "next", &change->next, change->next_prio);
	print_text(out, "\n");
	stack->size = 0;
	if (event->kstack)
		print_stack(out, stack_load(view, event, 0, stack), " => ", 0);
	json_end(out);
}

/* A0 to Z0, then A1, and so on. */
static struct tag *tag_of(struct switches *switches, const struct stk_who *who)
{
	size_t count = map_count(&switches->tags);
	struct stk_who key = { .tgid = switches->view.recording,
			       .tid = who->tid };
	struct buf text = {};
	struct tag *tag;

	if (!who->tid && !strncmp(who->comm, "swapper", strlen("swapper")))
		return NULL;
	if (!who->tid)
		memcpy(key.comm, who->comm, strlen(who->comm));
	tag = map_get(&switches->tags, &key, sizeof(key), sizeof(*tag));
	if (!*tag->text) {
		buf_add_char(&text, 'A' + count % 26);
		buf_add_dec(&text, count / 26, 1);
		memcpy(tag->text, text.data,
		       min_u64(text.size, sizeof(tag->text) - 1));
		buf_free(&text);
	}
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

static void map_event(struct view *view, const struct event *event)
{
	struct switches *switches = to_switches(view);
	struct printer *out = &view->out;
	const struct stk_who *next;
	const char **cpu;
	struct tag *tag;

	if (!event->change || event->head->cpu >= FILTER_MAX_CPUS)
		return;
	next = &event->change->next;
	tag = tag_of(switches, next);
	buf_fill(&switches->cpus, 0,
		 sub_u64((event->head->cpu + 1) * sizeof(*cpu),
			 switches->cpus.size));
	cpu = (const char **)switches->cpus.data + event->head->cpu;
	*cpu = tag ? tag->text : IDLE_TAG;

	json_begin(out, "map");
	print_moment(out, "time_ns", event->head->time, 12);
	json_uint(out, "cpu", event->head->cpu);
	print_text(out, " ");
	print_cpus(out, &switches->cpus, cpu);
	if (tag && (is_json(out) || strcmp(tag->comm, next->comm))) {
		memcpy(tag->comm, next->comm, sizeof(tag->comm));
		print_text(out, " ");
		print_string(out, "tag", tag->text, 0);
		print_text(out, " => ");
		print_who(out, next);
	}
	while (!is_json(out) && out->buf.data[out->buf.size - 1] == ' ')
		out->buf.size--;
	print_text(out, "\n");
	json_end(out);

	/* Its end won't be seen. */
	if (!(event->change->header.flags & STK_SWITCH_NEXT_PASSES) ||
	    (view->only && !filter_passes(view->only, event->head, next)))
		*cpu = NULL;
}

static void map_record(struct view *view, const struct stk_header *record,
		       const struct event *event)
{
	if (record->type == REC_SETTINGS)
		to_switches(view)->cpus.size = 0;
}

static void switches_free(struct view *view)
{
	struct switches *switches = to_switches(view);

	buf_free(&switches->stack);
	map_free(&switches->tags);
	buf_free(&switches->cpus);
}

const struct view_ops switches_view = {
	.size = sizeof(struct switches),
	.in_order = true,
	.event = switches_event,
	.free = switches_free,
};

const struct view_ops switch_map_view = {
	.size = sizeof(struct switches),
	.in_order = true,
	.event = map_event,
	.record = map_record,
	.free = switches_free,
};
