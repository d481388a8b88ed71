# SPDX-License-Identifier: GPL-2.0
# Wall-clock ratios from the guest with two CPUs.

function wall_count(work, kind,    run)
{
	run = "wall.stk_" kind
	inform(work, run, in_all(run, kind, "wall.none", last_drain(run, run ".empty")),
	       "bpftrace kprobe", "wall.kprobe",
	       in_all("wall.kprobe", kind, "wall.none", 0))
	inform("    in the traced task alone", run, in_task(run, kind, "wall.none"),
	       "bpftrace kprobe", "wall.kprobe",
	       in_task("wall.kprobe", kind, "wall.none"))
	check_stacks(run, kind, run)
	check_stacks("wall.kprobe", kind, run)
}

END {
	peer = "wall.tracefs"
	line("Wall clock, two CPUs, ns")
	wall_count("  stackcount -K, added to getppid", "getppid")
	wall_count("  stackcount -K, added to a packet", "udp")
	inform("  funcgraph, added to a packet, as text", "wall.text",
	       in_all("wall.text", "udp", "wall.none", 0), "function_graph, read",
	       peer, in_all(peer, "udp", "wall.none", get(peer ".read.cpu")))
	inform("    in the traced task alone", "wall.text",
	       in_task("wall.text", "udp", "wall.none"), "the same, never read",
	       peer, in_task(peer, "udp", "wall.none"))
	inform("  getppid while funcgraph ip_rcv is armed", "wall.text",
	       get("wall.text.getppid.median"), "function_graph", peer,
	       get(peer ".getppid.median"))
	row("  arming t:syscalls:* and disarming, ms", "wall.arm_all", get("wall.arm_all.ms"),
	    "one tracepoint", "wall.arm_one", get("wall.arm_one.ms"), "<= 3", 0, 3)
	check_trees("wall.text", "wall.text")
	check_trees(peer, "wall.text")

	method("  wall: a thread works on each CPU, with no -icount. These vary with the host's load, and")
	method("    show no contention where QEMU runs the CPUs in turn, as it does below version 10.")
}
