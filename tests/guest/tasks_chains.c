// SPDX-License-Identifier: GPL-2.0
/* tasks --chains finds the holders of locks in a hang that is already under way. */
#include <sys/wait.h>

#include "lib/guest.h"

#define ADDRESS "[0-9a-f]{8,16}( \\(fx_[^)]*\\))?"

#define NEED_PLAIN_MUTEXES()     \
	SKIP_UNLESS(             \
		!is_real_time(), \
		"an rt_mutex does not survive a deadlock, or the exit of its owner")

#define NEED_OWNERS()                                      \
	SKIP_UNLESS(!feature_of(STK_FEATURE_CHAINS).needs, \
		    "not all of this kernel's locks keep their owner")

/* On 32-bit ARM, /proc has no stack of another task. */
static bool is_in(pid_t tid, const char *function)
{
	return matches(stkctl("tasks --state S,D --tid %d", tid)->out,
		       function);
}

/* A process, so that it can be killed out of a deadlock. */
static pid_t locker(const char *name, enum fx_lock first, enum fx_lock second)
{
	pid_t pid;

	fx(FX_WAITERS, 0, 0);
	pid = MUST(fork());
	if (!pid) {
		set_comm(name);
		fx(FX_LOCK, FX_LOCKS(first, second), 0);
		_exit(0);
	}
	WAIT_UNTIL(is_in(pid, "fx_take_|fx_wait_inner"));
	return pid;
}

