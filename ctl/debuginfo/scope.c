// SPDX-License-Identifier: GPL-2.0
/* Finds the variables that are in scope at a spot. */
#include <dwarf.h>

#include "debuginfo/location.h"
#include "debuginfo/scope.h"
#include "debuginfo/lines.h"
#include "util/error.h"

#define MAX_NESTING 256
#define MAX_SITE \
	12 /* the longest of any architecture: arm64's bti and two nops */

static Dwarf_Die origin_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *die, next;
	int i;

	for (i = 0; i < MAX_NESTING &&
		    dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin,
						 &attribute),
				      &next);
	     i++)
		origin = next;
	return origin;
}

/* dwarf_decl_file() takes file 0 for none, which DWARF 5 does not. */
struct owner scope_declared(Dwarf_Die *function)
{
	struct owner owner = { .line = die_number(function, DW_AT_decl_line) };
	Dwarf_Die origin = origin_of(function), unit;
	Dwarf_Files *files;

	if (dwarf_diecu(&origin, &unit, NULL, NULL) &&
	    !dwarf_getsrcfiles(&unit, &files, NULL))
		owner.file = dwarf_filesrc(files,
					   die_number(&origin, DW_AT_decl_file),
					   NULL, NULL);
	return owner;
}

static bool is_owner(Dwarf_Die *die, const struct owner *owner)
{
	return dwarf_tag(die) != DW_TAG_lexical_block &&
	       die_number(die, DW_AT_decl_line) == owner->line &&
	       !strcmp(scope_declared(die).file ?: "", owner->file);
}

/* A statement with no code of its own is at an address that its call may lack. */
static bool holds(Dwarf_Die *die, u64 address, bool or_begins)
{
	int tag = dwarf_tag(die);
	Dwarf_Addr entry;

	if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine &&
	    tag != DW_TAG_lexical_block)
		return false;
	return dwarf_haspc(die, address) > 0 ||
	       (or_begins && tag == DW_TAG_inlined_subroutine &&
		!dwarf_entrypc(die, &entry) && entry == address);
}

static void descend(Dwarf_Die parent, u64 address, bool into_calls,
		    struct buf *scopes)
{
	Dwarf_Die die;

	if (buf_count(scopes, die) >= MAX_NESTING)
		return;
	die_for_each_child(&die, &parent) {
		if ((into_calls || dwarf_tag(&die) == DW_TAG_lexical_block) &&
		    holds(&die, address, false)) {
			buf_add(scopes, &die, sizeof(die));
			descend(die, address, into_calls, scopes);
			return;
		}
	}
}

/* The innermost, since a macro may declare several functions on one line. */
static bool find_owner(Dwarf_Die *parent, u64 address,
		       const struct owner *owner, struct buf *scopes)
{
	Dwarf_Die die;

	if (buf_count(scopes, die) >= MAX_NESTING)
		return false;
	die_for_each_child(&die, parent) {
		if (!holds(&die, address, true))
			continue;
		buf_add(scopes, &die, sizeof(die));
		if (find_owner(&die, address, owner, scopes))
			return true;
		if (is_owner(&die, owner)) {
			descend(die, address, false, scopes);
			return true;
		}
		scopes->size -= sizeof(die);
	}
	return false;
}

bool scope_find(Dwarf_Die *unit, u64 address, const struct owner *owner,
		struct buf *scopes)
{
	bool has_owner = owner && owner->file;

	scopes->size = 0;
	if (has_owner && find_owner(unit, address, owner, scopes))
		return true;
	descend(*unit, address, true, scopes);
	return !has_owner;
}

const struct owner *scope_owner(struct image *image, const struct spot *spot)
{
	u64 address = spot->address + spot->offset;

	if (spot->is_return)
		return NULL;
	return map_find(&image->lines, &address, sizeof(address));
}

