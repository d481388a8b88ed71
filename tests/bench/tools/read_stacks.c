// SPDX-License-Identifier: GPL-2.0
/*
 * Reads any tracer's stacks on stdin. Prints how many pass through the function
 * VIA, and the callers of HOOK in the commonest of those.
 *
 * Usage: read_stacks NAME HOOK VIA
 */
#include "bench/lib/bench.h"

static const char *hook, *via;
static char callers[8192];
static bool wanted;
static long total;

static void end_stack(long count)
{
	if (wanted) {
		tally_add(callers, count);
		total += count;
	}
	wanted = false;
	callers[0] = '\0';
}

static void add_frame(char *frame)
{
	size_t used = strlen(callers);
	char *call = strstr(frame, "_sys_");

	frame[strcspn(frame, "+' ")] = '\0';
	/* A system call has several names at one address, and tools differ. */
	if (call && !strncmp(frame, "__", 2))
		frame = call + 1;

	wanted |= !strcmp(frame, via);
	/* What comes before the hook is the tracer's own. */
	if (!strcmp(frame, hook))
		callers[0] = '\0';
	else
		snprintf(callers + used, sizeof(callers) - used, " %s", frame);
}

static void read_line(char *line)
{
	line[strcspn(line, "\n")] = '\0';
	line += strspn(line, " \t");

	if (!strncmp(line, "]: ", 3)) /* bpftrace */
		end_stack(atol(line + 3));
	else if (*line && !line[strspn(line, "0123456789")]) /* stk and BCC */
		end_stack(atol(line));
	else if (!strncmp(line, "=> ", 3)) /* tracefs */
		add_frame(line + 3);
	else if (!strncmp(line, "b'", 2)) /* BCC */
		add_frame(line + 2);
	else if (strspn(line, "0123456789abcdef") == 16 && line[16]) /* perf */
		add_frame(line + 17);
	else if (*line && !strchr(line, ' '))
		add_frame(line);
	else
		end_stack(1);
}

int main(int argc, char **argv)
{
	char line[512];

	if (argc != 4)
		errx(2, "usage: read_stacks NAME HOOK VIA");
	hook = argv[2];
	via = argv[3];

	while (fgets(line, sizeof(line), stdin))
		read_line(line);
	end_stack(1);
	fact(argv[1], "seen", total);
	printf("%s.callers%s\n", argv[1], tally_commonest());
	return 0;
}
