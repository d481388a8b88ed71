/* SPDX-License-Identifier: GPL-2.0 */
/* Written in assembly, so that it has no type. */
void sink(long value);