static bool is_variable(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_formal_parameter ||
	       (tag == DW_TAG_variable && dwarf_diename(die) &&
		!dwarf_hasattr_integrate(die, DW_AT_declaration) &&
		!dwarf_hasattr_integrate(die, DW_AT_artificial));
}

static struct variable *add_variable(struct buf *variables, Dwarf_Die *die)
{
	return variable_add(variables, dwarf_diename(die), die_type(die),
			    dwarf_tag(die) == DW_TAG_variable ? ROLE_LOCAL :
								ROLE_PARAMETER);
}

/* The child of @scope that stands for @origin, or else @origin. */
static Dwarf_Die instance_of(Dwarf_Die *scope, Dwarf_Die *origin)
{
	Dwarf_Die die;

	die_for_each_child(&die, scope) {
		if (origin_of(&die).addr == origin->addr)
			return die;
	}
	return *origin;
}

/* Goes by the origin, which also has what is optimised out, and has it in order. */
static void add_scope(const struct frame_pc *pc, Dwarf_Die *scope, int tag,
		      struct buf *variables)
{
	Dwarf_Die origin = origin_of(scope), die;

	die_for_each_child(&die, &origin) {
		struct variable *variable;
		Dwarf_Die instance;

		if (!is_variable(&die) || (tag && dwarf_tag(&die) != tag))
			continue;
		instance = origin.addr == scope->addr ?
				   die :
				   instance_of(scope, &die);
		variable = add_variable(variables, &die);
		if (scope->addr == pc->function.addr &&
		    variable->role == ROLE_PARAMETER &&
		    location_is_early(pc, &instance))
			variable->lost =
				"is not in its place yet; trace the function's entry, or a later line";
		else
			location_place(pc, &instance, variable);
	}
}

static void add_all_locals(Dwarf_Die *scope, struct buf *variables, int depth)
{
	Dwarf_Die die;

	die_for_each_child(&die, scope) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_lexical_block && depth < MAX_NESTING)
			add_all_locals(&die, variables, depth + 1);
		else if (tag == DW_TAG_variable && is_variable(&die))
			add_variable(variables, &die)->lost =
				"has a value only inside the function; trace a line, as FILE:LINE";
	}
}

static bool is_by_gcc(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	const char *producer = dwarf_formstring(
		dwarf_attr(dwarf_diecu(function, &unit, NULL, NULL),
			   DW_AT_producer, &attribute));

	return producer && !strncmp(producer, "GNU ", 4);
}

/* GCC renames a function whose parameters it changes; Clang only spares globals. */
static bool keeps_abi(Dwarf_Die *function, const char *name)
{
	if (strchr(name, '.') ||
	    die_number(function, DW_AT_calling_convention) == DW_CC_nocall)
		return false;
	return dwarf_hasattr_integrate(function, DW_AT_external) ||
	       is_by_gcc(function);
}

/* Clang's lists of places begin behind the landing pad and the ftrace site, which move no argument. */
static void skip_site(struct frame_pc *pc)
{
	u64 first = pc->address + MAX_SITE + 1;
	Dwarf_Addr base, start, end;
	Dwarf_Attribute list;
	Dwarf_Die die;
	Dwarf_Op *ops;
	size_t count;

	die_for_each_child(&die, &pc->function) {
		ptrdiff_t at = 0;

		if (dwarf_tag(&die) != DW_TAG_formal_parameter ||
		    !dwarf_attr(&die, DW_AT_location, &list) ||
		    dwarf_hasform(&list, DW_FORM_exprloc))
			continue;
		while ((at = dwarf_getlocations(&list, at, &base, &start, &end,
						&ops, &count)) > 0) {
			if (end > pc->address)
				first = min_u64(first, start);
		}
	}
	if (first - pc->address <= MAX_SITE)
		pc->address = first;
}

