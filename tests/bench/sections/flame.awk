# SPDX-License-Identifier: GPL-2.0
# A flame graph from folded text, against flamegraph.pl and at ten times the size.

function flame_rows(shape, words,    small, large, peer)
{
	small = shape ".small"
	large = shape ".large"
	peer = shape ".peer"
	at_most("Flame graph, 100,000 stacks " words ", ms", small,
		get(small ".ms"), "flamegraph.pl", peer, get(peer ".ms"), 15)
	at_most("  peak memory, KiB", small, get(small ".rss"), "flamegraph.pl",
		peer, get(peer ".rss"), 4)
	inform("  file, KiB", small, get(small ".bytes") / 1024, "flamegraph.pl",
	       peer, get(peer ".bytes") / 1024)
	row("  1,000,000 stacks, ms", large, get(large ".ms"), "100,000", small,
	    get(small ".ms"), "<= 12", 0, 12)
	row("  their peak memory, KiB", large, get(large ".rss"), "100,000", small,
	    get(small ".rss"), "<= 12", 0, 12)

	expect(small ": total", get(small ".total"), get(small ".truth"))
	expect(large ": total", get(large ".total"), get(large ".truth"))
	if (ran(peer))
		expect(peer ": total", get(peer ".total"), get(small ".truth"))
}

END {
	flame_rows("apart", "apart")
	flame_rows("tree", "in a tree")
	method("  flame: user and system time, the least of several runs, from a file to a file.")
}
