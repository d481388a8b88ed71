// SPDX-License-Identifier: GPL-2.0
/* /dev/stk_events behaves as the kernel's user_events does. Captures go around stkctl. */
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/app.h"
#include "lib/guest.h"

#define NEED_FORKS()                                           \
	SKIP_UNLESS(!feature_of(STK_FEATURE_APP_EVENTS).needs, \
		    "this kernel has no hook on forks")

static uint32_t word, other, words[STK_MAX_ENABLE_BITS + 1];

/* The id of the oldest event on offer, or 0. @prefix may be NULL. */
static uint32_t offer_of(int capture, const char *prefix)
{
	struct nl_msg *request = fd_request(STK_CMD_APP_EVENTS, capture);
	struct reply reply;
	struct nlattr *id;

	if (prefix)
		nla_put_string(request, STK_A_PREFIX, prefix);
	reply = transact(request);
	if (reply.error)
		die("STK_CMD_APP_EVENTS: %s", strerror(reply.error));
	id = nlmsg_find_attr(reply.last, 4, STK_A_APP_EVENT);
	return id ? nla_get_u32(id) : 0;
}

static int answer(int capture, uint32_t id, bool decline)
{
	struct nl_msg *request = fd_request(STK_CMD_APP_ADD, capture);

	nla_put_u32(request, STK_A_APP_EVENT, id);
	if (decline)
		nla_put_flag(request, STK_A_DECLINE);
	return transact(request).error;
}

/* A capture that has not started, and has taken *@count events. */
static int subscribe(const char *prefix, int *count)
{
	int capture = open_capture(capture_request(STK_SINK_RING, 64 << 10));

	*count = 0;
	for (uint32_t id = offer_of(capture, prefix); id;
	     id = offer_of(capture, NULL))
		*count += !answer(capture, id, false);
	return capture;
}

static int registered(const char *prefix)
{
	int count;

	close(subscribe(prefix, &count));
	return count;
}

static int trace(const char *prefix)
{
	int count, capture = subscribe(prefix, &count);

	if (transact(fd_request(STK_CMD_START, capture)).error)
		die("the capture does not start");
	return capture;
}

static int status_of(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, 0));
	return status;
}

static int try_flags(int fd, const char *description, void *at, int flags)
{
	struct user_reg reg = app_request(description, at);

	reg.flags = flags;
	return app_try(fd, reg);
}

TEST(the_bit_is_on_while_any_started_capture_wants_it)
{
	struct user_reg reg = app_request("ev u32 n", &word);
	int fd = app_open(), first, second, idle, count;

	word = ~0U;
	reg.enable_bit = 31;
	ASSERT_EQ(0, app_try(fd, reg));
	ASSERT_EQ(1, app_register(fd, "unwanted", &other));
	idle = subscribe("ev", &count);
	ASSERT_EQ(1, count);
	ASSERT_EQ(0x7fffffff, app_word(word));

	first = trace("ev");
	second = trace("ev");
	ASSERT_EQ(~0U, app_word(word));
	ASSERT_EQ(0, app_word(other));
	ASSERT_EQ(4, app_write(fd, 0, "1234", 4));
	ASSERT_EQ(1, events_of(first));
	close(first);
	ASSERT_EQ(~0U, app_word(word));
	ASSERT_EQ(8, write(fd, (int[]){ 0, 7 }, 8));
	ASSERT_EQ(0, transact(fd_request(STK_CMD_STOP, second)).error);
	ASSERT_EQ(0x7fffffff, app_word(word));
	ASSERT_EQ(2, events_of(second));
	ASSERT_EQ(0, events_of(idle));
}

TEST(sizes_of_words)
{
	static uint64_t wide __attribute__((aligned(8)));
	struct user_reg reg = app_request("ev", &wide);
	int fd = app_open();

	reg.enable_size = 8;
	reg.enable_bit = 63;
	if (sizeof(long) == 4) {
		ASSERT_EQ(-EINVAL, app_try(fd, reg));
		return;
	}
	ASSERT_EQ(0, app_try(fd, reg));
	reg.enable_bit = 1;
	ASSERT_EQ(0, app_try(fd, reg));
	ASSERT_EQ(0, app_register(fd, "ev", &words[1]));
	trace("ev");
	ASSERT_EQ(1ULL << 63 | 2, app_word(wide));
	ASSERT_TRUE(!words[0] && app_word(words[1]) == 1 && !words[2]);
}

