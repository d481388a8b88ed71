// SPDX-License-Identifier: GPL-2.0
/* Learns and verifies all that varies between versions of Go's runtime. */
#include <stdio.h>
#include <stdlib.h>

#include "elf/object.h"
#include "runtime/go/program.h"
#include "util/error.h"

/* No file describes the meaning of its function data, so newer is not safe. */
#define OLDEST_VERSION 19
#define NEWEST_VERSION 26

/* In .go.buildinfo: a byte of length, and then a string such as "go1.19.8". */
#define BUILD_VERSION 32

/* Indexes of words in moduledata. Go 1.20 put two more before them. */
enum {
	MODULE_TYPES = 35,
	MODULE_TYPES_END = 36,
	MODULE_FUNCDATA = 38
};

#define STRING_SIZE 16

static u64 late_word(const struct go_table *table, unsigned int index)
{
	return go_module_word(table, index + (table->is_before_1_20 ? 0 : 2));
}

static int learn_version(struct go_program *program)
{
	Elf_Data *data = elf_getdata(go_section(program->elf, ".go.buildinfo"),
				     NULL);
	char text[32] = "";
	const char *version;

	if (data && data->d_buf && data->d_size > BUILD_VERSION + 1) {
		const u8 *at = (const u8 *)data->d_buf + BUILD_VERSION;
		size_t length = min_u64(at[0],
					data->d_size - BUILD_VERSION - 1);

		memcpy(text, at + 1, min_u64(length, sizeof(text) - 1));
	}
	version = strstr(text, "go1.");
	if (version)
		program->version = strtoul(version + strlen("go1."), NULL, 10);
	if (program->version < OLDEST_VERSION ||
	    program->version > NEWEST_VERSION)
		return fail(
			"it was built by %s, and only Go 1.%d to 1.%d are understood",
			version ?: "an old or unknown Go", OLDEST_VERSION,
			NEWEST_VERSION);
	return 0;
}

/* gopark() starts with two pointers and a byte: pairs of offset and size. */
static bool has_args_of_gopark(const struct go_program *program,
			       const struct go_func *func)
{
	static const u8 expected[] = { 0, 8, 8, 8, 16, 1 };
	const u8 *args = NULL;
	u32 offset;

	if (go_func_data(func, GO_FUNCDATA_ARGS, &offset))
		args = go_image_at(&program->table->image,
				   program->funcdata + offset,
				   sizeof(expected));
	return args && !memcmp(args, expected, sizeof(expected));
}

/* The wrappers' id is the highest, and deferreturn() is given it to hide it. */
static int learn_functions(struct go_program *program)
{
	const struct go_table *table = program->table;
	bool has_args = false;
	struct go_func func;
	u8 highest = 0;
	u32 i;

	program->funcdata = late_word(table, MODULE_FUNCDATA);
	for (i = 0; i < table->nr_funcs; i++) {
		if (!go_func_at(table, i, &func))
			return fail("its Go function table is damaged");
		highest = max_u64(highest, func.id);
		if (!strcmp(func.name, "runtime.deferreturn"))
			program->wrapper_id = func.id;
		else if (!strcmp(func.name, "runtime.gopark"))
			has_args |= has_args_of_gopark(program, &func);
	}
	if (!has_args || !highest || program->wrapper_id != highest)
		return fail("the functions of its runtime are not as expected");
	return 0;
}

static bool read_string(const struct go_image *image, u64 array, u64 index,
			char text[GO_MAX_STATE])
{
	const u8 *string = go_image_at(image, array + index * STRING_SIZE,
				       STRING_SIZE);
	const u8 *bytes;
	u64 length;

	if (!string)
		return false;
	length = go_word(string, 1);
	bytes = go_image_at(image, go_word(string, 0), length);
	if (length >= GO_MAX_STATE || (length && !bytes))
		return false;
	if (length)
		memcpy(text, bytes, length);
	text[length] = '\0';
	return true;
}

/* Returns the address of the array that starts with @first, or 0. */
static u64 find_strings(const struct go_table *table, const char *const *first,
			size_t count)
{
	u64 at = go_module_word(table, GO_MODULE_DATA);
	u64 end = go_module_word(table, GO_MODULE_DATA_END);
	char text[GO_MAX_STATE];
	size_t i;

	for (; at < end && go_image_at(&table->image, at, 8); at += 8) {
		for (i = 0; i < count; i++) {
			if (!read_string(&table->image, at, i, text) ||
			    strcmp(text, first[i]))
				break;
		}
		if (i == count)
			return at;
	}
	return 0;
}

/* Finding the statuses in this order also verifies enum go_status. */
static int learn_states(struct go_program *program)
{
	static const char *const statuses[] = {
		"idle", "runnable", "running", "syscall",   "waiting",
		"",	"dead",	    "",	       "copystack", "preempted"
	};
	static const char *const reasons[] = { "", "GC assist marking",
					       "IO wait" };

	program->statuses = find_strings(program->table, statuses,
					 ARRAY_SIZE(statuses));
	program->wait_reasons = find_strings(program->table, reasons,
					     ARRAY_SIZE(reasons));
	if (!program->statuses || !program->wait_reasons)
		return fail("the states of its goroutines are not as expected");
	return 0;
}

void go_program_state(const struct go_program *program, const struct go_g *g,
		      char state[GO_MAX_STATE])
{
	const struct go_image *image = &program->table->image;
	u64 status = go_status_of(g);
	bool is_known;

	if ((status == GO_WAITING || status == GO_LEAKED) && g->wait_reason)
		is_known = read_string(image, program->wait_reasons,
				       g->wait_reason, state);
	else
		is_known = status <= GO_DEAD_EXTRA &&
			   read_string(image, program->statuses, status, state);
	if (!is_known || !*state)
		snprintf(state, GO_MAX_STATE, "???");
}

int go_program_open(struct go_program *program, int fd)
{
	struct go_table *table;
	int err;

	/* Not mapped, since a file that shrank would then raise SIGBUS. */
	program->elf = elf_open(fd);
	/* libelf leaks the sections that it read before the whole file. */
	if (!elf_rawfile(program->elf, NULL) || !go_made(program->elf))
		return fail("it is not a Go program");
	err = learn_version(program);
	if (err)
		return err;
	table = go_table_open(program->elf);
	if (!table)
		return ERR_FAILED;
	program->table = table;

	err = go_layout_learn(&program->layout, &table->image,
			      late_word(table, MODULE_TYPES),
			      late_word(table, MODULE_TYPES_END));
	if (err)
		return err;
	err = learn_functions(program);
	if (err)
		return err;
	return learn_states(program);
}

void go_program_close(struct go_program *program)
{
	map_free(&program->locations);
	go_table_free(program->table);
	elf_end(program->elf);
}
