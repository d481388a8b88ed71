// SPDX-License-Identifier: GPL-2.0
/* Finds the code of a line: one instruction for each copy of its function. */
#include <dwarf.h>
#include <limits.h>
#include <stdio.h>

#include "debuginfo/scope.h"
#include "util/error.h"

#define MAX_REPEATS 8 /* that are listed */

struct candidate {
	u64 address;
	const struct image_symbol *symbol;
	const void *copy; /* the function or inlined call, if known */
	int column;
};

struct search {
	struct target *target;
	struct image *image;
	bool in_headers; /* and in whatever else a unit includes */
	char *file; /* the first that matched */
	char *other_file;
	int before; /* the nearest lines that have code */
	int after;
	bool saw_freed;
	size_t nr_repeats; /* other places where the hooked statement begins */
	struct buf repeats;
	char *rewritten; /* the error, if a file changed under the search */
	char *no_dwarf; /* why the kernel, or a module that was named, has none */
};

static bool ends_with(const char *path, const char *end)
{
	size_t length = strlen(path), wanted = strlen(end);

	return length >= wanted && !strcmp(path + length - wanted, end) &&
	       (length == wanted || path[length - wanted - 1] == '/');
}

/* Takes out "." and "..", with which units spell one file in several ways. */
static char *tidy(const char *path)
{
	char *clean = xzalloc(strlen(path) + 2), *end = clean;

	while (*path) {
		size_t length = strcspn(path, "/");

		if (length == 2 && !strncmp(path, "..", 2)) {
			end = memrchr(clean, '/', end - clean) ?: clean;
		} else if (length > 1 || (length && *path != '.')) {
			if (end > clean)
				*end++ = '/';
			end = mempcpy(end, path, length);
		}
		path += length + !!path[length];
	}
	*end = '\0';
	return clean;
}

static bool is_wanted(struct search *search, const char *path)
{
	const char *pattern = search->target->pattern;
	char *clean __free(pointer) = NULL, *wanted __free(pointer) = NULL;

	if (!path || !ends_with(path, basename(pattern)))
		return false;
	clean = tidy(path);
	wanted = tidy(pattern);
	if (!ends_with(clean, wanted))
		return false;
	if (!search->file)
		search->file = xstrdup(clean);
	else if (!search->other_file && !ends_with(clean, search->file) &&
		 !ends_with(search->file, clean))
		search->other_file = xstrdup(clean);
	return true;
}

static bool includes_file(struct search *search, Dwarf_Die *unit)
{
	Dwarf_Files *files;
	size_t count, i;

	if (!search->in_headers)
		return is_wanted(search, dwarf_diename(unit));
	if (dwarf_getsrcfiles(unit, &files, &count))
		return false;
	for (i = 0; i < count; i++) {
		if (is_wanted(search, dwarf_filesrc(files, i, NULL, NULL)))
			return true;
	}
	return false;
}

/* The last function that the file begins before the line. */
static struct owner find_owner(struct search *search, Dwarf_Die *unit)
{
	struct owner best = {};
	Dwarf_Die die;

	die_for_each_child(&die, unit) {
		struct owner owner;

		if (dwarf_tag(&die) != DW_TAG_subprogram ||
		    dwarf_hasattr_integrate(&die, DW_AT_declaration))
			continue;
		owner = scope_declared(&die);
		if (owner.line > best.line &&
		    owner.line <= search->target->line &&
		    is_wanted(search, owner.file))
			best = owner;
	}
	return best;
}

/* Adds where statements of the line begin, and notes the lines around it. */
static void read_rows(struct search *search, Dwarf_Die *unit,
		      struct buf *candidates)
{
	int wanted = search->target->line, number;
	Dwarf_Lines *rows;
	size_t count, i;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		struct candidate candidate = {};
		bool begins, ends;
		Dwarf_Addr address;

		if (dwarf_linebeginstatement(row, &begins) || !begins ||
		    dwarf_lineendsequence(row, &ends) || ends ||
		    dwarf_lineno(row, &number) ||
		    dwarf_lineaddr(row, &address) ||
		    !is_wanted(search, dwarf_linesrc(row, NULL, NULL)))
			continue;
		if (number < wanted && number > search->before)
			search->before = number;
		if (number > wanted &&
		    (!search->after || number < search->after))
			search->after = number;
		if (number != wanted)
			continue;

		candidate.address = address;
		candidate.symbol = image_symbol_at(search->image, address);
		dwarf_linecol(row, &candidate.column);
		if (!image_is_resident(search->image, address))
			search->saw_freed = true;
		else if (candidate.symbol)
			buf_add(candidates, &candidate, sizeof(candidate));
	}
}

static const void *find_copy(Dwarf_Die *unit, u64 address,
			     const struct owner *owner)
{
	struct buf __free(buf) scopes = {};
	const void *copy = NULL;
	Dwarf_Die *scope;

	if (!scope_find(unit, address, owner, &scopes))
		return NULL;
	buf_for_each(scope, &scopes) {
		if (dwarf_tag(scope) != DW_TAG_lexical_block)
			copy = scope->addr;
	}
	return copy;
}

static bool is_cold(const struct candidate *candidate)
{
	return strstr(candidate->symbol->name, ".cold");
}

/* The first statement of a line runs whenever the line does, as in "if (a) b();". */
static bool displaces(const struct candidate *a, const struct candidate *b)
{
	if (a->copy != b->copy)
		return !b->copy && a->symbol == b->symbol;
	if (!a->copy && a->symbol != b->symbol)
		return false;
	return (is_cold(a) - is_cold(b)			    ?:
			compare_u64(a->column, b->column)   ?:
			compare_u64(a->address, b->address) ?:
							      a - b) < 0;
}

