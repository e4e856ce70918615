#include "program.h"

#include <stdlib.h>

yoke_status model_add_queues(model_world *world, yoke_queue *all) {
    const size_t count = yoke_queue_device_count(all);
    yoke_status status = YOKE_SUCCESS;
    world->queues[0] = all;
    for (size_t i = 1; i < MODEL_QUEUES && !status; i++) {
        yoke_device *devices[] = {yoke_queue_device(all, i % count),
                                  yoke_queue_device(all, (i + 1) % count)};
        const yoke_queue_options options = {sizeof options, devices, i == MODEL_QUEUES - 1 ? 2 : 1,
                                            NULL};
        status = yoke_queue_create(world->runtime, NULL, &options, &world->queues[i]);
    }
    return status;
}

static void launch(program *run) {
    launch_after(run, NULL);
}

/* Later commands overtake the gated ones wherever they may. */
static void launch_behind_a_gate(program *run) {
    yoke_event **gate = &run->gates[below(run, MOST_OPEN)];
    if (!*gate && !went_well(run, yoke_event_create(run->world->runtime, gate)))
        return;
    for (int i = 0; i < 4; i++)
        launch_after(run, i % 3 ? NULL : *gate);
}

/* Many narrow writers, and then readers of them all. */
static void launch_on_tiles(program *run) {
    yoke_queue *queue = any_queue(run);
    mixing wide = any_mixing(run);
    wide.style = STYLE_PARTS;
    const size_t tiles = 20 + below(run, 20);
    const size_t width = wide.range.count / tiles;
    for (size_t i = 0; width && i < 2 * tiles; i++) {
        mixing mix = wide;
        if (i < tiles || below(run, 2)) {
            mix.range = (span){wide.range.first + i * 7 % tiles * width, width};
        } else {
            mix.from = wide.to;
            mix.to = wide.from;
        }
        if (went_well(run, submit_mix(run, queue, &mix, NULL)))
            apply_mix(&mix);
    }
}

static yoke_status look_at_nothing(void *const *arguments, void *data) {
    (void)data;
    return arguments[0] ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_TASK, "the buffer has no memory");
}

/* The buffers must keep their memory for them, although no byte is touched. */
static void use_empty_parts(program *run) {
    mixing mix = any_mixing(run);
    yoke_queue *queue = any_queue(run);
    const yoke_argument nothing = yoke_part(yoke_updates(mix.from->buffer), mix.range.first, 0);
    const yoke_command_options after = {sizeof after, YOKE_COMMAND_UNORDERED, .wait = run->gates,
                                        .wait_count = MOST_OPEN};
    went_well(run, yoke_host_task(queue, look_at_nothing, NULL, &nothing, 1, &after));
    mix.range.count = 0;
    mix.style = STYLE_PARTS;
    went_well(run, submit_mix(run, queue, &mix, &after));
}

static void hold_for_later(program *run) {
    open_hold *open = &run->holds[below(run, MOST_OPEN)];
    if (open->hold)
        return;
    mirror *held = any_mirror(run);
    yoke_queue *queue = any_queue(run);
    const bool updates = below(run, 2);
    const bool on_device = run->world->holds_on_devices && below(run, 2);
    open->at = any_span(run, held->count);
    const yoke_argument whole = updates ? yoke_updates(held->buffer) : yoke_reads(held->buffer);
    if (!went_well(run, yoke_acquire_async(
                            queue, yoke_part(whole, open->at.first * WORD, open->at.count * WORD),
                            on_device ? yoke_queue_device(queue, 0) : NULL, NULL, &open->hold)))
        return;
    if (updates) {
        invert_words(held->words, open->at);
    } else {
        open->expected = malloc(open->at.count * WORD);
        memcpy(open->expected, held->words + open->at.first, open->at.count * WORD);
    }
}

static void trim(program *run) {
    went_well(run, yoke_trim(run->world->runtime));
}

/* As in a time step: one queue, and the same few buffers. */
static void launch_repeatedly(program *run) {
    yoke_queue *queue = run->world->queues[below(run, MODEL_QUEUES)];
    mixing mixes[] = {any_mixing(run), any_mixing(run)};
    for (size_t i = 0; i < 8; i++) {
        mixes[0].salt += i > 4;
        if (went_well(run, submit_mix(run, queue, &mixes[i % 2], NULL)))
            apply_mix(&mixes[i % 2]);
    }
}

static void write_span(program *run, yoke_queue *queue, mirror *to, span at) {
    close_all(run);
    for (size_t i = 0; i < at.count; i++)
        run->scratch[i] = (uint32_t)test_random(&run->random);
    if (went_well(run,
                  yoke_write(queue, to->buffer, at.first * WORD, run->scratch, at.count * WORD)))
        memcpy(to->words + at.first, run->scratch, at.count * WORD);
}

static void write_part(program *run) {
    mirror *to = any_mirror(run);
    const span at = any_span(run, to->count);
    write_span(run, any_queue(run), to, at);
}

