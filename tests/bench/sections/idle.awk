# SPDX-License-Identifier: GPL-2.0
# The cost of the idle module, against none.

# One more instruction in each operation must miss.
function idle_row(work, kind,    bare)
{
	bare = get("idle.without." kind ".least")
	row(work, "idle.with", get("idle.with." kind ".least"), "unloaded",
	    "idle.without", bare, "none added", 0, over(bare + 0.5, bare))
}

function growth(key)
{
	return get("idle.with." key) - get("idle.without." key)
}

END {
	idle_row("Loaded and idle, getppid", "getppid")
	idle_row("  UDP", "udp")
	line("  functions hooked", growth("hooks"), "", "", "", "none",
	     growth("hooks") ? "MISSED" : "met")
	percpu = growth("Percpu") + get("module.percpu_bytes") / 1024
	memory = growth("VmallocUsed") + growth("SUnreclaim") + percpu
	line("  memory, KiB", figure(memory), "", "", "", "< 1,024",
	     memory < 1024 ? "met" : "MISSED")

	method("  idle: the cheapest batch of each work. Memory is what loading adds to vmalloc, with text")
	method("    and data (" figure(growth("VmallocUsed")) " KiB), to slabs (" \
	       figure(growth("SUnreclaim")) "), and to the one CPU's own (" \
	       figure(percpu) ").")
}
