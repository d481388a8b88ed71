# SPDX-License-Identifier: GPL-2.0
# Read a guest's facts, and give sections/*.awk the means to judge them.

{
	value = $0
	sub(/^[^ ]* */, "", value)
	fact[$1] = value
}

function get(key)
{
	return (key in fact) ? fact[key] + 0 : 0
}

function text(key)
{
	return (key in fact) ? fact[key] : ""
}

function ran(run)
{
	return get(run ".ok") && !((run ".failed") in fact)
}

function why_not(run)
{
	return (run ".failed") in fact ? "failed, " fact[run ".failed"] : "not run"
}

function over(a, b)
{
	return b ? a / b : 0
}

# Whole, with commas; from ten million on, in millions.
function figure(x,    digits, groups, unit)
{
	if (x == "")
		return "-"
	if (x < 0)
		return "-" figure(-x)
	if (x >= 1e7) {
		x /= 1e6
		unit = "M"
	}
	digits = sprintf("%.0f", x)
	while (length(digits) > 3) {
		groups = "," substr(digits, length(digits) - 2) groups
		digits = substr(digits, 1, length(digits) - 3)
	}
	return digits groups unit
}

function fraction(x)
{
	if (x <= 0 || x >= 0.5)
		return sprintf("%.3f", x)
	return sprintf(x > 0.01 ? "1/%.1f" : "1/%.0f", 1 / x)
}

function line(work, ours, theirs, peer, ratio, target, verdict,    all)
{
	all = sprintf("%-44s %9s %9s %-20s %7s %-12s %s", work, ours, theirs,
		      peer, ratio, target, verdict)
	sub(/ +$/, "", all)
	table = table all "\n"
}

# row: OURS from RUN against THEIRS from PEER_RUN. The ratio meets TARGET if it
# is from LOW to HIGH; a row without a target only informs, as all do on a board.
function row(work, run, ours, peer, peer_run, theirs, target, low, high,
	     ratio, verdict)
{
	if (get("board"))
		target = ""
	if (!ran(run)) {
		line(work, "-", ran(peer_run) ? figure(theirs) : "-", peer, "-",
		     target, (target == "" ? "" : "MISSED: ") "stk " why_not(run))
	} else if (!ran(peer_run) || theirs <= 0) {
		line(work, figure(ours), "-", peer, "-", target,
		     ran(peer_run) ? "peer has no figure" : "peer " why_not(peer_run))
	} else {
		ratio = ours / theirs
		if (target != "")
			verdict = ratio >= low && ratio <= high ? "met" : "MISSED"
		line(work, figure(ours), figure(theirs), peer, fraction(ratio),
		     target, verdict)
	}
}

function at_most(work, run, ours, peer, peer_run, theirs, share)
{
	row(work, run, ours, peer, peer_run, theirs, "<= 1/" share, -1, 1 / share)
}

function inform(work, run, ours, peer, peer_run, theirs)
{
	row(work, run, ours, peer, peer_run, theirs, "")
}

function detail(words)
{
	details = details words "\n"
}

function method(words)
{
	methods = methods words "\n"
}

function expect(what, got, wanted)
{
	checks++
	if (got != wanted)
		faults = faults what ":\n    " got "\n  and not\n    " wanted "\n"
}

# What a tracer adds to each operation of the work KIND: in the working task,
function in_task(run, kind, base)
{
	return get(run "." kind ".median") - get(base "." kind ".median")
}

# and in all: whatever ran during the work, the tracer's time until it rests,
# and EXTRA.
function in_all(run, kind, base, extra,    work)
{
	work = run "." kind
	base = base "." kind
	extra += get(work ".elapsed") + get(work ".after")
	return over(extra, get(work ".done")) - \
	       over(get(base ".elapsed"), get(base ".done"))
}

# stkctl stackcount's last drain and its output: its exit, less one after no work.
function last_drain(run, empty,    cost)
{
	cost = get(run ".stop") - get(empty ".stop")
	return cost > 0 ? cost : 0
}

function check_stacks(run, kind, reference,    work)
{
	if (!ran(run))
		return
	work = run "." kind
	expect(work ": stacks counted", get(work ".seen"), get(work ".done"))
	if (run != reference && ran(reference))
		expect(work ": callers, against stk's", text(work ".callers"),
		       text(reference "." kind ".callers"))
}

# On 32-bit ARM function_graph misses some calls, so it need only have the others in order.
function comparable(tree, run,    ours, theirs, count, left, i)
{
	if (!get("board") || run !~ /tracefs/)
		return tree
	count = split(tree, ours, /[ {}]+/)
	left = split(text(run ".tree"), theirs, /[ {}]+/)
	for (i = count; i && left; i--)
		left -= ours[i] == theirs[left]
	return left ? tree : text(run ".tree")
}

function check_trees(run, reference)
{
	if (!ran(run))
		return
	expect(run ": trees", get(run ".trees"),
	       get(run ".warm.done") + get(run ".udp.done"))
	if (run != reference && ran(reference))
		expect(run ": calls, against " reference, text(run ".tree"),
		       comparable(text(reference ".tree"), run))
	check_streamed(run)
}

# funcgraph's exit is not charged, so it must have no output left to write.
function check_streamed(run)
{
	if (get(run ".late_bytes") > 4096)
		expect(run ": bytes written only at exit", get(run ".late_bytes"), 0)
}
