// SPDX-License-Identifier: GPL-2.0
/* funcgraph's view: each tree in function_graph's layout, or as a JSON line. */
#include <stk/netlink.h>

#include "util/error.h"
#include "util/escape.h"
#include "view/call.h"
#include "view/stack.h"
#include "view/steps.h"
#include "view/why.h"

#define INDENT 2
#define TASK_WIDTH 14
#define TASK_COMM_WIDTH 7
#define DURATION_DIGITS 7
#define STOPS_PER_LINE 6
#define NO_DURATION "              |  "

/* The steps of an open call. */
struct walk {
	struct buf stops;
	size_t printed;
};

struct graph {
	struct view view;
	bool timestamps;
	bool tasks;
	bool durations;
	bool tails;
	bool retvals;
	bool lines;
	bool has_steps;
	bool has_guessed;
	int cpu_width;
	/* The columns of CPU and task, which seldom change within a tree. */
	const struct event *event;
	struct buf context;
	unsigned int context_cpu;
	u64 time; /* the latest in the tree so far */
	struct walk walks[STK_MAX_DEPTH];
	const struct function *origin; /* of the latest error */
};

static void print_headers(struct graph *graph)
{
	const char *const columns[][2] = {
		{ "#", "#" },
		{ "     TIME       ", "      |         " },
		{ " CPU", " |  " },
		{ "  TASK/PID       ", "   |    |        " },
		{ "  DURATION   ", "   |   |      " },
		{ "               FUNCTION CALLS\n",
		  "               |   |   |   |\n" },
	};
	const bool shown[] = { true,	     graph->timestamps, true,
			       graph->tasks, graph->durations,	true };
	size_t line, i;

	print_text(&graph->view.out, "# tracer: function_graph\n#\n");
	for (line = 0; line < 2; line++) {
		for (i = 0; i < ARRAY_SIZE(columns); i++) {
			if (shown[i])
				print_text(&graph->view.out, columns[i][line]);
		}
	}
}

static void graph_begin(struct view *view)
{
	u64 last_cpu = sub_u64(settings_number(&view->settings, "cpus"), 1);
	struct graph *graph = view_state(view);

	graph->timestamps = view_has(view, "abstime");
	graph->tasks = view_has(view, "proc");
	graph->durations = !view_has(view, "no-durations");
	graph->has_steps = view_has(view, "step");
	graph->tails = view_has(view, "tail");
	graph->retvals = view_has(view, "retval");
	graph->lines = view_has(view, "lines") ||
		       view_has(view, CUT_KEY("lines")) || view->cut.why;
	for (graph->cpu_width = 1; last_cpu >= 10; last_cpu /= 10)
		graph->cpu_width++;

	tree_print_banner(view);
	if (view_has(view, "headers"))
		print_headers(graph);
}

static void add_task(struct buf *text, const struct stk_who *who)
{
	char comm[TASK_COMM_WIDTH + 1] = "<...>";
	size_t start = text->size, length;

	if (who)
		memcpy(comm, who->comm, TASK_COMM_WIDTH);
	escape(text, comm, ESCAPE_TEXT);
	buf_add_char(text, '-');
	buf_add_dec(text, who ? who->tid : 0, 1);

	length = text->size - start;
	buf_pad(text, start, length + sub_u64(TASK_WIDTH, length) / 2);
	buf_pad(text, start, -TASK_WIDTH);
	buf_add_str(text, " | ");
}

static void set_context(struct graph *graph, unsigned int cpu)
{
	struct buf *text = &graph->context;

	graph->context_cpu = cpu;
	text->size = 0;
	buf_add_dec(text, cpu, 1);
	buf_pad(text, 0, graph->cpu_width + 1);
	buf_add_str(text, ") ");
	if (graph->tasks)
		add_task(text, graph->event->who);
}

static char delay_mark(u64 ns)
{
	const char *mark = " +!#*@$";
	u64 limit;

	for (limit = 10 * NSEC_PER_USEC; ns > limit && mark[1]; limit *= 10)
		mark++;
	return *mark;
}

