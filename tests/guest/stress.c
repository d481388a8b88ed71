// SPDX-License-Identifier: GPL-2.0
/*
 * Random mixes of every command under load, while CPUs, modules and memory come and go.
 * $SEED repeats the choices, though not their timing; $DURATION is in seconds.
 */
/* guest-programs: native */
#define NO_SHORTCUTS
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#include "lib/dice.h"
#include "lib/guest.h"
#include "lib/native.h"
#include "lib/starve.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 0 /* the guest has one */

#define SLOTS 3
#define ROUND_SECONDS 30
#define USUAL_SECONDS 15

/* Two modules that come and go, and a function of theirs that their init calls too. */
#define RELOADED "':mod:stk_reload_*'"
#define WORK "reload_work" RELOADED

enum {
	CAPTURES =
		1, /* takes --buffer and the filters, and runs until it is told to stop */
	RECORDS = 2, /* takes -o */
	ALL = CAPTURES | RECORDS,
	SLOW = 4, /* hooks everything, so it is picked less often */
	MARKS = 8, /* adds an event to every trace */
};

/* $TARGET is a process with threads that has no debug info. */
static const struct command {
	const char *words;
	int traits;
} commands[] = {
	{ "stackcount 'fx_*:mod:stk_fixture' ip_rcv", ALL },
	{ "stackcount -i 0.2 -P r:fx_root r:schedule r:vfs_read", ALL },
	{ "stackcount -K _raw_spin_lock kfree ktime_get", ALL },
	/* For a kernel that inlines its spinlocks. */
	{ "stackcount -K kfree ktime_get", ALL },
	{ "stackcount fx_site_absent '*:mod:stk_plug_a'", ALL },
	{ "stackcount --filter '$arg1:s32 > 0' fx_receive", ALL },
	{ "stackcount --filter 'next_pid > 0' t:sched:sched_switch", ALL },
	{ "stackcount " NATIVE "known:known_leaf r:" NATIVE "known:known_inner",
	  ALL },
	{ "funcgraph --retval --stack " FX_ONLY " 'fx_*:mod:stk_fixture'",
	  ALL },
	{ "funcgraph -C --include 'sched*' --include '*nanosleep' '*sys_*nanosleep*'",
	  ALL },
	{ "funcgraph -m1 --slower-than 1ms do_exit", ALL },
	{ "funcgraph --summary ip_rcv", ALL | SLOW },
	{ "funcgraph -m3 --narrow vfs_read", ALL | SLOW },
	{ "funcgraph --why --args --step reload_work" RELOADED
	  " --include 'reload_*' " WORK,
	  ALL },
	{ "funcgraph --step fx_root --arg '$arg1' --filter '$duration > 1us' " FX_ONLY
	  " fx_root",
	  ALL },
	{ "trace --arg '$arg3:string' --arg '$duration' r:fx_receive", ALL },
	{ "stackcount -K mem:reload_item:rw:mod:stk_reload_1", ALL },
	{ "stalls --longer-than 1ms -D 2", RECORDS },
	{ "trace --black-box --stack fx_receive fx_leaf", ALL },
	{ "profile -F 999", ALL },
	{ "profile -e sw:page-faults --each", ALL },
	{ "profile --mode off-cpu --waker", ALL },
	{ "profile --mode wall -t", ALL },
	{ "profile --mode memory -- " NATIVE "known call 100000", RECORDS },
	{ "top -i 0.3", CAPTURES },
	{ "stat -i 0.2 -e 't:sched:*,fx_leaf,sw:page-faults'", ALL },
	{ "stat -e 'fx_digit*' -- sh -c 'fxcall 1 1; ls /'", RECORDS },
	{ "trace --arg '$arg3:string' --arg '+8($arg2):u32' --stack fx_receive",
	  ALL },
	{ "trace '*:mod:stk_plug_*' 't:*:fx_item' t:kmem:kfree", ALL },
	{ "trace --stack-if 'age == 20' 'e:*'", ALL },
	{ "trace --arg common_pid 't:syscalls:*'", ALL },
	{ "stackcount 't:syscalls:*_read' t:syscalls:sys_enter_openat", ALL },
	{ "sched latency", ALL },
	{ "sched script --stack", ALL },
	{ "sched map", CAPTURES },
	{ "lock -l --stack", ALL },
	{ "kmem --alloc", ALL },
	{ "kmem --folded", CAPTURES },
	{ "watch --when 'sys > 1' --every 20ms --cooldown 100ms --max-size 2M --dir /tmp/w$$",
	  CAPTURES },
	{ "watch --on fx_root --slower-than 1us --cooldown 100ms --max-size 2M --dir /tmp/w$$",
	  CAPTURES },
	{ "stackcount " WORK " r:reload_leaf" RELOADED, ALL },
	{ "funcgraph --retval --include 'reload_*' " WORK, ALL },
	{ "funcgraph --include 'reload_*'" RELOADED " do_init_module", ALL },
	{ "funcgraph reload_init" RELOADED, ALL | SLOW },
	{ "profile -e " WORK, ALL },
	{ "top -i 0.3 -e " WORK, CAPTURES },
	{ "stat -i 0.2 -e " WORK ",r:" WORK, ALL },
	{ "trace --arg 'item->value' --stack " WORK, ALL },
	{ "trace --arg '$retval' r:" WORK, ALL },
	{ "watch --on " WORK " --cooldown 100ms --max-size 2M --dir /tmp/w$$",
	  CAPTURES },
	{ "tasks --user --sched", RECORDS },
	{ "tasks --chains", RECORDS },
	{ "pstack --kernel $TARGET", RECORDS },
	{ "gostack $TARGET", 0 },
	{ "jstack $TARGET", 0 },
	{ "mark stress", MARKS },
	{ "list 'tcp_*'", 0 },
	{ "doctor", 0 },
	{ "profile -D 0.3 -o - | stkctl annotate - '*'", 0 },
	{ "tasks -o - | stkctl flame", 0 },
	{ "tasks -o - | stkctl report -", 0 },
};

