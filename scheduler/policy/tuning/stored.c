#include "scheduler/policy/tuning/stored.h"

#include <math.h>
#include <stdlib.h>

const yk_record_kind yk_timing_kinds[YK_TIMING_FORMATS] = {{"YOKETIME", 2, "timing entry"},
                                                           {"YOKETIME", 1, "timing entry"}};

enum { MOST_NOTES_IN_FORMAT_1 = 320, MOST_ITEMS_ALONG = 8 };

/* Beyond these, a stored number is no measurement. */
static const double most_items = 0x1p100;
static const double most_seconds = 1e9;
static const double least_seconds = 1e-12;
static const double largest_cost = 20;

static void write_sides(yk_writer *writer, const size_t sides[3]) {
    for (size_t d = 0; d < 3; d++)
        yk_write_integer(writer, sides[d]);
}

static void write_candidate(yk_writer *writer, const yk_candidate *candidate) {
    for (size_t d = 0; d < 3; d++)
        yk_write_integer(writer, candidate->group[d]);
    yk_write_integer(writer, candidate->rewritten);
    for (size_t d = 0; d < 3; d++)
        yk_write_integer(writer, candidate->layout.items[d]);
    yk_write_integer(writer, candidate->layout.spread);
}

static bool knows_something(const yk_size_class *sizes) {
    return sizes->learned || sizes->notes || sizes->state == YK_CLASS_TUNED ||
           sizes->best.rewritten || sizes->best.group[0] ||
           (sizes->search && sizes->search->belief.probe_count > 1);
}

/* With its notes, runs that are too short for a whole search complete one between them. */
static void write_class(yk_writer *writer, const yk_size_class *sizes) {
    yk_write_integer(writer, sizes->anchor.dimensions);
    write_sides(writer, sizes->anchor.count);
    yk_write_integer(writer, sizes->anchor.local_bytes);
    yk_write_integer(writer, sizes->state == YK_CLASS_TUNED && !sizes->notes);
    write_sides(writer, sizes->anchor.group);
    yk_write_integer(writer, sizes->anchor.tune);
    yk_write_integer(writer, sizes->anchor.part);
    yk_write_integer(writer, yk_footing_varying(&sizes->footing));
    yk_write_double(writer, sizes->index_ns);
    write_candidate(writer, &sizes->best);
    write_candidate(writer, &sizes->plain);
    yk_note fresh[YK_MOST_PROBES];
    const yk_note *notes = sizes->search ? fresh : sizes->notes;
    const size_t count = sizes->search ? yk_search_notes(sizes->search, fresh) : sizes->note_count;
    yk_write_integer(writer, count);
    for (size_t i = 0; i < count; i++) {
        write_candidate(writer, &notes[i].candidate);
        yk_write_double(writer, exp(notes[i].cost));
    }
}

