// SPDX-License-Identifier: GPL-2.0
/*
 * Times ip_rcv() with no hook in it: takes the loopback device's packets just
 * before the kernel would deliver them, and makes that call itself. For guests
 * with one CPU.
 */

#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include <linux/timekeeping.h>

static unsigned long address, calls, ns;
module_param(address, ulong, 0);
MODULE_PARM_DESC(address, "where ip_rcv() is, since it is not exported");
module_param(calls, ulong, 0444);
MODULE_PARM_DESC(calls, "calls so far");
module_param(ns, ulong, 0444);
MODULE_PARM_DESC(ns, "their total duration");

static rx_handler_result_t stk_bench_deliver(struct sk_buff **packet)
{
	struct packet_type type = { .func = (void *)address };
	struct sk_buff *skb = *packet;
	u64 before, start, end;

	if (skb->protocol != htons(ETH_P_IP))
		return RX_HANDLER_PASS;

	/* No tracer can hook this clock. The first two readings give its cost. */
	before = ktime_get_mono_fast_ns();
	start = ktime_get_mono_fast_ns();
	type.func(skb, skb->dev, &type, skb->dev);
	end = ktime_get_mono_fast_ns();

	ns += (end - start) - (start - before);
	calls++;
	return RX_HANDLER_CONSUMED;
}

static int __init stk_bench_timer_init(void)
{
	int err;

	if (!address || num_online_cpus() > 1)
		return -EINVAL;
	rtnl_lock();
	err = netdev_rx_handler_register(init_net.loopback_dev,
					 stk_bench_deliver, NULL);
	rtnl_unlock();
	return err;
}

static void __exit stk_bench_timer_exit(void)
{
	rtnl_lock();
	netdev_rx_handler_unregister(init_net.loopback_dev);
	rtnl_unlock();
}

module_init(stk_bench_timer_init);
module_exit(stk_bench_timer_exit);

MODULE_DESCRIPTION("Times ip_rcv() for stk's benchmark");
MODULE_LICENSE("GPL");
