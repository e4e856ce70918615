/* Patterns that are given as a list of each rank's bytes in one buffer, whose slot is 0. */
#ifndef YK_LISTED_H
#define YK_LISTED_H

#include "scheduler/distribute/pattern.h"

typedef struct yk_listed {
    size_t begin, end;
    int rank;
} yk_listed;

/* The ranks read the pieces, or write them. Takes the list, which is from malloc, also if it fails.
 */
yoke_status yk_pattern_from_list(yk_scheduler *scheduler, int ranks, yk_listed *pieces,
                                 size_t count, bool writes, yk_pattern **created);

#endif
