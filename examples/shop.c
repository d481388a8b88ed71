// SPDX-License-Identifier: GPL-2.0
/*
 * Something to look at, for "make demo" and the README. A customer sends orders over
 * loopback UDP to a clerk, who prices each, writes it to a ledger and sends a receipt.
 *
 * Usage: shop [ORDERS]    without a number, until it is killed
 */
#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define ITEMS 64
#define OFFERS 200

struct order {
	uint32_t items[ITEMS];
};

struct receipt {
	uint32_t price;
	uint32_t checksum;
};

static int customer_socket, clerk_socket, ledger;

static uint32_t next_random(uint32_t *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 16;
}

static NOINLINE uint32_t checksum(const struct order *order)
{
	uint32_t sum = 0;

	for (int i = 0; i < ITEMS; i++) {
		sum ^= order->items[i];
		for (int bit = 0; bit < 32; bit++)
			sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
	}
	return sum;
}

static NOINLINE void collect_offers(uint32_t *offers, const struct order *order)
{
	for (int i = 0; i < OFFERS; i++) {
		uint32_t seller = i;

		offers[i] = 0;
		for (int item = 0; item < ITEMS; item++)
			offers[i] += order->items[item] *
				     (next_random(&seller) & 15);
	}
}

/* Quadratic, and so the hot spot that a profile should find. */
static NOINLINE uint32_t median_offer(const uint32_t *offers)
{
	uint32_t median = 0;

	for (int i = 0; i < OFFERS; i++) {
		int cheaper = 0;

		for (int other = 0; other < OFFERS; other++)
			cheaper += offers[other] < offers[i];
		if (cheaper <= OFFERS / 2 && offers[i] > median)
			median = offers[i];
	}
	return median;
}

static NOINLINE struct receipt price_order(const struct order *order)
{
	uint32_t offers[OFFERS];

	collect_offers(offers, order);
	return (struct receipt){ median_offer(offers), checksum(order) };
}

static NOINLINE void write_ledger(const struct order *order)
{
	if (pwrite(ledger, order, sizeof(*order), 0) < 0)
		err(1, "writing the ledger");
}

static NOINLINE void send_receipt(struct receipt receipt)
{
	if (send(clerk_socket, &receipt, sizeof(receipt), 0) < 0)
		err(1, "sending a receipt");
}

static void *serve(void *unused)
{
	struct order order;

	pthread_setname_np(pthread_self(), "clerk");
	while (recv(clerk_socket, &order, sizeof(order), 0) > 0) {
		write_ledger(&order);
		send_receipt(price_order(&order));
	}
	err(1, "awaiting an order");
}

static NOINLINE void place_order(uint32_t seed)
{
	struct receipt receipt;
	struct order order;

	for (int i = 0; i < ITEMS; i++)
		order.items[i] = next_random(&seed) % 100;
	if (send(customer_socket, &order, sizeof(order), 0) < 0 ||
	    recv(customer_socket, &receipt, sizeof(receipt), 0) < 0)
		err(1, "placing an order");
	if (receipt.checksum != checksum(&order))
		errx(1, "the receipt is for another order");
}

static int open_socket(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	if (fd < 0 || bind(fd, (void *)address, size) ||
	    getsockname(fd, (void *)address, &size))
		err(1, "opening a socket");
	return fd;
}

int main(int argc, char **argv)
{
	struct sockaddr_in customer, clerk;
	FILE *file = tmpfile();
	pthread_t thread;

	if (!file)
		err(1, "opening the ledger");
	ledger = fileno(file);
	customer_socket = open_socket(&customer);
	clerk_socket = open_socket(&clerk);
	if (connect(customer_socket, (void *)&clerk, sizeof(clerk)) ||
	    connect(clerk_socket, (void *)&customer, sizeof(customer)))
		err(1, "connecting");
	if (pthread_create(&thread, NULL, serve, NULL))
		errx(1, "can't start the clerk");

	for (uint32_t n = 0; argc < 2 || n < strtoul(argv[1], NULL, 10); n++)
		place_order(n);
	return 0;
}
