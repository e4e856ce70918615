/* Compaction and gathering. */
#include "algorithms/reduce.h"

/* A work-item keeps its flags in the bits of one uint. */
enum { TILED_FLAGS = 16, SERIAL_FLAGS = 32 };

static void check_items(yk_job *job, yoke_array to, yoke_array from) {
    yk_job_check_array(job, "to", to);
    yk_job_check_array(job, "from", from);
    yk_job_require(job, to.item_size == from.item_size,
                   "`to` has items of %zu bytes, but `from` of %zu", to.item_size, from.item_size);
    yk_job_check_apart(job, "`to` and `from`", to, from);
}

/* Items move in the widest unit that their size and addresses allow. */
static yk_recipe recipe_for(const yk_plan *plan, yoke_array to, yoke_array from) {
    const uintptr_t bits = to.item_size | (uintptr_t)to.pointer | (uintptr_t)from.pointer;
    const uint32_t narrow_width = bits % 4 == 0 ? 32 : 8;
    return (yk_recipe){.family = YK_FAMILY_SELECT,
                       .combination = YK_COUNT,
                       .width = 32,
                       .group = plan->tiled ? YK_TILED_GROUP : 1,
                       .items = plan->tiled ? TILED_FLAGS : SERIAL_FLAGS,
                       .value_width = bits % 8 == 0 ? 64 : narrow_width};
}

static yoke_argument units_in_item(const yk_recipe *recipe, yoke_array array) {
    return yoke_ulong(array.item_size / (recipe->value_width / 8));
}

static void submit_compaction(yk_job *job, yoke_array to, yoke_array kept, yoke_array from,
                              yoke_array flags) {
    const yk_recipe recipe = recipe_for(&job->plan, to, from);
    const yk_runs runs = yk_plan_runs(&job->plan, from.count, (size_t)recipe.group * recipe.items);
    const yoke_range range = yk_groups(&recipe, runs.count);
    const yoke_array totals = yk_job_scratch(job, sizeof(uint32_t), runs.count);
    const yoke_array stored = kept.buffer ? kept : yk_job_scratch(job, 1, sizeof(uint64_t));
    const yoke_argument flag_size = yoke_uint((uint32_t)flags.item_size);
    YK_JOB_LAUNCH(job, &recipe, "count_flags", range, YK_READS(flags), flag_size,
                  yoke_ulong(from.count), yoke_ulong(runs.length), yoke_overwrites(totals.buffer));
    yk_job_mark_last(job, !kept.pointer);
    YK_JOB_LAUNCH(job, &recipe, "compact_runs", range, YK_UPDATES(to), yoke_ulong(to.count),
                  YK_READS(from), units_in_item(&recipe, from), YK_READS(flags), flag_size,
                  yoke_ulong(from.count), yoke_ulong(runs.length), yoke_reads(totals.buffer),
                  YK_OVERWRITES(stored));
    if (kept.pointer) {
        yk_job_mark_last(job, true);
        yk_job_copy(job, kept, stored);
    }
}

yoke_status yoke_compact(yoke_queue *queue, yoke_array to, yoke_location kept, yoke_array from,
                         yoke_array flags, const yoke_command_options *options) {
    yk_job job = yk_job_begin(__func__, queue, options);
    const yoke_array count = yk_bytes_at(kept, kept.buffer || kept.pointer ? sizeof(uint64_t) : 0);
    check_items(&job, to, from);
    yk_job_require(&job,
                   yoke_type_size(flags.type) == 1 || flags.type == YOKE_TYPE_INT ||
                       flags.type == YOKE_TYPE_UINT,
                   "`flags` must be char, uchar, int or uint, not %s", yoke_type_name(flags.type));
    yk_job_check_array(&job, "flags", flags);
    yk_job_check_place(&job, "kept", count);
    yk_job_check_counts(&job, "`from` and `flags`", from, flags);
    yk_job_check_apart(&job, "`to` and `flags`", to, flags);
    yk_job_check_apart(&job, "`kept` and `to`", count, to);
    yk_job_check_apart(&job, "`kept` and `from`", count, from);
    yk_job_check_apart(&job, "`kept` and `flags`", count, flags);
    yk_job_check_sortable(&job, from);
    if (yk_job_place(&job, false))
        submit_compaction(&job, to, count, from, flags);
    return yk_job_finish(&job);
}

yoke_status yoke_gather(yoke_queue *queue, yoke_array to, yoke_array from, yoke_array indices,
                        const yoke_command_options *options) {
    yk_job job = yk_job_begin(__func__, queue, options);
    const uint32_t order = yk_order_of(indices.type);
    check_items(&job, to, from);
    yk_job_require(&job, yoke_type_size(indices.type) >= 4 && order != YK_ORDER_FLOATING,
                   "`indices` must be int, uint, long or ulong, not %s",
                   yoke_type_name(indices.type));
    yk_job_check_array(&job, "indices", indices);
    yk_job_check_counts(&job, "`to` and `indices`", to, indices);
    yk_job_check_apart(&job, "`to` and `indices`", to, indices);
    if (yk_job_place(&job, false) && to.count > 0) {
        const yk_recipe recipe = recipe_for(&job.plan, to, from);
        const yoke_argument units = units_in_item(&recipe, from);
        yk_job_mark_last(&job, true);
        YK_JOB_LAUNCH(&job, &recipe, "gather_units", yoke_range1(to.count * units.value.as_ulong),
                      YK_OVERWRITES(to), YK_READS(from), yoke_ulong(from.count), units,
                      YK_READS(indices), yoke_uint((uint32_t)indices.item_size),
                      yoke_uint(order == YK_ORDER_SIGNED));
    }
    return yk_job_finish(&job);
}
