/* Running a launch whose bytes its device cannot hold at once. It is cut into pieces that run in
 * turn. Several fit together, so the next ones arrive and the last ones leave while one runs. */
#ifndef YK_PIECES_H
#define YK_PIECES_H

#include "scheduler/route/node.h"

/* For a launch that has its worker: if it does not fit there and can be cut, sets its `expansion`
 * and takes its space away. May drop the lock. */
yoke_status yk_consider_pieces(yk_node *node);

/* The same for a launch that should have fitted, but whose device has refused its memory with this
 * status: pointers, holds and other programs take some too. Returns it if nothing can be done. */
yoke_status yk_retreat_to_pieces(yk_node *node, yoke_status status);

/* A piece has been committed: sends its results to the host, so that its memory is soon free. */
void yk_piece_write_back(const yk_node *node);

#endif
