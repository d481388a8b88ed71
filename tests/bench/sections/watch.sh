# SPDX-License-Identifier: GPL-2.0
# What watch and stalls take from a CPU that is busy in the kernel, while nothing fires.
# shellcheck shell=dash

work=udp=udp:200000

attempt measure watch.none $work
stk watch.cpu $work -- stkctl watch --dir firings --when 'sys > 100'
stk watch.stalls $work -- stkctl stalls

pid=$(sleepers 4999) && [ -n "$pid" ] || exit
attempt measure watch.many $work
stk watch.tasks $work -- stkctl watch --dir firings --when 'blocked_for > 1h'
end_sleepers "$pid"
rm -rf firings
