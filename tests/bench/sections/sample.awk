# SPDX-License-Identifier: GPL-2.0
# The cost of a CPU sample on a board. ftrace has nothing like it, so it is set against the time
# between two samples.

function sample_row(work, run,    added)
{
	added = in_all(run, "parse", "sample.none", last_drain(run, run ".empty"))
	inform(work, run, over(added * get(run ".parse.done"), get(run ".events")),
	       "a period of 10 ms", "sample.none", 1e7)
	inform("  in the sampled task alone", run,
	       over(get(run ".parse.cpu") - get("sample.none.parse.cpu"), get(run ".events")),
	       "a period of 10 ms", "sample.none", 1e7)
	if (ran(run))
		expect(run ": samples lost", get(run ".lost"), 0)
}

END {
	sample_row("profile -o, a sample with both stacks", "sample.both")
	sample_row("The same with -K", "sample.kernel")
}
