/* Reductions and dot products. */
#include "algorithms/reduce.h"

#include "core/base/error.h"

/* Items of a scan's tile for each work-item: odd, and within 32 KiB of local memory. */
enum { NARROW_ITEMS = 27, WIDE_ITEMS = 13 };

/* What a group of reduce_runs loads at once. */
enum { REDUCTION_TILE = 16 * YK_TILED_GROUP };

uint32_t yk_order_of(yoke_type type) {
    if (type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE)
        return YK_ORDER_FLOATING;
    return type == YOKE_TYPE_INT || type == YOKE_TYPE_LONG ? YK_ORDER_SIGNED : 0;
}

bool yk_reduction_place(yk_job *job, yoke_operation operation, yoke_type type) {
    const bool needs_fp64 = operation == YOKE_SUM && type == YOKE_TYPE_DOUBLE;
    if (yk_job_place(job, needs_fp64))
        yk_job_allow_spreading(job, needs_fp64,
                               operation == YOKE_SUM && yk_order_of(type) == YK_ORDER_FLOATING);
    return !job->status;
}

yk_reduction yk_reduction_of(const yk_plan *plan, yoke_operation operation, yoke_type type) {
    const uint32_t width = 8 * (uint32_t)yoke_type_size(type);
    yk_reduction reduction = {.recipe = {.family = YK_FAMILY_REDUCE,
                                         .combination = YK_EXTREMUM,
                                         .width = width,
                                         .group = plan->tiled ? YK_TILED_GROUP : 1,
                                         .items = width == 32 ? NARROW_ITEMS : WIDE_ITEMS},
                              .order = yk_order_of(type)};
    if (operation == YOKE_SUM)
        reduction.recipe.combination =
            reduction.order == YK_ORDER_FLOATING ? YK_FLOATING_SUM : YK_INTEGER_SUM;
    if (operation == YOKE_MIN || operation == YOKE_MIN_AND_INDEX)
        reduction.order |= YK_ORDER_REVERSED;
    return reduction;
}

yk_run_totals yk_run_totals_create(yk_job *job, size_t item_size, yk_runs runs) {
    const yoke_array totals = yk_job_scratch(job, item_size, runs.count);
    return (yk_run_totals){totals, yk_job_scratch(job, sizeof(uint32_t), runs.count)};
}

void yk_reduce_runs(yk_job *job, const yk_reduction *reduction, yoke_array items, yk_runs runs,
                    yk_run_totals results) {
    YK_JOB_SPREAD(job, &reduction->recipe, "reduce_runs", yk_groups(&reduction->recipe, runs.count),
                  YK_READS(items), yoke_ulong(items.count), yoke_ulong(runs.length),
                  yoke_uint(reduction->order), yoke_overwrites(results.totals.buffer),
                  yoke_overwrites(results.places.buffer));
}

static size_t result_size(yoke_operation operation, yoke_type type) {
    const bool indexed = operation == YOKE_MIN_AND_INDEX || operation == YOKE_MAX_AND_INDEX;
    return indexed ? sizeof(yoke_extremum) : yoke_type_size(type);
}

/* With `factors`, of the products of the two arrays. */
static void check(yk_job *job, yoke_operation operation, yoke_array result, yoke_array items,
                  const yoke_array *factors) {
    yk_job_require(job, (unsigned)operation <= YOKE_MAX_AND_INDEX, "%d is not a yoke_operation",
                   (int)operation);
    yk_job_check_numbers(job, factors ? "x" : "items", items);
    if (factors) {
        yk_job_check_numbers(job, "y", *factors);
        yk_job_require(job, factors->type == items.type, "`x` is %s but `y` is %s",
                       yoke_type_name(items.type), yoke_type_name(factors->type));
        yk_job_check_counts(job, "`x` and `y`", items, *factors);
    }
    yk_job_check_place(job, "result", result);
}

/* On a job's queue: joins the runs into about one for each rank, so that only their totals have to
 * reach all ranks. A place in a run has 32 bits. */
static void join_runs(yk_job *job, const yk_reduction *reduction, size_t ranks, yk_runs *runs,
                      yk_run_totals *results) {
    const size_t each = YK_MIN((runs->count - 1) / ranks + 1, UINT32_MAX / runs->length);
    if (each < 2)
        return;
    const yk_runs joined = {each * runs->length, (runs->count - 1) / each + 1};
    const yk_run_totals totals = yk_run_totals_create(job, results->totals.item_size, joined);
    YK_JOB_SPREAD(job, &reduction->recipe, "join_runs", yk_groups(&reduction->recipe, joined.count),
                  yoke_uses(results->totals.buffer), yoke_uses(results->places.buffer),
                  yoke_ulong(runs->count), yoke_ulong(each), yoke_ulong(runs->length),
                  yoke_uses(totals.totals.buffer), yoke_uses(totals.places.buffer));
    *runs = joined;
    *results = totals;
}

