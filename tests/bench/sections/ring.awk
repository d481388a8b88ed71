# SPDX-License-Identifier: GPL-2.0
# The burst and the rate at which the default ring starts to lose trees.

END {
	kept = get("ring.trees")
	if (!ran("ring")) {
		line("Default ring", "-", "", "", "", "", "stk " why_not("ring"))
	} else {
		line("Default ring, trees in a burst", figure(kept), "", "", "", "",
		     get("ring.lost") ? "" : "or more: it did not fill")
		line("  trees a second, read as text",
		     figure(over(kept * 1e9, get("ring.udp.after"))))
		expect("ring: trees shown and lost", kept + get("ring.lost"),
		       get("ring.udp.done"))
	}

	method("  ring: what it keeps of a burst, with the reader stopped. Losses start at the rate at which")
	method("    stkctl then empties it, given a CPU of its own that runs 1,000M instructions a second.")
}
