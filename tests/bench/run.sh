# SPDX-License-Identifier: GPL-2.0
# The benchmark's guest side: run sections, and print their facts on stdout.
#
# Usage: PEERS=0|1 sh run.sh SECTION...
#
# A fact is a line "RUN.KEY VALUE". Nothing is judged here: sections/NAME.awk
# does that on the host, with the facts of sections/NAME.sh.
# shellcheck shell=dash

here=${0%/*}
# shellcheck source=tracers.sh
. "$here/tracers.sh"

echo "release $(uname -r)"
on_x86 || echo "board 1"
for section; do
	echo "bench: $section" >&2
	# shellcheck source=/dev/null
	(. "$here/sections/$section.sh") || exit
	rm -f /tmp/*
done
