#include "scheduler/operation/known.h"

#include "scheduler/operation/declared.h"

#include <inttypes.h>
#include <stdio.h>

/* Every interval costs a look at the maps and perhaps a transfer, so small gaps are closed: those
 * under a page, or under this share of the whole. */
enum { MOST_INTERVALS = 64, SMALLEST_GAP = 4096, GAP_SHARE = 256, MOST_OVERWRITTEN = 4 };

/* Between ranks a closed gap is bytes to send. With more intervals than gaps can be left, the cover
 * of a part also lies within that of any larger part. */
enum { FINE_GAP = 64, FINE_GAP_SHARE = 1024, MOST_FINE_INTERVALS = FINE_GAP_SHARE + 32 };

/* A search for a byte that is left unwritten gives up after this many runs. */
enum { RUNS_WALKED = 1024 };

/* The order in which a launch is taken to touch its bytes (yk_accesses_merge). */
enum { TURN_READS, TURN_OVERWRITES, TURN_REST };

enum { NAME_SIZE = 160 };

static const char *name_argument(const yk_operation *launch, const yk_use *use, char *text) {
    const yk_signature *signature =
        launch->kernel->entries[__builtin_ctzll(launch->workers)]->variant->signature;
    const char *name = signature->parameters_known ? signature->parameters[use->value].name : NULL;
    snprintf(text, NAME_SIZE, name ? "argument %u (%s)" : "argument %u", use->value, name);
    return text;
}

static yoke_status refuse(const yk_operation *launch, const yk_use *use, const yk_facts *facts,
                          const char *deed, const yk_overrun *overrun) {
    char name[NAME_SIZE];
    const int64_t size = (int64_t)YK_MAX(overrun->size, 1);
    const int64_t index = (overrun->offset - (overrun->offset < 0 ? size - 1 : 0)) / size;
    return yoke_fail(
        YOKE_ERROR_ARGUMENT,
        "%s: at %s, work-item (%zu, %zu, %zu) %s index %" PRId64 ", outside the buffer's %" PRId64
        " items of %" PRId64 " bytes; check the range, the buffer's size and the kernel's bounds",
        name_argument(launch, use, name), facts->places[overrun->line], overrun->item[0],
        overrun->item[1], overrun->item[2], deed, index, (int64_t)use->size / size, size);
}

yoke_status yk_known_check_bounds(yk_operation *launch, const yk_known *known) {
    for (yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        const yk_footprint *footprint = &known->footprints[use->value];
        const yk_overrun *read = &footprint->read.overrun;
        if (footprint->written.overrun.distance)
            return refuse(launch, use, known->facts, "writes", &footprint->written.overrun);
        if (read->distance > YOKE_READ_MARGIN)
            return refuse(launch, use, known->facts, "reads", read);
        use->padding = YK_MAX(use->padding, (uint32_t)read->distance);
    }
    return YOKE_SUCCESS;
}

/* In the bytes of the argument, as footprints are. */
static yk_interval stated_bytes(const yk_use *use, const yk_access *declared) {
    return (yk_interval){declared->begin - use->origin, declared->end - use->origin};
}

static bool lies_in(const yk_bytes *bytes, yk_interval allowed) {
    const yk_interval hull = yk_bytes_hull(bytes);
    return hull.begin == hull.end || (allowed.begin <= hull.begin && hull.end <= allowed.end);
}

static bool stays_within(const yk_use *use, const yk_access *declared, const yk_bytes *read,
                         const yk_bytes *written) {
    const yk_interval stated = stated_bytes(use, declared);
    return lies_in(read, stated) && lies_in(written, declared->writes ? stated : (yk_interval){0});
}

typedef enum coverage { COVERED, HAS_HOLE, UNDECIDED } coverage;

static coverage find_hole(const yk_bytes *bytes, yk_interval wanted, uint64_t *hole) {
    *hole = wanted.begin;
    for (int runs = 0; *hole < wanted.end; runs++) {
        yk_interval found;
        if (runs == RUNS_WALKED)
            return UNDECIDED;
        if (!yk_bytes_next(bytes, *hole, &found) || found.begin > *hole)
            return HAS_HOLE;
        *hole = found.end;
    }
    return COVERED;
}

static void contradict(yk_operation *launch, yk_use *use, const char *how) {
    uint64_t *warned = &launch->kernel->warned[use->value / 64];
    const uint64_t bit = UINT64_C(1) << use->value % 64;
    use->contradicted = true;
    if ((*warned & bit) || launch->scheduler->checking)
        return;
    *warned |= bit;
    char name[NAME_SIZE];
    char message[4 * NAME_SIZE];
    snprintf(message, sizeof message,
             "kernel %.128s, %s: it %s; Yoke goes by the code, so pass the buffer with yoke_uses",
             launch->name, name_argument(launch, use, name), how);
    yk_runtime_warn(launch->scheduler->runtime, "declaration_contradicted", message);
}

static yoke_status judge_promise(yk_operation *launch, yk_use *use, const yk_touched *written,
                                 yk_interval stated) {
    uint64_t hole = 0;
    const coverage possibly = find_hole(&written->possible, stated, &hole);
    if (possibly == HAS_HOLE && launch->scheduler->checking)
        return yoke_fail(YOKE_ERROR_CHECK,
                         "argument %u: it does not write byte %" PRIu64
                         ", which it declares as overwritten; use yoke_uses",
                         use->value, hole);
    if (possibly == HAS_HOLE)
        contradict(launch, use, "does not write all the bytes that it declares as overwritten");
    else if (possibly == UNDECIDED && written->precision == YK_EXACT)
        use->contradicted = true; /* The exact footprint serves as well, so nothing is risked. */
    else
        use->promised |= find_hole(yk_certain(written), stated, &hole) != COVERED;
    return YOKE_SUCCESS;
}

