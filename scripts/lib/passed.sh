# SPDX-License-Identifier: GPL-2.0
# Remember which test programs have passed, so that "make test-all" can resume.
# shellcheck shell=bash disable=SC2154 # shares variables with its users

# sources_digest: of all that is built or read by a test, committed or not.
sources_digest()
{
	(cd "$top" && find -L Makefile README.md Kconfig.snippet ctl docs examples \
		include kmod packaging scripts tests -type f -print0 |
		LC_ALL=C sort -z | xargs -0 sha256sum) | sha256sum
}

# passed_key GROUP: what a pass holds for. $STK_SOURCES is the digest from before the build.
passed_key()
{
	local name

	{
		echo "$STK_SOURCES"
		for name in ACCEL CC CFLAGS CPPFLAGS GO GUEST_JDK KCFLAGS LDFLAGS LLVM QEMU \
			W WERROR; do
			echo "$name=${!name:-}"
		done
		[[ $1 == unit || ! -e $kernel_image ]] || stat -L -c '%s %Y' "$kernel_image"
	} | sha256sum | cut -c 1-16
}

# passed_file GROUP PROGRAM[:TEST]: where its results are kept, but for the key at the end.
passed_file()
{
	echo "$build/passed/$1/${2//\//-}@"
}

# passed_forget GROUP PROGRAM[:TEST]: one test that fails counts against its program.
passed_forget()
{
	rm -f "$(passed_file "$1" "$2")"* "$(passed_file "$1" "${2%%:*}")"*
}

# passed_note GROUP PROGRAM[:TEST] RESULTS
passed_note()
{
	local file

	if grep -q ^failed "$3"; then
		passed_forget "$1" "$2"
	elif [ "$(sources_digest)" = "$STK_SOURCES" ]; then
		file=$(passed_file "$1" "$2")
		mkdir -p "${file%/*}"
		rm -f "$file"*
		cp "$3" "$file"
		mv "$file" "$file$(passed_key "$1")"
	fi
}

# passed_filter GROUP: copy the programs on stdin that have yet to pass. The results of the
# others go to the group's logs.
passed_filter()
{
	local key program file

	key=$(passed_key "$1")
	while read -r program; do
		file=$(passed_file "$1" "$program")$key
		if [ -f "$file" ]; then
			cp "$file" "$build/logs/$1/${program//\//-}.results"
		else
			echo "$program"
		fi
	done
}
