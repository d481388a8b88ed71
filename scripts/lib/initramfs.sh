# SPDX-License-Identifier: GPL-2.0
# Build the parts of stk that a guest gets, and lay out its root file system.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

all_parts=stk,fixtures,stkctl,tools,tests

# part_sources PART: its sources, which is nothing if it is not written yet.
part_sources()
{
	case $1 in
	stk) compgen -G "$top/kmod/Kbuild" ;;
	fixtures) compgen -G "$top/tests/fixture/Kbuild" ;;
	stkctl) compgen -G "$top/ctl/main.c" ;;
	tools) compgen -G "$top/tests/guest/tools/*.c" ;;
	tests) compgen -G "$top/tests/guest/*.c" ;;
	tests/*) compgen -G "$top/tests/guest/${1#*/}.c" ;;
	esac || true
}

# part_files PART: what it is built into.
part_files()
{
	local source

	case $1 in
	stk) echo "$build/$kernel/kmod/stk.ko" ;;
	fixtures) compgen -G "$build/$kernel/tests/fixture/*.ko" ;;
	stkctl) echo "$build/stkctl" ;;
	*)
		part_sources "$1" | while read -r source; do
			source=${source#"$top"}
			echo "$build${source%.c}"
		done
		;;
	esac
}

part_build()
{
	local files

	case $1 in
	stk) "$top/scripts/build-modules" "$kernel" kmod ;;
	fixtures) "$top/scripts/build-modules" "$kernel" tests/fixture ;;
	*)
		mapfile -t files < <(part_files "$1")
		make_programs "${files[@]}"
		;;
	esac
}

# root_add ROOT FILE PATH: copy a file or directory, and a program's libraries.
root_add()
{
	local library

	mkdir -p "$1/${3%/*}"
	cp -RLT "$2" "$1/$3"
	[[ -f $2 && -x $2 ]] || return 0
	for library in $(ldd "$2" 2>/dev/null | grep -o '/[^ ]*'); do
		install -D "$library" "$1$library"
	done
}

root_add_part()
{
	local directory file

	case $2 in
	stk | fixtures) directory=/lib/modules ;;
	stkctl | tools) directory=/usr/bin ;;
	*) directory=/tests ;;
	esac
	part_files "$2" | while read -r file; do
		root_add "$1" "$file" "$directory/${file##*/}"
	done
}

root_create()
{
	mkdir -p "$1"/{bin,dev,etc,proc,run,sys,tmp,usr/bin,lib/modules}
	install "$(command -v busybox)" "$1/bin/busybox"
	install "$top/scripts/in-guest/init" "$1/init"
	printf '%s\n' root:x:0:0::/tmp:/bin/sh \
		nobody:x:65534:65534::/:/bin/sh >"$1/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$1/etc/group"
	echo '127.0.0.1 localhost' >"$1/etc/hosts"
}

# root_pack ROOT: the archive, uncompressed, since the guest unpacks it slowly.
root_pack()
{
	# Tests drop privileges, and the host's umask must not shut them out.
	chmod -R a+rX "$1"
	(cd "$1" && find . -print0 | cpio -0 -o -H newc -R 0:0 --quiet)
}
