# SPDX-License-Identifier: GPL-2.0
# The cost of starting, against bpftrace.

END {
	peer = "startup.bpftrace"
	at_most("From exec until stackcount is armed", "startup.stk",
		get("startup.stk.start"), "bpftrace", peer, get(peer ".start"), 4)
	at_most("  peak memory, KiB", "startup.stk", get("startup.stk.start_rss"),
		"bpftrace", peer, get(peer ".start_rss"), 10)
	check_stacks("startup.stk", "udp", "startup.stk")
	check_stacks(peer, "udp", "startup.stk")

	method("  startup: user and system time, and peak RSS, until the tool rests with ip_rcv hooked.")
}