static bool is_whole_range(const yk_operation *launch, const yk_known *known) {
    return known->count == launch->launch.global[yk_slowest_axis(launch)];
}

yoke_status yk_known_judge(yk_operation *launch, const yk_known *known) {
    for (yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        const yk_touched *read = &known->footprints[use->value].read;
        const yk_touched *written = &known->footprints[use->value].written;
        const yk_access declared = yk_declared_for(launch, use, known->first, known->count);
        if (!use->size || use->contradicted)
            continue;
        if (!declared.writes && yk_certain(written)->count)
            contradict(launch, use, "writes the buffer, which it declares as read");
        else if (!stays_within(use, &declared, yk_certain(read), yk_certain(written)))
            contradict(launch, use,
                       yk_is_sliced(launch, use) ? "reaches outside the slices that it declares"
                                                 : "reaches outside the part that it declares");
        else if (!declared.reads && is_whole_range(launch, known))
            YK_TRY(judge_promise(launch, use, written, stated_bytes(use, &declared)));
        use->unproved |= !stays_within(use, &declared, &read->possible, &written->possible);
        use->unproved &= !use->contradicted;
    }
    return YOKE_SUCCESS;
}

/* Adds the intervals, as far as they lie in `limit`, which also says what happens to them. */
static yoke_status add_intervals(const yk_use *use, const yk_interval *intervals, size_t count,
                                 yk_access limit, yk_access_list *list) {
    for (size_t i = 0; i < count; i++) {
        yk_access access = limit;
        access.begin = YK_MAX(use->origin + intervals[i].begin, limit.begin);
        access.end = YK_MIN(use->origin + intervals[i].end, limit.end);
        if (access.begin < access.end)
            YK_TRY(yk_accesses_add(list, access));
    }
    return YOKE_SUCCESS;
}

static size_t cover(const yk_operation *launch, const yk_bytes *bytes, yk_interval *intervals,
                    bool *exact) {
    const yk_interval hull = yk_bytes_hull(bytes);
    if (launch->among_ranks)
        return yk_bytes_cover(bytes, YK_MAX((hull.end - hull.begin) / FINE_GAP_SHARE, FINE_GAP),
                              MOST_FINE_INTERVALS, intervals, exact);
    return yk_bytes_cover(bytes, YK_MAX((hull.end - hull.begin) / GAP_SHARE, SMALLEST_GAP),
                          MOST_INTERVALS, intervals, exact);
}

/* Bytes that may be written keep their old values if they are not, and so count as read too. */
static yoke_status add_written(const yk_operation *launch, const yk_use *use,
                               const yk_touched *written, yk_access limit, bool may_overwrite,
                               yk_access_list *list) {
    yk_interval intervals[MOST_FINE_INTERVALS];
    bool exact = may_overwrite && written->precision == YK_EXACT;
    size_t count =
        launch->fine_writes && !launch->among_ranks
            ? yk_bytes_cover(&written->possible, FINE_GAP, MOST_INTERVALS, intervals, &exact)
            : cover(launch, &written->possible, intervals, &exact);
    limit.reads = !exact;
    limit.turn = exact ? TURN_OVERWRITES : TURN_REST;
    YK_TRY(add_intervals(use, intervals, count, limit, list));
    if (exact || !may_overwrite || !count)
        return YOKE_SUCCESS;
    const uint64_t least = (intervals[count - 1].end - intervals[0].begin) / MOST_OVERWRITTEN;
    count = yk_bytes_inside(yk_certain(written), YK_MAX(least, 1), MOST_OVERWRITTEN, intervals);
    limit.reads = false;
    limit.turn = TURN_OVERWRITES;
    return add_intervals(use, intervals, count, limit, list);
}

yoke_status yk_known_add(const yk_operation *launch, const yk_use *use, const yk_known *known,
                         yk_access_list *list) {
    const yk_footprint *footprint = &known->footprints[use->value];
    /* What one device's code overwrites, another's may leave alone. */
    const bool may_overwrite = !yk_several(launch->fact_workers);
    yk_access declared = yk_declared_for(launch, use, known->first, known->count);
    const bool stands =
        yk_argument_of(launch, use)->kind != YOKE_ARGUMENT_USES && !use->contradicted &&
        ((is_whole_range(launch, known) && !launch->oversized) || yk_is_sliced(launch, use));
    /* A promise to write before reading is kept unless something is certainly read. */
    const bool promise = stands && !declared.reads && may_overwrite;
    const bool reads_first = !promise || yk_certain(&footprint->read)->count;
    declared.reads = !promise;
    declared.turn = promise ? TURN_OVERWRITES : TURN_READS;
    const size_t before = list->count;
    if (stands)
        YK_TRY(yk_accesses_add(list, declared));
    if (stands && !(promise && reads_first) &&
        stays_within(use, &declared, &footprint->read.possible, &footprint->written.possible))
        return YOKE_SUCCESS;
    yk_access limit = {use->buffer, use->origin, use->origin + use->size, .writes = true};
    limit = use->guarded ? declared : limit;
    if (limit.writes)
        YK_TRY(add_written(launch, use, &footprint->written, limit, may_overwrite, list));
    yk_interval intervals[MOST_FINE_INTERVALS];
    const size_t count = cover(launch, &footprint->read.possible, intervals, NULL);
    limit = (yk_access){use->buffer, limit.begin, limit.end,
                        true,        false,       reads_first ? TURN_READS : TURN_REST};
    YK_TRY(add_intervals(use, intervals, count, limit, list));
    return list->count > before ? YOKE_SUCCESS
                                : yk_accesses_add(list, (yk_access){.buffer = use->buffer});
}
