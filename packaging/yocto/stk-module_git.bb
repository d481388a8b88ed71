# SPDX-License-Identifier: GPL-2.0
SUMMARY = "The kernel module of stk"

require stk.inc
inherit module

EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S}/kmod"
MAKE_TARGETS = "modules"
MODULES_MODULE_SYMVERS_LOCATION = "kmod"

do_install() {
	install -D -m 644 ${S}/kmod/stk.ko \
		${D}${nonarch_base_libdir}/modules/${KERNEL_VERSION}/updates/stk.ko
}
