# SPDX-License-Identifier: GPL-2.0
# The cost of counting a stack, against the cheapest peer.

# The run of TOOL that has the work KIND.
function count_run(tool, kind)
{
	return "count." tool (tool ~ /^(stk|tracefs)$/ ? "_" kind : "")
}

function count_cost(tool, kind,    run, extra)
{
	run = count_run(tool, kind)
	extra = tool == "stk" ? last_drain(run, run ".empty") : get(run ".read.cpu")
	return in_all(run, kind, "count.none", extra)
}

function count_row(kind,    ours, i, best, frames, callers)
{
	ours = count_run("stk", kind)
	for (i = 1; i <= nr_counters; i++) {
		if (!ran(count_run(counter[i], kind)))
			continue
		# On ARM, the stack of a kprobe event lacks the hooked function's caller.
		if (i == 1 || !get("board"))
			check_stacks(count_run(counter[i], kind), kind, ours)
		if (i > 1 && (best == "" ||
			      count_cost(counter[i], kind) < count_cost(best, kind)))
			best = counter[i]
	}
	frames = split(text(ours "." kind ".callers"), callers, " ") + 1
	at_most("stackcount -K, an event, " (ran(ours) ? frames " frames" : kind),
		ours, count_cost("stk", kind),
		best == "" ? "cheapest peer" : counter_name[best],
		count_run(best, kind), count_cost(best, kind), 8)
}

function count_cells(tool, kind,    run)
{
	run = count_run(tool, kind)
	return sprintf(" %9s %9s", figure(in_task(run, kind, "count.none")),
		       figure(count_cost(tool, kind)))
}

function count_detail(tool,    run, words)
{
	run = count_run(tool, "getppid")
	if (ran(run))
		run = count_run(tool, "udp")
	words = " " why_not(run)
	if (ran(run))
		words = count_cells(tool, "getppid") count_cells(tool, "udp")
	if (ran(run) && tool != "tracefs")
		words = words sprintf(" %9s %9s %9s", figure(get(run ".start")),
				      figure(get(run ".stop")),
				      figure(get(run ".start_rss")))
	detail(sprintf("  %-20s%s", counter_name[tool], words))
}

END {
	nr_counters = split("stk kprobe kfunc bcc perf tracefs", counter, " ")
	counter_name["stk"] = "stk"
	counter_name["kprobe"] = "bpftrace kprobe"
	counter_name["kfunc"] = "bpftrace kfunc"
	counter_name["bcc"] = "BCC stackcount"
	counter_name["perf"] = "perf record -g"
	counter_name["tracefs"] = "tracefs stacktrace"
	count_row("getppid")
	count_row("udp")

	detail(sprintf("%-22s %19s %19s", "Added to each event",
		       "getppid (" figure(get("count.none.getppid.median")) ")",
		       "UDP (" figure(get("count.none.udp.median")) ")"))
	detail(sprintf("%-22s %9s %9s %9s %9s %9s %9s %9s", "", "in task",
		       "in all", "in task", "in all", "to start", "to stop", "KiB"))
	for (n = 1; n <= nr_counters; n++)
		count_detail(counter[n])

	method("  A cost in task is the working thread's, in its median batch; one in all adds the draining.")
	method("  stackcount: all that runs during the work, and the tool's CPU time until it rests. stk also")
	method("    pays for its exit (last drain, names, text), less that of a run with no work; tracefs for")
	method("    reading \"trace\". The exits of bpftrace, BCC and perf, and perf script, are not charged.")
}