TEST(unregister_clears_the_bit_for_good)
{
	int fd = app_open(), capture;

	ASSERT_EQ(-ENOENT, app_unregister(fd, &word, 0));
	app_register(fd, "ev", &word);
	capture = trace("ev");
	ASSERT_EQ(-ENOENT, app_unregister(fd, &word, 1));
	ASSERT_EQ(0, app_unregister(app_open(), &word, 0));
	ASSERT_EQ(0, app_word(word));
	ASSERT_EQ(0, app_write(fd, 0, NULL, 0));
	word = 1;
	close(capture);
	ASSERT_EQ(1, app_word(word));
}

TEST(an_event_lives_by_its_files_bits_and_captures)
{
	int fd = app_open(), control = app_open(), capture;

	ASSERT_EQ(-ENOENT, app_delete(control, "ev"));
	app_register(fd, "ev u32 a", &word);
	close(fd);
	ASSERT_EQ(-EBUSY, app_delete(control, "ev"));
	capture = trace("ev");
	ASSERT_EQ(1, app_word(word));
	ASSERT_EQ(0, app_unregister(control, &word, 0));
	ASSERT_EQ(-EBUSY, app_delete(control, "ev"));
	close(capture);
	ASSERT_EQ(-ENOENT, app_delete(control, "ev"));

	fd = app_open();
	ASSERT_EQ(0, try_flags(fd, "ev u8 b", &word, USER_EVENT_REG_PERSIST));
	ASSERT_EQ(0, app_unregister(fd, &word, 0));
	ASSERT_EQ(-EBUSY, app_delete(control, "ev"));
	close(fd);
	ASSERT_EQ(1, registered("ev"));
	ASSERT_EQ(0, app_delete(control, "ev"));
	ASSERT_EQ(0, registered("ev"));
}

TEST(one_name_has_one_format_unless_it_asks_for_many)
{
	const int multi = USER_EVENT_REG_MULTI_FORMAT;
	int fd = app_open();

	ASSERT_EQ(0, app_register(fd, "ev u32 a; struct s b 4", &words[0]));
	ASSERT_EQ(0, app_register(fd, "ev  u32 a;struct s b 4;", &words[1]));
	ASSERT_EQ(-EADDRINUSE, try_flags(fd, "ev u32 a", &word, 0));
	ASSERT_EQ(-EADDRINUSE,
		  try_flags(fd, "ev u32 a; struct s b 8", &word, 0));
	ASSERT_EQ(-EADDRINUSE, try_flags(fd, "new", &words[0], 0));
	ASSERT_EQ(1, try_flags(fd, "ev u32 a", &words[2], multi));
	ASSERT_EQ(2, try_flags(fd, "ev u64 a", &words[3], multi));
	ASSERT_EQ(1, try_flags(fd, "ev u32 a", &words[4], multi));
	ASSERT_EQ(2, registered("ev."));
	ASSERT_EQ(3, registered(""));
}

TEST(descriptions)
{
	static const char *const good[] = {
		"",
		";",
		"s8 a; u8 b; s16 c; u16 d; s32 e; u32 f; s64 g; u64 h",
		"char a; short b; int c; unsigned char d; unsigned short e",
		"unsigned int a; char[1024] b; unsigned char[0x10] c",
		"__data_loc char[] a; __rel_loc unsigned char[] b; __rel_loc u8[] c",
		"struct thing a 8184",
	};
	static const char *const bad[] = {
		"u32",
		"long a",
		"unsigned long a",
		"unsigned ",
		"u32 a 4",
		"u32  a",
		"u32[2] a",
		"char[] a",
		"char[0] a",
		"char[1025] a",
		"char[4 a",
		"char[-1] a",
		"struct s a",
		"struct s a 0",
		"struct s a x",
		"struct s a 4 4",
		"struct s a 8185",
		"struct s a 4294967295",
		"struct ",
		"__rel_loc char[]",
		"__data_loc char[] a 4",
	};
	int fd = app_open();

	for (int i = 0; i < COUNT_OF(good); i++)
		app_register(fd, format("good%d %s", i, good[i]), &words[i]);
	for (int i = 0; i < COUNT_OF(bad); i++)
		ASSERT_THAT(try_flags(fd, format("bad %s", bad[i]), &word, 0) ==
				    -EINVAL,
			    "took '%s'", bad[i]);
	ASSERT_EQ(-EINVAL, try_flags(fd, "", &word, 0));
	ASSERT_EQ(-EINVAL, try_flags(fd, "bad:flag u8 a", &word, 0));
	ASSERT_EQ(-EINVAL, try_flags(fd, format("%0512d", 0), &word, 0));
	app_register(fd, format("%0511d", 0), &word);
	ASSERT_EQ(COUNT_OF(good) + 1, registered(""));
}

