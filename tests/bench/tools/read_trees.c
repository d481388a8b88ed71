// SPDX-License-Identifier: GPL-2.0
/*
 * Reads call trees in function_graph's layout on stdin. Prints how many there
 * are, the roots' median duration, and the commonest tree with its size.
 *
 * Usage: read_trees NAME
 */
#include "bench/lib/bench.h"

#define MAX_CPUS 8

/* function_graph mixes the lines of all CPUs, so each has an open tree. */
static struct tree {
	char shape[65536];
	size_t used;
	int depth;
} trees[MAX_CPUS];

static int64_t *durations;
static size_t nr_trees;

static void append(struct tree *tree, const char *text, size_t size)
{
	if (tree->used + size >= sizeof(tree->shape))
		errx(1, "a tree does not end");
	memcpy(tree->shape + tree->used, text, size);
	tree->used += size;
}

/* The line is " 0) + 67.555 us   |  }", with or without the mark. */
static void end_tree(struct tree *tree, const char *line)
{
	const char *time = line + strcspn(line, ")");

	time += strcspn(time, "0123456789");
	durations = resize(durations, nr_trees + 1, sizeof(*durations));
	durations[nr_trees++] = atof(time) * 1000 + 0.5;
	tree->shape[tree->used] = '\0';
	tally_add(tree->shape, 1);
	tree->used = 0;
}

static void read_line(const char *line)
{
	struct tree *tree = &trees[strtoul(line, NULL, 10) % MAX_CPUS];
	const char *call = strchr(line, '|');

	if (!call || line[0] == '#')
		return;
	call += 1 + strspn(call + 1, " ");

	if (*call == '}' && tree->depth) {
		append(tree, " }", 2);
		tree->depth--;
	} else if (strstr(call, "()")) {
		append(tree, " ", 1);
		append(tree, call, strcspn(call, " ("));
		if (strstr(call, "() {")) {
			append(tree, " {", 2);
			tree->depth++;
		}
	} else {
		return;
	}
	if (!tree->depth)
		end_tree(tree, line);
}

static int count_calls(const char *tree)
{
	int count = 0;

	for (; *tree; tree++)
		count += tree[0] == ' ' && tree[1] != '{' && tree[1] != '}';
	return count;
}

int main(int argc, char **argv)
{
	char line[512];

	if (argc != 2)
		errx(2, "usage: read_trees NAME");
	while (fgets(line, sizeof(line), stdin))
		read_line(line);
	fact(argv[1], "trees", nr_trees);
	fact(argv[1], "duration", median(durations, nr_trees));
	fact(argv[1], "calls", count_calls(tally_commonest()));
	printf("%s.tree%s\n", argv[1], tally_commonest());
	return 0;
}
