# SPDX-License-Identifier: GPL-2.0
# The share of a CPU that watch takes while nothing fires.

function watch_row(work, run, base,    elapsed, share)
{
	if (!ran(run) || !ran(base)) {
		line(work, "-", "", "", "", "< 0.5%",
		     "MISSED: stk " why_not(ran(run) ? base : run))
		return
	}
	elapsed = get(run ".udp.elapsed")
	share = 100 * over(elapsed + get(run ".udp.after") - get(base ".udp.elapsed"),
			   elapsed)
	line(work, sprintf("%.3f%%", share), "", "", "", "< 0.5%",
	     share < 0.5 ? "met" : "MISSED")
	expect(run ": firings", get(run ".events") + get(run ".lost"), 0)
}

END {
	watch_row("watch --when sys, of one CPU", "watch.cpu", "watch.none")
	watch_row("  blocked_for, with 5,000 threads", "watch.tasks", "watch.many")

	method("  watch: how much longer the same packets take, on a CPU that they keep busy.")
}
