// SPDX-License-Identifier: GPL-2.0
/*
 * Writes call trees as trace-event JSON, which Perfetto and Chrome open.
 *
 * A slice has the times that the clock gave, since only those nest and line up
 * between threads. The durations that stkctl shows are its arguments.
 */
#include <stdio.h>

#include "view/export/export.h"
#include "util/error.h"

/* Above every id that a kernel gives. */
#define FIRST_SPARE_ID (1 << 22)

struct track_key {
	u32 recording;
	u32 pid, tid;
	u32 cpu; /* from 1, for tasks without an id: each CPU has an idle one */
};

/* A process or a thread. */
struct track {
	u32 id; /* in the trace */
	u32 process_id;
	char comm[STK_COMM_LEN];
};

struct slice {
	u64 start, end;
	u64 free_from; /* where its next child may start */
};

struct perfetto {
	struct view view;
	struct map processes, threads; /* struct track, by struct track_key */
	u32 nr_spare_ids;
	u64 nr_events;
	struct buf slices; /* one for each node */
};

/* Only the first recording keeps its ids: another machine has the same ones. */
static u32 pick_id(struct perfetto *trace, u32 id)
{
	if (id && id < FIRST_SPARE_ID && trace->view.recording == 1)
		return id;
	return FIRST_SPARE_ID + trace->nr_spare_ids++;
}

static const struct track *thread_of(struct perfetto *trace,
				     const struct event *event)
{
	static const struct stk_who nobody;
	const struct stk_who *who = event->who ?: &nobody;
	struct track_key key = { .recording = trace->view.recording,
				 .pid = who->tgid };
	bool is_main = who->tid && who->tid == who->tgid;
	struct track *process, *thread;

	process = map_get(&trace->processes, &key, sizeof(key),
			  sizeof(*process));
	if (!process->id || is_main)
		memcpy(process->comm, who->comm, sizeof(who->comm));
	process->id = process->id ?: pick_id(trace, who->tgid);
	process->process_id = process->id;

	key.tid = who->tid;
	key.cpu = who->tid ? 0 : event->tree->calls[0].cpu_in + 1;
	thread = map_get(&trace->threads, &key, sizeof(key), sizeof(*thread));
	if (!thread->id)
		thread->id = is_main ? process->id : pick_id(trace, who->tid);
	thread->process_id = process->id;
	memcpy(thread->comm, who->comm, sizeof(who->comm));
	return thread;
}

static struct slice *slice_of(const struct perfetto *trace,
			      const struct node *node)
{
	return (struct slice *)trace->slices.data +
	       (node - (const struct node *)trace->view.tree.nodes.data);
}

/* An unfinished call lasts as long as anything is known beneath it. */
static void measure_slices(struct perfetto *trace)
{
	const struct node *first = (const void *)trace->view.tree.nodes.data;
	size_t count = buf_count(&trace->view.tree.nodes, struct node);

	trace->slices.size = 0;
	buf_fill(&trace->slices, 0, count * sizeof(struct slice));
	while (count--) {
		const struct node *node = first + count;
		const struct stk_call *call = node->call;
		struct slice *slice = slice_of(trace, node), *parent;

		slice->start = call->start;
		slice->end = max_u64(slice->end, call->start);
		if (node_is_finished(node) && (s64)call->duration > 0)
			slice->end = max_u64(call->start,
					     call->start + call->duration);
		if (node->parent && !node_is_finished(node->parent)) {
			parent = slice_of(trace, node->parent);
			parent->end = max_u64(parent->end, slice->end);
		}
	}
}

/* Two CPUs' clocks may disagree a little, and viewers drop slices that overlap. */
static void fit_slice(struct slice *slice, struct slice *parent)
{
	slice->start = min_u64(max_u64(slice->start, parent->free_from),
			       parent->end);
	slice->end = min_u64(max_u64(slice->end, slice->start), parent->end);
	parent->free_from = slice->end;
}

static void begin_event(struct perfetto *trace, const char *type,
			const struct track *track)
{
	struct printer *out = &trace->view.out;

	buf_add_str(&out->buf, trace->nr_events++ ? ",\n" : "\n");
	out->after_value = false;
	json_open(out, NULL, '{');
	json_string(out, "ph", type);
	json_uint(out, "pid", track->process_id);
	json_uint(out, "tid", track->id);
}

