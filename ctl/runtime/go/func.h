/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a Go function table, for this folder and for the view of goroutines. */
#ifndef STKCTL_RUNTIME_GO_FUNC_H
#define STKCTL_RUNTIME_GO_FUNC_H

#include "runtime/go/image.h"
#include "runtime/go/table.h"

struct go_bytes {
	const u8 *data;
	u64 size;
};

struct go_table {
	struct go_image image;
	u64 module; /* the address of the runtime's moduledata */
	bool is_before_1_20;
	u64 text;
	u32 nr_funcs;
	struct go_bytes names, units, files, programs, funcs;
	u64 steps; /* taken in @programs so far, for a caller that limits its work */
};

/* Indexes of words in moduledata, which are the same in every version. */
enum go_module_word {
	GO_MODULE_HEADER = 0,
	GO_MODULE_SLICES = 1,
	GO_MODULE_MIN_PC = 20,
	GO_MODULE_MAX_PC = 21,
	GO_MODULE_TEXT = 22,
	GO_MODULE_DATA = 26,
	GO_MODULE_DATA_END = 27,
	GO_MODULE_BSS = 28,
	GO_MODULE_BSS_END = 29,
	GO_MODULE_WORDS = 42, /* no version has fewer */
};

/* The values that vary along a function, and the data that it has once. */
enum {
	GO_PCDATA_INLINED = 2,
	GO_PCDATA_LIVE_ARGS = 3
};
enum {
	GO_FUNCDATA_INLINED = 3,
	GO_FUNCDATA_ARGS = 5,
	GO_FUNCDATA_LIVE_ARGS = 6
};

struct go_func {
	const char *name;
	u64 entry;
	u64 end;
	u8 id; /* not 0 if the runtime treats it specially */
	bool is_outermost;
	bool moves_stack;
	/* The rest is private. */
	const u8 *record;
	const u8 *pcdata;
	u32 nr_pcdata;
	u8 nr_funcdata;
};

u64 go_module_word(const struct go_table *table, unsigned int index);

/* These return false, or NULL, if there is none or the table is damaged. */
bool go_func_at(const struct go_table *table, u32 index, struct go_func *func);
bool go_func_find(const struct go_table *table, u64 pc, struct go_func *func);
const char *go_func_name(const struct go_table *table, u32 offset);
bool go_func_data(const struct go_func *func, u32 index, u32 *offset);

/* These return a negative number if there is no value at @pc. */
s32 go_func_frame_size(struct go_table *table, const struct go_func *func,
		       u64 pc);
s32 go_func_value(struct go_table *table, const struct go_func *func, u32 index,
		  u64 pc);

/* Gives "?" and 0 if it is not known, as Go does. */
const char *go_func_source(struct go_table *table, const struct go_func *func,
			   u64 pc, u32 *line);

#endif /* STKCTL_RUNTIME_GO_FUNC_H */
