// SPDX-License-Identifier: GPL-2.0
/* Picks the way to step over a frame, and takes the steps that need no table. */
#include "runtime/runtime.h"
#include "arch/insn.h"
#include "elf/symbols.h"
#include "unwind/unwind.h"

/* The code that starts a program, or a thread, is no longer than this. */
#define START_CODE_SIZE 96

static int compare_words(const void *left, const void *right)
{
	const struct stk_word *a = left, *b = right;

	return compare_u64(a->address, b->address);
}

/* Only a signal's stack before the usual one can put them out of order. False if they were not. */
static bool sort_words(struct unwinder *unwinder)
{
	const struct stk_word *words = unwinder->words;
	struct buf *sorted = &unwinder->sorted;
	size_t i = 1;

	unwinder->is_sorted = true;
	while (i < unwinder->nr_words &&
	       words[i].address >= words[i - 1].address)
		i++;
	if (i >= unwinder->nr_words)
		return false;

	sorted->size = 0;
	buf_add(sorted, unwinder->words,
		unwinder->nr_words * sizeof(*unwinder->words));
	buf_sort(sorted, sizeof(*unwinder->words), compare_words);
	unwinder->words = (const void *)sorted->data;
	return true;
}

void unwind_begin(struct unwinder *unwinder, const struct abi *abi,
		  const struct event *event)
{
	const struct stk_uregs *part = event->uregs;
	const u64 *value = part->values;
	u32 left;

	unwinder->abi = abi;
	unwinder->pc = part->pc;
	unwinder->is_return = part->returned_from;
	unwinder->hit_hole = false;
	unwinder->regs.known = 0;
	for (left = part->present; left; left &= left - 1)
		regs_set(&unwinder->regs, __builtin_ctz(left), *value++, false);
	regs_set(&unwinder->regs, abi->sp, part->sp, false);

	unwinder->words = event->words;
	unwinder->nr_words = event->nr_words;
	unwinder->is_sorted = false;
}

