/* Built images, and finding them in the bundles and the cache. */
#ifndef YK_SHELF_H
#define YK_SHELF_H

#include "core/program/internal.h"

/* Fills the product's image and origin from what is stored under its key. A miss is a failure only
 * if memory ran out, or if YOKE_REQUIRE_CACHED forbids compiling. With `search` false, nothing is
 * looked for. */
yoke_status yk_shelf_find(const yoke_program *program, bool search, yk_product *product,
                          bool *found);

/* Whatever goes wrong here costs only time, in a later run. */
void yk_shelf_store(const yoke_program *program, const yk_product *product);

/* On a background thread, waits for the product's turn (turn.h), so that a search after it finds
 * what another process of the node was building. Otherwise -1. */
int yk_shelf_take_turn(const yoke_program *program, const yk_product *product);

#endif
