#include "core/facts/footprint.h"

#include "core/base/error.h"
#include "core/facts/explore.h"

#include <string.h>

/* A doubtful access that may start within so many bytes of a buffer's start, and end far beyond its
 * end, has no bound worth the name. */
enum { NEAR_THE_START = 256 };

typedef struct gathering {
    const yk_situation *situation;
    yk_footprint *footprints;
} gathering;

static bool wants(void *data, const yk_kernel_access *access) {
    const yk_situation *situation = ((const gathering *)data)->situation;
    return access->parameter < situation->actual_count &&
           situation->actuals[access->parameter].size &&
           !situation->actuals[access->parameter].bytes;
}

/* A variable's value where the offset is greatest, or least. */
static yk_wide at_corner(const yk_sighting *sighting, uint32_t variable, bool greatest) {
    const yk_variable *found = &sighting->piece->variables[variable];
    if (found->period)
        return found->period * at_corner(sighting, found->quotient, greatest) +
               at_corner(sighting, found->quotient + 1, greatest);
    for (unsigned i = 0; i < sighting->offset.count; i++) {
        const yk_summand *summand = &sighting->offset.summands[i];
        if (summand->variable == variable && (summand->factor > 0) == greatest)
            return found->span.high;
    }
    return found->span.low;
}

static void note_overrun(const yk_situation *situation, const yk_sighting *sighting, yk_span starts,
                         yk_wide limit, yk_touched *touched) {
    const yk_wide before = -starts.low, after = starts.high + sighting->size - limit;
    const yk_wide distance = YK_MIN(YK_MAX(before, after), (yk_wide)UINT64_MAX);
    touched->may_overrun |= distance > 0;
    if (!sighting->certain || distance <= (yk_wide)touched->overrun.distance)
        return;
    touched->overrun = (yk_overrun){.distance = (uint64_t)distance,
                                    .offset = (int64_t)(after > before ? starts.high : starts.low),
                                    .size = (uint64_t)sighting->size,
                                    .line = sighting->access->line};
    for (uint32_t d = 0; d < 3; d++)
        touched->overrun.item[d] =
            (size_t)(situation->offset[d] + at_corner(sighting, d, after > before));
}

/* Until something is in doubt, what is possible is certain, and only one set is kept. */
static yoke_status lower_precision(yk_touched *touched, yk_precision precision, yk_line line) {
    bool exact = true;
    if (touched->precision == YK_EXACT)
        YK_TRY(yk_bytes_join(&touched->certain, &touched->possible, YK_ROUND_IN, &exact));
    if (precision > touched->precision) {
        touched->precision = precision;
        touched->line = line;
    }
    return YOKE_SUCCESS;
}

static yoke_status add_bytes(const yk_sighting *sighting, yk_wide start, int64_t limit,
                             yk_rounding rounding, yk_bytes *bytes, bool *exact) {
    yk_repeat repeats[YK_MOST_SUMMANDS];
    for (unsigned i = 0; i < sighting->offset.count; i++) {
        const yk_summand *summand = &sighting->offset.summands[i];
        const yk_span *span = &sighting->piece->variables[summand->variable].span;
        repeats[i] = (yk_repeat){(int64_t)yk_magnitude(summand->factor),
                                 (int64_t)(span->high - span->low + 1)};
    }
    return yk_bytes_add(bytes, (int64_t)start, (int64_t)sighting->size, repeats,
                        sighting->offset.count, limit, rounding, exact);
}

static yoke_status touch(const yk_situation *situation, const yk_sighting *sighting,
                         yk_touched *touched) {
    const int64_t limit = (int64_t)YK_MIN(situation->actuals[sighting->access->parameter].size,
                                          (size_t)YK_FARTHEST_BYTE);
    const yk_line line = sighting->access->line;
    const yk_span starts = yk_sum_span(sighting->piece, &sighting->offset);
    const yk_wide end = starts.high + sighting->size;
    bool exact = true;
    note_overrun(situation, sighting, starts, limit, touched);
    if (end <= 0 || starts.low >= limit)
        return YOKE_SUCCESS;
    if (starts.low < -YK_FARTHEST_BYTE || end > YK_FARTHEST_BYTE ||
        (!sighting->certain && starts.low < NEAR_THE_START && end >= limit &&
         end - starts.low > 2 * (yk_wide)limit + NEAR_THE_START)) {
        YK_TRY(lower_precision(touched, YK_UNKNOWN, line));
        return yk_bytes_add(&touched->possible, 0, limit, NULL, 0, limit, YK_ROUND_OUT, &exact);
    }
    if (sighting->certain) {
        yk_bytes *certain = touched->precision == YK_EXACT ? &touched->possible : &touched->certain;
        YK_TRY(add_bytes(sighting, starts.low, limit, YK_ROUND_IN, certain, &exact));
        if (exact && touched->precision == YK_EXACT)
            return YOKE_SUCCESS;
    }
    YK_TRY(lower_precision(touched, YK_BOUNDED, line));
    return add_bytes(sighting, starts.low, limit, YK_ROUND_OUT, &touched->possible, &exact);
}

static yoke_status sees(void *data, const yk_sighting *sighting) {
    const gathering *gathered = data;
    yk_footprint *footprint = &gathered->footprints[sighting->access->parameter];
    if (sighting->access->reads)
        YK_TRY(touch(gathered->situation, sighting, &footprint->read));
    if (sighting->access->writes)
        YK_TRY(touch(gathered->situation, sighting, &footprint->written));
    return YOKE_SUCCESS;
}

/* Doubtful accesses may have added nothing to the certain ones. */
static void settle(yk_touched *touched) {
    if (touched->precision == YK_EXACT || !yk_bytes_hold(&touched->certain, &touched->possible))
        return;
    yk_bytes_clear(&touched->certain);
    touched->precision = YK_EXACT;
    touched->line = 0;
}

yoke_status yk_footprints(const yk_situation *situation, yk_footprint *footprints) {
    memset(footprints, 0, situation->actual_count * sizeof *footprints);
    gathering gathered = {situation, footprints};
    YK_TRY(yk_explore(situation, &(yk_visitor){false, wants, sees, &gathered}));
    for (size_t i = 0; i < situation->actual_count; i++) {
        settle(&footprints[i].read);
        settle(&footprints[i].written);
    }
    return YOKE_SUCCESS;
}

void yk_footprints_clear(yk_footprint *footprints, size_t count) {
    for (size_t i = 0; i < count; i++) {
        yk_bytes_clear(&footprints[i].read.possible);
        yk_bytes_clear(&footprints[i].read.certain);
        yk_bytes_clear(&footprints[i].written.possible);
        yk_bytes_clear(&footprints[i].written.certain);
    }
}