static struct outcome {
	int started, done;
	const char *error;
} outcomes[COUNT_OF(commands)];

static struct slot {
	struct outcome *outcome;
	struct run *run;
	double end;
	bool waits_to_arm, is_starved, is_paused;
} slots[SLOTS];

static struct {
	long kills, pauses, starved, hotplugs, plugs, reloads, squeezes,
		witnessed;
} tally;

static bool can_starve, witness_traces;
static pid_t self;

static const char *some_options(int traits)
{
	static const char *const buffers[] = { "", "--buffer 4K",
					       "--buffer 16K",
					       "--buffer 256K" };
	static const char *const filters[] = {
		"", "", "", "--cpu 1", "--comm stress,known", "--pid $PPID"
	};
	static const char *const outputs[] = { "", "--json", "-o /dev/null" };
	const char *buffer = traits & CAPTURES ? PICK(buffers) : "";
	const char *filter = traits & CAPTURES ? PICK(filters) : "";

	return format("%s %s %s", buffer, filter,
		      traits & RECORDS ? PICK(outputs) : "");
}

static void start(struct slot *slot)
{
	const struct command *command;
	int name;

	do
		command = &PICK(commands);
	while ((command->traits & SLOW && !one_in(3)) ||
	       (command->traits & MARKS && witness_traces));
	name = strcspn(command->words, " ");
	*slot = (struct slot){ .outcome = &outcomes[command - commands],
			       .waits_to_arm = !one_in(4) };
	slot->run = spawn("exec stkctl %.*s %s%s >/dev/null", name,
			  command->words, some_options(command->traits),
			  command->words + name);
	slot->end = now() + roll(2000) / 1e3;
	slot->outcome->started++;
	if (can_starve && one_in(4)) {
		let_pass(roll(1500));
		fail_allocation(slot->run->pid, 1 + roll(1 << roll(11)));
		slot->is_starved = true;
		tally.starved++;
	}
}

