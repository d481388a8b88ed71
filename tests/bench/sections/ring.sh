# SPDX-License-Identifier: GPL-2.0
# Overfill the default ring while its reader is stopped, then let it read.
# shellcheck shell=dash

graph_with_stk ring pause udp=udp:6000 -- stkctl funcgraph ip_rcv
true
