// SPDX-License-Identifier: GPL-2.0
/* Reading the text that stackcount prints. */
#include "stacks.h"
#include "text.h"

static void add_frame(struct stack *stack, const char *frame)
{
	size_t old = stack->frames ? strlen(stack->frames) : 0;
	/* A module's name may follow. */
	int length = strcspn(frame, " ");

	stack->frames = resize(stack->frames, old + length + 2);
	sprintf(stack->frames + old, "%.*s ", length, frame);
}

struct stacks stacks_of(const struct run *run)
{
	struct stacks stacks = {};
	struct stack stack = {};

	for_each_line(line, run->out) {
		size_t indent = strspn(line, " ");
		char *text = line + indent, *pid = strrchr(text, '[');

		if (indent == 2) {
			add_frame(&stack, text);
		} else if (indent == 4 && pid) {
			stack.comm = strndup(text, pid - text - 1);
			stack.pid = atoi(pid + 1);
		} else if (indent == 4 && strcmp(text, "--")) {
			stack.count = atol(text);
			if (stack.count <= 0 || !stack.frames)
				die("not the end of a stack: %s", line);
			stacks.total += stack.count;
			*APPEND(stacks.at, stacks.n) = stack;
			stack = (struct stack){};
		}
	}
	if (stack.frames)
		die("a stack without a count: %s", stack.frames);
	return stacks;
}

long count_from(struct stacks stacks, const char *frames)
{
	return count_matching(stacks, format("^%s ", frames));
}

long count_matching(struct stacks stacks, const char *regex)
{
	long sum = 0;

	for (int i = 0; i < stacks.n; i++)
		if (matches(stacks.at[i].frames, regex))
			sum += stacks.at[i].count;
	return sum;
}

long count_of_pid(struct stacks stacks, int pid)
{
	long sum = 0;

	for (int i = 0; i < stacks.n; i++)
		if (stacks.at[i].comm && stacks.at[i].pid == pid)
			sum += stacks.at[i].count;
	return sum;
}
