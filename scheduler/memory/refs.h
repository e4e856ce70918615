/* A set of commands that forgets those that have finished. */
#ifndef YK_REFS_H
#define YK_REFS_H

#include "scheduler/command/command.h"

typedef struct yk_refs {
    yk_ref *items;
    size_t count, capacity;
} yk_refs;

/* A command that has its lane replaces the last one if that is already in the same lane, since
 * whatever follows the new one then follows both. */
yoke_status yk_refs_add(yk_refs *refs, yk_command *command);

yoke_status yk_refs_add_all(yk_refs *refs, const yk_refs *more);

/* Whether every command has reached the stage. */
bool yk_refs_reached(const yk_refs *refs, yk_stage stage);

/* Whether any of them still waits for another command. */
bool yk_refs_blocked(const yk_refs *refs);

void yk_refs_free(yk_refs *refs);

#endif
