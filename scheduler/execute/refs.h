/* Sets of commands that forget those that have finished. Zero is an empty set. */
#ifndef YK_REFS_H
#define YK_REFS_H

#include "scheduler/execute/command.h"

typedef struct yk_refs {
    yk_ref *items;
    size_t count, capacity;
} yk_refs;

yoke_status yk_refs_add(yk_refs *refs, yk_ref ref);
yoke_status yk_refs_add_all(yk_refs *refs, const yk_refs *more);

/* Drops the commands that have finished, and those that another of the set follows in a stream. */
void yk_refs_compact(yk_refs *refs);

/* Whether every command has reached the stage. */
bool yk_refs_reached(const yk_refs *refs, yk_command_stage stage);

void yk_refs_free(yk_refs *refs);

/* A command that stands for all of the set: to await its placement (with YK_PLACED) or to follow it
 * (with YK_DONE) is to do so for each. It takes their failures as `need` says. Many commands that
 * each depend on the same many others thus need few edges. The set is compacted. */
yoke_status yk_refs_join(yk_scheduler *scheduler, yk_refs *refs, yk_command_stage stage,
                         yk_need need, yk_ref *joined);

#endif
