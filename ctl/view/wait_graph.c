// SPDX-License-Identifier: GPL-2.0
/*
 * Sorts the tasks of a dump into chains.
 *
 * A dump takes time, so a circle of waits may never have been there all at once. It is a
 * deadlock only if each holder has slept, without a switch, from when it was seen to hold the
 * lock until it was seen to wait: then none of them can have been the first to move.
 */
#include "view/sleeper.h"
#include "view/wait_graph.h"

void wait_graph_begin(struct wait_graph *wait_graph,
		      const struct settings *settings)
{
	const char *at = settings_get(settings, "file-locks");
	char *end;

	wait_graph->file_time = settings_number(settings, "file-locks-time");
	for (; *at; at = end + !!*end) {
		u32 waiter = strtoul(at, &end, 10),
		    holder = *end ? strtoul(end + 1, &end, 10) : 0;
		bool is_new = !map_find(&wait_graph->file_holders, &waiter,
					sizeof(waiter));
		u32 *known = map_get(&wait_graph->file_holders, &waiter,
				     sizeof(waiter), sizeof(*known));

		*known = is_new || *known == holder ? holder : 0;
	}
}

static void add_file_wait(struct wait_graph *wait_graph, struct party *party)
{
	const u32 *holder = map_find(&wait_graph->file_holders,
				     &party->task.who.tgid, sizeof(u32));

	party->waits = true;
	party->wait = (struct stk_wait){ .kind = WAIT_FILE_LOCK,
					 .holder = holder ? *holder : 0 };
}

void wait_graph_add(struct wait_graph *wait_graph, struct view *view,
		    const struct event *event)
{
	struct party *party;
	size_t *order;

	if (!event->state || event->head->header.flags & STK_EVENT_CURRENT)
		return;
	party = map_get(&wait_graph->parties, &event->who->tid, sizeof(u32),
			sizeof(*party));
	task_load(&party->task, view, event);
	party->is_listed = event_is_listed(event) && view_wants(view, event);
	party->waits = event->wait;
	if (event->wait) {
		party->wait = *event->wait;
		lock_name_load(&party->lock, view, event, event->wait->kind,
			       event->wait->address);
	}

	stack_load_both(view, event, TASK_DETAILS);
	order = map_get(&wait_graph->stacks, view->key.data, view->key.size,
			sizeof(*order));
	*order = *order ?: map_count(&wait_graph->stacks);
	party->stack = map_key(order);
	party->stack_order = *order;
	party->time = event->head->time;
	++*(u32 *)map_get(&wait_graph->threads, &event->who->tgid, sizeof(u32),
			  sizeof(u32));
	if (!party->waits && party->task.state.state == 'S' &&
	    sleeper_locks_file(party->stack))
		add_file_wait(wait_graph, party);
}

/* Any thread of a process can give up its file lock. */
static bool is_certain(const struct wait_graph *wait_graph,
		       const struct party *party)
{
	const struct party *holder = party->holder;
	const u32 *threads;

	if (party->wait.kind != WAIT_FILE_LOCK)
		return party->wait.header.flags & STK_WAIT_HOLDER_ASLEEP &&
		       party->wait.holder_switches ==
			       holder->task.state.switches;
	threads = map_find(&wait_graph->threads, &holder->task.who.tgid,
			   sizeof(u32));
	return threads && *threads == 1 &&
	       holder->task.state.blocked_time >=
		       holder->time - wait_graph->file_time;
}

static void join(struct party *party, struct chain *chain, size_t depth)
{
	party->chain = chain;
	party->depth = depth;
	chain->is_listed |= party->is_listed;
	buf_add(&chain->members, &party, sizeof(void *));
}

/* Those that wait for one lock, whose holder is not known, are one chain. */
static struct chain *chain_of_head(struct wait_graph *wait_graph,
				   const struct party *head)
{
	bool by_lock = head->waits && !head->holder && head->wait.address;
	const u64 key[] = { by_lock,
			    by_lock ? head->wait.address : head->task.who.tid };

	return map_get(&wait_graph->chains, key, sizeof(key),
		       sizeof(struct chain));
}

/* @first is on a circle. One that is not certain is cut open, and only its head joins. */
static void add_circle(struct wait_graph *wait_graph, struct party *first)
{
	struct party *party = first;
	struct chain *chain;

	do {
		if (!is_certain(wait_graph, party)) {
			join(party, chain_of_head(wait_graph, party), 0);
			return;
		}
		party = party->holder;
	} while (party != first);

	chain = chain_of_head(wait_graph, first);
	do {
		party->in_cycle = true;
		join(party, chain, chain->cycle++);
		party = party->holder;
	} while (party != first);
}

/* Makes sure that following the holders from @party leads to one that has a chain. */
static void find_head(struct wait_graph *wait_graph, struct party *party,
		      size_t visit)
{
	while (!party->chain && party->visit != visit && party->holder) {
		party->visit = visit;
		party = party->holder;
	}
	if (party->chain)
		return;
	if (party->holder)
		add_circle(wait_graph, party);
	else
		join(party, chain_of_head(wait_graph, party), 0);
}

static void add_tail(struct party *party)
{
	struct party *known = party;
	size_t depth = 0;

	for (; !known->chain; known = known->holder)
		depth++;
	depth += known->in_cycle ? known->chain->cycle - 1 : known->depth;
	for (; party != known; party = party->holder)
		join(party, known->chain, depth--);
}

static int compare_members(const void *left, const void *right)
{
	const struct party *a = *(struct party *const *)left,
			   *b = *(struct party *const *)right;

	return compare_u64(a->depth, b->depth)			   ?:
		       compare_u64(a->stack_order, b->stack_order) ?:
		       compare_u64(a->task.who.tid, b->task.who.tid);
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	return compare_u64(!a->cycle, !b->cycle) ?:
		       compare_u64(b->members.size, a->members.size);
}

void wait_graph_sort(struct wait_graph *wait_graph)
{
	size_t count = map_count(&wait_graph->parties), i;

	for (i = 0; i < count; i++) {
		struct party *party = map_at(&wait_graph->parties, i);

		if (party->waits && party->wait.holder)
			party->holder = map_find(&wait_graph->parties,
						 &party->wait.holder,
						 sizeof(u32));
	}
	for (i = 0; i < count; i++) {
		struct party *party = map_at(&wait_graph->parties, i);

		if (party->waits) {
			find_head(wait_graph, party, i + 1);
			add_tail(party);
		}
	}
	for (i = 0; i < map_count(&wait_graph->chains); i++)
		buf_sort(map_at(&wait_graph->chains, i), sizeof(void *),
			 compare_members);
	map_sort(&wait_graph->chains, compare_chains);
}

void wait_graph_free(struct wait_graph *wait_graph)
{
	map_free(&wait_graph->parties);
	map_free(&wait_graph->stacks);
	map_free(&wait_graph->file_holders);
	map_free(&wait_graph->threads);
	/* A chain starts with its buffer. */
	map_free_bufs(&wait_graph->chains);
}
