/* A reduction: each group reduces a run, then one group reduces their totals. */

/* Runs go to any of a queue's devices, and must have the same total on each. */
#pragma OPENCL FP_CONTRACT OFF

/* Loads in flight on a GPU, and vector lanes on a CPU. */
#define LANES 16

#if OPERATION == EXTREMUM
/* The highest rank among the items, and in *where the first place that has it. */
static inline value reduce_items(global const item *items, uint count, uint order,
                                 local value *work, uint *where) {
    value best = 0;
    uint place = 0;
    uint i = member();
    for (; i + (LANES - 1) * GROUP < count; i += LANES * GROUP) {
        value ranks[LANES];
        value highest = 0;
        for (uint k = 0; k < LANES; k++) {
            ranks[k] = value_of(items[(size_t)i + k * GROUP], order);
            highest = combine(highest, ranks[k]);
        }
        if (highest > best) {
            best = highest;
#pragma unroll
            for (int k = LANES - 1; k >= 0; k--)
                place = ranks[k] == highest ? i + k * GROUP : place;
        }
    }
    for (; i < count; i += GROUP) {
        const value rank = value_of(items[i], order);
        place = rank > best ? i : place;
        best = combine(best, rank);
    }
    const value total = group_total(best, work);
    /* The lowest place has the highest complement. */
    *where = ~(uint)group_total(best == total ? ~place : 0, work);
    return total;
}
#else
/* The sum of x[i], or of x[i] * y[i] with `products`. */
static inline value sum_items(global const item *x, global const item *y, bool products, uint count,
                              local value *work) {
    value sums[LANES];
    for (uint k = 0; k < LANES; k++)
        sums[k] = 0;
    size_t i = member();
    for (; i + (LANES - 1) * GROUP < count; i += LANES * GROUP) {
        for (size_t k = 0; k < LANES; k++)
            sums[k] += products ? x[i + k * GROUP] * y[i + k * GROUP] : x[i + k * GROUP];
    }
    value sum = 0;
    for (; i < count; i += GROUP)
        sum += products ? x[i] * y[i] : x[i];
    for (uint k = 0; k < LANES; k++)
        sum += sums[k];
    return group_total(sum, work);
}

static inline value reduce_items(global const item *items, uint count, uint order,
                                 local value *work, uint *where) {
    *where = 0;
    return sum_items(items, items, false, count, work);
}

kernel IN_GROUPS void dot_runs(global const item *x, ulong x_first, global const item *y,
                               ulong y_first, ulong count, ulong run_length, global value *totals,
                               global uint *places) {
    local value work[WORK_SIZE];
    const ulong start = run_start(run_length);
    const value total = sum_items(x + x_first + start, y + y_first + start, true,
                                  length_of_run(run_length, count), work);
    if (member() == 0) {
        totals[get_group_id(0)] = total;
        places[get_group_id(0)] = 0;
    }
}
#endif

kernel IN_GROUPS void reduce_runs(global const item *items, ulong first, ulong count,
                                  ulong run_length, uint order, global value *totals,
                                  global uint *places) {
    local value work[WORK_SIZE];
    uint where;
    const value total = reduce_items(items + first + run_start(run_length),
                                     length_of_run(run_length, count), order, work, &where);
    if (member() == 0) {
        totals[get_group_id(0)] = total;
        places[get_group_id(0)] = where;
    }
}

/* Each group makes one run of `each`. The index is kept plainly within them, for the footprint. */
kernel IN_GROUPS void join_runs(global const value *totals, global const uint *places, ulong runs,
                                ulong each, ulong run_length, global value *joined_totals,
                                global uint *joined_places) {
    local value work[WORK_SIZE];
    uint run;
    const uint count = length_of_run(each, runs);
    const value total = reduce_items(totals + run_start(each), count, 0, work, &run);
    if (member() == 0) {
        joined_totals[get_group_id(0)] = total;
        joined_places[get_group_id(0)] =
            run * run_length + places[run_start(each) + min((ulong)run, each - 1)];
    }
}

/* Stores the first `size` bytes of a yoke_extremum, which need not be aligned. */
kernel IN_GROUPS void reduce_totals(global const value *totals, global const uint *places,
                                    uint runs, ulong run_length, uint order, global uchar *result,
                                    ulong offset, uint size) {
    local value work[WORK_SIZE];
    uint run;
    const value total = reduce_items(totals, runs, 0, work, &run);
    if (member() == 0) {
        union {
            item number;
            ulong words[2];
            uchar bytes[16];
        } answer;
        answer.words[0] = 0;
        /* Places that are not asked for stay on the devices that found them. */
        answer.words[1] = runs && size > sizeof(item) ? run * run_length + places[run] : ULONG_MAX;
        answer.number = item_of(total, order);
        for (uint k = 0; k < size; k++)
            result[offset + k] = answer.bytes[k];
    }
}
