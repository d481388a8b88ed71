# SPDX-License-Identifier: GPL-2.0
# Build the thin stkctl with musl, as most boards have it.
# shellcheck shell=bash disable=SC2154 # shares variables with its users

# musl_build ARCH: its BUILD.
musl_build()
{
	echo "$build/musl/$1"
}

# musl_make ARCH ARG...: make_programs with that toolchain.
musl_make()
(
	unset ARCH CC LLVM CFLAGS CPPFLAGS LDFLAGS LDLIBS PKG_CONFIG_{PATH,SYSROOT_DIR}
	CROSS_COMPILE=$("$top/scripts/get-musl" "$1")
	PKG_CONFIG_LIBDIR=$("$top/scripts/get-libnl" "${CROSS_COMPILE}gcc")
	export CROSS_COMPILE PKG_CONFIG_LIBDIR PKG_CONFIG=pkg-config
	build=$(musl_build "$1") make_programs "${@:2}"
)