static void add_match(struct search *search, const struct candidate *candidate,
		      const struct owner *owner)
{
	const struct image_symbol *symbol = candidate->symbol;
	struct image *image = search->image;
	struct map *lines = &image->lines;
	u64 address = candidate->address + image->shift;
	struct match *match;

	match = target_add_symbol(search->target, symbol->name, image->module,
				  symbol->address + image->shift);
	match->offset = candidate->address - symbol->address;
	if (is_cold(candidate))
		match->reason =
			"it is in the cold part of a function, which takes no hook; try the line that leads there";

	/* Of two targets at one address, the first gets the hook. */
	if (!map_find(lines, &address, sizeof(address)))
		*(struct owner *)map_get(lines, &address, sizeof(address),
					 sizeof(*owner)) = *owner;
}

/*
 * A macro's statements all have one line and column, and run one after the other. So have
 * those that the compiler duplicated, of which only one runs. DWARF does not tell which it is.
 */
static void note_repeats(struct search *search, const struct buf *candidates,
			 const struct candidate *best)
{
	const struct candidate *other;
	u64 last = best->address;

	buf_for_each(other, candidates) {
		if (other->copy != best->copy ||
		    other->column != best->column ||
		    (!best->copy && other->symbol != best->symbol) ||
		    other->address == best->address || other->address == last)
			continue;
		last = other->address;
		if (search->nr_repeats++ < MAX_REPEATS)
			buf_printf(&search->repeats, " %s+0x%llx",
				   other->symbol->name,
				   other->address - other->symbol->address);
	}
}

static void search_unit(struct search *search, Dwarf_Die *unit)
{
	struct candidate *candidate, *other;
	struct buf __free(buf) candidates = {};
	struct owner owner = {};

	read_rows(search, unit, &candidates);
	if (candidates.size)
		owner = find_owner(search, unit);
	buf_for_each(candidate, &candidates)
		candidate->copy = find_copy(unit, candidate->address, &owner);
	buf_for_each(candidate, &candidates) {
		bool is_best = true;

		buf_for_each(other, &candidates)
			is_best &= !displaces(other, candidate);
		if (!is_best)
			continue;
		add_match(search, candidate, &owner);
		note_repeats(search, &candidates, candidate);
	}
}

static void search_image(struct search *search, struct image *image)
{
	Dwarf_CU *at = NULL;
	Dwarf_Die unit;

	if (image_need_dwarf(image)) {
		if (!search->no_dwarf &&
		    (!*image->module || search->target->module))
			search->no_dwarf = xstrdup(error_message());
		return;
	}
	search->image = image;
	while (!dwarf_get_units(image->dwarf, at, &at, NULL, NULL, &unit,
				NULL)) {
		if (includes_file(search, &unit))
			search_unit(search, &unit);
	}
	if (!search->rewritten && image_check_file(image))
		search->rewritten = xstrdup(error_message());
}

static void search_images(struct search *search, struct debug *debug)
{
	struct image *kernel = image_get(debug, "");
	char path[PATH_MAX], name[256];
	FILE *modules;

	if (!search->target->module)
		search_image(search, kernel);
	/* A unit is built once, so spare the opening of every module. */
	if (search->file && !search->in_headers)
		return;
	snprintf(path, sizeof(path), "%s/proc/modules", image_root(kernel));
	modules = fopen(path, "re");
	while (modules && fscanf(modules, "%255s%*[^\n]", name) == 1) {
		if (target_module_matches(search->target, name))
			search_image(search, image_get(debug, name));
	}
	if (modules)
		fclose(modules);
}

static int explain(const struct search *search)
{
	const struct target *target = search->target;
	const char *text = target->text;

	if (search->rewritten)
		return fail("cannot find '%s': %s", text, search->rewritten);
	if (search->other_file)
		return fail(
			"'%s' is ambiguous, as it fits %s and %s; give more of the path",
			text, search->file, search->other_file);
	if (target->matches.size)
		return 0;
	if (search->saw_freed)
		return fail(
			"'%s' is init code, which has been freed; trace another line",
			text);
	if (search->before && search->after)
		return fail("no statement begins at '%s'; try line %d or %d",
			    text, search->before, search->after);
	if (search->before || search->after)
		return fail("no statement begins at '%s'; try line %d", text,
			    search->before ?: search->after);
	if (search->no_dwarf && !search->file)
		return fail("cannot find '%s': %s", text, search->no_dwarf);
	return fail(
		"no code of %s is in %s; check the path, or load its module and install its DWARF",
		target->pattern,
		target->module ? "that module" : "the kernel or its modules");
}

int debug_find_line(struct debug *debug, struct target *target)
{
	struct search search = { .target = target };
	const char *suffix = strrchr(target->pattern, '.') ?: "";
	int err;

	/* Only a unit's whole table of lines tells what it includes, which is slow. */
	if (!strcmp(suffix, ".c"))
		search_images(&search, debug);
	search.in_headers = true;
	if (!search.file)
		search_images(&search, debug);

	err = explain(&search);
	if (!err && search.nr_repeats)
		notice("the hits of '%s' are a lower bound, unless it is a macro: it also begins at%s%s, which you can add as targets",
		       target->text, buf_str(&search.repeats),
		       search.nr_repeats > MAX_REPEATS ? " and more" : "");
	buf_free(&search.repeats);
	free(search.file);
	free(search.other_file);
	free(search.rewritten);
	free(search.no_dwarf);
	return err;
}
