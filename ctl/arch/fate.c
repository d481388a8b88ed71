// SPDX-License-Identifier: GPL-2.0
/*
 * Follows every way from a call to its caller's return, with the call's result in its register.
 *
 * Equal numbers alone can't tell an error that was passed on from one that was handled, and
 * then made again; nor which of several NULLs became -ENOMEM. The code can. If every way returns
 * what the caller did, and with another result some way does not, the call decided it.
 */
#include "arch/emulator.h"
#include "arch/fate.h"
#include "util/map.h"
#include "util/parse.h"

/* Near ways come first, and those after a failure are few. */
#define MAX_STATES 4096

enum outcome {
	OUTCOME_COPY = 1 << 0, /* the caller's result, made from the call's */
	OUTCOME_DERIVED =
		1
		<< 1, /* a value that is made from it in ways that are not known */
	OUTCOME_CONSTANT = 1 << 2, /* the caller's result, as a constant */
	OUTCOME_EARLIER = 1 << 3, /* a value from before the call */
	OUTCOME_ESCAPED =
		1 << 4, /* an unknown one, after the result was put in memory */
	OUTCOME_OTHER = 1 << 5,
	OUTCOME_UNREAD = 1 << 6,
};

#define OUTCOMES_OF_RESULT (OUTCOME_COPY | OUTCOME_DERIVED)
#define OUTCOMES_THAT_FIT \
	(OUTCOMES_OF_RESULT | OUTCOME_CONSTANT | OUTCOME_EARLIER)

struct search {
	struct code_reader *reader;
	const struct emulation *emulation;
	s32 wanted;
	bool is_error; /* the result that is followed */
	bool ends_early; /* at the first outcome that does not fit */
	struct map
		states; /* keys only: struct emulator, in the order to run them */
	unsigned int outcomes;
	u64 origins; /* a hash of where each OUTCOME_CONSTANT was made */
	bool has_tested;
};

static const char *const never_return[] = { "__stack_chk_fail",
					    "fortify_panic",
					    "__fortify_panic",
					    "__ubsan_handle_builtin_unreachable",
					    "usercopy_abort",
					    "make_task_dead",
					    NULL };

static void conclude(struct search *search, const struct emulator *emulator)
{
	const struct cell *cell =
		&emulator->registers[search->emulation->result];
	enum outcome outcome = OUTCOME_OTHER;

	if (cell->kind == CELL_KNOWN && (s32)cell->value == search->wanted)
		outcome = cell->is_derived ? OUTCOME_COPY : OUTCOME_CONSTANT;
	else if (cell->kind == CELL_EARLIER)
		outcome = OUTCOME_EARLIER;
	else if (cell->kind == CELL_UNKNOWN && search->is_error &&
		 cell->is_derived)
		outcome = OUTCOME_DERIVED;
	else if (cell->kind == CELL_UNKNOWN && search->is_error &&
		 emulator->has_escaped)
		outcome = OUTCOME_ESCAPED;
	if (outcome == OUTCOME_CONSTANT)
		search->origins |= 1ULL << cell->origin % 61;
	search->outcomes |= outcome;
	search->has_tested |= emulator->has_tested;
}

/* Other constants, such as the count of a loop, would make states without end. */
static void simplify(const struct search *search, struct cell *cell)
{
	if (cell->kind == CELL_KNOWN && !cell->is_derived &&
	    (s32)cell->value != search->wanted)
		*cell = (struct cell){};
	else if (cell->is_derived)
		cell->origin = 0;
}

static void queue(struct search *search, struct emulator emulator, u64 pc)
{
	unsigned int i;

	emulator.pc = pc;
	emulator.has_guessed = emulator.guess = false;
	for (i = 0; i < EMULATOR_REGISTERS; i++) {
		simplify(search, &emulator.registers[i]);
		if (!emulator.registers[i].is_derived)
			emulator.fresh &= ~(1U << i);
	}
	if (!emulator.flags.is_derived)
		emulator.flags = (struct cell){};
	map_get(&search->states, &emulator, sizeof(emulator), 0);
}

/* The compiler may know that a callee leaves a register alone, so the others stay. */
static void call(const struct search *search, struct emulator *emulator)
{
	const struct emulation *emulation = search->emulation;
	struct cell result = {};
	unsigned int i;

	for (i = 0; i < EMULATOR_REGISTERS; i++) {
		if (!(emulation->arguments >> i & 1))
			continue;
		/* As with dev_err_probe(), which returns its argument. */
		result.is_derived |= search->is_error &&
				     emulator->fresh >> i & 1 &&
				     emulator->registers[i].is_derived;
		if (!emulator->registers[i].is_derived)
			emulator->registers[i] = (struct cell){};
	}
	emulator_set(emulator, emulation->result, result);
	emulator->flags = (struct cell){};
	emulator->fresh = 0;
}

static void jump(struct search *search, struct emulator emulator,
		 const struct code_piece *from, u64 target)
{
	struct code_piece to = *from;

	if (target - from->start >= from->size &&
	    !search->reader->find(search->reader, target, false, &to)) {
		search->outcomes |= OUTCOME_UNREAD;
	} else if (to.start == from->start || strstr(to.name, ".cold") ||
		   (target != to.start && strstr(from->name, ".cold") &&
		    !strstr(to.name, "thunk"))) {
		queue(search, emulator, target);
	} else {
		if (!strstr(to.name, "return_thunk"))
			call(search, &emulator);
		conclude(search, &emulator);
	}
}

