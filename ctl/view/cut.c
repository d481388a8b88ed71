// SPDX-License-Identifier: GPL-2.0
/* Cuts trees by root, depth, time and error. */
#include "symbol/ksym.h"
#include "util/error.h"
#include "view/view.h"
#include "view/why.h"

struct verdict {
	bool is_known;
	bool is_root;
	bool is_excluded;
};

void cut_init(struct view *view)
{
	struct cut *cut = &view->cut;

	cut->why = view_has(view, "why") || view_has(view, CUT_KEY("why"));
	cut->failing = cut->why || view_has(view, CUT_KEY("failing"));
	cut->depth = settings_number(&view->settings, CUT_KEY("max-depth"));
	cut->slower_than = settings_number(&view->settings,
					   CUT_KEY("slower-than"));
	cut->is_active = cut->failing || cut->depth || cut->slower_than ||
			 view_has(view, CUT_KEY("root")) ||
			 view_has(view, CUT_KEY("exclude"));
}

static const struct verdict *judge(struct view *view,
				   const struct function *function)
{
	struct verdict *verdict = map_get(&view->cut.verdicts, &function,
					  sizeof(void *), sizeof(*verdict));

	if (!verdict->is_known)
		*verdict = (struct verdict){
			true,
			ksym_is_among(settings_get(&view->settings,
						   CUT_KEY("root")),
				      function->name, function->module),
			ksym_is_among(settings_get(&view->settings,
						   CUT_KEY("exclude")),
				      function->name, function->module),
		};
	return verdict;
}

/* An unfinished call has lasted at least until the latest one in it began. */
static bool is_wanted(struct view *view, const struct event *event,
		      const struct node *root)
{
	const struct node *last = root + root->size - 1;
	const struct cut *cut = &view->cut;
	struct call_result result;

	if (!node_is_finished(root))
		return cut->slower_than ?
			       sub_u64(last->call->start, root->call->start) >=
				       cut->slower_than :
			       !cut->failing;
	if (cut->failing &&
	    !(node_result(root, view, event, &result) && result.error))
		return false;
	return root->duration >= cut->slower_than;
}

/* Fills the view's tree with what is kept from @root down. The time of the rest goes to its callers. */
static void take(struct view *view, const struct node *root)
{
	struct buf *nodes = &view->tree.nodes;
	struct node *copy, *parent = NULL;
	const struct node *node;

	nodes->size = 0;
	copy = buf_reserve(nodes, root->size * sizeof(*copy));
	for (node = root; node < root + root->size; node++) {
		unsigned int depth = node->depth - root->depth;

		if (depth && ((view->cut.depth && depth >= view->cut.depth) ||
			      judge(view, node->function)->is_excluded ||
			      (view->cut.why && node_is_finished(root) &&
			       !(node->blame & BLAME_ON_PATH)))) {
			node += node->size - 1;
			continue;
		}
		while (parent && parent->depth >= depth)
			parent = parent->parent;
		*copy = *node;
		copy->depth = depth;
		copy->parent = parent;
		copy->self = copy->duration;
		if (parent)
			parent->self = sub_u64(parent->self, copy->duration);
		parent = copy++;
		nodes->size += sizeof(*copy);
	}
	tree_count_sizes(nodes);
}

void cut_show(struct view *view, const struct event *event,
	      void (*show)(struct view *view, const struct event *event))
{
	bool has_roots = view_has(view, CUT_KEY("root"));
	struct cut *cut = &view->cut;
	struct buf spare = cut->all;
	struct event part = *event;
	struct node *node;
	u64 shown = cut->shown;

	cut->all = view->tree.nodes;
	view->tree.nodes = spare;
	tree_count_sizes(&cut->all);
	buf_for_each(node, &cut->all) {
		bool is_root = has_roots ?
				       judge(view, node->function)->is_root :
				       !node->depth;

		/* Those are of the root that was traced. */
		if (node->depth) {
			part.kstack = NULL;
			part.nr_frames = 0;
			part.hit = NULL;
		}
		if (!is_root || !is_wanted(view, event, node))
			continue;
		if (cut->why)
			why_blame(view, event, node);
		take(view, node);
		show(view, &part);
		cut->shown++;
		node += node->size - 1;
	}
	cut->left_out += cut->shown == shown;
}

void cut_report(const struct cut *cut)
{
	if (cut->left_out)
		notice("showed %llu trees; %llu had no call that was asked for",
		       cut->shown, cut->left_out);
}

void cut_free(struct cut *cut)
{
	map_free(&cut->verdicts);
	buf_free(&cut->all);
}
