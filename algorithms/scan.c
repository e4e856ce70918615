/* Scans: in one pass where groups may wait for each other, else in two. */
#include "algorithms/reduce.h"

/* What each work-item of a one-pass scan keeps in its registers. */
enum { ONE_PASS_BYTES = 128 };

/* How far ahead a group finds a tile's total. Those tiles must stay in the device's cache. */
enum { LEAD_TILES = 192 };

yk_scan yk_scan_create(yk_job *job, yoke_operation operation, yoke_type type, size_t count) {
    yk_scan scan = {.reduction = yk_reduction_of(&job->plan, operation, type)};
    yk_recipe *recipe = &scan.reduction.recipe;
    const size_t tile = (size_t)recipe->group * recipe->items;
    scan.one_pass = job->plan.look_back && recipe->combination != YK_FLOATING_SUM && count > tile;
    if (scan.one_pass) {
        recipe->family = YK_FAMILY_ONE_PASS;
        recipe->items = ONE_PASS_BYTES / (recipe->width / 8);
        scan.runs = yk_plan_tiles(count, (size_t)recipe->group * recipe->items);
        scan.board = yk_job_scratch(job, sizeof(uint64_t),
                                    YK_BOARD_HEADER + scan.runs.count * (recipe->width / 32));
    } else {
        scan.runs = yk_plan_runs(&job->plan, count, tile);
        scan.totals = yk_run_totals_create(job, yoke_type_size(type), scan.runs);
    }
    return scan;
}

void yk_scan_run(yk_job *job, const yk_scan *scan, yoke_array to, yoke_array from, bool inclusive,
                 bool last) {
    const yk_recipe *recipe = &scan->reduction.recipe;
    if (scan->one_pass) {
        const size_t lead = scan->runs.count < LEAD_TILES ? scan->runs.count : LEAD_TILES;
        yk_job_clear(job, scan->board);
        yk_job_mark_last(job, last);
        YK_JOB_LAUNCH(job, recipe, "scan_once", yk_groups(recipe, scan->runs.count + lead),
                      YK_OVERWRITES(to), YK_READS(from), yoke_ulong(from.count),
                      yoke_uint(scan->reduction.order), yoke_uint(inclusive),
                      yoke_uint((uint32_t)lead), yoke_updates(scan->board.buffer));
        return;
    }
    /* A lone run has none before it, so it reads no total. */
    const bool several = scan->runs.count > 1;
    if (several)
        yk_reduce_runs(job, &scan->reduction, from, scan->runs, scan->totals);
    yk_job_mark_last(job, last);
    YK_JOB_SPREAD(job, recipe, "scan_runs", yk_groups(recipe, scan->runs.count), YK_OVERWRITES(to),
                  YK_READS(from), yoke_ulong(from.count), yoke_uint(scan->reduction.order),
                  yoke_uint(inclusive), yoke_ulong(scan->runs.length),
                  yoke_part(yoke_reads(scan->totals.totals.buffer), 0, several ? YOKE_WHOLE : 0));
}

/* One pass needs all of both arrays in the device at once. Two can take them in pieces. */
static void submit(yk_job *job, yoke_operation operation, yoke_array to, yoke_array from,
                   bool inclusive) {
    yk_scan prepared = yk_scan_create(job, operation, from.type, from.count);
    yk_scan_run(job, &prepared, to, from, inclusive, true);
    if (job->status != YOKE_ERROR_LIMIT || !prepared.one_pass)
        return;
    job->status = YOKE_SUCCESS;
    job->options.event = NULL;
    job->plan.look_back = false;
    prepared = yk_scan_create(job, operation, from.type, from.count);
    yk_scan_run(job, &prepared, to, from, inclusive, true);
}

static yoke_status scan(yk_job job, yoke_operation operation, yoke_array to, yoke_array from,
                        bool inclusive) {
    yk_job_require(&job, (unsigned)operation <= YOKE_MAX,
                   "the operation must be YOKE_SUM, YOKE_MIN or YOKE_MAX");
    yk_job_check_numbers(&job, "to", to);
    yk_job_check_numbers(&job, "from", from);
    yk_job_require(&job, to.type == from.type, "`to` is %s but `from` is %s",
                   yoke_type_name(to.type), yoke_type_name(from.type));
    yk_job_check_counts(&job, "`to` and `from`", to, from);
    if (!yk_arrays_coincide(to, from))
        yk_job_check_apart(&job, "`to` and `from`", to, from);
    if (yk_reduction_place(&job, operation, from.type) && from.count > 0)
        submit(&job, operation, to, from, inclusive);
    return yk_job_finish(&job);
}

yoke_status yoke_scan_inclusive(yoke_queue *queue, yoke_operation operation, yoke_array to,
                                yoke_array from, const yoke_command_options *options) {
    return scan(yk_job_begin(__func__, queue, options), operation, to, from, true);
}

yoke_status yoke_scan_exclusive(yoke_queue *queue, yoke_operation operation, yoke_array to,
                                yoke_array from, const yoke_command_options *options) {
    return scan(yk_job_begin(__func__, queue, options), operation, to, from, false);
}
