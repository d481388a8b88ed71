# SPDX-License-Identifier: GPL-2.0
# Turn a test program's TAP into lines of "passed|failed|skipped NAME[: REASON]".
#
# Variables: program, its name; status, how it or its guest ended.

function result(verdict, text)
{
	count[verdict]++
	print verdict, program text
}

/^1\.\.[0-9]+/ && !planned {
	planned = substr($1, 4) + 0
}

# Only the next number counts, so a test that prints TAP itself adds nothing.
$0 ~ "^(not )?ok " (seen + 1) " " {
	seen++
	failed = /^not/
	sub(/^(not )?ok [0-9]+ /, "")
	reason = $0
	sub(/^[^#]*# [A-Z]+ */, "", reason)

	if (failed || / # XPASS/)
		result("failed", ":" $1)
	else if (/ # (SKIP|XFAIL)/)
		result("skipped", ":" $1 ": " reason)
	else
		result("passed", ":" $1)
}

END {
	# The harness itself exits with 1 when a test has failed.
	if (!planned)
		result("failed", ": ran no tests (status " status ")")
	else if (seen != planned)
		result("failed", ": reported " seen + 0 " of " planned \
		       " tests (status " status ")")
	else if (status == 125)
		result("failed", ": its kernel logged a fault, or stopped")
	else if (status != 0 && !(status == 1 && count["failed"]))
		result("failed", ": ended with status " status)
}
