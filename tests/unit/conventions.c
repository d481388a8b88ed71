// SPDX-License-Identifier: GPL-2.0
/* The calling conventions of the machines that the host is not. */
#include <bpf/btf.h>
#include <elf.h>

#include "kselftest_harness.h"

#include "debuginfo/variable.h"

/* i, l and q are integers of 4, 8 and 16 bytes; a digit is a struct of so many i. */
static struct type type_of(struct btf *btf, char code)
{
	int size = code == 'q' ? 16 : code == 'l' ? 8 : 4;
	int element = btf__add_int(btf, "n", size, 0), id = element, i;

	if (code >= '0' && code <= '9') {
		id = btf__add_struct(btf, "s", 4 * (code - '0'));
		for (i = 0; i < code - '0'; i++)
			btf__add_field(btf, "m", element, 32 * i, 0);
	}
	return (struct type){ .btf = btf, .id = id };
}

/* The words of each parameter: "*" for an address, "-" for what can't be read. */
static const char *words(const struct abi *abi, const char *parameters,
			 char result)
{
	struct btf *btf = btf__new_empty();
	const struct variable *variable;
	const struct piece *piece;
	struct buf variables = {};
	static struct buf text;

	for (; *parameters; parameters++)
		variable_add(&variables, "", type_of(btf, *parameters),
			     ROLE_PARAMETER);
	variable_add(&variables, "", type_of(btf, result), ROLE_RESULT);
	variables_place(abi, &(struct spot){}, &variables);

	text.size = 0;
	buf_for_each(variable, &variables) {
		if (variable->role == ROLE_RESULT)
			break;
		buf_add_str(&text, text.size ? " " : "");
		buf_for_each(piece, &variable->pieces)
			buf_printf(&text, "%s%llu", piece->in_memory ? "*" : "",
				   piece->ops[0].value);
		buf_add_str(&text, variable->lost ? "-" : "");
	}
	variables_free(&variables);
	btf__free(btf);
	return buf_str(&text);
}

TEST(arm_aligns_pairs_and_splits_structs)
{
	EXPECT_STREQ("0 23 -", words(&abi_arm, "ili", 'i'));
	EXPECT_STREQ("0 1 2 - -", words(&abi_arm, "iiili", 'i'));
	EXPECT_STREQ("0 12 3", words(&abi_arm, "i2i", 'i'));
	EXPECT_STREQ("0 1 23- -", words(&abi_arm, "ii3i", 'i'));
}

TEST(arm_returns_structs_through_the_first_argument)
{
	EXPECT_STREQ("0", words(&abi_arm, "i", 'l'));
	EXPECT_STREQ("0", words(&abi_arm, "i", '1'));
	EXPECT_STREQ("1", words(&abi_arm, "i", '2'));
}

TEST(arm64_passes_large_structs_by_address)
{
	EXPECT_STREQ("0 12 *3 4", words(&abi_arm64, "i45l", '9'));
	EXPECT_STREQ("0 23 4", words(&abi_arm64, "iqi", 'i'));
	EXPECT_STREQ("01 23 45 6 - -", words(&abi_arm64, "444i4i", 'i'));
}

TEST(mips_aligns_pairs_and_returns_every_struct_in_memory)
{
	EXPECT_STREQ("0 23 4", words(&abi_mips, "ili", 'i'));
	EXPECT_STREQ("0 1 234 5", words(&abi_mips, "ii3i", 'l'));
	EXPECT_STREQ("1", words(&abi_mips, "i", '1'));
}

TEST(riscv_aligns_pairs_only_on_the_stack)
{
	EXPECT_STREQ("0 12 *3 4", words(&abi_riscv64, "iq5i", '4'));
	EXPECT_STREQ("01 23 45 6 78 1011", words(&abi_riscv64, "444i4q", 'i'));
	EXPECT_STREQ("1", words(&abi_riscv64, "i", '5'));
}

TEST(a_machine_with_other_words_is_unknown)
{
	EXPECT_EQ(&abi_mips, abi_of_machine(EM_MIPS, 4));
	EXPECT_EQ(0, abi_of_machine(EM_MIPS, 8)->machine);
	EXPECT_EQ(0, abi_of_machine(EM_RISCV, 4)->machine);
}

TEST(an_unknown_machine_gets_no_guess)
{
	EXPECT_STREQ("- -", words(&abi_i386, "ii", 'i'));
}

TEST_HARNESS_MAIN