static void read_span(program *run, yoke_queue *queue, const mirror *from, span at) {
    close_all(run);
    if (went_well(run,
                  yoke_read(queue, from->buffer, at.first * WORD, run->scratch, at.count * WORD)))
        compare(run, run->scratch, from->words + at.first, at.count);
}

static void read_part(program *run) {
    const mirror *from = any_mirror(run);
    const span at = any_span(run, from->count);
    read_span(run, any_queue(run), from, at);
}

static void finish_read(program *run, pending_read *read) {
    if (read->event)
        close_all(run);
    if (read->event && went_well(run, yoke_event_wait(read->event)))
        compare(run, read->got, read->expected, read->count);
    yoke_event_release(read->event);
    read->event = NULL;
}

static void read_later(program *run) {
    pending_read *read = &run->reads[below(run, PENDING_READS)];
    finish_read(run, read);
    const mirror *from = any_mirror(run);
    const span at = any_span(run, from->count);
    read->count = at.count;
    memcpy(read->expected, from->words + at.first, at.count * WORD);
    const yoke_command_options options = {sizeof options, .event = &read->event};
    went_well(run, yoke_read_async(any_queue(run), from->buffer, at.first * WORD, read->got,
                                   at.count * WORD, &options));
}

static void copy(program *run) {
    const mixing pair = any_mixing(run);
    const size_t target = below(run, pair.to->count - pair.range.count + 1);
    /* Rows of `width` words with a word between them, or one row. */
    const size_t width = pair.keep ? pair.range.count : 1 + below(run, pair.range.count);
    const size_t rows = (pair.range.count + 1) / (width + 1);
    const yoke_location to =
        yoke_pitched(yoke_in_buffer(pair.to->buffer, target * WORD), (width + 1) * WORD, 0);
    if (!went_well(run, yoke_copy_region(any_queue(run), to,
                                         yoke_in_buffer(pair.from->buffer, pair.range.first * WORD),
                                         width * WORD, rows, 1, NULL)))
        return;
    for (size_t row = 0; row < rows; row++)
        memcpy(pair.to->words + target + row * (width + 1),
               pair.from->words + pair.range.first + row * width, width * WORD);
}

static void copy_through_a_pointer(program *run) {
    mixing pair = any_mixing(run);
    const size_t size = (pair.range.count < LEAST_WORDS ? pair.range.count : LEAST_WORDS) * WORD;
    const size_t offset = pair.range.first * WORD;
    yoke_queue *queue = any_queue(run);
    yoke_device *device = yoke_queue_device(queue, 0);
    const bool on_device = pair.keep && yoke_device_get_properties(device)->device_pointers;
    void *pointer = NULL;
    close_all(run);
    /* A failure that another thread has been told of no longer taints the queue's pointers. */
    if (run->world->faulty ||
        !went_well(run, yoke_malloc(device, on_device ? YOKE_POINTER_DEVICE : YOKE_POINTER_PINNED,
                                    size, &pointer)))
        return;
    went_well(run, yoke_copy(queue, yoke_at_pointer(pointer),
                             yoke_in_buffer(pair.from->buffer, offset), size, NULL));
    went_well(run, yoke_copy(queue, yoke_in_buffer(pair.to->buffer, offset),
                             yoke_at_pointer(pointer), size, NULL));
    went_well(run, yoke_free(run->world->runtime, pointer));
    memcpy(pair.to->words + pair.range.first, pair.from->words + pair.range.first, size);
}

static void fill(program *run) {
    mirror *to = any_mirror(run);
    const span at = any_span(run, to->count);
    const uint32_t pattern = (uint32_t)test_random(&run->random);
    if (!went_well(run, yoke_fill(any_queue(run), yoke_in_buffer(to->buffer, at.first * WORD),
                                  &pattern, WORD, at.count * WORD, NULL)))
        return;
    for (size_t i = 0; i < at.count; i++)
        to->words[at.first + i] = pattern;
}

static size_t any_count(program *run) {
    return LEAST_WORDS + below(run, run->world->most_words - LEAST_WORDS + 1);
}

static void resize(program *run) {
    mirror *resized = any_mirror(run);
    resize_to(run, resized, any_count(run));
}

/* Work on it may still be in flight, or be waiting for the program. */
static void release(program *run, mirror *released) {
    if (released->wrapped)
        close_all(run);
    yoke_buffer_release(released->buffer);
    if (released->wrapped)
        compare(run, released->wrapped, released->words, released->count);
    free(released->wrapped);
    released->wrapped = NULL;
}

static void create(program *run, mirror *created) {
    yoke_runtime *runtime = run->world->runtime;
    release(run, created);
    created->count = any_count(run);
    const size_t size = created->count * WORD;
    memset(created->words, 0, size);
    /* A write-back that fails is reported only at the end. */
    if (!run->world->faulty && below(run, 6) == 0)
        created->wrapped = calloc(1, size);
    went_well(run, created->wrapped
                       ? yoke_buffer_wrap(runtime, NULL, created->wrapped, size, &created->buffer)
                       : yoke_buffer_create(runtime, size, &created->buffer));
}

static void replace(program *run) {
    create(run, any_mirror(run));
}

