# SPDX-License-Identifier: GPL-2.0
# One command's --help as roff. Options in "common" are only named, if they have a letter.

function text(s) {
	gsub(/\\/, "\\e", s)
	gsub(/-/, "\\-", s)
	gsub(/'/, "\\(aq", s)
	gsub(/\^/, "\\(ha", s)
	gsub(/~/, "\\(ti", s)
	return s ~ /^\./ ? "\\&" s : s
}

NR == 1 { print ".SS " $3; sub(/^Usage: /, ""); print ".B " text($0); print ".PP"; next }
NR == 2 { print text($0); next }
/^Options:/ || !NF { next }
/^Examples:/ {
	if (letters)
		print ".PP\nShort forms: " text(substr(letters, 3)) "."
	print ".PP\n.EX"
	examples = 1
	next
}
examples { sub(/^  /, ""); sub(/   +/, "  # "); print text($0); next }

{
	letter = substr($0, 3, 2)
	match($0, /--[a-z-]+/)
	name = substr($0, RSTART, RLENGTH)
	rest = substr($0, RSTART + RLENGTH)
	value = match(rest, /^ [^ ]+/) ? substr(rest, 1, RLENGTH) : ""
	rest = substr(rest, length(value) + 1)
	sub(/^ +/, "", rest)
	if (!index(common, " " name " ")) {
		print ".TP\n\\fB" text((letter ~ /-/ ? letter ", " : "") name) "\\fI" text(value) "\\fR"
		print text(rest)
	} else if (letter ~ /-[^oh]/) {
		letters = letters ", " letter " for " name
	}
}

END { print ".EE" }