static void add_duration(struct buf *text, u64 ns)
{
	size_t start, whole;

	buf_add_char(text, delay_mark(ns));
	buf_add_char(text, ' ');
	start = text->size;
	buf_add_dec(text, ns / NSEC_PER_USEC, 1);
	whole = text->size - start;
	if (whole < DURATION_DIGITS) {
		unsigned int part = ns % NSEC_PER_USEC;
		char *at = buf_extend(text, 4);

		/* Printing these lines is most of what a call costs. */
		at[0] = '.';
		at[1] = '0' + part / 100;
		at[2] = '0' + part / 10 % 10;
		at[3] = '0' + part % 10;
		text->size -= sub_u64(whole + 3, DURATION_DIGITS);
	}
	buf_add_str(text, " us ");
	buf_pad(text, start, -(DURATION_DIGITS + (int)strlen(". us ")));
	buf_add_str(text, "|  ");
}

enum line {
	LINE_OPEN,
	LINE_LEAF,
	LINE_STEPS,
	LINE_LOST,
	LINE_CLOSE,
};

/* An unfinished call has no end, but has lasted as long as all that is in it. */
static u64 time_of_line(struct graph *graph, const struct node *node,
			enum line line)
{
	const struct stk_call *call = node->call;
	bool has_end = line != LINE_OPEN && line != LINE_STEPS &&
		       node_is_finished(node);
	u64 time = call->start + (has_end ? call->duration : 0);

	graph->time = max_u64(graph->time, time);
	if (line < LINE_STEPS)
		return call->start;
	return has_end ? time : graph->time;
}

/* Prints the columns and the indentation. */
static struct buf *begin_line(struct graph *graph, const struct node *node,
			      enum line line)
{
	const struct stk_call *call = node->call;
	bool returned = line >= LINE_LOST && node_is_finished(node);
	unsigned int cpu = returned ? call->cpu_out : call->cpu_in;
	struct buf *text = &graph->view.out.buf;

	if (graph->timestamps) {
		print_moment(&graph->view.out, NULL,
			     time_of_line(graph, node, line), 12);
		buf_add_str(text, " |  ");
	}
	if (!graph->context.size || cpu != graph->context_cpu)
		set_context(graph, cpu);
	buf_add(text, graph->context.data, graph->context.size);

	if (graph->durations) {
		if (line == LINE_LEAF || (line == LINE_CLOSE && returned))
			add_duration(text, node->duration);
		else
			buf_add_str(text, NO_DURATION);
	}
	buf_fill(text, ' ',
		 (node->depth + (line == LINE_STEPS || line == LINE_LOST)) *
			 INDENT);
	return text;
}

static void add_label(struct buf *text, const struct node *node)
{
	buf_add(text, node->function->label.data, node->function->label.size);
}

static bool has_result(struct graph *graph, const struct node *node,
		       struct call_result *result)
{
	return graph->retvals && node_is_finished(node) &&
	       node_result(node, &graph->view, graph->event, result);
}

static void print_result(struct graph *graph, const struct node *node,
			 const struct call_result *result)
{
	call_print_result(&graph->view, &graph->view.out, result);
	graph->has_guessed |= result->is_guess;
	if (node->blame)
		call_print_blame(&graph->view, graph->event, node);
	if ((node->blame & (BLAME_ORIGIN | BLAME_CANDIDATE)) == BLAME_ORIGIN &&
	    result->error)
		graph->origin = node->function;
}

static const struct frame *site_of(struct graph *graph, const struct node *node)
{
	return graph->lines ? call_site(&graph->view, graph->event, node) :
			      NULL;
}

static bool has_steps(const struct node *node)
{
	return node->notes && node->notes->first_step;
}

/* Up to the parenthesis that closes its values. */
static inline struct buf *begin_call(struct graph *graph,
				     const struct node *node, enum line line)
{
	struct buf *text = begin_line(graph, node, line);

	add_label(text, node);
	buf_add_char(text, '(');
	if (node->notes || (!node->depth && graph->event->hit))
		call_print_values(&graph->view, &graph->view.out, graph->event,
				  node);
	return text;
}

