// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the event "order" for customers of the ages 1 to 20. Build it with
 * -Iinclude/uapi, and try:
 *
 *	stkctl trace --filter 'age <= 10 || age >= 15' --stack-if 'age == 20' \
 *		e:order -- ./orders
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stk/events.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

struct order {
	uint32_t id;
	uint32_t age;
	char type;
	char name[32];
} __attribute__((packed));

static uint32_t traced; /* the kernel keeps bit 0 up to date */
static uint32_t order_index;
static int events;

static void register_order(void)
{
	static const char description[] =
		"order u32 id; u32 age; char type; char[32] name";
	struct user_reg reg = {
		.size = sizeof(reg),
		.enable_bit = 0,
		.enable_size = sizeof(traced),
		.enable_addr = (uintptr_t)&traced,
		.name_args = (uintptr_t)description,
	};

	/* For the kernel's own: /sys/kernel/tracing/user_events_data. */
	events = open(STK_EVENTS_PATH, O_WRONLY | O_CLOEXEC);
	if (events < 0 || ioctl(events, DIAG_IOCSREG, &reg))
		warn("running without events: " STK_EVENTS_PATH);
	order_index = reg.write_index;
}

static __attribute__((noinline)) void trace_order(uint32_t id, uint32_t age)
{
	struct order order = { .id = id, .age = age, .type = 'A' };
	struct iovec parts[] = { { &order_index, sizeof(order_index) },
				 { &order, sizeof(order) } };

	snprintf(order.name, sizeof(order.name), "customer%u", age);
	/* This fails, harmlessly, if tracing has ended since the test. */
	if (writev(events, parts, 2) < 0)
		warn("order %u was not traced", id);
}

int main(void)
{
	register_order();
	for (uint32_t age = 1; age <= 20; age++) {
		if (__atomic_load_n(&traced, __ATOMIC_RELAXED) & 1)
			trace_order(1000 + age, age);
	}
	return 0;
}
