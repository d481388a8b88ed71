// SPDX-License-Identifier: GPL-2.0
/* Loads capstone, and has it read one instruction at a time. */
#include <capstone/capstone.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "view/annotate/disassemble.h"
#include "util/error.h"
#include "util/parse.h"

#define TEXT_OF(number) #number
#define LIBRARY_OF(major) "libcapstone.so." TEXT_OF(major)
#define LIBRARY LIBRARY_OF(CS_API_MAJOR)
#define MNEMONIC_WIDTH 7

static const struct {
	cs_arch arch;
	cs_mode mode;
	unsigned int unit; /* bytes of the smallest instruction */
} sets[] = {
	[SET_X86_64] = { CS_ARCH_X86, CS_MODE_64, 1 },
	[SET_I386] = { CS_ARCH_X86, CS_MODE_32, 1 },
	[SET_ARM64] = { CS_ARCH_ARM64, CS_MODE_ARM, 4 },
	[SET_ARM] = { CS_ARCH_ARM, CS_MODE_ARM, 4 },
	[SET_THUMB] = { CS_ARCH_ARM, CS_MODE_THUMB, 2 },
};

struct disassembler {
	csh handle;
	enum instruction_set set;
};

static struct {
	typeof(&cs_open) cs_open;
	typeof(&cs_option) cs_option;
	typeof(&cs_disasm) cs_disasm;
	typeof(&cs_free) cs_free;
	typeof(&cs_close) cs_close;
} capstone;

/* Its 77,000 relocations would double what every other command costs to start. */
#ifdef STK_STATIC
#define OPEN_LIBRARY() (&capstone)
#define FIND(library, name) ((library) && (capstone.name = (name)))
#else
#define OPEN_LIBRARY() dlopen(LIBRARY, RTLD_NOW)
#define FIND(library, name) (capstone.name = dlsym(library, #name))
#endif

static bool load(void)
{
	void *library = OPEN_LIBRARY();

	return library && FIND(library, cs_open) && FIND(library, cs_option) &&
	       FIND(library, cs_disasm) && FIND(library, cs_free) &&
	       FIND(library, cs_close);
}

int disassembler_open(struct disassembler **disassembler,
		      enum instruction_set set)
{
	csh handle;

	if (!set)
		return fail(
			"it is of a machine that stkctl can't disassemble; it knows x86, arm64 and ARM");
	if (!capstone.cs_close && !load())
		return fail(LIBRARY
			    " is missing; Debian has it in libcapstone%d",
			    CS_API_MAJOR);
	if (capstone.cs_open(sets[set].arch, sets[set].mode, &handle))
		return fail(
			"this capstone was built without that machine; install another");
	if (sets[set].arch == CS_ARCH_X86)
		capstone.cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	*disassembler = xzalloc(sizeof(**disassembler));
	**disassembler = (struct disassembler){ handle, set };
	return 0;
}

void disassembler_close(struct disassembler *disassembler)
{
	if (disassembler)
		capstone.cs_close(&disassembler->handle);
	free(disassembler);
}

/* A branch has its target as its last operand, and as a bare number. */
static u64 target_of(const cs_insn *instruction, enum instruction_set set)
{
	static const char *const branches[] = { "j", "call", "loop",
						"b", "cb",   "tb" };
	const char *operand = strrchr(instruction->op_str, ' '),
		   *name = instruction->mnemonic;
	bool is_x86 = sets[set].arch == CS_ARCH_X86, is_branch = false;
	u64 target;
	size_t i;

	for (i = is_x86 ? 0 : 3; i < (is_x86 ? 3 : ARRAY_SIZE(branches)); i++)
		is_branch |= !strncmp(name, branches[i], strlen(branches[i]));
	if (!is_branch || !strncmp(name, "bic", 3) || !strncmp(name, "bf", 2) ||
	    !strcmp(name, "brk") || !strcmp(name, "bkpt"))
		return 0;
	operand = operand ? operand + 1 : instruction->op_str;
	return parse_number(operand + (*operand == '#'), &target) ? target : 0;
}

size_t disassemble(struct disassembler *disassembler, const u8 *code,
		   size_t size, u64 address, struct buf *text, u64 *target)
{
	size_t unit = min_u64(sets[disassembler->set].unit, size), i;
	cs_insn *instruction;

	*target = 0;
	if (!capstone.cs_disasm(disassembler->handle, code, size, address, 1,
				&instruction)) {
		buf_printf(text, "%-*s", MNEMONIC_WIDTH, ".byte");
		for (i = 0; i < unit; i++)
			buf_printf(text, "%s 0x%02x", i ? "," : "", code[i]);
		return unit;
	}
	if (*instruction->op_str)
		buf_printf(text, "%-*s %s", MNEMONIC_WIDTH,
			   instruction->mnemonic, instruction->op_str);
	else
		buf_add_str(text, instruction->mnemonic);
	*target = target_of(instruction, disassembler->set);
	size = instruction->size;
	capstone.cs_free(instruction, 1);
	return size;
}
