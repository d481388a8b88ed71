# SPDX-License-Identifier: GPL-2.0
# What both recipes share. Set STK_GIT and STK_REV in local.conf.

LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://LICENSE;md5=b234ee4d69f5fce4486a80fdaf4a4263"

SRC_URI = "${STK_GIT}"
SRCREV = "${STK_REV}"
S = "${WORKDIR}/git"
