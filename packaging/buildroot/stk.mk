# SPDX-License-Identifier: GPL-2.0
# stk for Buildroot. Give the checkout as STK_OVERRIDE_SRCDIR in local.mk.

STK_LICENSE = GPL-2.0, GPL-2.0 with Linux-syscall-note (headers)
STK_LICENSE_FILES = LICENSE
STK_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
STK_DEPENDENCIES = host-pkgconf libnl
STK_MODULE_SUBDIRS = kmod

define STK_LINUX_CONFIG_FIXUPS
	$(call KCONFIG_ENABLE_OPT,CONFIG_NET)
	$(call KCONFIG_ENABLE_OPT,CONFIG_PROC_FS)
	$(call KCONFIG_ENABLE_OPT,CONFIG_KALLSYMS)
endef

define STK_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(TARGET_CONFIGURE_OPTS) $(MAKE) -C $(@D) ctl THIN=1 SHARED=1
endef

define STK_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 755 $(@D)/build/thin/stkctl $(TARGET_DIR)/usr/bin/stkctl
endef

$(eval $(kernel-module))
$(eval $(generic-package))
