// SPDX-License-Identifier: GPL-2.0
/*
 * The module as one translation unit; Kbuild includes the other files ahead of this one. The
 * compiler then drops what this kernel never calls, and most symbols and relocations with it.
 */

int init_module(void) __visible;
void cleanup_module(void) __visible;

#include "main.c"
