/* How the algorithms use a device: a pure function of its description. */
#ifndef YK_PLAN_H
#define YK_PLAN_H

#include <yoke/target.h>

typedef struct yk_plan {
    /* Groups share tiles in local memory. Otherwise each group is one work-item with a long run. */
    bool tiled;
    bool look_back;     /* A group may wait for one that started before it, and has sub-groups. */
    bool flushes[2];    /* Subnormal floats, and doubles, may count as 0. */
    uint32_t most_runs; /* One group adds up this many totals quickly. */
    uint32_t team;      /* The work-items that rank keys together: 32 or 64. */
    uint32_t sub_group_size; /* What the sort asks for where there is a choice; else 0. */
    /* The tiled sort's group size, and the bytes of local memory that it sorts at once. */
    uint32_t sort_group;
    uint32_t sort_tile_size;
} yk_plan;

/* The group size of every tiled kernel but the sort's. */
enum { YK_TILED_GROUP = 256 };

yk_plan yk_plan_for(const yoke_target *target);

/* For a job's queue, on which every rank must make the same launches, and groups on different ranks
 * cannot wait for each other. If the ranks are not `uniform`, it is a plan that any device runs. */
yk_plan yk_plan_for_job(yk_plan plan, bool uniform);

/* An array cut into runs of equal length, one for each group. There is at least one. */
typedef struct yk_runs {
    size_t length;
    size_t count;
} yk_runs;

/* At most plan->most_runs runs of whole tiles. They depend on nothing but
 * the arguments, which is what makes floating-point sums repeatable. */
yk_runs yk_plan_runs(const yk_plan *plan, size_t item_count, size_t tile);

/* Runs of exactly one tile. */
yk_runs yk_plan_tiles(size_t item_count, size_t tile);

#endif
