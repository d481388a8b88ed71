// SPDX-License-Identifier: GPL-2.0
/* report --diff: the trees of two recordings, aligned, and where they first part. */
#include <stk/netlink.h>

#include "symbol/ksym.h"
#include "view/align.h"
#include "view/call.h"

#define INDENT 2
#define CONTEXT 2 /* equal calls that are shown before and after a difference */

enum diff_side {
	BEFORE,
	AFTER,
	BOTH,
};

/* A call that outlasts its event. Those beneath it follow it. */
struct kept {
	const struct function *function;
	const struct frame *site; /* or NULL */
	struct call_result result;
	bool has_result;
	bool is_whole; /* it has returned, and lacks no calls */
	u32 size; /* with those */
	u64 name; /* a hash, without the suffix of a clone, which can change in a rebuild */
	u64 outcome; /* as much of the result as two runs have in common */
	u64 hash; /* of those two, for all of its calls */
};

struct diff {
	struct view view;
	struct buf calls[2]; /* struct kept; the first stands for all trees */
	/* The way down to the present call. */
	const struct kept *way[STK_MAX_DEPTH + 1];
	bool is_searching; /* so nothing is printed but the next two */
	bool has_difference;
	bool has_other_error;
};

static u64 mix(u64 sum, u64 word)
{
	return block_checksum(sum, &word, sizeof(word));
}

static u64 hash_name(const char *name)
{
	bool is_part;
	size_t length = ksym_stem(name, &is_part);
	u64 sum = CHECKSUM_SEED;

	while (length--)
		sum = mix(sum, name[length]);
	return sum;
}

/* An address is another in each run, and what has no type may be no result at all. */
static u64 outcome_of(const struct call_result *result)
{
	if (result->error)
		return -(u64)result->error;
	if (result->type.kind == WORD_POINTER ||
	    result->type.kind == WORD_ULONG)
		return !!result->value;
	return result->type.kind && result->type.kind != WORD_STRUCT ?
		       result->value :
		       0;
}

static void diff_event(struct view *view, const struct event *event)
{
	struct buf *calls =
		&((struct diff *)view_state(view))->calls[view->recording > 1];
	const struct node *node;

	if (!event->tree)
		return;
	tree_count_sizes(&view->tree.nodes);
	buf_for_each(node, &view->tree.nodes) {
		struct kept *kept = buf_fill(calls, 0, sizeof(*kept));

		kept->function = node->function;
		kept->site = call_site(view, event, node);
		kept->has_result = node_is_finished(node) &&
				   node_result(node, view, event,
					       &kept->result);
		kept->is_whole = node_is_finished(node) && !node->call->lost &&
				 !node->call->incomplete;
		kept->size = node->size;
		kept->name = hash_name(node->function->name);
		kept->outcome = kept->has_result ? outcome_of(&kept->result) :
						   0;
	}
}

static void hash_calls(struct buf *calls)
{
	struct kept *first = (void *)calls->data,
		    *kept = first + buf_count(calls, *kept);
	const struct kept *child;

	first->size = kept - first;
	while (kept-- > first) {
		kept->hash = mix(kept->name, kept->outcome);
		for_each_child(child, kept)
			kept->hash = mix(kept->hash, child->hash);
	}
}

static void print_outcome(struct diff *diff, const char *key,
			  const struct kept *kept)
{
	struct printer *out = &diff->view.out;

	json_open(out, key, '{');
	if (kept->has_result)
		call_print_result(&diff->view, out, &kept->result);
	else
		print_text(out, "nothing");
	json_close(out, '}');
}

static void announce(struct diff *diff, const char *title, const char *type,
		     const struct kept *const sides[2], unsigned int depth)
{
	const struct kept *kept = sides[AFTER] ?: sides[BEFORE];
	struct printer *out = &diff->view.out;
	unsigned int i;

	json_begin(out, type);
	print_text(out, title);
	json_open(out, "path", '[');
	for (i = 0; i < depth; i++)
		print_string_in(out, "", NULL, diff->way[i]->function->name,
				" > ");
	print_string(out, NULL, kept->function->name, 0);
	json_close(out, ']');
	if (kept->site) {
		print_text(out, " (");
		call_print_site(out, kept->site);
		print_text(out, ")");
	}
	if (sides[BEFORE] && sides[AFTER]) {
		print_text(out, " returned ");
		print_outcome(diff, "before", sides[BEFORE]);
		print_text(out, " before, and ");
		print_outcome(diff, "after", sides[AFTER]);
		print_text(out, " after");
	} else {
		print_string_in(out, " was called only ", "only",
				sides[AFTER] ? "after" : "before", "");
	}
	print_end(out);
}