static void end(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static void open_gate_to(pid_t one, pid_t other)
{
	fx(FX_SET_GATE, true, 0);
	WAIT_UNTIL(is_in(one, "fx_take_") && is_in(other, "fx_take_"));
}

TEST(a_deadlock_of_two_comes_first)
{
	pid_t left, right, behind;
	struct fx_thread *holder;
	struct run *run;
	char *json;

	NEED(CHAINS);
	NEED_OWNERS();
	NEED_PLAIN_MUTEXES();
	left = locker("left", FX_MUTEX_A, FX_MUTEX_B);
	right = locker("right", FX_MUTEX_B, FX_MUTEX_A);
	open_gate_to(left, right);
	behind = locker("behind", FX_NO_LOCK, FX_MUTEX_A);
	/* A longer chain that is no deadlock. */
	fx(FX_SET_GATE, false, 0);
	holder = fx_lock(FX_WRITE, FX_NO_LOCK);
	for (int i = 0; i < 5; i++)
		fx_lock(FX_NO_LOCK, i % 2 ? FX_READ : FX_WRITE);

	run = stkctl("tasks --chains");
	stkctl("tasks --chains -o hang.stk");
	json = stkctl("tasks --chains --json --pid %d", behind)->out;
	end(left);
	end(right);
	end(behind);
	fx_release(holder, 1);

	ASSERT_TRUE(starts_with(
		run->out, "Deadlock of 2 tasks, with 1 more behind it:\n"));
	ASSERT_MATCH(run->out,
		     format("^ left \\[%d\\] waits for mutex " ADDRESS
			    ", held by right \\[%d\\]\n"
			    " right \\[%d\\] waits for mutex " ADDRESS
			    ", held by left \\[%d\\]\n"
			    " behind \\[%d\\] waits for mutex " ADDRESS
			    ", held by left ",
			    left, right, right, left, behind));
	ASSERT_MATCH(run->out,
		     format("^5 tasks wait for tasks_chains \\[%d\\]:$",
			    holder->tid));
	ASSERT_EQ(2, count_of(run->out, "waits for rwsem:R "));
	ASSERT_EQ(3, count_of(run->out, "waits for rwsem:W "));
	/* That holder is idle, and those of the deadlock are not. */
	ASSERT_EQ(5, count_of(run->out, ", or by an exited task"));
	ASSERT_MATCH(
		run->out,
		format("pid:%d .*\nBlocked for .*\nCall Trace:\n( .*\n)* fx_wait_inner",
		       holder->tid));
	ASSERT_TRUE(starts_with(stkctl("report hang.stk")->out,
				"Deadlock of 2 tasks"));

	ASSERT_EQ(1, check_json_lines(json));
	ASSERT_MATCH(json, "\"deadlock\":true");
	ASSERT_EQ(2, count_of(json, "\"in_cycle\":true"));
	ASSERT_EQ(2,
		  count_of(json,
			   format("\"holder\":{\"comm\":\"left\",\"pid\":%d,",
				  left)));
}

TEST(a_mutex_and_an_rwsem)
{
	pid_t left, right;
	char *out;

	NEED(CHAINS);
	NEED_OWNERS();
	NEED_PLAIN_MUTEXES();
	left = locker("left", FX_WRITE, FX_MUTEX_A);
	right = locker("right", FX_MUTEX_A, FX_WRITE);
	open_gate_to(left, right);
	out = succeed(spawn("exec stkctl-thin tasks --chains"))->out;
	end(left);
	end(right);
	ASSERT_MATCH(
		out,
		"^Deadlock of 2 tasks:\n left .* mutex .*held by right .*\n right .* rwsem:W .*held by left ");
}

TEST(a_task_that_waits_for_itself)
{
	pid_t self;
	char *out;

	NEED(CHAINS);
	NEED_OWNERS();
	NEED_PLAIN_MUTEXES();
	self = locker("self", FX_MUTEX_A, FX_MUTEX_A);
	open_gate_to(self, self);
	out = stkctl("tasks --chains")->out;
	end(self);
	ASSERT_MATCH(out,
		     "^Deadlock of 1 task .on itself.*\n self .*held by self ");
}

TEST(a_chain_of_two_locks_with_many_waiters)
{
	struct fx_thread *head, *middle, *tail;
	char *out;

	NEED(CHAINS);
	NEED_OWNERS();
	middle = fx_lock(FX_MUTEX_B, FX_MUTEX_A);
	fx_swap_gate();
	head = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	fx_swap_gate();
	open_gate_to(middle->tid, middle->tid);
	tail = fx_start(100, FX_LOCK, FX_LOCKS(FX_NO_LOCK, FX_MUTEX_B));
	WAIT_UNTIL(count_of(stkctl("tasks --state D")->out, "fx_take_mutex") ==
		   101);

	out = stkctl("tasks --chains")->out;
	fx_swap_gate();
	fx_release(head, 1);
	fx_join(tail, 100);
	ASSERT_MATCH(
		out,
		format("^101 tasks wait for tasks_chains \\[%d\\]:\n tasks_chains \\[%d\\] waits",
		       head->tid, middle->tid));
	ASSERT_EQ(100, count_of(out, format("held by tasks_chains [%d]\n",
					    middle->tid)));
	ASSERT_EQ(3, count_of(out, "Call Trace:"));
	ASSERT_NO_MATCH(out, "Deadlock|unknown");
}

TEST(readers_and_writers_behind_a_writer)
{
	struct fx_thread *holder, *waiters[4];
	char *out;

	NEED(CHAINS);
	NEED_OWNERS();
	holder = fx_lock(FX_WRITE, FX_NO_LOCK);
	for (int i = 0; i < COUNT_OF(waiters); i++)
		waiters[i] = fx_lock(FX_NO_LOCK, i % 2 ? FX_READ : FX_WRITE);
	out = stkctl("tasks --chains")->out;
	fx_release(holder, 1);
	for (int i = 0; i < COUNT_OF(waiters); i++)
		fx_join(waiters[i], 1);
	SKIP_UNLESS(symbol_address("rwsem_spin_on_owner") ||
			    !matches(read_file("/proc/version"),
				     "version [34]\\.|version 5\\.[012]\\."),
		    "before Linux 5.3, an rwsem may not record its writer");
	for (int i = 0; i < COUNT_OF(waiters); i++)
		ASSERT_MATCH(
			out,
			format("^ tasks_chains \\[%d\\] waits for rwsem:%c " ADDRESS
			       ", held by tasks_chains \\[%d\\]",
			       waiters[i]->tid, i % 2 ? 'R' : 'W',
			       holder->tid));
}

/* The lock names the reader that came last, which has let go. */
TEST(readers_are_not_guessed)
{
	struct fx_thread *reader, *writer;
	char *out;

	NEED(CHAINS);
	NEED_OWNERS();
	reader = fx_lock(FX_READ, FX_NO_LOCK);
	fx(FX_LOCK, FX_LOCKS(FX_NO_LOCK, FX_READ), 0);
	writer = fx_lock(FX_NO_LOCK, FX_WRITE);
	out = stkctl("tasks --chains")->out;
	fx_release(reader, 1);
	fx_join(writer, 1);
	ASSERT_MATCH(
		out,
		"^1 task waits for a lock whose holder is unknown:\n.* rwsem:W " ADDRESS
		", held by unknown \\((1 reader|readers)\\)$");
}

/* New tasks soon have the address that the lock still names. */
TEST(an_owner_that_has_exited_is_unknown)
{
	pid_t owner, waiter;
	char *out;

	NEED(CHAINS);
	NEED_PLAIN_MUTEXES();
	owner = locker("owner", FX_MUTEX_LOST, FX_NO_LOCK);
	waiter = locker("waiter", FX_NO_LOCK, FX_MUTEX_LOST);
	fx(FX_SET_GATE, true, 0);
	waitpid(owner, NULL, 0);
	let_pass(300);
	fx_park(50, 'S');
	out = stkctl("tasks --chains")->out;
	fx(FX_RECOVER_MUTEX, 0, 0);
	waitpid(waiter, NULL, 0);
	ASSERT_MATCH(out, "^ waiter .* waits for mutex " ADDRESS
			  ", held by unknown$");
}

/* Only the first waiter is older than the task that now has the owner's address. */
TEST(the_heir_of_an_exited_owner_is_not_named)
{
	struct fx_thread *owner, *first, *heir, *second;
	char *out;

	NEED(CHAINS);
	NEED_PLAIN_MUTEXES();
	NEED_OWNERS();
	owner = fx_lock(FX_MUTEX_LOST, FX_NO_LOCK);
	first = fx_lock(FX_NO_LOCK, FX_MUTEX_LOST);
	fx_release(owner, 1);
	fx(FX_SET_GATE, false, 0);
	let_pass(100);
	heir = fx_lock(FX_HEIR, FX_NO_LOCK);
	second = fx_lock(FX_NO_LOCK, FX_MUTEX_LOST);
	out = stkctl("tasks --chains")->out;
	fx_release(heir, 1);
	fx_join(first, 1);
	fx_join(second, 1);
	ASSERT_EQ(2, count_of(out, " waits for mutex "));
	ASSERT_EQ(2, count_of(out, ", held by unknown\n"));
}

TEST(readers_that_are_being_woken_name_no_lock)
{
	struct fx_thread *writer, *readers[2], *waker;
	char *before, *out;

	NEED(CHAINS);
	NEED_OWNERS();
	writer = fx_lock(FX_WRITE, FX_NO_LOCK);
	for (int i = 0; i < COUNT_OF(readers); i++)
		readers[i] = fx_lock(FX_NO_LOCK, FX_READ);
	before = stkctl("tasks --chains")->out;
	fx_swap_gate();
	waker = fx_start(1, FX_LOCK, FX_LOCKS(FX_WAKING, FX_NO_LOCK));
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) ||
		   __atomic_load_n(&waker->result, __ATOMIC_RELAXED));
	out = stkctl("tasks --chains")->out;
	fx(FX_SET_GATE, true, 0);
	fx_join(waker, 1);
	fx_swap_gate();
	fx_release(writer, 1);
	for (int i = 0; i < COUNT_OF(readers); i++)
		fx_join(readers[i], 1);

	ASSERT_MATCH(before, "waits for rwsem:R " ADDRESS ", held by tasks_");
	SKIP_UNLESS(waker->result != -EOPNOTSUPP,
		    "the fixture can't move this kernel's waiters");
	ASSERT_EQ(2, count_of(out,
			      "waits for rwsem:R unknown, held by unknown\n"));
}

