# SPDX-License-Identifier: GPL-2.0
# The cost of profiles, against perf and bpftrace.

function per_sample(run, extra)
{
	return over(in_all(run, "parse", "profile.none", extra) * get(run ".parse.done"),
		    get(run ".events"))
}

function in_sampled_task(run)
{
	return over(get(run ".parse.cpu") - get("profile.none.parse.cpu"), get(run ".events"))
}

END {
	row("profile, a sample with both stacks", "profile.cpu",
		per_sample("profile.cpu", last_drain("profile.cpu", "profile.empty")),
		"perf, dwarf", "profile.perf", per_sample("profile.perf"), "<= 0.8", 0, 0.8)
	inform("  in the sampled task alone", "profile.cpu", in_sampled_task("profile.cpu"),
	       "perf, dwarf", "profile.perf", in_sampled_task("profile.perf"))
	inform("  against perf with its unwinding", "profile.cpu",
	       per_sample("profile.cpu", last_drain("profile.cpu", "profile.empty")),
	       "perf script", "profile.script",
	       per_sample("profile.perf") + over(get("profile.script.cpu"), get("profile.script.events")))
	at_most("profile, bytes a sample", "profile.cpu",
		over(get("profile.cpu.size"), get("profile.cpu.events")),
		"perf, dwarf", "profile.perf",
		over(get("profile.perf.size"), get("profile.perf.events")), 50)
	at_most("profile, off-CPU, a switch", "profile.off",
		in_all("profile.off", "switches", "profile.none",
		       last_drain("profile.off", "profile.off.empty")) / 2,
		"bpftrace", "profile.bpftrace",
		in_all("profile.bpftrace", "switches", "profile.none") / 2, 3)

	if (ran("profile.cpu")) {
		detail("profile: " figure(get("profile.cpu.events")) " samples, of which " \
		       figure(get("profile.cpu.cut")) " have a cut user stack")
		expect("profile: samples lost", get("profile.cpu.lost"), 0)
	}
	if (ran("profile.off"))
		expect("profile: sleeps seen, in whole thousands",
		       int(get("profile.off.events") / 1000 + 0.5),
		       get("profile.off.switches.done") / 500)

	method("  profile: stk pays for unwinding, naming and writing; perf only for recording.")
}