/* Real code takes other ways all the time, as in an allocator, so name the first other error too. */
static void note_difference(struct diff *diff,
			    const struct kept *const sides[2],
			    unsigned int depth)
{
	bool is_error = sides[BEFORE] && sides[AFTER] &&
			sides[BEFORE]->result.error !=
				sides[AFTER]->result.error;

	if (!diff->has_difference)
		announce(diff, "First difference: ", "first_difference", sides,
			 depth);
	else if (is_error && !diff->has_other_error)
		announce(diff, "First other error: ", "first_error", sides,
			 depth);
	diff->has_difference = true;
	diff->has_other_error |= is_error;
}

static struct printer *begin_line(struct diff *diff, const char *type,
				  enum diff_side side, unsigned int depth)
{
	static const char *const marks[] = { "-", "+", " " }, *const names[] = {
		"before", "after", "both"
	};
	struct printer *out = &diff->view.out;

	json_begin(out, type);
	json_string(out, "side", names[side]);
	json_uint(out, "depth", depth);
	print_text(out, marks[side]);
	if (!is_json(out))
		buf_fill(&out->buf, ' ', 1 + depth * INDENT);
	return out;
}

enum line {
	LINE_WHOLE, /* with all that is beneath it */
	LINE_OPEN,
	LINE_CLOSE,
};

static void print_call(struct diff *diff, enum diff_side side,
		       const struct kept *kept, unsigned int depth,
		       enum line line)
{
	static const char *const types[] = { "call", "enter", "return" };
	bool has_site = kept->site && line != LINE_CLOSE;
	bool has_result = kept->has_result && line != LINE_OPEN;
	bool is_cut = !kept->is_whole && line != LINE_OPEN;
	struct printer *out;

	if (diff->is_searching)
		return;
	out = begin_line(diff, types[line], side, depth);
	print_text(out, line == LINE_CLOSE ? "} /* " : "");
	print_string(out, "function", kept->function->name, 0);
	if (line == LINE_WHOLE && kept->size > 1)
		print_uint_in(out, "() { ", "calls", kept->size - 1,
			      kept->size > 2 ? " calls }" : " call }");
	else if (line != LINE_CLOSE)
		print_text(out, line == LINE_OPEN ? "() {" : "();");
	if (line != LINE_CLOSE && (has_site || has_result || is_cut))
		print_text(out, has_site ? " /* " : " /*");
	if (has_site)
		call_print_site(out, kept->site);
	if (has_result) {
		print_text(out, " = ");
		call_print_result(&diff->view, out, &kept->result);
	}
	print_remark(out, " (unfinished, or calls are missing)", "incomplete",
		     is_cut);
	print_text(out, line == LINE_CLOSE || has_site || has_result || is_cut ?
				" */" :
				"");
	print_end(out);
	print_spill(out);
}

static void print_one_side(struct diff *diff, enum diff_side side,
			   const struct kept *kept, unsigned int depth)
{
	const struct kept *child;

	print_call(diff, side, kept, depth,
		   kept->size > 1 ? LINE_OPEN : LINE_WHOLE);
	for_each_child(child, kept)
		print_one_side(diff, side, child, depth + 1);
	if (kept->size > 1)
		print_call(diff, side, kept, depth, LINE_CLOSE);
}

static bool is_equal(const struct align_pair *pair)
{
	const struct kept *before = pair->sides[BEFORE],
			  *after = pair->sides[AFTER];

	return before && after && before->hash == after->hash;
}