TEST(other_sleeps_are_no_chain)
{
	NEED(CHAINS);
	ASSERT_STREQ("No task waits for a mutex or an rwsem.\n",
		     stkctl("tasks --chains --pid %d", getpid())->out);
	fx_park(3, 'D');
	ASSERT_MATCH(
		stkctl("tasks --chains --pid %d", getpid())->out,
		"^In state D, with no holder to follow:\n( [^\n]* waits for something in fx_wait_inner[^\n]*\n){3}");
}

static _Atomic bool busy = true;

static void *contend(void *unused)
{
	for (int i = 0; busy; i++)
		fx(FX_LOCK,
		   i % 2 ? FX_LOCKS(FX_MUTEX_A, FX_WRITE) :
			   FX_LOCKS(FX_WRITE, FX_MUTEX_B),
		   0);
	return NULL;
}

TEST(locks_that_change_hands_are_no_deadlock)
{
	pthread_t threads[6];
	char *out;

	NEED(CHAINS);
	fx(FX_SET_GATE, true, 0);
	for (int i = 0; i < COUNT_OF(threads); i++)
		pthread_create(&threads[i], NULL, contend, NULL);
	out = succeed(spawn("for i in 1 2 3 4 5 6; do stkctl tasks --chains || exit; done"))
		      ->out;
	busy = false;
	for (int i = 0; i < COUNT_OF(threads); i++)
		pthread_join(threads[i], NULL);
	ASSERT_NO_MATCH(out, "Deadlock");
}

TEST_HARNESS_MAIN