/* To fail is fine if it says why: a kernel lacks a feature, or a module has gone. */
static void judge(struct slot *slot, int signal)
{
	struct run *run = finish(slot->run);

	slot->run = NULL;
	if (!run->status) {
		slot->outcome->done++;
	} else if (run->status == 1 && matches(run->err, "^stkctl: ")) {
		slot->outcome->error = run->err;
	} else if (run->status != 128 + signal && !slot->is_starved) {
		die("status %d from: %s\n%s", run->status, run->command,
		    run->err);
	}
}

static void end(struct slot *slot)
{
	int signal = one_in(3) ? SIGKILL : one_in(2) ? SIGINT : SIGTERM;

	if (!has_ended(slot->run)) {
		kill(slot->run->pid, signal);
		kill(slot->run->pid, SIGCONT);
		/* As it disarms. */
		if (signal != SIGKILL && one_in(6)) {
			let_pass(roll(100));
			kill(slot->run->pid, SIGKILL);
			if (finish(slot->run)->status == 128 + SIGKILL)
				signal = SIGKILL;
		}
		tally.kills += signal == SIGKILL;
	}
	judge(slot, signal);
}

static bool holds_a_capture(const struct slot *slot)
{
	return starts_with(read_file(
				   format("/proc/%d/syscall", slot->run->pid)),
			   format("%d ", SYS_ppoll));
}

static void tend(struct slot *slot)
{
	if (!slot->run) {
		start(slot);
	} else if (has_ended(slot->run)) {
		judge(slot, 0);
	} else if (slot->waits_to_arm && now() < slot->end + PATIENCE / 5) {
		if (holds_a_capture(slot)) {
			slot->waits_to_arm = false;
			slot->end = now() + roll(3000) / 1e3;
		}
	} else if (now() > slot->end) {
		end(slot);
	} else if (!slot->is_paused && one_in(30)) {
		/* Nothing drains its buffers any more. */
		kill(slot->run->pid, SIGSTOP);
		slot->is_paused = true;
		tally.pauses++;
	}
}

static void toggle_cpu(void)
{
	const char *path = format("/sys/devices/system/cpu/cpu%d/online",
				  1 + roll(get_nprocs_conf() - 1));

	/* The kernel may be short of memory for it. */
	tally.hotplugs += try_write(path, *read_file(path) == '1' ? "0" : "1");
}

static void toggle_plug(void)
{
	succeed(spawn(
		"m=stk_plug_%c; if [ -d /sys/module/$m ]; then echo 1 >/sys/module/$m/parameters/call; rmmod $m; else insmod /lib/modules/$m.ko; fi; true",
		"ab"[roll(2)]));
	tally.plugs++;
}

/* Loads a module, or unloads it. Either way, this thread calls its reload_leaf() once. */
static void toggle_reloaded(void)
{
	const char *name = format("stk_reload_%d", 1 + roll(2));

	if (try_write(format("/sys/module/%s/parameters/call", name), "1"))
		unload_module(name);
	else
		load_module(name);
	tally.plugs++;
}

/* For kernels without fault injection: a buffer that takes most of what is free. */
static void squeeze_memory(void)
{
	finish(spawn(
		"exec stkctl trace --buffer %dM --duration 0.1 -o /dev/null fx_root",
		64 << roll(4)));
	tally.squeezes++;
}

