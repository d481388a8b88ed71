# SPDX-License-Identifier: GPL-2.0
# The cost of a task dump, against a loop over /proc and sysrq-t.

function stall(run)
{
	return get(run ".stall") - get("tasks.idle.stall")
}

END {
	threads = get("tasks.threads")
	at_most("tasks, " figure(threads) " threads", "tasks.stk",
		get("tasks.stk.cpu"), "C loop over /proc", "tasks.proc",
		get("tasks.proc.cpu"), 10)
	at_most("  longest stall", "tasks.stk_stall", stall("tasks.stk_stall"),
		"sysrq-t", "tasks.sysrq", stall("tasks.sysrq"), 1000)

	if (ran("tasks.stk"))
		expect("tasks: threads with a stack", get("tasks.stk.found"), threads)
	if (ran("tasks.stk") && ran("tasks.proc"))
		expect("tasks: stacks as in /proc", get("tasks.stk.same"), threads)

	method("  tasks: CPU time from exec to exit. The stall is the worst lateness of a real-time thread")
	method("    that wakes every 50 us, less its worst when idle (" \
	       figure(get("tasks.idle.stall")) ").")
	if (ran("tasks.sysrq"))
		method("    sysrq-t writes to no console, and left " \
		       figure(get("tasks.sysrq.found")) " of the stacks in the log.")
}
