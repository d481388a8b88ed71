# SPDX-License-Identifier: GPL-2.0
# Show the demo's output, and save the flame graph at its end in the file "svg".

$0 == "-- end --" {
	print "[the flame graph is in " svg "; open it in a browser]"
	whole = 1
	next
}
inside { print >svg; next }
$0 == "-- demo.svg --" { inside = 1; next }
{ print; fflush() }
END { exit !whole }
