// SPDX-License-Identifier: GPL-2.0
/*
 * Tries a regular expression in a child, since regcomp() can't be limited or interrupted,
 * and a few bytes can take it all time, memory or stack.
 */
#include <regex.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "target/regexp.h"
#include "util/trial.h"

#define TICK_US 10000
#define MAX_TICKS 100 /* of CPU time, so that a busy machine refuses no more */
#define MAX_GROWTH_KIB (64 << 10)

static long peak_kib(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) ? 0 : usage.ru_maxrss;
}

static long max_kib;

/* RLIMIT_AS would not work under the address sanitizer. */
static void check_limits(int number)
{
	static int ticks;

	/* Before _exit(), the sanitizer may wait for a lock that regcomp() holds. */
	if (number != SIGPROF || ++ticks > MAX_TICKS || peak_kib() > max_kib)
		syscall(SYS_exit_group, 1);
}

/* Errors of syntax are left to the caller's own regcomp(). */
static bool is_affordable(const void *pattern)
{
	static char stack[64 << 10];
	const struct itimerval tick = { { 0, TICK_US }, { 0, TICK_US } };
	const struct sigaction action = { .sa_handler = check_limits,
					  .sa_flags = SA_ONSTACK };
	regex_t regex;

	/* An overflow of the stack should leave no core, or line in the kernel's log. */
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) },
		    NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGPROF, &action, NULL);
	sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
	max_kib = peak_kib() + MAX_GROWTH_KIB;
	setitimer(ITIMER_PROF, &tick, NULL);
	return regcomp(&regex, pattern, REG_EXTENDED) != REG_ESPACE;
}

const char *regexp_refusal(const char *pattern)
{
	static const char *const refusals[] = {
		[TRIAL_FAILED] =
			"is too long or too deeply nested, or repeats too much; simplify it, or give several targets",
		[TRIAL_NO_MEMORY] = "can't be tried, for want of memory",
		[TRIAL_NO_PROCESS] =
			"can't be tried, since no process can be started",
	};
	const char *at;

	/* These cost nothing to compile, but may take for ever to match. */
	for (at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2) {
		if (at[1] >= '1' && at[1] <= '9')
			return "has a back-reference; do without";
	}
	return refusals[trial_run(is_affordable, pattern)];
}
