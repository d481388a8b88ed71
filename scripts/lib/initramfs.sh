# SPDX-License-Identifier: GPL-2.0
# Build the parts of stk that a guest gets, and lay out its root file system.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

. "$top/scripts/lib/musl.sh"

all_parts=stk,fixtures,stkctl,stkctl-thin,stkctl-full,stkctl32,tools,orders32,symbols,drivers,tests

# Modules of the kernel itself, for tests on code that is not ours.
drivers=(llc stp bridge crc16 crc32c_generic mbcache jbd2 ext4 loop)

# part_sources PART: its sources, which is nothing if there is no such part.
part_sources()
{
	case $1 in
	stk) compgen -G "$top/kmod/Kbuild" ;;
	fixtures) compgen -G "$top/tests/fixture/Kbuild" ;;
	stkctl | stkctl-thin | stkctl-full | stkctl32) compgen -G "$top/ctl/main.c" ;;
	symbols | drivers) compgen -G "$top/Kconfig.snippet" ;;
	tools) compgen -G "$top/tests/guest/tools/*.c" ;;
	orders32) compgen -G "$top/tests/guest/tools/orders.c" ;;
	tests) compgen -G "$top/tests/guest/*.c" ;;
	tests/*) compgen -G "$top/tests/guest/${1#*/}.c" ;;
	programs/*) compgen -G "$top/tests/$1/*" ;;
	esac || true
}

# part_arch PART: what it is built for, or nothing if this kernel can't run it.
part_arch()
{
	if [[ $1 =~ ^programs/(go|java)$ && ! $kernel_arch =~ ^(amd64|arm64)$ ]]; then
		return
	elif [[ $1 == programs/* || $1 == stkctl-full ]] && arch_is_thin "$kernel_arch"; then
		return
	elif [ "$1" = symbols ] && kernel_has KALLSYMS; then
		return
	elif [[ $1 != stkctl32 && $1 != orders32 ]]; then
		echo "$kernel_arch"
	elif kernel_has COMPAT &&
		# glibc waits through the old calls whenever the time fits in them.
		! grep -q '^# CONFIG_COMPAT_32BIT_TIME ' "$kernel_build/.config"; then
		echo "${arch_compat[$kernel_arch]:-}"
	fi
}

part_has_musl()
{
	[[ -n $musl && ($1 == stkctl-thin || ($1 == stkctl && -n $small)) ]]
}

# part_files PART: what it is built into.
part_files()
{
	local source programs

	programs=$(arch_build "$(part_arch "$1")")
	! part_has_musl "$1" || programs=$(musl_build "$kernel_arch")
	case $1 in
	stk) echo "$build/$kernel/kmod/stk.ko" ;;
	fixtures) compgen -G "$build/$kernel/tests/fixture/*.ko" ;;
	stkctl*)
		if [[ $1 != stkctl-full && ($1 != stkctl || -n $small) ]] ||
			arch_is_thin "$kernel_arch"; then
			echo "$programs/thin/stkctl"
		elif [ "$kernel_arch" = "$host_arch" ]; then
			echo "$programs/stkctl"
		else
			echo "$programs/static/stkctl"
		fi
		;;
	programs/*) echo "$programs/$1" ;;
	*)
		part_sources "$1" | while read -r source; do
			source=${source#"$top"}
			echo "$programs${source%.c}"
		done
		;;
	esac
}

uses_guest_jdk()
{
	[[ -n ${GUEST_JDK:-} && $kernel_arch == "$host_arch" ]]
}

# part_packages PART: the Debian packages that it can't run without.
part_packages()
{
	case $1 in
	programs/go) echo libc6 ;;
	programs/java)
		# Two JVMs would not fit in the guest's memory.
		if uses_guest_jdk; then
			echo libstdc++6 zlib1g
		else
			echo openjdk-17-jre-headless
		fi
		;;
	programs/native) echo libstdc++6 ;;
	esac
}

# parts_build PART...: with one make for all the programs of an architecture.
parts_build()
{
	local part arch files
	local -A goals=()

	for part; do
		if part_has_musl "$part"; then
			musl_make "$kernel_arch" ctl THIN=1
			continue
		fi
		case $part in
		stk) "$top/scripts/build-modules" "$kernel_id" kmod ;;
		fixtures) "$top/scripts/build-modules" "$kernel_id" tests/fixture ;;
		symbols | drivers) ;;
		programs/*) "$top/scripts/build-programs" "$kernel_arch" "${part#*/}" ;;
		*) goals[$(part_arch "$part")]+=$(part_files "$part")$'\n' ;;
		esac
	done
	for arch in "${!goals[@]}"; do
		mapfile -t files <<<"${goals[$arch]%$'\n'}"
		arch_make "$arch" "${files[@]}"
	done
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

