# SPDX-License-Identifier: GPL-2.0
# Print what the sections have found. The status is 1 if answers disagree.

END {
	rows = table
	table = ""
	line("", "stk", "against", "", "ratio", "target", "")
	if ("host" in fact)
		printf "\nOn the host: %s\n\n", text("host")
	else
		printf "\nLinux %s: guest instructions, unless a unit is given; M is a million\n\n",
		       text("release")
	printf "%s%s\n", table, rows
	if (details != "")
		print details
	printf "Method\n%s\n", methods
	if (faults != "")
		printf "ANSWERS DISAGREE\n%s", faults
	else
		printf "The answers agree, in %d checks.\n", checks
	exit faults != ""
}
