/* SPDX-License-Identifier: GPL-2.0 */
/* The picture's style and script, from the files beside this one. */
#ifndef STKCTL_FLAME_ASSETS_H
#define STKCTL_FLAME_ASSETS_H

extern const char flame_style[];
extern const char flame_script[];

#endif /* STKCTL_FLAME_ASSETS_H */
