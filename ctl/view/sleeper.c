// SPDX-License-Identifier: GPL-2.0
/* Names a wait by the kernel's functions that it is in. */
#include "symbol/ksym.h"
#include "view/sleeper.h"

#define SCHEDULER "*schedule* *switch*"
#define PERCPU_READ "percpu_rwsem_wait *percpu_down_read*"
#define PAGE_BIT \
	"folio_wait_bit* wait_on_page_bit* __wait_on_bit* sleep_on_page* bit_wait_io"
#define PAGE_WAITS \
	"__folio_lock* __lock_page* folio_wait_writeback* wait_on_page_writeback*"

/* The first that fits counts. Each is a run of frames right outside the scheduler. */
static const struct sleep {
	const char *kind;
	const char *functions;
	const char *caller; /* that the run must have; or NULL */
} sleeps[] = {
	/* sb_start_write() is inlined into these. */
	{ "frozen file system", PERCPU_READ,
	  "*sb_start_* mnt_want_write* vfs_write* vfs_iter_write do_iter_write vfs_fallocate do_sys_ftruncate do_ftruncate *_page_mkwrite" },
	{ "frozen file system", "__sb_start_write", NULL },
	{ "pcpu-sem:R", PERCPU_READ, NULL },
	{ "pcpu-sem:W", "percpu_rwsem_wait percpu_down_write", NULL },
	{ "completion", "*wait_for_completion* *wait_for_common*", NULL },
	{ "folio lock", PAGE_BIT, "__folio_lock* __lock_page*" },
	{ "folio lock", "__folio_lock* __lock_page*", NULL },
	{ "I/O", PAGE_BIT, "folio_wait_writeback* wait_on_page_writeback*" },
	/* The function that tells which may have jumped there, and left no frame. */
	{ "folio lock or I/O", "folio_wait_bit* wait_on_page_bit*", NULL },
	{ "semaphore", "__down* ___down* down down_*able down_timeout", NULL },
};

static bool is_in(const struct stack *stack, u32 i, const char *patterns)
{
	const struct function *function = i < stack->nr_frames ?
						  stack->frames[i]->function :
						  NULL;

	return function && !*function->module &&
	       ksym_is_among(patterns, function->name, "");
}

static u32 skip(const struct stack *stack, u32 i, const char *patterns)
{
	while (i < stack->nr_frames &&
	       (stack->frames[i]->flags & FRAME_INLINED ||
		is_in(stack, i, patterns)))
		i++;
	return i;
}

bool sleeper_locks_file(const struct stack *stack)
{
	return is_in(
		stack, skip(stack, 0, SCHEDULER),
		"*lock_inode_wait *lock_file_wait fcntl_setlk* __*_sys_flock sys_flock SyS_flock");
}

/* Sets *@caller to the first frame that is not part of the wait. */
static const char *kind_of(const struct stack *stack, u32 *caller)
{
	u32 first = skip(stack, 0, SCHEDULER), i;
	const struct sleep *sleep;

	for (sleep = sleeps; sleep < sleeps + ARRAY_SIZE(sleeps); sleep++) {
		*caller = skip(stack, first, sleep->functions);
		if (*caller > first &&
		    (!sleep->caller || is_in(stack, *caller, sleep->caller))) {
			*caller = skip(stack, *caller, PAGE_WAITS);
			return sleep->kind;
		}
	}
	*caller = first;
	for (i = 0; i < first; i++) {
		if (is_in(stack, i, "io_schedule*"))
			return "I/O";
	}
	return NULL;
}

void sleeper_print(struct printer *out, const struct stack *stack)
{
	u32 caller;
	const char *kind = kind_of(stack, &caller);

	json_open(out, "waits_for", '{');
	print_string_in(out, " waits for ", "kind", kind ?: "something", "");
	if (caller < stack->nr_frames) {
		print_text(out, " in ");
		print_function(out, stack->frames[caller]->function,
			       SHOW_MODULE);
	}
	json_close(out, '}');
	print_text(out, "\n");
}