static void print_leaf(struct graph *graph, const struct node *node)
{
	struct buf *text = begin_call(graph, node, LINE_LEAF);
	const struct frame *site = site_of(graph, node);
	struct call_result result;
	bool returns = has_result(graph, node, &result);

	if (!site && !returns) {
		buf_add_str(text, ");\n");
		return;
	}
	buf_add_str(text, site ? "); /* " : "); /*");
	if (site)
		call_print_site(&graph->view.out, site);
	if (returns) {
		buf_add_str(text, " = ");
		print_result(graph, node, &result);
	}
	buf_add_str(text, " */\n");
}

static struct walk *begin_walk(struct graph *graph, const struct node *node)
{
	struct walk *walk = &graph->walks[node->depth];

	walk->stops.size = 0;
	walk->printed = 0;
	steps_list(&graph->view, graph->event, node, &walk->stops);
	return walk;
}

static void print_open(struct graph *graph, const struct node *node)
{
	struct buf *text = begin_call(graph, node, LINE_OPEN);
	const struct frame *site = site_of(graph, node);

	buf_add_str(text, site ? ") { /* " : ") {\n");
	if (site) {
		call_print_site(&graph->view.out, site);
		buf_add_str(text, " */\n");
	}
	if (has_steps(node))
		begin_walk(graph, node);
}

/* Those that came before the call with this @index in the event. */
static void print_steps(struct graph *graph, const struct node *node,
			size_t index)
{
	struct walk *walk = &graph->walks[node->depth];
	const struct stop *stops = (const void *)walk->stops.data;
	struct printer *out = &graph->view.out;
	size_t count = 0;

	while (walk->printed < buf_count(&walk->stops, *stops) &&
	       stops[walk->printed].before <= index) {
		if (count++ % STOPS_PER_LINE) {
			print_text(out, ", ");
		} else {
			print_text(out, count > 1 ? " */\n" : "");
			print_spill(out);
			buf_add_str(begin_line(graph, node, LINE_STEPS), "/* ");
		}
		steps_print(out, node, &stops[walk->printed++]);
	}
	print_text(out, count ? " */\n" : "");
}

static void print_lost(struct graph *graph, const struct node *node)
{
	struct buf *text = begin_line(graph, node, LINE_LOST);

	buf_add_str(text, "/* ");
	buf_add_dec(text, node->call->lost, 1);
	buf_add_str(text, " calls lost */\n");
}

static bool task_exited(const struct event *event)
{
	return event->tree->header.flags & STK_TREE_EXITED;
}

static void print_close(struct graph *graph, const struct node *node)
{
	struct call_result result;
	struct buf *text;

	if (has_steps(node))
		print_steps(graph, node, SIZE_MAX);
	if (node->call->lost)
		print_lost(graph, node);
	if (node->call->incomplete)
		buf_add_str(begin_line(graph, node, LINE_LOST),
			    "/* calls may be missing */\n");
	text = begin_line(graph, node, LINE_CLOSE);
	if (node_is_finished(node) && !graph->tails && !graph->retvals) {
		buf_add_str(text, "}\n");
		return;
	}

	buf_add_str(text, "} /* ");
	add_label(text, node);
	if (!node_is_finished(node)) {
		buf_add_str(text, ": unfinished");
		if (task_exited(graph->event))
			buf_add_str(text, ", task exited");
	} else if (has_result(graph, node, &result)) {
		buf_add_str(text, " = ");
		print_result(graph, node, &result);
	}
	buf_add_str(text, " */\n");
}

static void print_calls_as_text(struct graph *graph)
{
	const struct node *node = (const void *)graph->view.tree.nodes.data;
	const struct node *end = node +
				 buf_count(&graph->view.tree.nodes, *node);

	graph->context.size = 0;
	graph->time = 0;
	for (; node < end; node++) {
		const struct node *next_parent = node + 1 < end ?
							 node[1].parent :
							 NULL;
		const struct node *open = node;

		if (node->notes && node->parent && has_steps(node->parent))
			print_steps(graph, node->parent,
				    node->call - graph->event->tree->calls);
		if (next_parent != node && node_is_finished(node) &&
		    !has_steps(node) && !node->call->lost &&
		    !node->call->incomplete) {
			print_leaf(graph, node);
			open = node->parent;
		} else {
			print_open(graph, node);
		}
		for (; open != next_parent; open = open->parent)
			print_close(graph, open);
		print_spill(&graph->view.out);
	}
}