#define REFUSED(error, change)                                  \
	do {                                                    \
		struct user_reg reg = app_request("ev", &word); \
		reg.change;                                     \
		ASSERT_EQ(-(error), app_try(fd, reg));          \
	} while (0)

TEST(bad_requests)
{
	void *fixed = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
	struct {
		struct user_reg reg;
		uint32_t newer;
	} longer = { app_request("ev", &word), 1 };
	struct user_unreg unreg = { sizeof(unreg), .__reserved2 = 1 };
	int fd = app_open();

	REFUSED(EINVAL, size -= 1);
	REFUSED(E2BIG, size = 1 << 20);
	REFUSED(EINVAL, flags = 4);
	REFUSED(EINVAL, enable_size = 0);
	REFUSED(EINVAL, enable_size = 2);
	REFUSED(EINVAL, enable_bit = 32);
	REFUSED(EINVAL, enable_addr += 2);
	REFUSED(EFAULT, enable_addr = -4096UL);
	REFUSED(ENOMEM, enable_addr = 0);
	REFUSED(ENOMEM, enable_addr = (uintptr_t)fixed);
	REFUSED(EFAULT, name_args = 8);
	ASSERT_TRUE(ioctl(fd, DIAG_IOCSREG, NULL) && errno == EFAULT);
	ASSERT_TRUE(ioctl(fd, DIAG_IOCSUNREG, NULL) && errno == EFAULT);
	ASSERT_TRUE(ioctl(fd, DIAG_IOCSUNREG, &unreg) && errno == EINVAL);
	ASSERT_TRUE(ioctl(fd, _IO(DIAG_IOC_MAGIC, 3)) && errno == ENOTTY);
	ASSERT_EQ(-EFAULT, app_delete(fd, NULL));

	longer.reg.size = sizeof(longer);
	ASSERT_TRUE(ioctl(fd, DIAG_IOCSREG, &longer) && errno == E2BIG);
	longer.newer = 0;
	ASSERT_EQ(0, ioctl(fd, DIAG_IOCSREG, &longer));
}

TEST(writes_are_checked)
{
	static char large[STK_MAX_PAYLOAD + 1];
	struct {
		uint32_t relative, absolute;
		char text[4];
	} data = { DYN_LOC(4, 4), DYN_LOC(16, 4), "abc" };
	int fd = app_open(), capture;

	app_register(fd, "ev __rel_loc char[] a; __data_loc u8[] b", &word);
	ASSERT_EQ(-EBADF, app_write(fd, 0, &data, sizeof(data)));
	capture = trace("ev");
	ASSERT_EQ(12, app_write(fd, 0, &data, sizeof(data)));
	ASSERT_EQ(STK_MAX_PAYLOAD, app_write(fd, 0, large, STK_MAX_PAYLOAD));
	ASSERT_EQ(-EMSGSIZE, app_write(fd, 0, large, sizeof(large)));
	ASSERT_EQ(-ENOENT, app_write(fd, 1, &data, sizeof(data)));
	ASSERT_EQ(-ENOENT, app_write(app_open(), 0, &data, sizeof(data)));
	ASSERT_EQ(-EINVAL, app_write(fd, -1, &data, sizeof(data)));
	ASSERT_EQ(-EINVAL, app_write(fd, 0, &data, 7));
	ASSERT_EQ(-EFAULT, app_write(fd, 0, NULL, sizeof(data)));
	ASSERT_EQ(-EFAULT, app_write(fd, 0, &data, sizeof(data) - 1));
	ASSERT_TRUE(write(fd, &data, 3) < 0 && errno == EFAULT);
	data.absolute = DYN_LOC(17, 4);
	ASSERT_EQ(-EFAULT, app_write(fd, 0, &data, sizeof(data)));
	data.absolute = DYN_LOC(16, 4);
	data.text[3] = 'd';
	ASSERT_EQ(-EFAULT, app_write(fd, 0, &data, sizeof(data)));
	ASSERT_EQ(2, events_of(capture));
}

