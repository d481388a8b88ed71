// SPDX-License-Identifier: GPL-2.0
/*
 * Has the assembler include the files, which needs no tool for the host in a
 * cross build. scripts/programs.mk makes FLAME_SCRIPT from the .js files.
 */
#include "flame/assets.h"

__asm__(".pushsection .rodata\n"
	".globl flame_style, flame_script\n"
	"flame_style:\n"
	".incbin \"ctl/flame/page.css\"\n"
	".byte 0\n"
	"flame_script:\n"
	".incbin \"" FLAME_SCRIPT "\"\n"
	".byte 0\n"
	".popsection\n");