static void print_steps_as_json(struct graph *graph, const struct node *node)
{
	const struct walk *walk = begin_walk(graph, node);
	struct printer *out = &graph->view.out;
	const struct stop *stop;

	json_open(out, "steps", '[');
	buf_for_each(stop, &walk->stops) {
		steps_print(out, node, stop);
		print_spill(out);
	}
	json_close(out, ']');
}

static void print_call_as_json(struct graph *graph, const struct node *node)
{
	const struct stk_call *call = node->call;
	struct printer *out = &graph->view.out;
	struct call_result result;

	json_open(out, NULL, '{');
	print_function(out, node->function, 0);
	json_uint(out, "depth", node->depth);
	json_uint(out, "cpu", call->cpu_in);
	json_uint(out, "start_ns", call->start);
	json_flag(out, "unfinished", !node_is_finished(node));
	if (node_is_finished(node)) {
		json_uint(out, "cpu_out", call->cpu_out);
		json_uint(out, "duration_ns", node->duration);
	}
	if (has_result(graph, node, &result))
		print_result(graph, node, &result);
	if (call->lost)
		json_uint(out, "lost", call->lost);
	json_flag(out, "incomplete", call->incomplete);
	if (site_of(graph, node))
		call_print_site(out, site_of(graph, node));
	call_print_values(&graph->view, out, graph->event, node);
	if (graph->has_steps)
		json_uint(out, "index", call - graph->event->tree->calls);
	if (has_steps(node))
		print_steps_as_json(graph, node);
	json_close(out, '}');
	print_spill(out);
}

static void graph_event(struct view *view, const struct event *event)
{
	struct graph *graph = view_state(view);
	struct printer *out = &view->out;
	const struct node *node;

	if (!event->tree)
		return;
	graph->event = event;

	json_begin(out, "tree");
	if (event->who) {
		json_string(out, "comm", event->who->comm);
		json_uint(out, "pid", event->who->tgid);
		json_uint(out, "tid", event->who->tid);
	}
	json_flag(out, "exited", task_exited(event));
	if (event->kstack) {
		view->key.size = 0;
		print_stack(out, stack_load(view, event, 0, &view->key), " => ",
			    0);
	}
	json_open(out, "calls", '[');
	if (is_json(out)) {
		buf_for_each(node, &graph->view.tree.nodes)
			print_call_as_json(graph, node);
	} else {
		print_calls_as_text(graph);
	}
	json_close(out, ']');
	json_end(out);
}

static void graph_end(struct view *view)
{
	struct graph *graph = view_state(view);

	tree_print_ending(view);
	if (is_json(&view->out))
		return;
	print_flush(&view->out);
	if (graph->has_guessed)
		notice("a result with '?' is a guess: neither BTF nor DWARF has its type, or that is unsigned long");
	if (graph->origin && !graph->has_steps)
		notice("to see which test failed in %s, trace again with --step %s",
		       graph->origin->name, graph->origin->name);
}

static void graph_free(struct view *view)
{
	struct graph *graph = view_state(view);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(graph->walks); i++)
		buf_free(&graph->walks[i].stops);
	buf_free(&graph->context);
}

const struct view_ops graph_view = {
	.size = sizeof(struct graph),
	.has_hits = true,
	.begin = graph_begin,
	.event = graph_event,
	.end = graph_end,
	.free = graph_free,
};

const struct analysis funcgraph_analysis = {
	.views = {
		{ .option = "summary", .ops = &summary_view },
		{ .ops = &graph_view },
	},
	.modes = { { .meaning = { "Time in calls", "nanoseconds", 1 } } },
	.merge_option = "on-cpu",
	.has_trees = true,
};
