/* Taking turns at a build, so that the processes of a node compile each form once. */
#ifndef YK_TURN_H
#define YK_TURN_H

#include "core/program/key.h"

/* Waits until no other process of this user and node has the key's turn, and takes it. Returns -1,
 * and the caller goes ahead all the same, if it is called off, has waited long, or is refused. */
int yk_turn_take(yk_key key);
void yk_turn_end(int turn);

#endif
