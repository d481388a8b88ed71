# SPDX-License-Identifier: GPL-2.0
# The cost and the durations of call trees, against function_graph and the truth.

function children(run)
{
	return get(run ".calls") - 1
}

function child_in_task(run)
{
	return over(get(run ".udp.ip_rcv") - truth, children(run))
}

function child_in_all(run,    drain)
{
	drain = get(run ".udp.during") + get(run ".udp.after") + get(run ".read.cpu")
	return child_in_task(run) + over(drain, get(run ".udp.done") * children(run))
}

function duration_row(work, run)
{
	row(work, run, get(run ".duration"), "the truth", "graph.none",
	    get(run ".truth") ? get(run ".truth") : truth, "0.9 to 1.1", 0.9, 1.1)
}

function graph_detail(name, run,    words)
{
	words = " " why_not(run)
	if (ran(run))
		words = sprintf(" %9s %9s %9s %9s %9s %9s %9s", children(run),
				figure(child_in_task(run)),
				figure(child_in_all(run)),
				figure(in_task(run, "udp", "graph.none")),
				figure(get(run ".duration")),
				figure(text(run ".start") == "" ? "" : get(run ".start")),
				figure(text(run ".stop") == "" ? "" : get(run ".stop")))
	detail(sprintf("  %-20s%s", name, words))
}

END {
	truth = get("graph.none.udp.ip_rcv")
	peer = "graph.tracefs"
	at_most("funcgraph, a child, as text", "graph.text",
		child_in_all("graph.text"), "function_graph, read", peer,
		child_in_all(peer), 2)
	at_most("  with -o FILE", "graph.file", child_in_all("graph.file"),
		"the same, never read", peer, child_in_task(peer), 2)
	row("  in the traced task alone", "graph.text",
	    child_in_task("graph.text"), "the same, never read", peer,
	    child_in_task(peer), "<= 0.35", 0, 0.35)
	row("getppid while funcgraph ip_rcv is armed", "graph.text",
	    get("graph.text.getppid.median"), "untraced", "graph.none",
	    get("graph.none.getppid.median"), "<= 1.15", 0, 1.15)
	inform("  the same", "graph.text", get("graph.text.getppid.median"),
	       "function_graph", peer, get(peer ".getppid.median"))
	row("  with -m3 --narrow", "graph.narrow",
	    get("graph.narrow.getppid.median"), "untraced", "graph.none",
	    get("graph.none.getppid.median"), "<= 1.02", 0, 1.02)
	duration_row("Duration of ip_rcv, all levels", "graph.text")
	duration_row("  with -m3", "graph.m3")
	duration_row("  with -m3 --narrow", "graph.narrow")
	duration_row("  of a root with one tiny child", "graph.known1")
	duration_row("  with 300 of them", "graph.known300")
	duration_row("  after another funcgraph has ended", "graph.after_graph")
	duration_row("  after a stackcount has ended", "graph.after_count")
	duration_row("  with --include, after function_graph", "graph.after_tracefs")
	duration_row("  with --kprobes", "graph.kprobes")
	duration_row("  beside another with --kprobes", "graph.beside_kprobes")
	inform("Duration of ip_rcv with --raw-times", "graph.file", get("graph.file.duration"),
	       "the truth", "graph.none", truth)

	if (details != "")
		detail("")
	detail(sprintf("%-22s %9s %19s %9s", "Trees of ip_rcv", "",
		       "added to a child", "to a"))
	detail(sprintf("%-22s %9s %9s %9s %9s %9s %9s %9s", "", "children",
		       "in task", "in all", "packet", "duration", "to start", "to stop"))
	graph_detail("stk", "graph.text")
	graph_detail("stk -o FILE", "graph.file")
	graph_detail("stk -m3", "graph.m3")
	graph_detail("stk -m3 --narrow", "graph.narrow")
	graph_detail("function_graph", peer)
	graph_detail("function_graph, 3", peer "_m3")

	check_trees("graph.text", "graph.text")
	check_trees("graph.file", "graph.text")
	check_trees(peer, "graph.text")
	check_trees("graph.m3", "graph.m3")
	check_trees("graph.narrow", "graph.m3")
	check_trees(peer "_m3", "graph.m3")

	method("  funcgraph: a module calls ip_rcv between two readings of the clock. Untraced, that is the")
	method("    truth; what a tracer adds is shared among the children. Draining is stkctl's CPU time until")
	method("    its output is whole, or that of reading \"trace\". Neither pays for arming or disarming.")
}
