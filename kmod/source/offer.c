// SPDX-License-Identifier: GPL-2.0
/*
 * Offers a module that is coming to a capture's owner, and holds it for the answer.
 *
 * Where a variable or a line is depends on how the module was built, and only the
 * tool can read that. So the task that loads the module waits before any of its
 * code has run. It holds none of our locks then, but it is in the chain of module
 * notifiers, which can't change meanwhile. So if the answer is late the module runs
 * anyway; that is counted, and the offer stands.
 */

#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "source/accepted.h"
#include "symbol/build_id.h"

static DECLARE_WAIT_QUEUE_HEAD(stk_offer_answered);
static atomic_t stk_offer_tickets = ATOMIC_INIT(0);

static void stk_offer_release(struct stk_hooks *hooks, struct stk_offer *offer)
{
	offer->is_held = false;
	hooks->is_late = true;
	stk_capture_lose(hooks->capture, STK_LOSS_MODULE, 1);
}

void stk_offer_make(struct stk_hooks *hooks, struct module *mod)
{
	/* It is tiny, and without it the capture would miss events unawares. */
	struct stk_offer *offer = kzalloc(sizeof(*offer),
					  GFP_KERNEL | __GFP_NOFAIL);

	offer->mod = mod;
	offer->has_init = true;
	offer->is_held = true;
	offer->ticket = atomic_inc_return(&stk_offer_tickets);
	offer->deadline = jiffies + msecs_to_jiffies(STK_OFFER_TAKE_MS);
	if (hooks->is_late)
		stk_offer_release(hooks, offer);
	list_add_tail(&offer->node, &hooks->offers);
	wake_up_interruptible(&hooks->capture->sink.readers);
}

static void stk_offer_end(struct stk_hooks *hooks, struct stk_offer *offer)
{
	list_del(&offer->node);
	kfree(offer);
	if (list_empty(&hooks->offers))
		hooks->is_late = false;
	wake_up_all(&stk_offer_answered);
}

/* The jiffies until the first deadline of an offer that holds @mod; 0 if none does. */
static long stk_offers_time_left(struct module *mod)
{
	struct stk_offer *offer;
	struct stk_hooks *hooks;
	long least = 0;

	mutex_lock(&stk_hooks_list_lock);
	list_for_each_entry(hooks, &stk_hooks_list, node) {
		mutex_lock(&hooks->lock);
		list_for_each_entry(offer, &hooks->offers, node) {
			long left = offer->deadline - jiffies;

			if (offer->mod != mod || !offer->is_held)
				continue;
			if (left <= 0 || fatal_signal_pending(current))
				stk_offer_release(hooks, offer);
			else
				least = min_not_zero(least, left);
		}
		mutex_unlock(&hooks->lock);
	}
	mutex_unlock(&stk_hooks_list_lock);
	return least;
}

void stk_offers_await(struct module *mod)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	long left;

	add_wait_queue(&stk_offer_answered, &wait);
	while ((left = stk_offers_time_left(mod)))
		wait_woken(&wait, TASK_KILLABLE, left);
	remove_wait_queue(&stk_offer_answered, &wait);
}

void stk_offers_retire(struct stk_hooks *hooks, struct module *mod, bool going)
{
	struct stk_offer *offer, *next;

	list_for_each_entry_safe(offer, next, &hooks->offers, node) {
		if (mod && offer->mod != mod)
			continue;
		if (going) {
			stk_offer_end(hooks, offer);
		} else {
			offer->has_init = false;
			offer->ticket = atomic_inc_return(&stk_offer_tickets);
		}
	}
}

bool stk_offer_any(const struct stk_hooks *hooks)
{
	return !list_empty(&hooks->offers);
}

struct stk_offer *stk_offer_find(struct stk_hooks *hooks,
				 const struct nlattr *ticket,
				 struct netlink_ext_ack *extack)
{
	struct stk_offer *offer;

	list_for_each_entry(offer, &hooks->offers, node) {
		if (ticket && offer->ticket == nla_get_u32(ticket))
			return offer;
	}
	return ERR_PTR(
		stk_refuse(extack, -ESTALE, "that module is not on offer"));
}

static int stk_offer_put(struct stk_offer *offer, unsigned int index,
			 struct stk_symbol *symbol, struct sk_buff *reply)
{
	const struct stk_build_id *id = stk_build_id_find(offer->mod);
	struct nlattr *next, *records;
	bool is_full;

	if (nla_put_u32(reply, STK_A_TICKET, offer->ticket) ||
	    nla_put_string(reply, STK_A_MODULE, offer->mod->name) ||
	    (id && nla_put(reply, STK_A_DATA, id->note.n_descsz, id + 1)))
		return -EMSGSIZE;
	next = nla_reserve(reply, STK_A_COUNT, sizeof(u32));
	records = nla_reserve(reply, STK_A_RECORDS, 0);
	if (!next || !records)
		return -EMSGSIZE;
	is_full = stk_symbol_list_module(offer->mod, offer->has_init, "",
					 &index, symbol, reply);
	nla_nest_end(reply, records);
	*(u32 *)nla_data(next) = is_full ? index : 0;
	return 0;
}

int stk_offer_describe(struct stk_hooks *hooks, unsigned int index,
		       struct sk_buff *reply)
{
	struct stk_symbol *symbol = kmalloc(STK_SYMBOL_MAX, GFP_KERNEL);
	struct stk_offer *offer;
	int err = 0;

	if (!symbol)
		return -ENOMEM;
	mutex_lock(&hooks->lock);
	/* Those behind the first have to wait for it. */
	list_for_each_entry(offer, &hooks->offers, node) {
		if (!offer->is_taken)
			offer->deadline = jiffies +
					  msecs_to_jiffies(STK_OFFER_ANSWER_MS);
		offer->is_taken = true;
	}
	offer = list_first_entry_or_null(&hooks->offers, struct stk_offer,
					 node);
	if (offer)
		err = stk_offer_put(offer, index, symbol, reply);
	mutex_unlock(&hooks->lock);
	kfree(symbol);
	return err;
}

int stk_offer_answer(struct stk_hooks *hooks, const struct nlattr *ticket,
		     unsigned int skipped, struct netlink_ext_ack *extack)
{
	struct stk_offer *offer;
	int err;

	mutex_lock(&hooks->lock);
	offer = stk_offer_find(hooks, ticket, extack);
	err = PTR_ERR_OR_ZERO(offer);
	if (!err) {
		hooks->skipped += skipped;
		stk_hooks_apply_patterns(hooks, offer->mod, offer->has_init);
		stk_offer_end(hooks, offer);
	}
	mutex_unlock(&hooks->lock);
	return err;
}
