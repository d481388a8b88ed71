# SPDX-License-Identifier: GPL-2.0
# The size of the recordings of sched latency and kmem, against perf's.

END {
	at_most("sched latency, bytes in ten busy seconds", "bytes.sched", get("bytes.sched.size"),
		"perf sched record", "bytes.sched.perf", get("bytes.sched.perf.size"), 100)
	at_most("kmem, bytes in ten busy seconds", "bytes.kmem", get("bytes.kmem.size"),
		"perf kmem record", "bytes.kmem.perf", get("bytes.kmem.perf.size"), 100)
	method("  bytes: by the clock. On hardware perf has more events to write, and stk no more sums.")
}