static yoke_status invert(void *const *arguments, void *data) {
    (void)data;
    invert_words(arguments[1], *(const span *)arguments[0]);
    return YOKE_SUCCESS;
}

static void run_on_host(program *run) {
    mirror *changed = any_mirror(run);
    span at = any_span(run, changed->count);
    const yoke_argument arguments[] = {
        yoke_value(&at, sizeof at),
        yoke_part(yoke_updates(changed->buffer), at.first * WORD, at.count * WORD)};
    yoke_queue *queue = any_queue(run);
    yoke_hold *hold = NULL;
    const bool as_task = below(run, 2);
    if (!as_task)
        close_all(run);
    if (!went_well(run, as_task ? yoke_host_task(queue, invert, NULL, arguments, 2, NULL)
                                : yoke_acquire(queue, arguments[1], NULL, &hold)))
        return;
    if (hold)
        invert((void *[]){&at, yoke_hold_pointer(hold)}, NULL);
    yoke_hold_release(hold);
    invert((void *[]){&at, changed->words}, NULL);
}

static void give_a_home(program *run) {
    yoke_queue *all = run->world->queues[0];
    /* Past the last, there is no device. */
    yoke_device *home = yoke_queue_device(all, below(run, 2 * yoke_queue_device_count(all)));
    went_well(run, yoke_buffer_set_home(any_mirror(run)->buffer, home));
}

static void sum_or_scan(program *run) {
    const mixing pair = any_mixing(run);
    yoke_queue *queue = any_queue(run);
    if (!run->world->sums)
        return;
    yoke_array from = yoke_array_of(pair.from->buffer, YOKE_TYPE_UINT, pair.range.count);
    yoke_array to = yoke_array_of(pair.to->buffer, YOKE_TYPE_UINT, pair.range.count);
    from.first = to.first = pair.range.first;
    if (!went_well(run, pair.keep
                            ? yoke_scan_inclusive(queue, YOKE_SUM, to, from, NULL)
                            : yoke_reduce(queue, YOKE_SUM,
                                          yoke_in_buffer(to.buffer, to.first * WORD), from, NULL)))
        return;
    uint32_t sum = 0;
    for (size_t i = from.first; i < from.first + from.count; i++)
        pair.to->words[pair.keep ? i : to.first] = sum += pair.from->words[i];
}

static void wait_for_a_queue(program *run) {
    close_all(run);
    went_well(run, yoke_queue_wait(any_queue(run)));
}

static void start(program *run) {
    const size_t size = run->world->most_words * WORD;
    run->scratch = malloc(size);
    for (size_t i = 0; i < MODEL_BUFFERS; i++) {
        run->mirrors[i].words = malloc(size);
        create(run, &run->mirrors[i]);
    }
    for (size_t i = 0; i < PENDING_READS; i++)
        run->reads[i] = (pending_read){.got = malloc(size), .expected = malloc(size)};
    yoke_queue *all = run->world->queues[0];
    yoke_device *device = yoke_queue_device(all, below(run, yoke_queue_device_count(all)));
    const yoke_queue_options options = {sizeof options, &device, 1, NULL};
    run->recorder = run->world->recorder;
    if (!run->recorder)
        went_well(run, yoke_queue_create(run->world->runtime, NULL, &options, &run->recorder));
}

static void stop(program *run) {
    for (size_t i = 0; i < PENDING_READS; i++) {
        finish_read(run, &run->reads[i]);
        free(run->reads[i].got);
        free(run->reads[i].expected);
    }
    for (size_t i = 0; i < MODEL_BUFFERS; i++) {
        read_span(run, run->world->queues[0], &run->mirrors[i], (span){0, run->mirrors[i].count});
        release(run, &run->mirrors[i]);
        free(run->mirrors[i].words);
    }
    if (!run->world->recorder)
        yoke_queue_release(run->recorder);
    free(run->scratch);
}

void model_run(const model_world *world, uint64_t seed, size_t steps, model_outcome *outcome) {
    static const struct {
        void (*act)(program *run);
        size_t weight;
    } actions[] = {{launch, 16},
                   {launch_repeatedly, 4},
                   {launch_on_tiles, 1},
                   {launch_behind_a_gate, 3},
                   {hold_for_later, 4},
                   {use_empty_parts, 2},
                   {write_part, 2},
                   {read_part, 1},
                   {read_later, 3},
                   {copy, 4},
                   {fill, 3},
                   {resize, 2},
                   {replace, 3},
                   {trim, 2},
                   {run_on_host, 2},
                   {record_and_replay, 2},
                   {give_a_home, 1},
                   {sum_or_scan, 2},
                   {wait_for_a_queue, 1},
                   {copy_through_a_pointer, 1}};
    size_t total = 0;
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        total += actions[i].weight;
    program run = {.world = world, .outcome = outcome, .seed = seed, .random = seed};
    start(&run);
    for (; run.step < steps && !outcome->mismatch[0]; run.step++) {
        size_t chosen = 0;
        for (size_t left = below(&run, total); left >= actions[chosen].weight; chosen++)
            left -= actions[chosen].weight;
        actions[chosen].act(&run);
    }
    stop(&run);
}