/* The page is shared with the parent, whose own bit has gone. */
TEST(a_child_has_its_own_bit)
{
	int fd = app_open(), capture;
	pid_t child;

	NEED_FORKS();
	app_register(fd, "ev", &word);
	child = MUST(fork());
	if (!child) {
		WAIT_UNTIL(app_word(word));
		raise(SIGSTOP);
		if (app_write(fd, 0, NULL, 0))
			_exit(1);
		raise(SIGSTOP);
		_exit(app_word(word) ? 1 : app_unregister(fd, &word, 0));
	}
	ASSERT_EQ(0, app_unregister(fd, &word, 0));
	capture = trace("ev");
	MUST(waitpid(child, NULL, WUNTRACED));
	ASSERT_EQ(0, app_word(word));
	kill(child, SIGCONT);
	MUST(waitpid(child, NULL, WUNTRACED));
	ASSERT_EQ(1, events_of(capture));
	close(capture);
	kill(child, SIGCONT);
	ASSERT_EQ(0, status_of(child));
}

TEST(many_children_are_followed)
{
	pid_t children[100];

	NEED_FORKS();
	app_register(app_open(), "ev", &word);
	for (int i = 0; i < COUNT_OF(children); i++) {
		children[i] = MUST(fork());
		if (children[i])
			continue;
		raise(SIGSTOP);
		WAIT_UNTIL(app_word(word));
		_exit(0);
	}
	for (int i = 0; i < COUNT_OF(children); i++)
		MUST(waitpid(children[i], NULL, WUNTRACED));
	trace("ev");
	for (int i = 0; i < COUNT_OF(children); i++) {
		kill(children[i], SIGCONT);
		ASSERT_EQ(0, status_of(children[i]));
	}
}

