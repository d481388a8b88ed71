# SPDX-License-Identifier: GPL-2.0
# How time and memory grow with ten times the work.

function scale_rows(work, small, large, small_time, large_time, small_rss, large_rss)
{
	row(work, large, large_time, "a tenth of them", small, small_time,
	    "<= 10 + 5%", 0, 10.5)
	row("  peak memory, KiB", large, large_rss, "a tenth of them", small,
	    small_rss, "<= 10", 0, 10)
}

function work_time(work)
{
	return get(work ".cpu") + get(work ".during") + get(work ".after")
}

function stacks_time(run)
{
	return work_time(run ".work") + last_drain(run, "scale.empty")
}

function check_found(run, count)
{
	if (ran(run))
		expect(run ": found", get(run ".found"), count)
}

END {
	few = "scale.threads500"
	many = "scale.threads5000"
	scale_rows("5,000 threads", few, many, get(few ".cpu"), get(many ".cpu"),
		   get(few ".rss"), get(many ".rss"))
	check_found(few, 500)
	check_found(many, 5000)

	few = "scale.stacks1000"
	many = "scale.stacks10000"
	scale_rows("10,000 distinct stacks", few, many, stacks_time(few),
		   stacks_time(many), get(few ".rss"), get(many ".rss"))
	check_found(few, 1000)
	check_found(many, 10000)

	few = "scale.trees.few"
	many = "scale.trees.many"
	scale_rows("5,000 trees", "scale.trees", "scale.trees", work_time(few),
		   work_time(many), get(few ".rss"), get(many ".rss"))
	if (ran("scale.trees"))
		expect("scale.trees: found", get("scale.trees.events"),
		       get(few ".done") + get(many ".done"))
	check_streamed("scale.trees")

	method("  scale: CPU time of stkctl and of the work, which is paced, and stkctl's peak RSS. The")
	method("    module's buffers have their default size throughout.")
}
