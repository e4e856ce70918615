#include "scheduler/policy/tuning/stored.h"

#include <math.h>

const yk_record_kind yk_timing_kind = {"YOKETIME", 1, "timing entry"};

/* Beyond these, a stored number is no measurement. */
static const double most_items = 0x1p100;
static const double most_seconds = 1e9;
static const double least_seconds = 1e-12;

static void write_sides(yk_writer *writer, const size_t sides[3]) {
    for (size_t d = 0; d < 3; d++)
        yk_write_integer(writer, sides[d]);
}

static void read_sides(yk_reader *reader, size_t sides[3]) {
    for (size_t d = 0; d < 3; d++)
        sides[d] = yk_read_integer(reader, SIZE_MAX);
}

static bool has_cost(const yk_candidate *candidate) {
    return candidate->known && isfinite(candidate->cost);
}

/* So that runs too short for a whole survey complete one between them. */
static void write_survey(yk_writer *writer, const yk_candidates *candidates) {
    size_t count = 0;
    for (size_t i = 1; i < candidates->count; i++)
        count += has_cost(&candidates->items[i]);
    yk_write_integer(writer, count);
    for (size_t i = 1; i < candidates->count; i++) {
        if (!has_cost(&candidates->items[i]))
            continue;
        write_sides(writer, candidates->items[i].group);
        yk_write_double(writer, exp(candidates->items[i].cost));
    }
}

static void write_class(yk_writer *writer, const yk_size_class *sizes) {
    const yk_search *search = sizes->search;
    yk_write_integer(writer, sizes->anchor.dimensions);
    write_sides(writer, sizes->anchor.count);
    yk_write_integer(writer, sizes->anchor.local_bytes);
    const bool tuned = !search || yk_search_is_conclusive(search);
    yk_write_integer(writer, tuned);
    if (tuned)
        write_sides(writer, search ? search->candidates.items[search->best].group : sizes->group);
    else
        write_survey(writer, &search->candidates);
}

yoke_status yk_timing_write(yk_key key, const yk_model *model, const yk_tuner *tuner,
                            yk_writer *writer) {
    yk_record_begin(writer, &yk_timing_kind, key);
    /* A first launch alone would mislead the next run. */
    const size_t points = model->restored || model->launches > 1 ? model->count : 0;
    yk_write_integer(writer, points);
    for (size_t i = 0; i < points; i++) {
        yk_write_double(writer, model->points[i].typical.items);
        yk_write_double(writer, model->points[i].typical.seconds);
    }
    for (size_t i = 0; i < tuner->class_count; i++) {
        if (tuner->classes[i].search || tuner->classes[i].state == YK_CLASS_TUNED)
            write_class(writer, &tuner->classes[i]);
    }
    return yk_record_end(writer);
}

static void read_model(yk_reader *reader, yk_model *model) {
    for (size_t count = yk_read_integer(reader, YK_MODEL_POINTS); count > 0; count--) {
        const double items = yk_read_double(reader);
        const double seconds = yk_read_double(reader);
        if (model && items >= 1 && items < most_items && seconds > least_seconds &&
            seconds < most_seconds)
            yk_model_restore(model, items, seconds);
    }
}

/* `search` may be NULL. */
static void read_survey(yk_reader *reader, yk_search *search) {
    for (size_t count = yk_read_integer(reader, YK_MOST_CANDIDATES); count > 0; count--) {
        size_t group[3];
        read_sides(reader, group);
        const double ratio = yk_read_double(reader);
        if (search && ratio > 0)
            yk_search_resume(search, group, log(ratio));
    }
}

static void read_class(yk_reader *reader, yk_tuner *tuner) {
    yk_shape anchor = {.dimensions = (unsigned)yk_read_integer(reader, 3)};
    read_sides(reader, anchor.count);
    anchor.local_bytes = yk_read_integer(reader, UINT32_MAX);
    const bool tuned = yk_read_integer(reader, true);
    for (size_t d = anchor.dimensions; d < 3; d++)
        reader->malformed |= d == 0 || anchor.count[d] != 1;
    yk_size_class *sizes = reader->malformed ? NULL : yk_tuner_class(tuner, &anchor);
    if (tuned) {
        size_t group[3];
        read_sides(reader, group);
        const bool open = sizes && sizes->state != YK_CLASS_TUNED &&
                          !(sizes->search && yk_search_is_conclusive(sizes->search));
        if (open && yk_group_allowed(&tuner->limits, &anchor, group))
            yk_class_settle(sizes, group);
        return;
    }
    const bool fresh = sizes && sizes->state == YK_CLASS_NEW;
    if (fresh)
        yk_class_begin(sizes, &tuner->limits);
    read_survey(reader, fresh ? sizes->search : NULL);
}

void yk_timing_read(yk_reader payload, yk_model *model, yk_tuner *tuner) {
    read_model(&payload, model);
    while (payload.left > 0 && !payload.malformed)
        read_class(&payload, tuner);
}
