# SPDX-License-Identifier: GPL-2.0
# The cost of trace, against perf and tracefs.

END {
	row("trace -o, a tracepoint's event", "trace.point",
	    in_all("trace.point", "getppid", "trace.none"), "perf record",
	    "trace.perf", in_all("trace.perf", "getppid", "trace.none"), "<= 0.8", 0, 0.8)
	inform("  in the traced task alone", "trace.point",
	       in_task("trace.point", "getppid", "trace.none"), "perf record",
	       "trace.perf", in_task("trace.perf", "getppid", "trace.none"))
	inform("  the same if the filter rejects it", "trace.floor",
	       in_task("trace.floor", "getppid", "trace.none"), "perf record",
	       "trace.perf", in_task("trace.perf", "getppid", "trace.none"))
	inform("  one that comes through perf", "trace.other",
	       in_all("trace.other", "getppid", "trace.none"), "perf record",
	       "trace.perf_other", in_all("trace.perf_other", "getppid", "trace.none"))
	at_most("trace, a call that the filter rejects", "trace.reject",
		in_all("trace.reject", "getppid", "trace.none"), "kprobe event",
		"trace.kprobe", in_all("trace.kprobe", "getppid", "trace.none"), 2)

	if (ran("trace.point"))
		expect("trace: events recorded", get("trace.point.events"),
		       get("trace.point.getppid.done"))
	if (ran("trace.reject"))
		expect("trace: events that passed the filter", get("trace.reject.events"), 0)
}
