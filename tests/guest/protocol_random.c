// SPDX-License-Identifier: GPL-2.0
/*
 * Random requests, ioctls and writes to the rings harm nothing. Most parts of a request are
 * such as stkctl would send, so that it gets past the first check. $SEED repeats them.
 */
#define NO_SHORTCUTS
#include <linux/perf_event.h>
#include <poll.h>
#include <stk/program.h>

#include "lib/app.h"
#include "lib/dice.h"
#include "lib/guest.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 0 /* the guest has one */

#define CAPTURES 4
#define USUAL_SECONDS 30
/* Each of the two tests gets this share of a stress run's time. */
#define SHARE 10

static struct {
	int fd;
	size_t size;
	void *ring;
} captures[CAPTURES];

static int program_file;
static uint64_t functions[8];

static double deadline(void)
{
	return now() + (double)setting("DURATION", USUAL_SECONDS) / SHARE;
}

static uint64_t edgy(void)
{
	static const uint64_t edges[] = { 0,	     1,		2,
					  4,	     8,		4096,
					  INT32_MAX, 1U << 31,	UINT32_MAX,
					  INT64_MAX, UINT64_MAX };

	return one_in(3) ? roll_word() >> roll(64) : PICK(edges) - one_in(4);
}

static uint64_t mostly(uint64_t sound)
{
	return one_in(25) ? edgy() : sound;
}

static const char *some_text(void)
{
	static const char *const texts[] = { "",	   "*",	 "fx_*",
					     "stk_plug_*", "ev", "D",
					     "RS",	   "[",	 "[!a-",
					     "\xff\n%s%n" };

	return one_in(20) ? format("%0*d", roll(2000), 0) : PICK(texts);
}

static void put_ops(struct nl_msg *request, int type, unsigned int last_code)
{
	struct stk_op ops[6] = {};
	int count = 1 + roll(COUNT_OF(ops));

	for (int i = 0; i < count; i++) {
		struct stk_op *op = &ops[i];

		op->code = 1 + roll(last_code);
		if (op->code == STK_OP_LOAD || op->code == STK_OP_BITS ||
		    (op->code >= STK_OP_FIELD &&
		     op->code <= STK_OP_FIELD_STRING))
			op->size = mostly(1 << roll(4));
		if (op->code == STK_OP_CONSTANT || op->code == STK_OP_ADD)
			op->value = one_in(2) ? edgy() : PICK(functions);
		else if (one_in(3))
			op->value = mostly(roll(8));
		if (op->code >= STK_OP_LESS && op->code <= STK_OP_MATCH)
			op->yes = mostly(roll(count - i));
		op->flags = mostly(0);
	}
	nla_put(request, type, count * sizeof(*ops), ops);
}

static void put_source(struct nl_msg *request)
{
	struct nlattr *nest = nla_nest_start(request, STK_A_SOURCE);

	nla_put_u32(request, STK_SOURCE_A_ID, mostly(1 + roll(100)));
	if (one_in(2))
		put_ops(request, STK_SOURCE_A_FILTER, STK_OP_REJECT);
	if (one_in(2))
		put_ops(request,
			one_in(3) ? STK_SOURCE_A_ENTRY : STK_SOURCE_A_VALUES,
			STK_OP_JIFFIES);
	nla_put_string(request, STK_SOURCE_A_CONSTANTS, some_text());
	nla_nest_end(request, nest);
}

static void put_filter(struct nl_msg *request)
{
	struct nlattr *nest = nla_nest_start(request, STK_A_FILTER);
	char comm[STK_COMM_LEN] = "protocol_random";

	if (one_in(2))
		nla_put_u32(request, STK_FILTER_A_PIDS + roll(2),
			    mostly(getpid()));
	if (one_in(4))
		nla_put(request, STK_FILTER_A_COMMS, sizeof(comm), comm);
	if (one_in(4))
		nla_put_u32(request, STK_FILTER_A_CPUS, mostly(1 + roll(3)));
	if (one_in(10))
		nla_put_u32(request, STK_FILTER_A_CGROUP_FD, roll(12));
	if (one_in(4))
		nla_put_flag(request, STK_FILTER_A_OFFSPRING + roll(2));
	nla_nest_end(request, nest);
}

static void put_tree(struct nl_msg *request)
{
	struct nlattr *nest = nla_nest_start(request, STK_A_TREE);

	nla_put_u32(request, STK_TREE_A_DEPTH, mostly(1 + roll(5)));
	if (one_in(3))
		nla_put_u64(request, STK_TREE_A_SLOWER_THAN, edgy());
	/* To hook all children takes seconds. */
	for (int flag = STK_TREE_A_ALL_CHILDREN; flag <= STK_TREE_A_MAX;
	     flag++) {
		if (flag != STK_TREE_A_SLOWER_THAN &&
		    one_in(flag == STK_TREE_A_ALL_CHILDREN ? 100 : 5))
			nla_put_flag(request, flag);
	}
	nla_nest_end(request, nest);
}