/* Closes its arguments too. */
static void end_event(struct printer *out)
{
	json_close(out, '}');
	json_close(out, '}');
	print_spill(out);
}

static void print_microseconds(struct printer *out, const char *key, u64 ns)
{
	json_uint(out, key, ns / NSEC_PER_USEC);
	buf_add_char(&out->buf, '.');
	buf_add_dec(&out->buf, ns % NSEC_PER_USEC, 3);
}

static void print_slice(struct perfetto *trace, const struct track *thread,
			const struct event *event, const struct node *node)
{
	const struct slice *slice = slice_of(trace, node);
	struct printer *out = &trace->view.out;
	const struct stk_call *call = node->call;
	bool finished = node_is_finished(node);
	struct call_result result;

	begin_event(trace, "X", thread);
	json_string(out, "name", node->function->name);
	json_string(out, "cat", finished ? "call" : "unfinished");
	print_microseconds(out, "ts", slice->start);
	print_microseconds(out, "dur", slice->end - slice->start);
	json_open(out, "args", '{');
	json_uint(out, "cpu", call->cpu_in);
	if (*node->function->module)
		json_string(out, "module", node->function->module);
	if (call->lost)
		json_uint(out, "lost_calls", call->lost);
	json_flag(out, "unfinished", !finished);
	if (finished) {
		json_uint(out, "duration_ns", node->duration);
		json_uint(out, "self_ns", node->self);
		json_uint(out, "off_cpu_ns", call->off_cpu);
	}
	if (finished && view_has(&trace->view, "retval") &&
	    node_result(node, &trace->view, event, &result)) {
		print_hex(out, "retval", result.value, 0);
		json_flag(out, "guessed", result.is_guess);
	}
	end_event(out);
}

static void perfetto_begin(struct view *view)
{
	view->out.format = FORMAT_JSON;
	buf_add_str(&view->out.buf,
		    "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

static void perfetto_event(struct view *view, const struct event *event)
{
	struct perfetto *trace = view_state(view);
	const struct track *thread;
	const struct node *node;

	if (!event->nr_calls)
		return;
	thread = thread_of(trace, event);
	measure_slices(trace);
	buf_for_each(node, &trace->view.tree.nodes) {
		struct slice *slice = slice_of(trace, node);

		if (node->parent)
			fit_slice(slice, slice_of(trace, node->parent));
		slice->free_from = slice->start;
		print_slice(trace, thread, event, node);
	}
}

static void print_names(struct perfetto *trace, const struct map *tracks,
			const char *kind)
{
	struct printer *out = &trace->view.out;
	size_t i;

	for (i = 0; i < map_count(tracks); i++) {
		const struct track *track = map_at(tracks, i);
		const struct track_key *key = map_key(track);
		const char *comm = *track->comm ? track->comm : UNKNOWN_NAME;
		char name[64];

		if (trace->view.merging)
			snprintf(name, sizeof(name), "%s [%u] in recording %u",
				 comm, key->tid ?: key->pid, key->recording);
		begin_event(trace, "M", track);
		json_string(out, "name", kind);
		json_open(out, "args", '{');
		json_string(out, "name", trace->view.merging ? name : comm);
		end_event(out);
	}
}

/* Names come last, when each process has shown its main thread if it ever does. */
static void perfetto_end(struct view *view)
{
	struct perfetto *trace = view_state(view);

	print_names(trace, &trace->processes, "process_name");
	print_names(trace, &trace->threads, "thread_name");
	buf_add_str(&view->out.buf, "\n]}\n");
}

static void perfetto_free(struct view *view)
{
	struct perfetto *trace = view_state(view);

	map_free(&trace->processes);
	map_free(&trace->threads);
	buf_free(&trace->slices);
}

static const struct view_ops perfetto_view = {
	.size = sizeof(struct perfetto),
	.begin = perfetto_begin,
	.event = perfetto_event,
	.end = perfetto_end,
	.free = perfetto_free,
};

int export_perfetto(const struct settings *settings,
		    const struct view_ops **ops)
{
	if (!analysis_of(settings)->has_trees)
		return fail(
			"perfetto shows call trees, and a recording of %s has none; use --format pprof, or record with funcgraph",
			settings_get(settings, "command"));
	*ops = &perfetto_view;
	return 0;
}