static void disturb(void)
{
	static const char *const programs[] = {
		NATIVE "known call 20",	     "orders",
		"cat /proc/self/maps",	     "ping -c1 127.0.0.1",
		"stkctl-thin tasks --pid 1",
	};

	switch (roll(12)) {
	case 0:
		toggle_cpu();
		break;
	case 1:
		toggle_plug();
		break;
	case 2:
		if (one_in(10))
			squeeze_memory();
		break;
	case 3:
	case 4:
		finish(spawn("exec timeout -s KILL 1 %s", PICK(programs)));
		break;
	case 5:
		fx(FX_WALK_PATHS, roll(300), 0);
		fx(FX_DESCEND, roll(100), 0);
		break;
	case 6:
		fx(FX_EVENTS, roll(50), 0);
		fx(FX_NMI, 1, 0);
		break;
	case 7:
		fx(FX_ALLOCATE, 50, roll(FX_IN_BULK + 1));
		fx(FX_FREE, 50, 0);
		break;
	default:
		let_pass(roll(100));
	}
}

static struct run *start_witness(void)
{
	witness_traces = one_in(2);
	return capture(
		"%s -K --buffer 4K -p %d -o /dev/null fx_caller_b reload_leaf" RELOADED,
		witness_traces ? "trace --stack" : "stackcount", self);
}

/* One capture lives through all of a round, and must account for every call. */
static void run_round(double until)
{
	struct run *witness = start_witness();
	struct fx_thread *holder = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	struct fx_thread *waiter = fx_lock(FX_NO_LOCK, FX_MUTEX_A);
	long fired = 0;

	start_load();
	for (; now() < until; fired++) {
		tend(&PICK(slots));
		disturb();
		if (one_in(4))
			toggle_reloaded();
		else
			fx(FX_CALLERS, 0, 1);
	}
	for (int i = 0; i < SLOTS; i++) {
		if (slots[i].run)
			end(&slots[i]);
	}
	stop_load();
	stop_lossy(witness);
	/* The kernel counts the misses of a kprobe before any filter. */
	if (witness->events > fired ||
	    witness->events + witness->lost < fired ||
	    (has_ftrace() && witness->events + witness->lost > fired))
		die("%ld calls, but %s", fired, witness->err);
	tally.witnessed += fired;

	if (one_in(2)) {
		unload_module("stk");
		load_module("stk");
		tally.reloads++;
	}
	fx_release(holder, 1);
	fx_join(waiter, 1);
	fx(FX_SET_GATE, false, 0);
	succeed(spawn("rm -rf /tmp/w[0-9]*"));
}

static void print_tally(void)
{
	int started = 0, done = 0;

	for (int i = 0; i < COUNT_OF(commands); i++) {
		const struct outcome *outcome = &outcomes[i];

		started += outcome->started;
		done += outcome->done;
		if (outcome->error)
			printf("# %d of %d done: %s\n#   %s\n", outcome->done,
			       outcome->started, commands[i].words,
			       extract(outcome->error, "([^\n]*)\n$"));
	}
	printf("# %d commands: %d done, %ld killed, %ld paused, %ld starved\n",
	       started, done, tally.kills, tally.pauses, tally.starved);
	printf("# %ld CPU changes, %ld of traced modules, %ld reloads of stk, %ld large buffers\n",
	       tally.hotplugs, tally.plugs, tally.reloads, tally.squeezes);
	printf("# %ld known calls, all shown or counted as lost\n",
	       tally.witnessed);
	fflush(stdout);
}

TEST(random_mixes)
{
	double until = now() + setting("DURATION", USUAL_SECONDS);
	char *idle = armed_hooks();

	NEED(ENTRY);
	self = getpid();
	can_starve = prepare_starving();
	setenv("TARGET", format("%d", start_ready(NATIVE "known threads 4")),
	       1);
	do {
		run_round(now() + ROUND_SECONDS < until ?
				  now() + ROUND_SECONDS :
				  until);
		WAIT_UNTIL(!module_references("stk"));
		ASSERT_STREQ(idle, armed_hooks());
	} while (now() < until);
	print_tally();
	ASSERT_GT(tally.witnessed, 0);
}

TEST_HARNESS_MAIN
