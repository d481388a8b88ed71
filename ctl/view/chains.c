// SPDX-License-Identifier: GPL-2.0
/* tasks --chains: who waits for which lock, who holds it, and what that one is doing. */
#include "view/sleeper.h"
#include "view/wait_graph.h"

struct chains {
	struct view view;
	struct wait_graph wait_graph;
	bool any;
};

/*
 * A lock names its owner by address. If that exited with the lock, a task that got the address
 * before the first waiter came looks just like it. Few real owners are idle or in user space.
 */
static bool is_doubtful(const struct party *holder)
{
	char state = holder->task.state.state;

	return !holder->waits && state != 'D' &&
	       (state != 'R' || holder->stack->flags & STACK_IN_USER);
}

static void print_holder(struct printer *out, const struct party *party)
{
	print_text(out, party->wait.kind == STK_WAIT_WORK ? ", run by " :
							    ", held by ");
	if (party->holder) {
		json_open(out, "holder", '{');
		print_who(out, &party->holder->task.who);
		json_close(out, '}');
		print_remark(out, ", or by an exited task with its address",
			     "holder_may_have_exited",
			     party->wait.kind < STK_WAIT_WORK &&
				     is_doubtful(party->holder));
		return;
	}
	json_null(out, "holder");
	print_text(out, "unknown");
	if (!(party->wait.header.flags & STK_WAIT_READERS))
		return;
	json_flag(out, "held_for_reading", true);
	print_text(out, " (");
	if (party->wait.readers) {
		print_uint(out, "readers", party->wait.readers, 0);
		print_text(out, " ");
	}
	print_text(out, party->wait.readers == 1 ? "reader)" : "readers)");
}

static bool has_wait(const struct party *party)
{
	return party->waits || party->task.state.state == 'D';
}

static void print_wait(struct printer *out, const struct party *party)
{
	const struct function *work = party->holder ? party->holder->task.work :
						      NULL;

	if (!party->waits) {
		sleeper_print(out, party->stack);
		return;
	}
	json_open(out, "waits_for", '{');
	print_text(out, " waits for ");
	if (party->wait.kind == STK_WAIT_WORK) {
		print_string(out, "kind", "work", 0);
		if (work)
			print_string_in(out, " ", "function", work->name, "");
	} else if (party->wait.kind == WAIT_FILE_LOCK) {
		print_string(out, "kind", "file lock", 0);
	} else {
		print_string_in(out, "", "kind",
				lock_kind_name(party->lock.kind), " ");
		print_lock_address(out, &party->lock);
	}
	print_holder(out, party);
	json_close(out, '}');
	print_text(out, "\n");
}

static void print_title(struct printer *out, const struct chain *chain,
			const struct party *head)
{
	size_t count = buf_count(&chain->members, void *);

	if (chain->cycle) {
		/* A new task often has the address that an exited owner has left in the lock. */
		if (chain->cycle == 1)
			print_text(
				out,
				"Deadlock of 1 task (on itself, or on one that exited with the lock)");
		else
			buf_printf(&out->buf, "Deadlock of %zu tasks",
				   chain->cycle);
		if (count > chain->cycle)
			buf_printf(&out->buf, ", with %zu more behind it",
				   count - chain->cycle);
	} else {
		count -= !head->waits;
		buf_printf(&out->buf, "%zu task%s for ", count,
			   count == 1 ? " waits" : "s wait");
		if (!head->waits)
			print_who(out, &head->task.who);
		else
			print_text(out,
				   head->holder ?
					   "one another, but not all at once" :
					   "a lock whose holder is unknown");
	}
	print_text(out, ":\n");
}

static void print_as_text(struct printer *out, const struct chain *chain)
{
	struct party *const *member = (const void *)chain->members.data;
	struct party *const *last = member +
				    buf_count(&chain->members, void *) - 1;

	print_title(out, chain, *member);
	buf_for_each(member, &chain->members) {
		if (!has_wait(*member))
			continue;
		print_text(out, " ");
		print_who(out, &(*member)->task.who);
		print_wait(out, *member);
		print_spill(out);
	}
	print_text(out, "\n");
	buf_for_each(member, &chain->members) {
		print_task(out, &(*member)->task,
			   (*member)->task.state.state != 'R');
		if (member == last || member[1]->stack != (*member)->stack ||
		    member[1]->depth != (*member)->depth)
			print_task_trace(out, (*member)->stack);
		print_spill(out);
	}
}

static void print_as_json(struct printer *out, const struct chain *chain)
{
	struct party *const *member;

	json_begin(out, "chain");
	json_flag(out, "deadlock", chain->cycle);
	json_open(out, "tasks", '[');
	buf_for_each(member, &chain->members) {
		json_open(out, NULL, '{');
		print_task(out, &(*member)->task, true);
		json_flag(out, "in_cycle", (*member)->in_cycle);
		if (has_wait(*member))
			print_wait(out, *member);
		print_task_trace(out, (*member)->stack);
		json_close(out, '}');
		print_spill(out);
	}
	json_close(out, ']');
	json_end(out);
}

/* The tasks in state D that are in no chain. */
static void print_sleepers(struct chains *chains)
{
	const struct map *parties = &chains->wait_graph.parties;
	struct printer *out = &chains->view.out;
	size_t i, count = 0;

	for (i = 0; i < map_count(parties); i++) {
		const struct party *party = map_at(parties, i);

		if (party->chain || !party->is_listed || !has_wait(party))
			continue;
		print_text(out,
			   count++ ?
				   " " :
				   "In state D, with no holder to follow:\n ");
		json_begin(out, "sleeper");
		if (is_json(out))
			print_task(out, &party->task, true);
		else
			print_who(out, &party->task.who);
		print_wait(out, party);
		if (is_json(out))
			print_task_trace(out, party->stack);
		json_end(out);
		print_spill(out);
	}
	chains->any |= count;
}

static void print_dump(struct chains *chains)
{
	struct wait_graph *wait_graph = &chains->wait_graph;
	struct printer *out = &chains->view.out;
	size_t i;

	wait_graph_sort(wait_graph);
	for (i = 0; i < map_count(&wait_graph->chains); i++) {
		const struct chain *chain = map_at(&wait_graph->chains, i);

		if (!chain->is_listed)
			continue;
		chains->any = true;
		if (is_json(out))
			print_as_json(out, chain);
		else
			print_as_text(out, chain);
	}
	print_sleepers(chains);
	wait_graph_free(wait_graph);
}

/* Whatever the filter, any task may be a holder. */
static void chains_record(struct view *view, const struct stk_header *record,
			  const struct event *event)
{
	struct chains *chains = view_state(view);

	if (event->head) {
		wait_graph_add(&chains->wait_graph, view, event);
	} else if (record->type == REC_SETTINGS) {
		struct settings __free(settings) settings = {};

		print_dump(chains);
		settings_from_record(&settings, record);
		wait_graph_begin(&chains->wait_graph, &settings);
	}
}

static void chains_end(struct view *view)
{
	struct chains *chains = view_state(view);

	print_dump(chains);
	if (!chains->any)
		print_text(&view->out,
			   "No task waits for a mutex or an rwsem.\n");
}

static void chains_free(struct view *view)
{
	struct chains *chains = view_state(view);

	wait_graph_free(&chains->wait_graph);
}

const struct view_ops chains_view = {
	.size = sizeof(struct chains),
	.record = chains_record,
	.end = chains_end,
	.free = chains_free,
};