static void put_trigger(struct nl_msg *request)
{
	struct nlattr *nest = nla_nest_start(request, STK_A_TRIGGER);

	nla_put_u64(request, STK_TRIGGER_A_COOLDOWN, edgy());
	if (one_in(2)) {
		put_ops(request, STK_TRIGGER_A_CONDITION, STK_OP_REJECT);
		nla_put_u64(request, STK_TRIGGER_A_EVERY,
			    mostly(STK_MIN_EVERY));
		if (one_in(2))
			nla_put_flag(request, STK_TRIGGER_A_CENSUS);
	}
	nla_nest_end(request, nest);
}

static void put_capture(struct nl_msg *request)
{
	static const int spans[] = { STK_A_SLEEP, STK_A_HEAP, STK_A_LOCKS,
				     STK_A_SLAB };
	int sink = STK_SINK_RING + roll(3);

	nla_put_u32(request, STK_A_SINK, mostly(sink));
	/* Large ones are fine too, but slow. */
	nla_put_u32(request, STK_A_BUFFER_SIZE,
		    one_in(25) ? -roll(3) : STK_MIN_BUFFER + roll(1 << 16));
	nla_put_u32(request, STK_A_COLLECT,
		    mostly(roll(one_in(2) ? STK_COLLECT_HIT :
					    2 * STK_COLLECT_MARKS)));
	if (one_in(8))
		nla_put_u32(request, STK_A_USTACK_SIZE, mostly(STK_MIN_USTACK));
	if (one_in(2))
		put_filter(request);
	if (sink == STK_SINK_HISTORY || one_in(25))
		put_trigger(request);
	if (one_in(10))
		nla_put_u32(request, STK_A_PULLS, PICK(captures).fd);
	if (one_in(2))
		return;
	if ((int)mostly(sink) == STK_SINK_TABLE)
		nla_put_u32(request, PICK(spans),
			    mostly(one_in(2) ? 0 : 1 << roll(4)));
	else if (one_in(4))
		nla_put_u32(request, STK_A_SWITCHES, mostly(0));
	else
		put_tree(request);
}

static void put_hooks(struct nl_msg *request)
{
	struct stk_hook hooks[3] = {};
	int count = 1 + roll(COUNT_OF(hooks));
	bool in_user = one_in(5);

	for (int i = 0; i < count; i++) {
		hooks[i].address = mostly(in_user ? roll(8192) :
						    PICK(functions));
		hooks[i].offset = mostly(one_in(8) ? roll(16) : 0);
		hooks[i].kind = one_in(4) ? roll(STK_HOOK_WAIT + 8) :
					    STK_HOOK_ENTRY + one_in(4);
		hooks[i].flags = in_user ? 0 : mostly(roll(2));
	}
	nla_put(request, STK_A_HOOKS, count * sizeof(*hooks), hooks);
	if (in_user)
		nla_put_u32(request, STK_A_FILE,
			    one_in(5) ? roll(12) : program_file);
}

static void put_counter(struct nl_msg *request)
{
	const struct stk_counter counters[] = {
		{ STK_COUNTER_CLOCK, 0, 0, 1000000 },
		{ PERF_TYPE_SOFTWARE, roll(2), roll(12), 1 + roll(2000) },
		{ PERF_TYPE_TRACEPOINT, 0, roll(500), 1 },
		{ roll(10), roll(2), roll(10), 100000 },
	};
	struct stk_counter counter = PICK(counters);

	counter.config = mostly(counter.config);
	counter.period = mostly(counter.period);
	nla_put(request, STK_A_COUNTER, sizeof(counter), &counter);
}

/* A command takes no notice of the attributes of others. */
static void put_the_rest(struct nl_msg *request, int cmd)
{
	static const int texts[] = { STK_A_PREFIX, STK_A_PATTERN, STK_A_MODULE,
				     STK_A_TEXT };
	static const int numbers[] = { STK_A_EPOCH, STK_A_TICKET,
				       STK_A_APP_EVENT };
	const uint64_t addresses[] = { PICK(functions), edgy(),
				       (uintptr_t)captures };

	for (int i = 0; i < COUNT_OF(texts); i++) {
		if (!one_in(4))
			nla_put_string(request, texts[i], some_text());
	}
	for (int i = 0; i < COUNT_OF(numbers); i++)
		nla_put_u32(request, numbers[i], mostly(roll(4)));
	nla_put_u32(request, STK_A_TID,
		    mostly(one_in(2) ? getpid() : roll(30)));
	nla_put_u32(request, STK_A_COUNT, mostly(1 + roll(64)));
	nla_put_u64(request, STK_A_ADDRESS, PICK(addresses));
	nla_put(request, STK_A_ADDRESSES, sizeof(addresses), addresses);
	if (one_in(4))
		nla_put_u64(request,
			    one_in(2) ? STK_A_DURATION : STK_A_BLOCKED_FOR,
			    edgy());
	if (one_in(4))
		nla_put_string(request, STK_A_STATES, some_text());
	if (one_in(2))
		nla_put_flag(request, cmd == STK_CMD_APP_ADD ? STK_A_DECLINE :
				      one_in(2)		     ? STK_A_SCHED :
							       STK_A_CHAINS);
	if (one_in(3))
		put_source(request);
}

