# SPDX-License-Identifier: GPL-2.0
# The cost of sched latency and kmem, against perf's recording for the same.

# Both are charged for the same work, shared among the events that perf takes of it.
function per_event(run, kind, peer_run, extra)
{
	return over(in_all(run, kind, "sums.none", extra) * get(run "." kind ".done"),
		    get(peer_run ".events"))
}

function compare_sums(work, run, kind, peer)
{
	at_most(work, run, per_event(run, kind, run ".perf", last_drain(run, run ".empty")),
		peer, run ".perf", per_event(run ".perf", kind, run ".perf"), 2)
}

END {
	compare_sums("sched latency, an event of perf's", "sums.sched", "switches",
		     "perf sched record")
	inform("  a switch, with its wake-up", "sums.sched",
	       in_all("sums.sched", "switches", "sums.none") / 2, "perf sched record",
	       "sums.sched.perf", in_all("sums.sched.perf", "switches", "sums.none") / 2)
	compare_sums("kmem, an allocation or a free", "sums.kmem", "udp", "perf kmem record")
	inform("  a packet", "sums.kmem", in_all("sums.kmem", "udp", "sums.none"),
	       "perf kmem record", "sums.kmem.perf", in_all("sums.kmem.perf", "udp", "sums.none"))

	if (ran("sums.sched"))
		expect("sched latency: switches seen, in whole thousands",
		       int(get("sums.sched.events") / 1000 + 0.5),
		       get("sums.sched.switches.done") / 500)
	if (ran("sums.kmem"))
		expect("kmem: allocations seen, in whole thousands",
		       int(get("sums.kmem.events") / 1000 + 0.5), get("sums.kmem.udp.done") / 500)

	method("  sums: stk pays for its table; perf only for recording, not for its report.")
}
