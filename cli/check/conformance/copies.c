/* Copies, strided copies and fills. */
#include "cli/check/conformance/trial.h"

enum { BYTES = 20000 };

static void copies_take_any_offsets(trial *t) {
    static const size_t copies[][3] = {
        {0, 0, BYTES}, {1, 2, 1}, {4099, 13, 7001}, {BYTES - 3, 0, 3}};
    const char *from = trial_noise(t, BYTES, 1);
    char *to = trial_noise(t, BYTES, 2);
    yoke_buffer *source = trial_buffer(t, BYTES, from);
    yoke_buffer *buffer = trial_buffer(t, BYTES, to);
    for (size_t i = 0; i < COUNT(copies); i++) {
        OK(yoke_copy(t->queue, yoke_in_buffer(buffer, copies[i][0]),
                     yoke_in_buffer(source, copies[i][1]), copies[i][2], NULL));
        memcpy(to + copies[i][0], from + copies[i][1], copies[i][2]);
    }
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 15001), yoke_in_buffer(buffer, 4000), 999, NULL));
    memcpy(to + 15001, to + 4000, 999);
    CONTAINS(buffer, to);
}

typedef struct layout {
    size_t offset, row_pitch, slice_pitch;
} layout;

typedef struct region {
    size_t row_size, rows, slices;
    layout to, from;
} region;

/* A block, a column, one row of each slice, and slices that are no whole number of rows. */
static const region regions[] = {
    {24, 5, 3, {8, 64, 640}, {1296, 128, 1280}},
    {8, 100, 1, {4, 80, 8000}, {0, 8, 800}},
    {17, 1, 9, {3, 17, 101}, {5, 40, 57}},
    {13, 4, 5, {7, 19, 83}, {2001, 29, 131}},
};

static yoke_location laid_out(yoke_location place, layout as, size_t shift) {
    place.offset = as.offset + shift;
    return yoke_pitched(place, as.row_pitch, as.slice_pitch);
}

static void copy_with_model(trial *t, yoke_location to, char *to_model, yoke_location from,
                            const char *from_model, const region *part, size_t shift) {
    OK(yoke_copy_region(t->queue, laid_out(to, part->to, shift), laid_out(from, part->from, 0),
                        part->row_size, part->rows, part->slices, NULL));
    for (size_t slice = 0; slice < part->slices; slice++)
        for (size_t row = 0; row < part->rows; row++)
            memcpy(to_model + shift + part->to.offset + slice * part->to.slice_pitch +
                       row * part->to.row_pitch,
                   from_model + part->from.offset + slice * part->from.slice_pitch +
                       row * part->from.row_pitch,
                   part->row_size);
}

/* The fill makes the device hold the newest bytes. */
static yoke_buffer *filled(trial *t, char *model) {
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "#", 1, BYTES, NULL));
    memset(model, '#', BYTES);
    return buffer;
}

static void strided_copies_go_between_buffers(trial *t) {
    for (size_t i = 0; i < COUNT(regions); i++) {
        char *from = trial_noise(t, BYTES, 1);
        char *to = trial_memory(t, BYTES);
        yoke_buffer *source = trial_buffer(t, BYTES, from);
        yoke_buffer *buffer = filled(t, to);
        copy_with_model(t, yoke_in_buffer(buffer, 0), to, yoke_in_buffer(source, 0), from,
                        &regions[i], 0);
        copy_with_model(t, yoke_in_buffer(source, 0), from, yoke_in_buffer(source, 0), from,
                        &regions[i], BYTES / 2);
        CONTAINS(buffer, to);
        CONTAINS(source, from);
    }
}

static void strided_copies_go_to_and_from_the_host(trial *t) {
    for (size_t i = 0; i < COUNT(regions); i++) {
        const char *from = trial_noise(t, BYTES, 1);
        char *model = trial_memory(t, BYTES);
        char *found = trial_noise(t, BYTES, 2);
        char *expected = trial_noise(t, BYTES, 2);
        yoke_buffer *buffer = filled(t, model);
        const region *in = &regions[i];
        const region out = {in->row_size, in->rows, in->slices, in->from, in->to};
        copy_with_model(t, yoke_in_buffer(buffer, 0), model, yoke_at_pointer(from), from, in, 0);
        copy_with_model(t, yoke_at_pointer(found), expected, yoke_in_buffer(buffer, 0), model, &out,
                        1);
        OK(yoke_queue_wait(t->queue));
        SAME(found, expected, BYTES);
        CONTAINS(buffer, model);
    }
}

static void fills_take_every_pattern_size(trial *t) {
    char *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = trial_buffer(t, BYTES, model);
    size_t offset = 0;
    for (size_t size = 1; size <= YOKE_MAX_PATTERN_SIZE; size *= 2) {
        char *pattern = trial_noise(t, size, (uint32_t)size);
        offset = (offset / size + 1) * size;
        OK(yoke_fill(t->queue, yoke_in_buffer(buffer, offset), pattern, size, 37 * size, NULL));
        for (size_t i = 0; i < 37; i++, offset += size)
            memcpy(model + offset, pattern, size);
        memset(pattern, 0, size);
    }
    CONTAINS(buffer, model);
}

static void a_large_fill_reaches_its_end(trial *t) {
    const size_t size = (5 << 20) + 48;
    const char *pattern = trial_noise(t, 16, 1);
    char *model = trial_memory(t, size + 16);
    for (size_t offset = 0; offset < size; offset += 16)
        memcpy(model + offset, pattern, 16);
    yoke_buffer *buffer = trial_buffer(t, size + 16, NULL);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), pattern, 16, size, NULL));
    CONTAINS(buffer, model);
}

const conformance_case copy_cases[] = {CASE(copies_take_any_offsets, NEEDS_NOTHING),
                                       CASE(strided_copies_go_between_buffers, NEEDS_NOTHING),
                                       CASE(strided_copies_go_to_and_from_the_host, NEEDS_NOTHING),
                                       CASE(fills_take_every_pattern_size, NEEDS_NOTHING),
                                       CASE(a_large_fill_reaches_its_end, NEEDS_NOTHING),
                                       {0}};