/* Leaves the result in `stored`, which is in a buffer. */
static void submit(yk_job *job, yoke_operation operation, yoke_array stored, yoke_array items,
                   const yoke_array *factors, bool last) {
    const yk_reduction reduction = yk_reduction_of(&job->plan, operation, items.type);
    const yk_recipe *recipe = &reduction.recipe;
    const size_t ranks = (size_t)yoke_queue_rank_count(job->queue);
    job->plan.most_runs = (uint32_t)YK_MIN(job->plan.most_runs * ranks, INT32_MAX);
    yk_runs runs = yk_plan_runs(&job->plan, items.count, REDUCTION_TILE);
    yk_run_totals results = yk_run_totals_create(job, items.item_size, runs);
    if (factors)
        YK_JOB_SPREAD(job, recipe, "dot_runs", yk_groups(recipe, runs.count), YK_READS(items),
                      YK_READS(*factors), yoke_ulong(items.count), yoke_ulong(runs.length),
                      yoke_overwrites(results.totals.buffer),
                      yoke_overwrites(results.places.buffer));
    else
        yk_reduce_runs(job, &reduction, items, runs, results);
    if (ranks > 1)
        join_runs(job, &reduction, ranks, &runs, &results);
    yk_job_mark_last(job, last);
    YK_JOB_SPREAD(job, recipe, "reduce_totals", yk_groups(recipe, 1),
                  yoke_reads(results.totals.buffer), yoke_uses(results.places.buffer),
                  yoke_uint(items.count ? (uint32_t)runs.count : 0), yoke_ulong(runs.length),
                  yoke_uint(reduction.order), YK_OVERWRITES(stored),
                  yoke_uint((uint32_t)stored.count));
}

static yoke_status reduce(yk_job job, yoke_operation operation, yoke_location where,
                          yoke_array items, const yoke_array *factors) {
    const yoke_array result = yk_bytes_at(where, result_size(operation, items.type));
    check(&job, operation, result, items, factors);
    if (!yk_reduction_place(&job, operation, items.type))
        return job.status;
    if (result.buffer) {
        submit(&job, operation, result, items, factors, true);
    } else {
        const yoke_array stored = yk_job_scratch(&job, 1, result.count);
        submit(&job, operation, stored, items, factors, false);
        yk_job_mark_last(&job, true);
        yk_job_copy(&job, result, stored);
    }
    return yk_job_finish(&job);
}

static yoke_status reduce_to_host(yk_job job, yoke_operation operation, void *pointer,
                                  yoke_array items, const yoke_array *factors) {
    const size_t size = result_size(operation, items.type);
    check(&job, operation, yk_bytes_at(yoke_at_pointer(pointer), size), items, factors);
    if (!job.status && yoke_record_active(job.queue))
        return yoke_fail(YOKE_ERROR_STATE, "%s waits, so it cannot be recorded", job.name);
    if (!yk_reduction_place(&job, operation, items.type))
        return job.status;
    const yoke_array stored = yk_job_scratch(&job, 1, size);
    submit(&job, operation, stored, items, factors, true);
    if (!job.status)
        job.status = yoke_read(job.queue, stored.buffer, 0, pointer, size);
    return yk_job_finish(&job);
}

yoke_status yoke_reduce(yoke_queue *queue, yoke_operation operation, yoke_location result,
                        yoke_array items, const yoke_command_options *options) {
    return reduce(yk_job_begin(__func__, queue, options), operation, result, items, NULL);
}

yoke_status yoke_reduce_to_host(yoke_queue *queue, yoke_operation operation, void *result,
                                yoke_array items) {
    return reduce_to_host(yk_job_begin(__func__, queue, NULL), operation, result, items, NULL);
}

yoke_status yoke_dot(yoke_queue *queue, yoke_location result, yoke_array x, yoke_array y,
                     const yoke_command_options *options) {
    return reduce(yk_job_begin(__func__, queue, options), YOKE_SUM, result, x, &y);
}

yoke_status yoke_dot_to_host(yoke_queue *queue, void *result, yoke_array x, yoke_array y) {
    return reduce_to_host(yk_job_begin(__func__, queue, NULL), YOKE_SUM, result, x, &y);
}