static void print_equal(struct diff *diff, const struct align_pair *pairs,
			size_t count, unsigned int depth)
{
	size_t i, folded = count > 2 * CONTEXT + 1 ? count - 2 * CONTEXT : 0;

	for (i = 0; !diff->is_searching && i < count; i++) {
		if (folded && i == CONTEXT) {
			print_uint_in(begin_line(diff, "equal", BOTH, depth),
				      "/* ", "calls", folded,
				      " more equal calls */");
			print_end(&diff->view.out);
			i += folded;
		}
		print_call(diff, BOTH, pairs[i].sides[AFTER], depth,
			   LINE_WHOLE);
	}
}

static void compare_children(struct diff *diff,
			     const struct kept *const sides[2],
			     unsigned int depth);

static void compare(struct diff *diff, const struct kept *const sides[2],
		    unsigned int depth)
{
	enum diff_side only = sides[BEFORE] ? BEFORE : AFTER;
	enum line last = LINE_WHOLE;

	if (!sides[BEFORE] || !sides[AFTER]) {
		note_difference(diff, sides, depth);
		print_one_side(diff, only, sides[only], depth);
		return;
	}
	if (sides[BEFORE]->size > 1 || sides[AFTER]->size > 1) {
		print_call(diff, BOTH, sides[AFTER], depth, LINE_OPEN);
		diff->way[depth] = sides[AFTER];
		compare_children(diff, sides, depth + 1);
		last = LINE_CLOSE;
	}
	if (sides[BEFORE]->outcome == sides[AFTER]->outcome) {
		print_call(diff, BOTH, sides[AFTER], depth, last);
		return;
	}
	note_difference(diff, sides, depth);
	print_call(diff, BEFORE, sides[BEFORE], depth, last);
	print_call(diff, AFTER, sides[AFTER], depth, last);
}

static void compare_children(struct diff *diff,
			     const struct kept *const sides[2],
			     unsigned int depth)
{
	struct buf __free(buf) pairs = {};
	const struct align_pair *pair;
	const struct kept *child;
	struct buf lists[2] = {};
	size_t equal = 0;
	int side;

	for (side = BEFORE; side <= AFTER; side++) {
		for_each_child(child, sides[side])
			buf_add(&lists[side],
				&(struct align_item){ child->name, child->hash,
						      child },
				sizeof(struct align_item));
	}
	align(lists, &pairs);
	buf_free(&lists[BEFORE]);
	buf_free(&lists[AFTER]);
	buf_for_each(pair, &pairs) {
		if (is_equal(pair)) {
			equal++;
			continue;
		}
		if (equal)
			print_equal(diff, pair - equal, equal, depth);
		equal = 0;
		compare(diff,
			(const struct kept *const[]){ pair->sides[BEFORE],
						      pair->sides[AFTER] },
			depth);
	}
	if (equal)
		print_equal(diff, pair - equal, equal, depth);
}

static void diff_begin(struct view *view)
{
	struct diff *diff = view_state(view);

	buf_fill(&diff->calls[BEFORE], 0, sizeof(struct kept));
	buf_fill(&diff->calls[AFTER], 0, sizeof(struct kept));
}

static void diff_end(struct view *view)
{
	struct diff *diff = view_state(view);
	const struct kept *const tops[] = { (void *)diff->calls[BEFORE].data,
					    (void *)diff->calls[AFTER].data };
	struct printer *out = &view->out;

	if (view->recording < 2)
		return;
	hash_calls(&diff->calls[BEFORE]);
	hash_calls(&diff->calls[AFTER]);
	diff->is_searching = true;
	compare_children(diff, tops, 0);
	diff->is_searching = false;
	if (!diff->has_difference) {
		json_begin(out, "no_difference");
		print_uint_in(out, "No difference in ", "calls",
			      tops[AFTER]->size - 1, " calls.");
		print_end(out);
		return;
	}
	if (!is_json(out)) {
		print_string_in(out, "--- ", NULL,
				settings_get(&view->settings, "before"), "\n");
		print_string_in(out, "+++ ", NULL,
				settings_get(&view->settings, "after"), "\n");
	}
	compare_children(diff, tops, 0);
}

static void diff_free(struct view *view)
{
	struct diff *diff = view_state(view);

	buf_free(&diff->calls[BEFORE]);
	buf_free(&diff->calls[AFTER]);
}

const struct view_ops diff_view = {
	.size = sizeof(struct diff),
	.begin = diff_begin,
	.event = diff_event,
	.end = diff_end,
	.free = diff_free,
};
