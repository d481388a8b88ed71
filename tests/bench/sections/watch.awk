# SPDX-License-Identifier: GPL-2.0
# The share of a CPU that watch and stalls take while nothing fires.

function watch_row(work, run, base, limit,    elapsed, share)
{
	if (!ran(run) || !ran(base)) {
		line(work, "-", "", "", "", "< " limit "%",
		     "MISSED: stk " why_not(ran(run) ? base : run))
		return
	}
	elapsed = get(run ".udp.elapsed")
	share = 100 * over(elapsed + get(run ".udp.after") - get(base ".udp.elapsed"),
			   elapsed)
	line(work, sprintf("%.3f%%", share), "", "", "", "< " limit "%",
	     share < limit ? "met" : "MISSED")
	expect(run ": firings", get(run ".events") + get(run ".lost"), 0)
}

END {
	watch_row("watch --when sys, of one CPU", "watch.cpu", "watch.none", 0.5)
	watch_row("  blocked_for, with 5,000 threads", "watch.tasks", "watch.many", 0.5)
	watch_row("stalls, of one CPU", "watch.stalls", "watch.none", 1)

	method("  watch: how much longer the same packets take, on a CPU that they keep busy.")
}
