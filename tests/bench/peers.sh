# SPDX-License-Identifier: GPL-2.0
# Choose the host's files that a guest needs to run the peers. None runs here.
#
# They are copied into the guest's memory: under -icount, a wait for a shared
# file system would make the clock jump.
# shellcheck shell=bash disable=SC2154 # shares variables with scripts/bench

# peers_add FILE...: at the same path, with the libraries that they need.
peers_add()
{
	local file

	for file in $({ printf '%s\n' "$@" && ldd "$@" | grep -o '/[^ ]* ('; } |
		cut -d ' ' -f 1 | sort -u); do
		files+=(--file "$file:$file")
	done
}

# An archive keeps the files' times, without which Python would compile its
# library again, and BCC would be charged for it.
peers_add_python()
{
	local library

	library=/usr/lib/$(basename "$(realpath /usr/bin/python3)")
	tar -cf "$results/python.tar" -C / --exclude='config-*' --exclude=test \
		--exclude=lib2to3 --exclude=pydoc_data "${library#/}" \
		usr/lib/python3/dist-packages/bcc
	files+=(--file "$results/python.tar")
	files+=(--file /usr/sbin/stackcount-bpfcc:/usr/sbin/stackcount-bpfcc)
	# BCC opens these libraries by name.
	peers_add /usr/bin/python3 "$library"/lib-dynload/_ctypes.* \
		/usr/lib/x86_64-linux-gnu/{libbcc.so.0,librt.so.1}
}

# BCC compiles against the guest kernel's headers, which Debian splits in two.
peers_add_headers()
{
	local half part

	for half in "$kernel_dir"/root/usr/src/linux-headers-*; do
		for part in include arch/x86/include; do
			files+=(--file "$half/$part:/usr/src/linux/$part")
		done
	done
}

# peers_choose SECTION...: add what they need to the array "files".
peers_choose()
{
	[[ " $* " =~ \ (stackcount|user|profile|trace|sums|startup|wall|bytes)\  ]] || return 0
	"$top/scripts/install-packages" bench
	files+=(--file /usr/bin/bpftrace)

	[[ " $* " != *" user "* ]] || files+=(--file /usr/bin/eu-stack)
	[[ " $* " =~ \ (stackcount|user|profile|trace|sums|bytes)\  ]] || return 0
	files+=(--file /usr/bin/perf)
	[[ " $* " == *" stackcount "* ]] || return 0
	peers_add_python
	peers_add_headers
}
