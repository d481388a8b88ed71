// SPDX-License-Identifier: GPL-2.0
/* Builds a tree of callers or callees from the distinct stacks, and prints it. */
#include "view/calls.h"

#define MAX_INDENT 200

struct branch {
	struct buf children; /* struct branch * */
	const struct share *share;
	u64 value;
	u64 self; /* the part of that in which the tree's innermost function ran itself */
};

/* A branch that is being printed. */
struct place {
	const struct branch *branch;
	size_t next;
};

struct calls {
	const struct shares *shares;
	const struct calls_spec *spec;
	struct printer *out;
	struct map branches; /* by parent and share */
	struct map roots; /* char, by share: whether the pattern has it */
	struct branch top;
};

static bool is_root(struct calls *calls, const struct share *share)
{
	char *verdict;

	if (!calls->spec->pattern)
		return !calls->spec->root || share == calls->spec->root;
	verdict = map_get(&calls->roots, &share, sizeof(void *),
			  sizeof(*verdict));
	if (!*verdict)
		*verdict = !share->is_task &&
					   share_matches(calls->spec->pattern,
							 share) ?
				   'y' :
				   'n';
	return *verdict == 'y';
}

/* In a recursion the root is the call that has the most of the stack in the tree. */
static void add_route(struct calls *calls, const struct route *route)
{
	const struct share *const *steps = map_key(route);
	struct branch *parent = &calls->top;
	bool callers = calls->spec->callers, is_innermost = false;
	size_t i;

	for (i = 0; i < route->length; i++) {
		const struct share *share =
			steps[callers ? route->length - 1 - i : i];
		const void *key[] = { parent, share };
		struct branch *branch;

		if (parent == &calls->top && !is_root(calls, share))
			continue;
		is_innermost |= callers ? !i : i + 1 == route->length;
		branch = map_get(&calls->branches, key, sizeof(key),
				 sizeof(*branch));
		if (!branch->share)
			buf_add(&parent->children, &branch, sizeof(void *));
		branch->share = share;
		branch->value += route->value;
		branch->self += is_innermost ? route->value : 0;
		parent = branch;
	}
}

static int largest_first(const void *left, const void *right)
{
	const struct branch *a = *(struct branch *const *)left,
			    *b = *(struct branch *const *)right;

	return compare_u64(b->value, a->value) ?:
		       strcmp(a->share->name, b->share->name);
}

/* Without a share, @branch stands for @count small ones. */
static void print_branch(const struct calls *calls, const struct branch *branch,
			 size_t depth, size_t count)
{
	const struct meaning *meaning = calls->shares->view.meaning;
	struct printer *out = calls->out;

	json_begin(out, "branch");
	json_uint(out, "depth", depth);
	print_percent(out, "percent", branch->value, calls->shares->sum, 7);
	print_text(out, " ");
	print_uint(out, "value", meaning_scale(meaning, branch->value), 10);
	print_text(out, " ");
	print_uint(out, "self", meaning_scale(meaning, branch->self), 10);
	if (!is_json(out))
		buf_fill(&out->buf, ' ', 2 + min_u64(2 * depth, MAX_INDENT));
	if (branch->share)
		share_print_name(out, branch->share, 0);
	else
		print_uint_in(out, "[", "others", count, " more]");
	print_end(out);
}

/* Prints the next child of @place and returns it; or all that are left as one line. */
static const struct branch *print_next(const struct calls *calls,
				       struct place *place, size_t depth)
{
	struct branch *const *children =
		(const void *)place->branch->children.data;
	size_t count = buf_count(&place->branch->children, void *), i;
	struct branch rest = {};

	if (place->next == count)
		return NULL;
	if (1e6 * children[place->next]->value >=
	    (double)calls->spec->least * calls->shares->sum) {
		print_branch(calls, children[place->next], depth, 0);
		return children[place->next++];
	}
	for (i = place->next; i < count; i++) {
		rest.value += children[i]->value;
		rest.self += children[i]->self;
	}
	print_branch(calls, &rest, depth, count - place->next);
	return NULL;
}

static void print_tree(const struct calls *calls)
{
	struct place new = { .branch = &calls->top };
	struct buf __free(buf) places = {};

	print_text(calls->out, " TOTAL%      TOTAL       SELF  ");
	print_text(calls->out,
		   calls->spec->callers ? "CALLERS\n" : "CALLEES\n");
	buf_add(&places, &new, sizeof(new));
	while (places.size) {
		size_t depth = buf_count(&places, new) - 1;

		new.branch = print_next(calls,
					(struct place *)places.data + depth,
					depth);
		if (new.branch)
			buf_add(&places, &new, sizeof(new));
		else
			places.size -= sizeof(new);
	}
}

bool calls_print(const struct shares *shares, const struct calls_spec *spec,
		 struct printer *out)
{
	struct calls calls = { .shares = shares, .spec = spec, .out = out };
	bool found;
	size_t i;

	for (i = 0; i < map_count(&shares->routes); i++)
		add_route(&calls, map_at(&shares->routes, i));
	buf_sort(&calls.top.children, sizeof(void *), largest_first);
	/* A branch starts with its buffer. */
	for (i = 0; i < map_count(&calls.branches); i++)
		buf_sort(map_at(&calls.branches, i), sizeof(void *),
			 largest_first);
	found = calls.top.children.size;
	if (found)
		print_tree(&calls);
	buf_free(&calls.top.children);
	map_free_bufs(&calls.branches);
	map_free(&calls.roots);
	return found;
}
