// SPDX-License-Identifier: GPL-2.0
/* Reading the call trees that funcgraph and function_graph print. */
#include <ctype.h>

#include <stk/netlink.h>

#include "text.h"
#include "trees.h"

struct parser {
	struct trees trees;
	int open[STK_MAX_DEPTH]; /* indexes of the calls that have not ended */
	int depth;
	bool strict; /* the indentation must agree with the braces */
};

/* The number that ends just before @end, with *@start set to its first digit. */
static double number_before(const char *line, const char *end,
			    const char **start)
{
	while (end > line && (isdigit(end[-1]) || end[-1] == '.'))
		end--;
	*start = end;
	return atof(end);
}

static int cpu_of(const char *line)
{
	const char *start;

	return number_before(line, strchr(line, ')'), &start);
}

static void end_call(struct call *call, char *line)
{
	const char *unit = strstr(line, " us "), *start;

	call->closing = line;
	call->cpu_out = cpu_of(line);
	if (!unit)
		return;
	call->us = number_before(line, unit, &start);
	if (strchr("+!#*@$", start[-2]))
		call->mark = start[-2];
}

/* Returns the part of the line that is indented by depth, or NULL. */
static char *graph_column(char *line)
{
	char *bar = strrchr(line, '|'), *cpu = strchr(line, ')');

	if (line[0] == '#' || !cpu || cpu == line || !isdigit(cpu[-1]))
		return NULL;
	/* Without durations there may be no bar. */
	return bar > cpu ? bar + 1 : cpu + 1;
}

static void take_line(struct parser *p, char *line, char *graph, int margin)
{
	int indent = strspn(graph, " ") - margin;
	char *text = graph + margin + indent;
	bool closes = text[0] == '}';
	struct tree *tree;
	struct call *call;

	if (starts_with(text, "/* calls may be missing"))
		p->trees.at[p->trees.n - 1].is_incomplete = true;
	if (starts_with(text, "/*"))
		return;
	if (p->strict ? indent != 2 * (p->depth - closes) : p->depth < closes)
		die("out of place at depth %d: %s", p->depth, line);
	if (!p->depth)
		APPEND(p->trees.at, p->trees.n);
	tree = &p->trees.at[p->trees.n - 1];
	if (closes) {
		end_call(&tree->calls[p->open[--p->depth]], line);
		return;
	}
	call = APPEND(tree->calls, tree->n);
	call->name = strndup(text, strcspn(text, " ("));
	call->depth = p->depth;
	call->us = -1;
	call->cpu_in = cpu_of(line);
	if (strstr(text, "() {"))
		p->open[p->depth++] = tree->n - 1;
	else
		end_call(call, line);
}

static char *shape_of(const struct tree *tree)
{
	char *shape;
	size_t size;
	FILE *out = open_memstream(&shape, &size);

	for (int i = 0; i < tree->n; i++) {
		int depth = tree->calls[i].depth;
		int next = i + 1 < tree->n ? tree->calls[i + 1].depth : 0;

		fputs(tree->calls[i].name, out);
		for (int level = depth; level > next; level--)
			fputc(')', out);
		if (next)
			fputc(next > depth ? '(' : ' ', out);
	}
	fclose(out);
	return shape;
}

static struct trees parse(const char *text, bool strict)
{
	struct parser p = { .strict = strict };
	int margin = -1;

	for_each_line(line, text) {
		char *graph = graph_column(line);

		/* function_graph draws arrows at interrupts and task switches. */
		if (!graph || strstr(line, " => ") || strstr(line, "====="))
			continue;
		if (margin < 0)
			margin = strspn(graph, " ");
		take_line(&p, line, graph, margin);
	}
	if (p.depth)
		die("a tree ends with %d calls open", p.depth);
	for (int i = 0; i < p.trees.n; i++)
		p.trees.at[i].shape = shape_of(&p.trees.at[i]);
	return p.trees;
}

struct trees parse_trees(const char *text)
{
	return parse(text, true);
}

struct trees parse_function_graph(const char *text)
{
	return parse(text, false);
}

struct trees trees_of(const struct run *run)
{
	return parse(run->out, true);
}

struct tree only_tree(const struct run *run)
{
	struct trees trees = trees_of(run);

	if (trees.n != 1)
		die("%d trees, not 1", trees.n);
	return trees.at[0];
}

int count_shape(struct trees trees, const char *shape)
{
	int n = 0;

	for (int i = 0; i < trees.n; i++)
		n += !strcmp(trees.at[i].shape, shape);
	return n;
}

struct call call_of(struct tree tree, const char *name)
{
	for (int i = 0; i < tree.n; i++)
		if (!strcmp(tree.calls[i].name, name))
			return tree.calls[i];
	die("no call of %s in %.500s", name, tree.shape);
}
