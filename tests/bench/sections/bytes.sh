# SPDX-License-Identifier: GPL-2.0
# The size of a recording of ten seconds in which both CPUs are busy.
# shellcheck shell=dash

# busy RUN KIND RECORDER...: the work has no end, so its status tells nothing.
busy()
{
	local run=$1 kind=$2

	shift 2
	attempt quietly "$run" "$@" -o data -- \
		sh -c "timeout 10 measure busy work=$kind:10000000; true" &&
		echo "$run.size $(wc -c <data)"
	rm -f data
}

quietly()
{
	shift
	"$@" >/dev/null
}

busy bytes.sched switches stkctl sched latency --all
busy bytes.kmem udp stkctl kmem --all
with_peers || exit 0
busy bytes.sched.perf switches perf sched record --no-buildid -m 32M
busy bytes.kmem.perf udp perf kmem record --no-buildid -m 32M