/* The last word that is not above @address; or NULL. */
static inline const struct stk_word *find_word(const struct unwinder *unwinder,
					       u64 address)
{
	const struct stk_word *words = unwinder->words;
	size_t low = 0, high = unwinder->nr_words;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((words[middle].address & ~1ULL) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &words[low - 1] : NULL;
}

bool unwind_load(struct unwinder *unwinder, u64 address, u64 *value)
{
	const struct stk_word *word = find_word(unwinder, address);

	/* One that is found is right in any order. */
	if ((!word || word->address != address) && !unwinder->is_sorted &&
	    sort_words(unwinder))
		word = find_word(unwinder, address);
	if (!word)
		return false;
	if (word->address & 1) {
		unwinder->hit_hole = address < word->value;
		return false;
	}
	*value = word->value;
	return word->address == address;
}

bool unwind_get(struct unwinder *unwinder, const struct regs *regs,
		unsigned int reg, u64 *value)
{
	if (reg >= NR_REGS || !(regs->known >> reg & 1))
		return false;
	if (regs->saved >> reg & 1)
		return unwind_load(unwinder, regs->values[reg], value);
	*value = regs->values[reg];
	return true;
}

static bool is_named(const struct elf_symbol *symbol, const char *name)
{
	return symbol && !strncmp(symbol->name, name, strlen(name)) &&
	       strcspn(symbol->name, "@") == strlen(name);
}

/* On x86 it ends with a jump or a trap. */
static u64 start_code_size(const struct abi *abi, const struct object *object,
			   u64 entry)
{
	u8 code[START_CODE_SIZE];
	struct insn insn;
	size_t at = 0;

	if (abi->pushed && object_read(object, entry, code, sizeof(code))) {
		while (abi->decode(abi, &insn, code + at, sizeof(code) - at,
				   entry + at)) {
			at += insn.size;
			if (insn.flow == FLOW_INDIRECT ||
			    insn.flow == FLOW_TRAP)
				return at;
		}
	}
	return START_CODE_SIZE / 2;
}

/* EXIDX marks these the way that it marks code without tables. */
static bool is_start_code(const struct abi *abi, struct object *object,
			  u64 address)
{
	const struct elf_symbol *symbol = symbols_find(object, address);
	u64 entry = object->header.e_entry & ~1ULL, back;

	if (abi == &abi_mips &&
	    (is_named(symbol, "__start") || is_named(symbol, "__thread_start")))
		return true;
	if (symbol)
		return (symbol->address == entry &&
			is_named(symbol, "_start")) ||
		       (abi->has_exidx && is_named(symbol, "clone"));
	if (address - entry < START_CODE_SIZE &&
	    address - entry < start_code_size(abi, object, entry))
		return true;
	for (back = 2; abi->has_exidx && !symbol && back < START_CODE_SIZE;
	     back += 2)
		symbol = symbols_find(object, address - back);
	return is_named(symbol, "clone");
}

static bool find_runtime_rule(struct rule *rule, struct object *object,
			      u64 address, bool is_return)
{
	struct runtime_place place;

	if (!runtime_find(object, address, &place))
		return false;
	rule->number = place.frame_size;
	if (place.is_outermost || (is_return && place.calls_afresh))
		rule->kind = RULE_OUTERMOST;
	else if (!place.moves_stack)
		rule->kind = RULE_FRAME_SIZE;
	return true;
}

static void make_frameless(struct rule *rule, const struct abi *abi)
{
	if (abi->link) {
		rule->kind = RULE_LINK;
		return;
	}
	cfi_begin(rule, abi->sp, abi->word, abi->pc);
	cfi_add_saved(rule, abi->pc, -abi->word);
}

void rule_find(struct rule *rule, const struct abi *abi, struct object *object,
	       u64 pc, bool is_return)
{
	bool is_arm_insn = abi->has_exidx && !is_return;
	u64 address = pc - is_return;
	const struct elf_symbol *symbol;

	/* The vDSO has no CFI for it, and handlers return to its very start. */
	if (abi->signal_regs &&
	    is_named(symbols_find(object, pc), "__kernel_rt_sigreturn")) {
		rule->kind = RULE_SIGNAL_REGS;
		rule->is_signal = true;
		return;
	}
	if (find_runtime_rule(rule, object, address, is_return) ||
	    cfi_find(rule, abi, object, address))
		return;
	if (!is_return && object_is_stub(object, address)) {
		make_frameless(rule, abi);
		return;
	}
	if (abi == &abi_arm64 && object->file.memory.size &&
	    arm64_code_find(rule, object, pc))
		return;

	/* EXIDX describes a function's body, not its first instructions. */
	symbol = symbols_find(object, address);
	if (is_arm_insn && symbol && symbol->address == pc)
		rule->kind = RULE_LINK;
	else if (is_arm_insn ?
			 arm_code_find(rule, object, pc) :
			 abi->has_exidx && exidx_find(rule, object, address))
		return;
	else if (is_start_code(abi, object, address))
		rule->kind = RULE_OUTERMOST;
	else
		no_tables_find(rule, abi, object, pc, is_return);
}

/* This is Go's convention, which saves no register across a call. */
static bool step_frame_size(struct unwinder *unwinder, u32 frame_size)
{
	const struct abi *abi = unwinder->abi;
	struct regs *regs = &unwinder->regs;
	u64 sp = regs->values[abi->sp];
	bool found;

	if (!abi->link)
		found = unwind_load(unwinder, sp + frame_size, &unwinder->pc);
	else if (frame_size)
		found = unwind_load(unwinder, sp, &unwinder->pc);
	else
		found = unwind_get(unwinder, regs, abi->link, &unwinder->pc);
	regs->known = 0;
	regs_set(regs, abi->sp, sp + frame_size + abi->pushed, false);
	return found;
}

static bool step_frame_pointer(struct unwinder *unwinder)
{
	const struct abi *abi = unwinder->abi;
	struct regs *regs = &unwinder->regs;
	u64 fp;

	if (abi->has_exidx || abi->lacks_fp_chain ||
	    !unwind_get(unwinder, regs, abi->fp, &fp) ||
	    fp < regs->values[abi->sp])
		return false;
	regs->known = 0;
	regs_set(regs, abi->fp, fp, true);
	regs_set(regs, abi->sp, fp + 2 * abi->word, false);
	return unwind_load(unwinder, fp + abi->word, &unwinder->pc);
}

static bool step_signal_regs(struct unwinder *unwinder)
{
	struct regs *regs = &unwinder->regs;
	u64 at = regs->values[unwinder->abi->sp] + unwinder->abi->signal_regs;
	unsigned int reg;

	for (reg = 0; reg < NR_REGS; reg++, at += sizeof(u64))
		regs_set(regs, reg, at, true);
	return unwind_load(unwinder, at, &unwinder->pc);
}

static bool apply(struct unwinder *unwinder, const struct rule *rule)
{
	switch (rule->kind) {
	case RULE_DWARF:
		return cfi_step(unwinder, rule);
	case RULE_EXIDX:
		return exidx_step(unwinder, rule);
	case RULE_FRAME_SIZE:
		return step_frame_size(unwinder, rule->number);
	case RULE_LINK:
		return unwind_get(unwinder, &unwinder->regs,
				  unwinder->abi->link, &unwinder->pc);
	case RULE_FRAME_POINTER:
		return step_frame_pointer(unwinder);
	case RULE_SIGNAL_REGS:
		return step_signal_regs(unwinder);
	default:
		return false;
	}
}

bool unwind_step(struct unwinder *unwinder, const struct rule *rule)
{
	const struct abi *abi = unwinder->abi;
	struct regs *regs = &unwinder->regs;
	u64 old_sp = regs->values[abi->sp], sp;
	bool was_return = unwinder->is_return;

	unwinder->hit_hole = false;
	if (!apply(unwinder, rule) || !unwind_get(unwinder, regs, abi->sp, &sp))
		return false;
	regs_set(regs, abi->sp, sp, false);
	unwinder->pc &= ~(u64)abi->thumb_bit;
	unwinder->is_return = !rule->is_signal;
	/* A function that has made a call has a frame. Only a signal changes stacks. */
	return rule->is_signal || sp > old_sp || (sp == old_sp && !was_return);
}
