// SPDX-License-Identifier: GPL-2.0
/* How a profile's events become stacks, in folded text and in the picture. */
#include <fcntl.h>

#include "kselftest_harness.h"

#include "flame/colour.h"
#include "lib/make.h"
#include "lib/run.h"
#include "view/flame.h"
#include "view/view.h"

static const struct stk_event head = { .header.type = STK_REC_EVENT,
				       .count = 1 };
static const struct stk_who app = { .tid = 7, .comm = "app" };
static const struct stk_who disk = { .tid = 9, .comm = "disk" };

static void put_symbol(struct consumer *consumer, int n, const char *name)
{
	struct stk_symbol symbol = { .address = IN(n, 0x0f),
				     .start = AT(n),
				     .size = FUNCTION_SIZE };
	struct buf buf = {};

	buf_add(&buf, &symbol, offsetof(struct stk_symbol, text));
	buf_add_str(&buf, name);
	buf_fill(&buf, 0, 2);
	consumer->put(consumer, record_seal(&buf, (int)STK_REC_SYMBOL),
		      &(struct event){});
}

/* Function @n, called by the next. */
static struct event event_of(const struct stk_who *who, int n, u64 value,
			     enum phase phase)
{
	struct stk_kstack *stack = xzalloc(sizeof(*stack) + 2 * sizeof(u64));

	stack->frames[0] = IN(n, 0x10);
	stack->frames[1] = IN(n + 1, 0x10);
	return (struct event){ .head = &head,
			       .who = who,
			       .kstack = stack,
			       .nr_frames = 2,
			       .value = value,
			       .phase = phase };
}

static void play(struct consumer *consumer, const struct settings *settings)
{
	struct event waker = event_of(&disk, 2, 0, PHASE_NONE);
	struct event events[] = {
		event_of(&app, 0, 3000, PHASE_ASLEEP),
		event_of(&app, 0, 9000, PHASE_WAITING),
		/* These come to 2 only if they are summed before rounding. */
		event_of(&app, 0, 1400, PHASE_RUNNING),
		event_of(&app, 0, 400, PHASE_RUNNING),
		event_of(&disk, 0, 499, PHASE_RUNNING),
	};
	struct buf buf = {};

	events[0].waker = &waker;
	events[1].note = "[unseen]";
	consumer->put(consumer, settings_to_record(settings, &buf),
		      &(struct event){});
	put_symbol(consumer, 0, "inner");
	put_symbol(consumer, 1, "outer");
	put_symbol(consumer, 2, "wake");
	put_symbol(consumer, 3, "irq");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		consumer->put(consumer, &head.header, &events[i]);
	consumer->finish(consumer);
	consumer->free(consumer);
}

static struct settings wall(void)
{
	struct settings settings = {};

	settings_set(&settings, "command", "profile");
	settings_set(&settings, "mode", "wall");
	return settings;
}

TEST(folded_text_has_phases_notes_and_wakers)
{
	struct settings settings = wall();
	int old = dup(STDOUT_FILENO);
	struct buf text = {};
	struct consumer *consumer;

	settings_set(&settings, "per-thread", "1");
	consumer = &view_create(&folded_view, &settings, false)->consumer;
	dup2(creat(scratch("folded"), 0600), STDOUT_FILENO);
	play(consumer, &settings);
	dup2(old, STDOUT_FILENO);
	EXPECT_STREQ("app/7;[running];outer;inner 2\n"
		     "app/7;[asleep];outer;inner;--;wake;irq;disk/9 3\n"
		     "app/7;[waiting for a CPU];[unseen] 9\n",
		     load(scratch("folded"), &text));
}

TEST(the_picture_has_the_same_stacks_coloured_by_phase)
{
	struct settings settings = wall();
	struct profile profile = {};
	struct buf text = {};

	play(flame_view_create(&settings, false, NULL, &profile), &settings);
	ASSERT_EQ(0, profile_write_folded(&profile,
					  creat(scratch("folded"), 0600), ""));
	EXPECT_STREQ("app;[asleep];outer;inner;--;wake;irq;disk 3\n"
		     "app;[running];outer;inner 2\n"
		     "app;[waiting for a CPU];[unseen] 9\n",
		     load(scratch("folded"), &text));
	EXPECT_EQ(14, profile.total);

	for (unsigned int i = 0; i < NR_COLOURS; i++) {
		if (colours_in(&profile) & 1U << i)
			buf_printf(&text, "%s|", colours[i].label);
	}
	EXPECT_STREQ(
		"task|running|running, kernel|waiting for a CPU|asleep|asleep, kernel|",
		strrchr(buf_str(&text), '\n') + 1);
}

TEST_HARNESS_MAIN