/* The word is in shared memory, where the test would see a late write. */
TEST(exec_and_exit_end_a_registration)
{
	uint32_t *shared = mmap(NULL, 8, PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int fd = app_open();
	pid_t children[2];

	app_register(fd, "kept", &word);
	for (int i = 0; i < 2; i++) {
		children[i] = MUST(fork());
		if (children[i])
			continue;
		fd = app_open();
		app_register(fd, "kept", &shared[i]);
		app_register(fd, "own", &other);
		close(fd);
		if (i)
			execl("/bin/sh", "sh", "-c", "kill -STOP $$", NULL);
		_exit(0);
	}
	ASSERT_EQ(0, status_of(children[0]));
	MUST(waitpid(children[1], NULL, WUNTRACED));
	ASSERT_EQ(-ENOENT, app_delete(fd, "own"));
	trace("kept");
	ASSERT_EQ(1, app_word(word));
	ASSERT_EQ(0, app_word(shared[0]) | app_word(shared[1]));
	kill(children[1], SIGKILL);
	status_of(children[1]);
}

/* The module looks at each new child, and must not keep one alive that has no bit to change. */
TEST(an_event_ends_with_the_exit_of_a_new_child)
{
	int fd = app_open();

	NEED_FORKS();
	app_register(fd, "changed", &other);
	close(trace("changed"));
	ASSERT_EQ(0, app_unregister(fd, &other, 0));
	app_register(fd, "kept", &word);
	for (int i = 0; i < 300; i++) {
		pid_t child = MUST(fork());

		if (!child) {
			app_register(app_open(), "own", &other);
			_exit(0);
		}
		status_of(child);
		ASSERT_THAT(app_delete(fd, "own") == -ENOENT, "in round %d", i);
	}
}

TEST(a_word_that_is_not_in_memory_or_has_gone)
{
	int file = MUST(open("/tmp", O_TMPFILE | O_RDWR, 0600)),
	    fd = app_open();
	uint32_t *paged, *gone;

	MUST(ftruncate(file, 4));
	paged = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	gone = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	app_register(fd, "ev", gone);
	app_register(fd, "ev", paged);
	MUST(madvise(paged, 4, MADV_DONTNEED));
	MUST(mprotect(gone, 4, PROT_NONE));
	trace("ev");
	ASSERT_EQ(1, app_word(*paged));
	MUST(read(file, &word, 4));
	ASSERT_EQ(0, word);
	MUST(munmap(gone, 4));
	ASSERT_EQ(-EFAULT, app_unregister(fd, gone, 0));
	ASSERT_EQ(-ENOENT, app_unregister(fd, gone, 0));
}

TEST(a_new_event_is_offered_and_its_program_held)
{
	struct pollfd capture = { .fd = trace("ev"), .events = POLLPRI };
	pid_t child;

	ASSERT_EQ(0, poll(&capture, 1, 0));
	child = MUST(fork());
	if (!child) {
		int fd = app_open();

		app_register(fd, "ev_declined", &other);
		_exit(app_write(fd, app_register(fd, "ev_taken", &word), "",
				0));
	}
	for (int i = 0; i < 2; i++) {
		uint32_t id;

		ASSERT_EQ(1, poll(&capture, 1, PATIENCE * 1000));
		id = offer_of(capture.fd, NULL);
		ASSERT_EQ(ENOENT, answer(capture.fd, id + 1, false));
		ASSERT_EQ(0, answer(capture.fd, id, !i));
	}
	ASSERT_EQ(0, status_of(child));
	ASSERT_EQ(1, events_of(capture.fd));
	ASSERT_EQ(1, registered("ev"));
}

TEST(limits_of_a_file_a_process_and_a_user)
{
	int fd = app_open(), second = app_open();

	MUST(seteuid(NOBODY));
	for (int i = 0; i < STK_MAX_USER_EVENTS; i++)
		app_register(fd, format("%d", i), &words[i]);
	ASSERT_EQ(-EMFILE, try_flags(fd, "0", &word, 0));
	ASSERT_EQ(0, app_unregister(fd, &words[0], 0));
	ASSERT_EQ(-EMFILE, try_flags(second, "more", &word, 0));
	MUST(seteuid(0));
	ASSERT_EQ(-EMFILE, try_flags(fd, "more", &word, 0));
	ASSERT_EQ(0, try_flags(second, "more", &word, 0));
}

TEST(a_user_needs_the_file_opened_and_gets_no_more)
{
	struct nl_msg *mark = new_request(STK_CMD_MARK, 0);
	int fd = app_open(), capture, write_error, index;
	struct stat st;

	ASSERT_EQ(0, try_flags(fd, "kept", &other, USER_EVENT_REG_PERSIST));
	app_unregister(fd, &other, 0);
	close(fd);
	MUST(stat(STK_EVENTS_PATH, &st));
	ASSERT_EQ(S_IFCHR | 0600, st.st_mode);

	/* A node of its own leaves the real one as it is. */
	MUST(mknod("/dev/for_group", S_IFCHR, st.st_rdev));
	MUST(chown("/dev/for_group", 0, NOBODY));
	MUST(chmod("/dev/for_group", 0660));
	MUST(setegid(NOBODY));
	MUST(seteuid(NOBODY));
	ASSERT_TRUE(eaccess(STK_EVENTS_PATH, W_OK) && errno == EACCES);
	fd = MUST(open("/dev/for_group", O_RDWR));
	index = app_register(fd, "ev", &word);
	ASSERT_EQ(-EPERM, try_flags(fd, "new", &other, USER_EVENT_REG_PERSIST));
	ASSERT_EQ(-EPERM, app_delete(fd, "kept"));
	ASSERT_TRUE(read(fd, &other, 4) < 0 && errno == EINVAL);
	nla_put_string(mark, STK_A_TEXT, "no");
	ASSERT_EQ(EPERM, transact(mark).error);

	MUST(seteuid(0));
	MUST(unlink("/dev/for_group"));
	ASSERT_EQ(0, app_delete(fd, "kept"));
	ASSERT_EQ(EBADF, transact(fd_request(STK_CMD_TOTALS, fd)).error);
	capture = trace("ev");
	MUST(seteuid(NOBODY));
	write_error = app_write(fd, index, NULL, 0);
	MUST(seteuid(0));
	ASSERT_EQ(0, write_error);
	ASSERT_EQ(1, events_of(capture));
}

TEST(a_bit_holds_the_module_until_its_program_has_gone)
{
	char *idle;
	pid_t child;

	unload_module("stk");
	load_module("stk");
	idle = armed_hooks();
	child = MUST(fork());
	if (!child) {
		int fd = app_open();

		try_flags(fd, "kept", &word, USER_EVENT_REG_PERSIST);
		close(fd);
		raise(SIGSTOP);
		_exit(0);
	}
	MUST(waitpid(child, NULL, WUNTRACED));
	ASSERT_EQ(1, module_references("stk"));
	kill(child, SIGKILL);
	status_of(child);
	WAIT_UNTIL(!module_references("stk") && !strcmp(idle, armed_hooks()));
	ASSERT_EQ(1, registered("kept"));
	unload_module("stk");
	ASSERT_FALSE(exists(STK_EVENTS_PATH));
	load_module("stk");
	ASSERT_EQ(0, registered("kept"));
}

TEST_HARNESS_MAIN
