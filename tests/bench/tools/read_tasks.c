// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the threads of sleepers in a dump of stkctl's, and those of them whose
 * stack is the one in a dump of proc_loop's.
 *
 * Usage: read_tasks NAME DUMP [PROC_DUMP]
 */
#include "bench/lib/bench.h"

#define MAX_TID 65536

static char *stacks[MAX_TID];

static void append(char **stack, const char *frame)
{
	size_t used = *stack ? strlen(*stack) : 0;

	*stack = resize(*stack, used + strlen(frame) + 1, 1);
	strcpy(*stack + used, frame);
}

static long checked(long tid)
{
	if (tid <= 0 || tid >= MAX_TID)
		errx(1, "thread id %ld is out of range", tid);
	return tid;
}

static long read_stk(const char *path)
{
	FILE *file = open_file(path, "r");
	long tid = 0, count = 0;
	char line[512];

	while (fgets(line, sizeof(line), file)) {
		const char *id = strstr(line, " pid:");

		if (id && !strncmp(line, "task:sleepers ", 14))
			tid = checked(atol(id + 5));
		else if (line[0] == '\n')
			tid = 0;
		if (tid && line[0] == ' ') {
			count += !stacks[tid];
			append(&stacks[tid], line);
		}
	}
	fclose(file);
	return count;
}

/*
 * /proc leaves out the scheduler's own functions, so its frames need only come
 * in the same order, and end with the same one.
 */
static long read_proc(const char *path)
{
	FILE *file = open_file(path, "r");
	const char *rest = NULL;
	char line[512];
	long count = 0;

	while (fgets(line, sizeof(line), file)) {
		const char *frame = strchr(line, ' ');

		if (line[0] != '[') {
			count += rest && !*rest;
			rest = NULL;
			if (strstr(line, " (sleepers) "))
				rest = stacks[checked(atol(line))];
		} else if (rest && frame) {
			rest = strstr(rest, frame);
			if (rest)
				rest += strlen(frame);
		}
	}
	fclose(file);
	return count + (rest && !*rest);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: read_tasks NAME DUMP [PROC_DUMP]");
	fact(argv[1], "found", read_stk(argv[2]));
	if (argc > 3)
		fact(argv[1], "same", read_proc(argv[3]));
	return 0;
}