yoke_status yk_timing_write(yk_key key, const yk_model *model, const yk_tuner *tuner,
                            yk_writer *writer) {
    yk_record_begin(writer, yk_timing_kinds, key);
    /* A first launch alone would mislead the next run. */
    const size_t points = model->restored || model->launches > 1 ? model->count : 0;
    yk_write_integer(writer, points);
    for (size_t i = 0; i < points; i++) {
        yk_write_double(writer, model->points[i].typical.items);
        yk_write_double(writer, model->points[i].typical.seconds);
    }
    for (size_t i = 0; i < tuner->class_count; i++) {
        if (knows_something(tuner->classes[i]))
            write_class(writer, tuner->classes[i]);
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

/* A class as it was read. */
typedef struct entry {
    yk_shape anchor;
    bool tuned;
    uint32_t varying;
    double index_ns;
    yk_candidate best, plain;
    size_t note_count;
    yk_note notes[YK_MOST_PROBES];
} entry;

static void read_sides(yk_reader *reader, size_t sides[3]) {
    for (size_t d = 0; d < 3; d++)
        sides[d] = yk_read_integer(reader, SIZE_MAX);
}

static yk_candidate read_candidate(yk_reader *reader, bool has_form) {
    yk_candidate candidate = {0};
    for (size_t d = 0; d < 3; d++)
        candidate.group[d] = (uint16_t)yk_read_integer(reader, UINT16_MAX);
    if (!has_form)
        return candidate;
    candidate.rewritten = yk_read_integer(reader, true);
    for (size_t d = 0; d < 3; d++)
        candidate.layout.items[d] = (uint8_t)yk_read_integer(reader, MOST_ITEMS_ALONG);
    candidate.layout.spread = (uint8_t)yk_read_integer(reader, YK_MOST_SPREAD);
    return candidate;
}

static void read_notes(yk_reader *reader, bool has_forms, entry *found) {
    const size_t most = has_forms ? YK_MOST_PROBES : MOST_NOTES_IN_FORMAT_1;
    for (size_t count = yk_read_integer(reader, most); count > 0; count--) {
        const yk_candidate candidate = read_candidate(reader, has_forms);
        const double cost = log(yk_read_double(reader));
        if (fabs(cost) < largest_cost && found->note_count < YK_MOST_PROBES)
            found->notes[found->note_count++] = (yk_note){candidate, cost};
    }
}

/* Format 1 knew only groups. Where there are forms, its result is where their search starts. */
static void read_rest_of_format_1(yk_reader *reader, const yk_tuner *tuner, entry *found) {
    found->anchor.tune = true;
    if (found->tuned)
        found->best = found->plain = read_candidate(reader, false);
    else
        read_notes(reader, false, found);
    found->tuned &= !yk_freedom_of(&tuner->setting, &found->anchor).forms;
}

static void read_rest(yk_reader *reader, entry *found) {
    read_sides(reader, found->anchor.group);
    found->anchor.tune = yk_read_integer(reader, true);
    found->anchor.part = yk_read_integer(reader, true);
    found->varying = (uint32_t)yk_read_integer(reader, YK_ALL_VALUES);
    found->index_ns = yk_read_double(reader);
    found->best = read_candidate(reader, true);
    found->plain = read_candidate(reader, true);
    read_notes(reader, true, found);
}

/* A tuner that is off has no use for the class, but must write it again. */
static bool is_possible(const yk_tuner *tuner, const yk_shape *anchor,
                        const yk_candidate *candidate) {
    yk_tuning_setting setting = tuner->setting;
    setting.mode = YOKE_TUNING_ON;
    const yk_freedom freedom = yk_freedom_of(&setting, anchor);
    const size_t group[3] = {candidate->group[0], candidate->group[1], candidate->group[2]};
    const bool has_layout = memcmp(&candidate->layout, &(yk_layout){0}, sizeof(yk_layout)) != 0;
    for (unsigned d = anchor->dimensions; d < 3; d++) {
        if (candidate->layout.items[d])
            return false;
    }
    if (candidate->rewritten ? !freedom.forms || (has_layout && !freedom.layouts) : has_layout)
        return false;
    return group[0] ? freedom.groups && yk_group_allowed(&setting.limits, anchor, group)
                    : !group[1] && !group[2] && !(freedom.groups && candidate->rewritten);
}

static void adopt(yk_tuner *tuner, const entry *found) {
    if (found->plain.rewritten || !is_possible(tuner, &found->anchor, &found->best) ||
        !is_possible(tuner, &found->anchor, &found->plain))
        return;
    yk_size_class *sizes = yk_tuner_class(tuner, &found->anchor);
    if (!sizes || sizes->learned)
        return;
    yk_class_clear(sizes);
    *sizes = (yk_size_class){sizes->anchor,
                             found->tuned ? YK_CLASS_TUNED : YK_CLASS_NEW,
                             found->best,
                             found->plain,
                             {.varying = found->varying},
                             .index_ns = found->index_ns};
    const size_t bytes = found->tuned ? 0 : found->note_count * sizeof(yk_note);
    if (bytes && (sizes->notes = malloc(bytes))) {
        memcpy(sizes->notes, found->notes, bytes);
        sizes->note_count = found->note_count;
    }
}

static void read_class(yk_reader *reader, uint64_t format, yk_tuner *tuner) {
    entry found = {.anchor.dimensions = (unsigned)yk_read_integer(reader, 3)};
    read_sides(reader, found.anchor.count);
    found.anchor.local_bytes = yk_read_integer(reader, UINT32_MAX);
    found.tuned = yk_read_integer(reader, true);
    for (size_t d = found.anchor.dimensions; d < 3; d++)
        reader->malformed |= d == 0 || found.anchor.count[d] != 1;
    if (format == 1)
        read_rest_of_format_1(reader, tuner, &found);
    else
        read_rest(reader, &found);
    if (!reader->malformed)
        adopt(tuner, &found);
}

void yk_timing_read(const yk_record_kind *kind, yk_reader payload, yk_model *model,
                    yk_tuner *tuner) {
    read_model(&payload, model);
    while (payload.left > 0 && !payload.malformed)
        read_class(&payload, kind->format, tuner);
}