/* But for the sizes, which could fill the guest's memory. */
static void garble(struct nl_msg *request, int cmd)
{
	struct nlmsghdr *header = nlmsg_hdr(request);
	size_t kept = NLMSG_HDRLEN + 4 +
		      (cmd == STK_CMD_CAPTURE_NEW ? 2 * nla_total_size(4) : 0);

	for (int bits = 1 + roll(3); bits && header->nlmsg_len > kept; bits--)
		((char *)header)[kept + roll(header->nlmsg_len - kept)] ^=
			1 << roll(8);
}

static void forget(int n)
{
	if (captures[n].fd)
		close(captures[n].fd);
	if (captures[n].ring) {
		scribble(captures[n].ring, 256);
		munmap(captures[n].ring, captures[n].size);
	}
	memset(&captures[n], 0, sizeof(captures[n]));
}

static void adopt(int n, struct reply reply)
{
	forget(n);
	captures[n].fd = nla_get_u32(reply_attr(reply, STK_A_FD));
	captures[n].size = getpagesize() +
			   nla_get_u32(reply_attr(reply, STK_A_BUFFER_SIZE));
	captures[n].ring = mmap(NULL, captures[n].size, PROT_READ | PROT_WRITE,
				MAP_SHARED, captures[n].fd,
				roll(2) * getpagesize());
	if (captures[n].ring == MAP_FAILED)
		captures[n].ring = NULL;
}

/* Returns the command if it was accepted, or else 0. */
static int send_something(int n)
{
	static const int often[] = { STK_CMD_HOOK_ADD, STK_CMD_HOOK_ADD,
				     STK_CMD_COUNTER_ADD, STK_CMD_START,
				     STK_CMD_CAPTURE_NEW };
	int cmd = !captures[n].fd ? STK_CMD_CAPTURE_NEW :
		  one_in(2)	  ? PICK(often) :
				    (int)roll(__STK_CMD_END + 1);
	struct nl_msg *request = new_request(
		cmd, (cmd == STK_CMD_TASKS) != one_in(50) ? NLM_F_DUMP : 0);
	struct reply reply;

	if (cmd == STK_CMD_CAPTURE_NEW)
		put_capture(request);
	else if (cmd != STK_CMD_TASKS || one_in(2))
		nla_put_u32(request, STK_A_FD, mostly(captures[n].fd));
	if (cmd == STK_CMD_HOOK_ADD)
		put_hooks(request);
	if (cmd == STK_CMD_COUNTER_ADD)
		put_counter(request);
	if (cmd == STK_CMD_TASKS && one_in(2))
		put_filter(request);
	put_the_rest(request, cmd);
	if (one_in(8))
		garble(request, cmd);

	reply = transact(request);
	if (!reply.error && cmd == STK_CMD_CAPTURE_NEW)
		adopt(n, reply);
	if (!reply.error && cmd == STK_CMD_OPEN)
		close(nla_get_u32(reply_attr(reply, STK_A_FILE)));
	free(reply.last);
	return reply.error ? 0 : cmd;
}

static void misuse_file(int n)
{
	static char buffer[2 * STK_MIN_READ];
	struct stk_ring_control *control = captures[n].ring;
	struct pollfd file = { captures[n].fd, POLLIN | POLLPRI, 0 };

	if (!file.fd)
		return;
	poll(&file, 1, 0);
	ioctl(file.fd, _IOWR('*', roll(4), void *), buffer);
	if (pread(file.fd, buffer,
		  mostly(sizeof(buffer)) % (sizeof(buffer) + 1), 0) < 0)
		errno = read(file.fd, buffer, sizeof(buffer));
	if (!control)
		return;
	control->tail = one_in(2) ? control->head - roll(64) * 4 : edgy();
	if (one_in(4))
		control->head = edgy();
	scribble((char *)control + roll(captures[n].size - 64), 64);
}

