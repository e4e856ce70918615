#include "scheduler/memory/ranges.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { UNTIDY_SEGMENTS = 16 };

yoke_status yk_ranges_init(yk_ranges *ranges) {
    *ranges = (yk_ranges){.tidy_at = UNTIDY_SEGMENTS};
    YK_TRY(yk_array_grow(&ranges->segments, &ranges->capacity, 2, sizeof(yk_segment)));
    ranges->segments[ranges->count++] = (yk_segment){.end = SIZE_MAX};
    return YOKE_SUCCESS;
}

void yk_ranges_free(yk_ranges *ranges) {
    for (size_t i = 0; i < ranges->count; i++)
        yk_refs_free(&ranges->segments[i].readers);
    free(ranges->segments);
    *ranges = (yk_ranges){0};
}

size_t yk_ranges_run_end(const yk_ranges *ranges, size_t begin, size_t end) {
    const yk_segment *segment = yk_ranges_at(ranges, begin);
    while (segment->end < end && segment[1].set == segment->set)
        segment++;
    return YK_MIN(segment->end, end);
}

bool yk_ranges_any_set(const yk_ranges *ranges, size_t begin, size_t end) {
    return yk_ranges_at(ranges, begin)->set || yk_ranges_run_end(ranges, begin, end) < end;
}

static bool is_idle(const yk_segment *segment) {
    return !yk_live(segment->writer) && yk_refs_reached(&segment->readers, YK_DONE);
}

static void tidy(yk_ranges *ranges) {
    yk_segment *kept = ranges->segments;
    for (size_t i = 1; i < ranges->count; i++) {
        yk_segment *segment = &ranges->segments[i];
        if (segment->set == kept->set && is_idle(kept) && is_idle(segment)) {
            kept->end = segment->end;
            yk_refs_free(&segment->readers);
        } else {
            *++kept = *segment;
        }
    }
    ranges->count = (size_t)(kept - ranges->segments) + 1;
    ranges->tidy_at = 2 * ranges->count + UNTIDY_SEGMENTS;
}

/* Makes a segment begin at the offset. */
static yoke_status split(yk_ranges *ranges, size_t offset) {
    if (offset == SIZE_MAX || yk_ranges_at(ranges, offset)->begin == offset)
        return YOKE_SUCCESS;
    YK_TRY(YK_RESERVE(ranges->segments, ranges->capacity, ranges->count + 1));
    yk_segment *segment = yk_ranges_at(ranges, offset);
    yk_segment upper = {offset, segment->end, segment->set, segment->writer, {0}};
    if (yk_refs_add_all(&upper.readers, &segment->readers)) {
        yk_refs_free(&upper.readers);
        return YOKE_ERROR_OUT_OF_MEMORY;
    }
    const size_t following = (size_t)(ranges->segments + ranges->count - segment) - 1;
    memmove(segment + 2, segment + 1, following * sizeof *segment);
    segment->end = offset;
    segment[1] = upper;
    ranges->count++;
    return YOKE_SUCCESS;
}

/* Makes the range a run of whole segments, and gives the first. */
static yoke_status cut(yk_ranges *ranges, size_t begin, size_t end, yk_segment **first) {
    *first = yk_ranges_at(ranges, begin);
    if ((*first)->begin == begin && (*first)->end == end)
        return YOKE_SUCCESS;
    if (ranges->count >= ranges->tidy_at)
        tidy(ranges);
    YK_TRY(split(ranges, begin));
    YK_TRY(split(ranges, end));
    *first = yk_ranges_at(ranges, begin);
    return YOKE_SUCCESS;
}

yoke_status yk_ranges_set(yk_ranges *ranges, size_t begin, size_t end, bool set) {
    if (yk_ranges_at(ranges, begin)->set == set && yk_ranges_run_end(ranges, begin, end) == end)
        return YOKE_SUCCESS;
    yk_segment *segment = NULL;
    YK_TRY(cut(ranges, begin, end, &segment));
    do {
        segment->set = set;
    } while (segment++->end < end);
    return YOKE_SUCCESS;
}

yoke_status yk_ranges_add_reader(yk_ranges *ranges, size_t begin, size_t end, yk_command *reader) {
    yk_segment *segment = NULL;
    YK_TRY(cut(ranges, begin, end, &segment));
    do {
        YK_TRY(yk_refs_add(&segment->readers, reader));
    } while (segment++->end < end);
    return YOKE_SUCCESS;
}

yoke_status yk_ranges_set_writer(yk_ranges *ranges, size_t begin, size_t end, yk_command *writer) {
    yk_segment *first = NULL;
    YK_TRY(cut(ranges, begin, end, &first));
    yk_segment *last = first;
    while (last->end < end)
        yk_refs_free(&(++last)->readers);
    if (last != first) {
        const size_t following = (size_t)(ranges->segments + ranges->count - last) - 1;
        memmove(first + 1, last + 1, following * sizeof *first);
        ranges->count -= (size_t)(last - first);
    }
    first->end = end;
    first->set = true;
    first->writer = yk_ref_to(writer);
    first->readers.count = 0;
    return YOKE_SUCCESS;
}

yoke_status yk_ranges_users(const yk_ranges *ranges, yk_refs *users) {
    for (size_t i = 0; i < ranges->count; i++) {
        yk_segment *segment = &ranges->segments[i];
        YK_TRY(yk_refs_add_all(users, &(yk_refs){&segment->writer, 1, 1}));
        YK_TRY(yk_refs_add_all(users, &segment->readers));
    }
    return YOKE_SUCCESS;
}
