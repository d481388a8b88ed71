// SPDX-License-Identifier: GPL-2.0
/* Turns the names of C++ and Rust back into what was written. */
#include <setjmp.h>

#include "elf/symbols.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* A short name can stand for an exponentially long one. */
#define MAX_DEMANGLED 16384

struct demangling {
	struct buf *out;
	size_t start;
	jmp_buf give_up;
};

static void take_piece(const char *text, size_t size, void *context)
{
	struct demangling *state = context;

	if (state->out->size - state->start + size > MAX_DEMANGLED)
		longjmp(state->give_up, 1);
	buf_add(state->out, text, size);
}

/* Rust's older names are valid C++ too, so it goes first. */
static bool try_demanglers(struct demangling *state, const char *name,
			   int options)
{
	if (setjmp(state->give_up))
		return false;
	if (rust_demangle_callback(name, options, take_piece, state))
		return true;
	state->out->size = state->start;
	return cplus_demangle_v3_callback(name, options, take_piece, state);
}

void demangle(struct buf *out, const char *name, bool with_parameters)
{
	struct demangling state = { .out = out, .start = out->size };
	char *bare __free(pointer) = xstrndup(name, strcspn(name, "@"));

	if (*bare != '_' ||
	    !try_demanglers(&state, bare,
			    DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0))) {
		out->size = state.start;
		buf_add_str(out, bare);
	}
}