static bool returns(const struct search *search, u64 function)
{
	struct code_piece piece;

	return !function ||
	       !search->reader->find(search->reader, function, false, &piece) ||
	       !(begins_any(piece.name, never_return) ||
		 !strcmp(piece.name, "panic"));
}

/* False once this way has ended, or has been queued. */
static bool advance(struct search *search, struct emulator *emulator,
		    const struct code_piece *piece, const struct insn *insn,
		    bool is_taken)
{
	emulator->pc += insn->size;
	if (insn->flow == FLOW_JUMP && is_taken) {
		jump(search, *emulator, piece, insn->target);
	} else if (insn->flow == FLOW_JUMP || emulator->has_guessed) {
		queue(search, *emulator, emulator->pc);
	} else if (insn->flow == FLOW_RETURN) {
		conclude(search, emulator);
	} else if (insn->flow == FLOW_CALL) {
		call(search, emulator);
		return returns(search, insn->target);
	} else if (insn->flow > FLOW_CALL &&
		   (insn->flow != FLOW_TRAP ||
		    search->emulation->is_kprobe(insn))) {
		search->outcomes |= OUTCOME_UNREAD;
	}
	return insn->flow < FLOW_CALL && !emulator->has_guessed;
}

static void run(struct search *search, struct emulator emulator)
{
	const struct abi *abi = search->emulation->abi;
	struct code_piece piece;
	struct insn insn;
	bool goes_on = search->reader->find(search->reader, emulator.pc, true,
					    &piece) &&
		       piece.bytes;

	search->outcomes |= goes_on ? 0 : OUTCOME_UNREAD;
	/* Only a call that does not return is followed by the end. */
	while (goes_on && emulator.pc - piece.start < piece.size) {
		u32 at = emulator.pc - piece.start;
		struct emulator other;
		bool is_taken;

		if (!abi->decode(abi, &insn, piece.bytes + at, piece.size - at,
				 emulator.pc)) {
			search->outcomes |= OUTCOME_UNREAD;
			return;
		}
		other = emulator;
		is_taken = search->emulation->apply(&emulator, &insn);
		if (emulator.has_guessed) {
			other.guess = true;
			advance(search, &other, &piece, &insn,
				search->emulation->apply(&other, &insn));
		}
		goes_on = advance(search, &emulator, &piece, &insn, is_taken);
	}
}

static void explore(struct search *search, u64 address, s32 result)
{
	struct emulator start = { .pc = address };
	size_t i;

	for (i = 0; i < EMULATOR_REGISTERS; i++)
		start.registers[i].kind = CELL_EARLIER;
	emulator_set(&start, search->emulation->result,
		     (struct cell){ result, .kind = CELL_KNOWN,
				    .is_derived = true });
	/* On arm64 that is the first argument too, whether the next call takes one or not. */
	start.fresh = 0;
	search->is_error = result < 0;
	run(search, start);
	for (i = 0; i < map_count(&search->states) && i < MAX_STATES &&
		    !(search->ends_early && search->outcomes & OUTCOME_OTHER);
	     i++)
		run(search, *(const struct emulator *)map_key(
				    map_at(&search->states, i)));
	if (i == MAX_STATES)
		search->outcomes |= search->outcomes & OUTCOME_OTHER ?:
					    OUTCOME_UNREAD;
	map_free(&search->states);
}

enum fate fate_find(struct code_reader *reader, u64 address, s32 result,
		    s32 caller_result)
{
	const struct abi *abi = abi_of_kernel(reader->word);
	struct search real = { .reader = reader,
			       .emulation = abi == &abi_arm64 ?
						    &emulation_arm64 :
						    &emulation_x86_64,
			       .wanted = caller_result };
	struct search other = real;
	bool always_fits;

	if (abi != real.emulation->abi)
		return FATE_UNKNOWN;
	/* Most zeros are successes, and are of interest only if they decide. */
	real.ends_early = !result;
	explore(&real, address, result);
	if (!result && real.outcomes & OUTCOME_OTHER)
		return FATE_HANDLED;
	if (!real.outcomes || real.outcomes & OUTCOME_UNREAD)
		return FATE_UNKNOWN;
	if (!(real.outcomes & ~OUTCOMES_OF_RESULT))
		return real.outcomes & OUTCOME_COPY || result == caller_result ?
			       FATE_DECIDES :
			       FATE_POSSIBLE;
	always_fits = !(real.outcomes & ~OUTCOMES_THAT_FIT);
	if (!always_fits && real.outcomes & OUTCOME_COPY)
		return real.outcomes & OUTCOME_CONSTANT ? FATE_POSSIBLE :
							  FATE_LIKELY;
	if (!always_fits &&
	    real.outcomes & (OUTCOME_DERIVED | OUTCOME_ESCAPED) &&
	    result == caller_result)
		return FATE_POSSIBLE;
	if (!real.has_tested || !(real.outcomes & OUTCOMES_THAT_FIT))
		return real.outcomes & OUTCOME_COPY ? FATE_LIKELY :
						      FATE_HANDLED;

	other.ends_early = always_fits;
	explore(&other, address, !result);
	if (!always_fits)
		return real.origins & ~other.origins ? FATE_POSSIBLE :
						       FATE_HANDLED;
	if (!(other.outcomes & OUTCOME_OTHER))
		return real.outcomes & OUTCOME_COPY    ? FATE_LIKELY :
		       other.outcomes & OUTCOME_UNREAD ? FATE_UNKNOWN :
							 FATE_HANDLED;
	return real.outcomes & OUTCOME_EARLIER ? FATE_KEEPS : FATE_DECIDES;
}
