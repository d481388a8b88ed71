# SPDX-License-Identifier: GPL-2.0
# Add up the result files that tap.awk writes.
# shellcheck shell=bash

# results_total FILE...: "N passed, M failed", and the skips if there are any.
results_total()
{
	awk '{ n[$1]++ }
	END {
		printf "%d passed, %d failed", n["passed"], n["failed"]
		print (n["skipped"] ? ", " n["skipped"] " skipped" : "")
	}' /dev/null "$@"
}