TEST(requests_and_rings)
{
	static const char *const names[COUNT_OF(functions)] = {
		"fx_leaf",    "fx_root",	"fx_slow",    "fx_quick",
		"fx_receive", "fx_site_absent", "fx_hardirq", "fx_fops",
	};
	long sent = 0, accepted[__STK_CMD_END] = {};
	char *idle = armed_hooks();

	for (int i = 0; i < COUNT_OF(names); i++)
		functions[i] = symbol_address(names[i]);
	/* Nothing runs this copy, so a probe in the middle of an instruction does no harm. */
	succeed(spawn("cp /usr/bin/fxcall copy"));
	program_file = MUST(open("copy", O_RDONLY));
	ASSERT_NE(MAP_FAILED,
		  mmap(NULL, 8192, PROT_READ, MAP_PRIVATE, program_file, 0));

	for (double until = deadline();
	     now() < until || !accepted[STK_CMD_START]; sent++) {
		accepted[send_something(roll(CAPTURES))]++;
		misuse_file(roll(CAPTURES));
		fx(FX_TREE, 0, 0);
		fx(FX_EVENTS, 2, 0);
		fx(FX_SITES, 1, 0);
		fx(FX_INTERRUPT, 1, 0);
	}
	for (int n = 0; n < CAPTURES; n++)
		forget(n);
	TH_LOG("%ld requests, %ld refused, %ld captures started", sent,
	       accepted[0], accepted[STK_CMD_START]);
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_STREQ(idle, armed_hooks());
	ASSERT_MATCH(stkctl("tasks --pid 1")->out, "^task:");
}

static const char *some_description(void)
{
	static const char *const types[] = {
		"u8",
		"s16",
		"u32",
		"u64",
		"int",
		"unsigned long",
		"char",
		"char[8]",
		"char[1024]",
		"char[0]",
		"char[4294967297]",
		"__rel_loc char[]",
		"__data_loc char[]",
		"struct s",
		"",
		"[",
	};
	char *text = format("ev%d", roll(20));

	for (int fields = roll(5), i = 0; i < fields; i++)
		text = format("%s%s %s f%d%s", text, i ? ";" : "", PICK(types),
			      i, one_in(10) ? format(" %d", (int)edgy()) : "");
	if (one_in(10))
		text[roll(strlen(text))] = roll(256);
	return text;
}

/* Returns whether it was accepted. */
static bool misuse_device(int fd, uint64_t *words, int count)
{
	static char payload[STK_MAX_PAYLOAD + 64];
	struct user_reg reg = app_request(some_description(),
					  &words[roll(count)]);

	switch (roll(6)) {
	case 0:
	case 1:
		reg.size = mostly(reg.size);
		reg.enable_bit = mostly(roll(32));
		reg.enable_size = mostly(4 << roll(2));
		reg.flags = mostly(roll(4));
		/* The module writes to a good address, so only these are bad. */
		if (one_in(20))
			reg.enable_addr = one_in(2) ? roll(4096) :
						      ~(uint64_t)roll(4096);
		reg.name_args = mostly(reg.name_args);
		return app_try(fd, reg) >= 0;
	case 2:
		return !app_unregister(fd, &words[roll(count)], roll(32));
	case 3:
		return !app_delete(fd, format("ev%d", roll(20)));
	case 4:
		scribble(payload, 64);
		return !ioctl(fd, _IOWR('*', 1 + roll(4), void *),
			      one_in(2) ? payload : NULL);
	default:
		for (int i = 0; i < 16; i++)
			((uint32_t *)payload)[i] =
				mostly(DYN_LOC(roll(40), roll(8)));
		return app_write(fd, mostly(roll(8)), payload,
				 roll(one_in(2) ? 128 : sizeof(payload))) >= 0;
	}
}

TEST(ioctls_and_writes)
{
	static uint64_t words[4];
	long calls = 0, accepted = 0;
	struct run *run;
	int fd;

	NEED(APP_EVENTS);
	run = capture("trace --stack 'e:*'");
	fd = app_open();
	for (double until = deadline(); now() < until || !accepted; calls++) {
		accepted += misuse_device(fd, words, COUNT_OF(words));
		if (one_in(100)) {
			close(fd);
			fd = app_open();
			succeed(spawn("true"));
		}
	}
	stop_lossy(run);
	TH_LOG("%ld calls, %ld accepted, %ld events", calls, accepted,
	       run->events);

	close(fd);
	fd = app_open();
	for (int bit = 0; bit < 64 * COUNT_OF(words); bit++)
		app_unregister(fd, &words[bit / 64], bit % 64);
	for (int i = 0; i < 20; i++)
		app_delete(fd, format("ev%d", i));
	close(fd);
	WAIT_UNTIL(!module_references("stk"));
}

TEST_HARNESS_MAIN