/* At the entry or the return of a function as a whole. */
static void add_function(struct frame_pc *pc, const struct spot *spot,
			 struct buf *variables)
{
	Dwarf_Die origin = origin_of(&pc->function), die;
	bool is_plain = keeps_abi(&pc->function, spot->function);
	struct variable *result;

	if (is_plain || spot->is_return) {
		die_for_each_child(&die, &origin) {
			if (dwarf_tag(&die) == DW_TAG_formal_parameter)
				add_variable(variables, &die);
		}
	} else {
		if (!is_by_gcc(&pc->function))
			skip_site(pc);
		add_scope(pc, &pc->function, DW_TAG_formal_parameter,
			  variables);
	}

	result = variable_add(variables, RESULT_NAME, die_type(&origin),
			      ROLE_RESULT);
	if (is_plain || spot->is_return)
		variables_place(pc->image->abi, spot, variables);
	/* Assembly, and what was built with -g1, looks as if it returned nothing. */
	if (!type_shape(&result->type).kind) {
		if (!dwarf_hasattr_integrate(&origin, DW_AT_prototyped)) {
			result->pieces.size = 0;
			result->lost = "has no type in the debug info";
		}
	} else if (!is_plain) {
		result->pieces.size = 0;
		result->lost =
			"may have been dropped by the compiler; a plain $retval reads the register anyway";
	}
	add_all_locals(&origin, variables, 0);
}

static int find_scopes(struct frame_pc *pc, const struct spot *spot,
		       struct buf *scopes)
{
	struct image *image = pc->image;
	const struct image_symbol *symbol;
	u64 start, last;
	Dwarf_Die unit;

	if (image->debug->release &&
	    !image_find_symbol(image, spot->function, spot->address,
			       spot->size))
		return fail("the debug info of %s has no one function %s",
			    image_name(image), spot->function);
	start = (spot->address - image->shift) & ~(u64)image->abi->thumb_bit;
	symbol = image_symbol_at(image, start);
	if (!symbol || symbol->address != start)
		return fail(
			"the debug info of %s has no function where %s is; use $argN",
			image_name(image), spot->function);

	pc->address = start + spot->offset;
	last = pc->address;
	if (pc->is_entry)
		last += min_u64(image->abi->entry_padding, symbol->size - 1);
	for (; pc->address <= last; pc->address += 4) {
		if (!lines_find_unit(image->dwarf, pc->address, &unit))
			continue;
		if (!scope_find(&unit, pc->address, scope_owner(image, spot),
				scopes))
			return fail(
				"the line is so merged into %s that its variables are unknown; try a line nearby",
				spot->function);
		if (scopes->size)
			return 0;
	}
	return fail(
		"the DWARF of %s leaves out %s, which was built without -g or is a copy of another function; use $argN",
		image_name(image), spot->function);
}

static void add_scopes(const struct frame_pc *pc, Dwarf_Die *scopes,
		       size_t from, size_t to, struct buf *variables)
{
	while (to-- > from)
		add_scope(pc, &scopes[to], 0, variables);
}

int scope_variables(struct image *image, const struct spot *spot,
		    struct buf *variables)
{
	struct frame_pc pc = { .image = image, .is_entry = !spot->offset };
	struct buf __free(buf) found = {};
	int err = find_scopes(&pc, spot, &found);
	Dwarf_Die *scopes = (void *)found.data;
	size_t count = buf_count(&found, *scopes), own = count;

	if (err)
		return err;
	pc.function = scopes[0];
	/* Who names a function means its variables, before those of what it inlines. */
	if (!scope_owner(image, spot)) {
		for (own = 1; !pc.is_entry && own < count; own++) {
			if (dwarf_tag(&scopes[own]) != DW_TAG_lexical_block)
				break;
		}
	}
	add_scopes(&pc, scopes, pc.is_entry, own, variables);
	if (pc.is_entry)
		add_function(&pc, spot, variables);
	else
		add_scopes(&pc, scopes, own, count, variables);
	return 0;
}
