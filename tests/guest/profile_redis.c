// SPDX-License-Identifier: GPL-2.0
/* A profile of redis-server under load, beside perf's with DWARF. */
/* guest-packages: redis-server:amd64 redis-tools:amd64 linux-perf:amd64 */
#include <search.h>

#include "lib/guest.h"
#include "lib/native.h"

/* Four standard deviations of the difference, for the fewest samples that will do. */
#define MIN_SAMPLES 500
#define TOLERANCE 0.12
#define MAX_ALIASES 65536

struct profile {
	char *folded;
	double total;
};

/* A function can have several names, and each tool picks its own. */
static void learn_aliases(void)
{
	const char *first = "";

	hcreate(MAX_ALIASES);
	for_each_line(line, read_file("/proc/kallsyms")) {
		char *name = strrchr(line, ' ') + 1;
		ENTRY alias = { .key = name };

		if (strncmp(line, first, strcspn(line, " "))) {
			first = line;
			continue;
		}
		alias.data = strrchr(first, ' ') + 1;
		hsearch(alias, ENTER);
	}
}

static struct profile profile_of(const struct run *run)
{
	char *folded;
	size_t size;
	FILE *out = open_memstream(&folded, &size);

	for (const char *at = run->out; *at;) {
		char *name = strndup(at, strcspn(at, " ;\n"));
		const ENTRY wanted = { .key = name },
			    *alias = hsearch(wanted, FIND);

		at += strlen(name);
		fprintf(out, "%s%.1s", alias ? (char *)alias->data : name, at);
		at += !!*at;
	}
	fclose(out);
	return (struct profile){ folded, count_folded(folded, ".") };
}

/* @path is whole frames, each after a ';'. */
static double share(struct profile profile, const char *path)
{
	const char *at = profile.folded, *end, *value;
	long sum = 0;

	while ((at = strstr(at, path))) {
		at += strlen(path);
		end = strchr(at, '\n');
		value = memrchr(at, ' ', end - at);
		if (*at == ';' || at == value)
			sum += atol(value);
	}
	return sum / profile.total;
}

/* Each path from main() that has a tenth of @one has about as much of @other. */
static int compare(struct profile one, struct profile other)
{
	const char *seen = "";
	int paths = 0;

	for_each_line(line, one.folded) {
		char *start = strstr(line, ";main;"), *end;

		if (!start)
			continue;
		for (end = start; (end = strchr(end + 1, ';'));) {
			char *path = strndup(start, end - start);
			double own, others;

			if (strstr(seen, format("%s\n", path)))
				continue;
			own = share(one, path);
			if (own < 0.1)
				break;
			others = share(other, path);
			if (own - others > TOLERANCE ||
			    others - own > TOLERANCE || !others)
				die("%s has %.2f and %.2f", path, own, others);
			seen = format("%s%s\n", seen, path);
			paths++;
		}
	}
	return paths;
}

TEST(the_hottest_paths_agree)
{
	struct run *server, *perf, *run;
	struct profile ours, theirs;

	NEED(EVENT_USTACK);
	SKIP_UNLESS(exists("/usr/bin/perf"),
		    "only x86-64 guests get perf and redis");
	server = spawn("exec redis-server --save '' --appendonly no");
	WAIT_UNTIL(strstr(peek(server), "Ready to accept"));
	spawn("exec redis-benchmark -q -l -n 2000 -c 10 -P 4 -t set,get,lpush,lrange_100 >/dev/null");

	perf = spawn(
		"exec perf record -e cpu-clock -F 197 --call-graph dwarf -m 4M -p %d -o perf.data",
		server->pid);
	WAIT_UNTIL(exists("perf.data"));
	run = stkctl("profile -f -F 199 -D 10 -p %d", server->pid);
	finish(send_signal(perf, SIGINT));
	kill(server->pid, SIGKILL);
	learn_aliases();
	ours = profile_of(run);
	theirs = profile_of(succeed(spawn(
		"perf script -F comm,ip,sym,dso --no-inline | stkctl flame --folded")));

	ASSERT_EQ(0, run->lost);
	/* Only perf can tell that it ran too little. It samples for a little longer. */
	ASSERT_GE(ours.total, theirs.total / 4);
	SKIP_UNLESS(ours.total >= MIN_SAMPLES && theirs.total >= MIN_SAMPLES,
		    "redis ran too little for a comparison");
	ASSERT_GE(compare(theirs, ours), 10);
	ASSERT_GE(compare(ours, theirs), 10);
	ASSERT_GT(count_folded(ours.folded,
			       "^redis-server;_start;.*;main;aeMain"),
		  ours.total * 0.9);
}

TEST_HARNESS_MAIN
