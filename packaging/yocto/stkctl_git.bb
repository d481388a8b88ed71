# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Stacks, call timing and profiles without BPF: the thin build"

require stk.inc
inherit pkgconfig

DEPENDS = "libnl"
RRECOMMENDS:${PN} = "kernel-module-stk"

do_compile() {
	oe_runmake ctl THIN=1 SHARED=1
}

do_install() {
	install -D ${S}/build/thin/stkctl ${D}${bindir}/stkctl
}