# root_add_jdk ROOT: what it takes to run $GUEST_JDK, if there is one.
root_add_jdk()
{
	uses_guest_jdk || return 0
	[ -x "$GUEST_JDK/bin/java" ] || die "GUEST_JDK has no bin/java"
	mkdir -p "$1/opt/jdk"
	tar -C "$GUEST_JDK" -ch --exclude=src.zip --exclude=./{jmods,legal,man} . |
		tar -C "$1/opt/jdk" -x
}

root_add_drivers()
{
	local name file

	for name in "${drivers[@]}"; do
		file=$(find "$kernel_dir/root" -name "$name.ko*" -print -quit 2>/dev/null || true)
		[ -z "$file" ] || xzcat -f "$file" >"$1/lib/modules/$name.ko"
	done
}

root_add_part()
{
	local file path strip

	if [[ $2 == programs/* ]]; then
		cp -RT "$(part_files "$2")" "$1"
		[[ $2 != programs/java ]] || root_add_jdk "$1"
		# Tests also run these from FUSE, which some kernels have as a module.
		file=$(compgen -G "$kernel_dir/root/lib/modules/*/kernel/fs/fuse/fuse.ko" || true)
		[[ $2 != programs/native || -z $file ]] ||
			root_add "$1" "$file" /lib/modules/fuse.ko
		return
	fi

	if [ "$2" = drivers ]; then
		root_add_drivers "$1"
		return
	fi
	strip=$(arch_prefix "$(part_arch "$2")")strip
	if [ "$2" = symbols ]; then
		root_add "$1" "$kernel_build/System.map" /boot/System.map
		"$strip" --strip-debug -o "$1/boot/vmlinux" "$kernel_build/vmlinux"
		return
	fi
	part_files "$2" | while read -r file; do
		case $2 in
		stk | fixtures) path=/lib/modules/${file##*/} ;;
		stkctl* | orders32) path=/usr/bin/$2 ;;
		tools) path=/usr/bin/${file##*/} ;;
		*) path=/tests/${file##*/} ;;
		esac
		root_add "$1" "$file" "$path"
		[ -z "$small" ] || "$strip" --strip-debug "$1$path"
		# As "make board" does.
		[[ -z $small || $2 != stk ]] || kernel_has KPROBES || kernel_has FUNCTION_TRACER ||
			"$strip" --strip-unneeded "$1$path"
	done
}

root_create()
{
	local busybox

	if [ "$kernel_arch" = "$host_arch" ]; then
		busybox=$(command -v busybox)
	else
		busybox=$("$top/scripts/get-sysroot" "$kernel_arch")/busybox
	fi
	mkdir -p "$1"/{bin,dev,etc,proc,run,sys,tmp,usr/{bin,lib/modules,lib64}}
	# As on Debian, so that a library has one place whoever brings it.
	ln -s usr/lib usr/lib64 "$1"
	install "$busybox" "$1/bin/busybox"
	install -m 644 "$top/scripts/in-guest/lib.sh" "$1/lib/guest.sh"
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
