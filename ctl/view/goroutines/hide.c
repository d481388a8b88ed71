// SPDX-License-Identifier: GPL-2.0
/* Tells the runtime's own calls and goroutines from those of the program. */
#include "view/goroutines/hide.h"

#define RUNTIME "runtime."

/* The name without its package, or NULL if that is not the runtime. */
static const char *in_runtime(const char *function)
{
	return strncmp(function, RUNTIME, strlen(RUNTIME)) ?
		       NULL :
		       function + strlen(RUNTIME);
}

static bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_exported(const struct go_program *program, const char *name)
{
	const char *method = strrchr(name, '.');

	if (!method || program->version < 23)
		return is_capital(name[0]);
	return is_capital(method[1]) &&
	       is_capital(name[strncmp(name, "(*", 2) ? 0 : 2]);
}

static bool starts_panic(const struct go_call *call)
{
	const char *name = call ? in_runtime(call->function) : NULL;

	return name && (!strcmp(name, "gopanic") || !strcmp(name, "sigpanic") ||
			!strcmp(name, "panicwrap"));
}

/* By their names since Go 1.25, which also began to show them. */
static bool runs_finalizers(const char *name)
{
	return !strcmp(name, "runFinalizers") || !strcmp(name, "runCleanups");
}

bool go_hides_call(const struct go_program *program, const struct go_call *call,
		   const struct go_call *callee, bool is_first)
{
	const char *name = in_runtime(call->function);

	if (call->is_wrapper && !starts_panic(callee))
		return true;
	if (!name)
		return !strchr(call->function, '.');
	if (!strcmp(name, "gopanic"))
		return is_first;
	return !runs_finalizers(name) && !is_exported(program, name);
}

static bool has_left_runtime(const struct go_dump *dump,
			     const struct goroutine *goroutine)
{
	size_t i;

	for (i = 0; i < goroutine->nr_frames; i++) {
		if (!in_runtime(go_dump_frame(dump, goroutine->first_frame + i)
					->location->func.name))
			return true;
	}
	return false;
}

bool go_hides_goroutine(const struct go_runtime *runtime,
			const struct go_dump *dump,
			const struct goroutine *goroutine)
{
	struct go_func start;
	const char *name;

	if (!go_func_find(runtime->program.table,
			  goroutine->g.start_pc - runtime->bias, &start))
		return false;
	name = in_runtime(start.name);
	if (!name || !strcmp(name, "main") || !strcmp(name, "corostart"))
		return false;
	/* Go asks a variable that can't be found, but the stack tells the same. */
	if (runs_finalizers(name) || !strcmp(name, "runfinq"))
		return goroutine->stack == GO_STACK_WHOLE &&
		       !has_left_runtime(dump, goroutine);
	return true;
}
