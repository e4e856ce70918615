/* A stable radix sort, from the least significant digit up. */
#include "algorithms/reduce.h"
#include "core/base/options.h"

enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS, MOST_PASSES = 8 };

/* A sweep's cells have 30 bits for a count. Its first count needs only enough groups to fill a GPU.
 */
enum { MOST_SWEPT = (1 << 30) - 1, MOST_COUNTING_GROUPS = 1024 };

/* Without values, `values` is an empty part of the keys' memory, and its item_size is 0. */
typedef struct pairs {
    yoke_array keys;
    yoke_array values;
} pairs;

static pairs keys_alone(yoke_array keys) {
    return (pairs){keys, {.buffer = keys.buffer, .pointer = keys.pointer}};
}

static yk_recipe recipe_for(const yk_plan *plan, pairs items) {
    yk_recipe recipe = {.family = YK_FAMILY_SORT,
                        .combination = YK_COUNT,
                        .width = 8 * (uint32_t)items.keys.item_size,
                        .group = 1,
                        .items = 1,
                        .floating_keys = yk_order_of(items.keys.type) == YK_ORDER_FLOATING,
                        .value_width = 8 * (uint32_t)items.values.item_size};
    if (plan->tiled) {
        const uint32_t widest =
            recipe.width > recipe.value_width ? recipe.width : recipe.value_width;
        recipe.group = plan->sort_group;
        recipe.items = plan->sort_tile_size / plan->sort_group / (widest > 8 ? widest / 8 : 1);
        recipe.team = plan->team;
        recipe.sub_group_size = plan->sub_group_size;
    }
    return recipe;
}

/* The argument from which kernels/sort.cl takes the digit that starts at bit `shift`. */
static uint32_t digit_at(uint32_t shift, const yoke_sort_options *order, yoke_array keys) {
    const uint32_t bits = order->end_bit - shift < DIGIT_BITS ? order->end_bit - shift : DIGIT_BITS;
    const uint64_t sign_bit = (uint64_t)1 << (8 * keys.item_size - 1);
    const uint64_t flipped = (yk_order_of(keys.type) == YK_ORDER_SIGNED ? sign_bit : 0) ^
                             (order->descending ? UINT64_MAX : 0);
    return shift | ((1U << bits) - 1) << 8 | (uint32_t)(flipped >> shift & 0xFF) << 16;
}

static pairs scratch_like(yk_job *job, pairs items) {
    pairs spare = keys_alone(yk_job_scratch(job, items.keys.item_size, items.keys.count));
    if (items.values.item_size)
        spare.values = yk_job_scratch(job, items.values.item_size, items.values.count);
    return spare;
}

/* A kernel's own limit can be below its device's. */
static yk_recipe fitting_recipe(yk_job *job, pairs items) {
    const yk_recipe recipe = recipe_for(&job->plan, items);
    yoke_kernel *kernel = NULL;
    yoke_kernel_info info = {.size = sizeof info};
    if (recipe.group <= YK_TILED_GROUP)
        return recipe;
    job->status = yk_library_kernel(yoke_queue_runtime(job->queue), &recipe, "move_items", &kernel);
    if (!job->status)
        job->status = yoke_kernel_query(kernel, job->options.device, &info);
    if (job->status != YOKE_ERROR_LIMIT && (job->status || info.max_group_size >= recipe.group))
        return recipe;
    job->status = YOKE_SUCCESS;
    job->plan.sort_group = YK_TILED_GROUP;
    return recipe_for(&job->plan, items);
}

/* Passes go back and forth between the two sides, and end in the first. */
typedef struct sorting {
    yk_recipe recipe;
    pairs sides[2];
    uint32_t passes;
    uint32_t digits[MOST_PASSES];
} sorting;

static pairs source_of(const sorting *work, uint32_t pass) {
    return work->sides[(work->passes - pass) % 2];
}

static void count_and_move(yk_job *job, const sorting *work) {
    const yk_recipe *recipe = &work->recipe;
    const size_t count = work->sides[0].keys.count;
    const yk_runs runs = job->plan.tiled
                             ? yk_plan_tiles(count, (size_t)recipe->group * recipe->items)
                             : yk_plan_runs(&job->plan, count, 1);
    const yoke_range range = yk_groups(recipe, runs.count);
    const yoke_array counts = yk_job_scratch(job, sizeof(uint32_t), RADIX * runs.count);
    const yk_scan scan = yk_scan_create(job, YOKE_SUM, YOKE_TYPE_UINT, counts.count);
    for (uint32_t pass = 0; pass < work->passes; pass++) {
        const pairs from = source_of(work, pass);
        const pairs to = source_of(work, pass + 1);
        const yoke_argument digit = yoke_uint(work->digits[pass]);
        YK_JOB_LAUNCH(job, recipe, "count_digits", range, YK_READS(from.keys), yoke_ulong(count),
                      yoke_ulong(runs.length), digit, yoke_overwrites(counts.buffer));
        yk_scan_run(job, &scan, counts, counts, false, false);
        yk_job_mark_last(job, pass == work->passes - 1);
        YK_JOB_LAUNCH(job, recipe, "move_items", range, YK_OVERWRITES(to.keys), YK_READS(from.keys),
                      YK_OVERWRITES(to.values), YK_READS(from.values), yoke_ulong(count),
                      yoke_ulong(runs.length), digit, yoke_reads(counts.buffer));
    }
}

