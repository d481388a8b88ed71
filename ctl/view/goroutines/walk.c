// SPDX-License-Identifier: GPL-2.0
/* Steps from frame to frame by the sizes in the function table. */
#include "view/goroutines/args.h"
#include "view/goroutines/walk.h"

/* For a whole dump. They keep a hostile process from taking all memory or time. */
#define MAX_FRAMES (1 << 24)
#define MAX_TEXT (512 << 20)
#define MAX_BYTES_READ (8ULL << 30)

/* On arm64, a signal handler that injects a call saves the link register. */
#define INJECTED_SIZE 16

struct cursor {
	u64 pc, sp;
	u64 link; /* the return address, if the function has no frame yet */
	bool is_exact; /* @pc was interrupted, and is no return address */
	bool in_syscall;
};

static bool is_spent(const struct go_runtime *runtime,
		     const struct go_frames *out)
{
	return buf_count(&out->frames, struct go_frame) >= MAX_FRAMES ||
	       out->text.size >= MAX_TEXT ||

	       runtime->bytes_read >= MAX_BYTES_READ;
}

static struct cursor start_of(const struct go_g *g, const struct thread *thread)
{
	if (thread)
		return (struct cursor){ .pc = thread->pc,
					.sp = thread->sp,
					.link = thread->link,
					.is_exact = true };
	if (g->syscall_sp)
		return (struct cursor){ .pc = g->syscall_pc,
					.sp = g->syscall_sp,
					.in_syscall = true };
	return (struct cursor){ .pc = g->pc, .sp = g->sp, .link = g->link };
}

/* These two leave the goroutine's stack in order while they are away from it. */
static bool can_leave(const struct go_location *location,
		      const struct cursor *at)
{
	return !location->func.moves_stack || at->in_syscall ||
	       (!at->is_exact &&
		!strcmp(location->func.name, "runtime.cgocallback"));
}

static bool step(const struct abi *abi, struct go_memory *memory,
		 const struct go_location *location, struct cursor *at)
{
	if (abi->pushed) {
		at->sp += (u64)location->frame_size + abi->pushed;
		return go_memory_read(memory, at->sp - abi->pushed, 8, &at->pc);
	}
	/* Using up the link means that a second step without a frame fails. */
	at->pc = at->link;
	at->link = 0;
	if (location->frame_size && !go_memory_read(memory, at->sp, 8, &at->pc))
		return false;
	at->sp += location->frame_size;

	if (location->is_injected) {
		/* A sample lacks the word unless it is a code address. */
		go_memory_read(memory, at->sp, 8, &at->link);
		at->sp += INJECTED_SIZE;
	}
	return true;
}

bool go_walk(struct go_runtime *runtime, const struct go_g *g,
	     const struct thread *thread, struct go_frames *out)
{
	struct go_program *program = &runtime->program;
	struct cursor at = start_of(g, thread);
	struct go_memory memory;

	/* An initializer would clear the window, for every goroutine. */
	memory.runtime = runtime;
	memory.low = at.sp;
	memory.high = g->stack_high;
	memory.thread = thread;
	memory.start = 0;
	memory.size = 0;

	while (at.sp >= g->stack_low && at.sp <= g->stack_high &&
	       !is_spent(runtime, out)) {
		const struct go_location *location = go_location_get(
			program, at.pc - runtime->bias, at.is_exact);
		struct go_frame frame = { location, out->text.size };
		bool has_caller;
		u64 args;

		if (!location)
			break;
		/* A return address comes first: this frame's, or on arm64 the caller's. */
		args = at.sp + location->frame_size + 8;
		has_caller = !location->func.is_outermost &&
			     can_leave(location, &at) &&
			     step(program->table->image.abi, &memory, location,
				  &at);

		buf_add(&out->frames, &frame, sizeof(frame));
		go_args_format(&out->text, location, &memory, args);
		buf_add_char(&out->text, '\0');
		if (!has_caller)
			return location->func.is_outermost;
		at.is_exact = location->is_injected;
		at.in_syscall = false;
	}
	return false;
}
