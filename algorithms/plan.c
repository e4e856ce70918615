#include "algorithms/plan.h"

enum {
    LEAST_LOCAL_MEMORY = 32 * 1024,
    AMPLE_LOCAL_MEMORY = 48 * 1024,
    LARGE_GROUP = 512,
    MOST_TILED_RUNS = 4096,
    MOST_SERIAL_RUNS = 1024,
    SERIAL_TILE = 16384, /* Enough work to be worth a thread. */
    MOST_SUB_GROUP_SIZES = 8
};

/* An absent property counts as 0 or false. */
static uint64_t integer(const yoke_target *target, const char *name) {
    uint64_t value = 0;
    return yoke_target_has(target, name) && !yoke_target_get_integer(target, name, &value) ? value
                                                                                           : 0;
}

static bool boolean(const yoke_target *target, const char *name) {
    bool value = false;
    return yoke_target_has(target, name) && !yoke_target_get_boolean(target, name, &value) && value;
}

static void choose_team(const yoke_target *target, yk_plan *plan) {
    uint64_t sizes[MOST_SUB_GROUP_SIZES];
    size_t count = 0;
    plan->team = 32;
    if (!boolean(target, "sub_groups") || !yoke_target_has(target, "sub_group_sizes") ||
        yoke_target_get_list(target, "sub_group_sizes", sizes, MOST_SUB_GROUP_SIZES, &count))
        return;
    if (count == 1 && sizes[0] == 64)
        plan->team = 64;
    for (size_t i = 0; count > 1 && i < count && i < MOST_SUB_GROUP_SIZES; i++) {
        if (sizes[i] == plan->team)
            plan->sub_group_size = plan->team;
    }
}

yk_plan yk_plan_for(const yoke_target *target) {
    const uint64_t largest_group = integer(target, "max_work_group_size");
    const uint64_t local_memory = integer(target, "local_mem_size");
    const bool needs_short_loops = integer(target, "max_loop_turns") != 0;
    yk_plan plan = {.tiled = (boolean(target, "is_gpu") || needs_short_loops) &&
                             largest_group >= YK_TILED_GROUP && local_memory >= LEAST_LOCAL_MEMORY};
    plan.flushes[0] = boolean(target, "flushes_subnormals");
    plan.flushes[1] = boolean(target, "flushes_double_subnormals");
    plan.most_runs = plan.tiled ? MOST_TILED_RUNS : MOST_SERIAL_RUNS;
    if (!plan.tiled)
        return plan;
    plan.look_back = boolean(target, "group_progress") && boolean(target, "sub_groups");
    choose_team(target, &plan);
    const bool ample = local_memory >= AMPLE_LOCAL_MEMORY;
    /* Long tiles give each digit whole cache lines to write. The tallies take 9 KiB more. */
    plan.sort_group = ample && largest_group >= LARGE_GROUP ? LARGE_GROUP : YK_TILED_GROUP;
    plan.sort_tile_size = ample ? 38 * 1024 : 16 * 1024;
    /* A sweep needs two groups on a compute unit, so that one works while the other looks back. */
    if (plan.look_back && ample) {
        plan.sort_group = YK_TILED_GROUP;
        plan.sort_tile_size = 32 * 1024;
    }
    return plan;
}

yk_plan yk_plan_for_job(yk_plan plan, bool uniform) {
    if (!uniform)
        plan = (yk_plan){.tiled = true,
                         .most_runs = MOST_TILED_RUNS,
                         .team = 32,
                         .sort_group = YK_TILED_GROUP,
                         .sort_tile_size = 16 * 1024};
    plan.look_back = false;
    return plan;
}

static size_t divide_up(size_t number, size_t divisor) {
    return number == 0 ? 1 : (number - 1) / divisor + 1;
}

yk_runs yk_plan_tiles(size_t item_count, size_t tile) {
    return (yk_runs){tile, divide_up(item_count, tile)};
}

yk_runs yk_plan_runs(const yk_plan *plan, size_t item_count, size_t tile) {
    if (!plan->tiled)
        tile = SERIAL_TILE;
    return yk_plan_tiles(item_count,
                         divide_up(divide_up(item_count, tile), plan->most_runs) * tile);
}
