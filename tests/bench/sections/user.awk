# SPDX-License-Identifier: GPL-2.0
# The cost of user stacks, against eu-stack and perf.

END {
	at_most("pstack, 100 threads", "user.pstack", get("user.pstack.cpu"),
		"eu-stack", "user.eu", get("user.eu.cpu"), 3)
	at_most("stackcount, an event with both stacks", "user.count",
		in_all("user.count", "getppid", "user.none",
		       last_drain("user.count", "user.count.empty")),
		"perf, dwarf", "user.perf",
		in_all("user.perf", "getppid", "user.none"), 3)

	check_stacks("user.count", "getppid", "user.count")
	if (ran("user.pstack"))
		expect("pstack: switches in the target", get("user.pstack.switches"), 0)
	if (ran("user.pstack") && ran("user.eu"))
		expect("pstack: frames, against eu-stack's",
		       get("user.pstack.frames"), get("user.eu.frames"))

	method("  user stacks: pstack and eu-stack pay from exec to exit. stackcount pays for unwinding and")
	method("    for its output; perf record --call-graph dwarf only for recording.")
}