static void sweep(yk_job *job, const sorting *work) {
    const yk_recipe *recipe = &work->recipe;
    const size_t count = work->sides[0].keys.count;
    const size_t tiles = yk_plan_tiles(count, (size_t)recipe->group * recipe->items).count;
    const yoke_array totals = yk_job_scratch(job, sizeof(uint32_t), (size_t)RADIX * work->passes);
    const yoke_array board = yk_job_scratch(job, sizeof(uint32_t), RADIX * (tiles + 1));
    yk_job_clear(job, totals);
    YK_JOB_LAUNCH(job, recipe, "count_passes",
                  yk_groups(recipe, tiles < MOST_COUNTING_GROUPS ? tiles : MOST_COUNTING_GROUPS),
                  YK_READS(source_of(work, 0).keys), yoke_ulong(count),
                  yoke_value(work->digits, sizeof work->digits), yoke_uint(work->passes),
                  yoke_updates(totals.buffer));
    for (uint32_t pass = 0; pass < work->passes; pass++) {
        const pairs from = source_of(work, pass);
        const pairs to = source_of(work, pass + 1);
        yk_job_clear(job, board);
        yk_job_mark_last(job, pass == work->passes - 1);
        YK_JOB_LAUNCH(job, recipe, "sweep_items", yk_groups(recipe, tiles), YK_OVERWRITES(to.keys),
                      YK_READS(from.keys), YK_OVERWRITES(to.values), YK_READS(from.values),
                      yoke_uint((uint32_t)count), yoke_uint(work->digits[pass]),
                      yoke_reads(totals.buffer), yoke_uint(pass * RADIX),
                      yoke_updates(board.buffer));
    }
}

static void submit(yk_job *job, pairs items, const yoke_sort_options *order) {
    sorting work = {.recipe = fitting_recipe(job, items), .sides = {items}};
    work.sides[1] = scratch_like(job, items);
    for (uint32_t bit = order->first_bit; bit < order->end_bit; bit += DIGIT_BITS)
        work.digits[work.passes++] = digit_at(bit, order, items.keys);
    if (work.passes % 2) {
        yk_job_copy(job, work.sides[1].keys, items.keys);
        if (items.values.item_size)
            yk_job_copy(job, work.sides[1].values, items.values);
    }
    if (job->plan.look_back && items.keys.count <= MOST_SWEPT)
        sweep(job, &work);
    else
        count_and_move(job, &work);
}

static yoke_status sort(yk_job *job, pairs items, const yoke_sort_options *given) {
    yoke_sort_options order = {0};
    yk_job_check_numbers(job, "keys", items.keys);
    yk_job_check_sortable(job, items.keys);
    if (!job->status)
        job->status = yk_options_read(given, &order, sizeof order, "yoke_sort_options");
    const uint32_t width = 8 * (uint32_t)items.keys.item_size;
    if (order.end_bit == 0)
        order.end_bit = width;
    yk_job_require(job, order.first_bit <= order.end_bit && order.end_bit <= width,
                   "bits %u to %u are not a range within a key of %u bits", order.first_bit,
                   order.end_bit, width);
    if (yk_job_place(job, false) && items.keys.count > 1 && order.first_bit < order.end_bit)
        submit(job, items, &order);
    return yk_job_finish(job);
}

yoke_status yoke_sort(yoke_queue *queue, yoke_array keys, const yoke_sort_options *order,
                      const yoke_command_options *options) {
    yk_job job = yk_job_begin(__func__, queue, options);
    return sort(&job, keys_alone(keys), order);
}

yoke_status yoke_sort_pairs(yoke_queue *queue, yoke_array keys, yoke_array values,
                            const yoke_sort_options *order, const yoke_command_options *options) {
    yk_job job = yk_job_begin(__func__, queue, options);
    yk_job_check_array(&job, "values", values);
    yk_job_require(&job, values.item_size == 4 || values.item_size == 8,
                   "a value has 4 or 8 bytes, not %zu; sort indices, then use yoke_gather",
                   values.item_size);
    yk_job_require(&job, job.status || (uintptr_t)values.pointer % values.item_size == 0,
                   "`values` is not aligned to %zu bytes", values.item_size);
    yk_job_check_counts(&job, "`keys` and `values`", keys, values);
    yk_job_check_apart(&job, "`keys` and `values`", keys, values);
    return sort(&job, (pairs){keys, values}, order);
}
