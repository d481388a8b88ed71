/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole profile in the picture, as model.js reads it.
 *
 * <metadata class="names"> elements have the names, sorted, one a line.
 * <metadata class="nodes"> elements have the tree, parents first, in runs of
 * nodes of which each is the child of the one before. A run is these numbers:
 *
 *   the depth of its first node, from 1
 *   for each node, 1 + its kind + NR_KINDS * the place of its name
 *   0
 *   the last node's own value; then, in a difference, that before, and its sides
 *
 * A number has five bits a character, lowest first. They count from '?' in its
 * last character, and from '_' in the others.
 */
#ifndef STKCTL_FLAME_DATA_H
#define STKCTL_FLAME_DATA_H

#include "flame/canvas.h"
#include "flame/order.h"

void data_write(struct canvas *canvas, const struct order *order);

#endif /* STKCTL_FLAME_DATA_H */
