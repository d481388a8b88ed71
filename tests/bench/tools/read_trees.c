// SPDX-License-Identifier: GPL-2.0
/*
 * Reads call trees in function_graph's layout on stdin. Prints how many there
 * are, the roots' median duration, and the commonest tree with its size.
 *
 * Usage: read_trees NAME
 */
#include "bench/lib/bench.h"

static char shape[65536];
static size_t used;
static int depth;
static int64_t *durations;
static size_t nr_trees;

static void append(const char *text, size_t size)
{
	if (used + size >= sizeof(shape))
		errx(1, "a tree does not end");
	memcpy(shape + used, text, size);
	used += size;
}

/* The line is " 0) + 67.555 us   |  }", with or without the mark. */
static void end_tree(const char *line)
{
	const char *time = line + strcspn(line, ")");

	time += strcspn(time, "0123456789");
	durations = resize(durations, nr_trees + 1, sizeof(*durations));
	durations[nr_trees++] = atof(time) * 1000 + 0.5;
	shape[used] = '\0';
	tally_add(shape, 1);
	used = 0;
}

static void read_line(const char *line)
{
	const char *call = strchr(line, '|');

	if (!call || line[0] == '#')
		return;
	call += 1 + strspn(call + 1, " ");

	if (*call == '}' && depth) {
		append(" }", 2);
		depth--;
	} else if (strstr(call, "()")) {
		append(" ", 1);
		append(call, strcspn(call, " ("));
		if (strstr(call, "() {")) {
			append(" {", 2);
			depth++;
		}
	} else {
		return;
	}
	if (!depth)
		end_tree(line);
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
