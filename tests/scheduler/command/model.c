#include "model.h"

#include "tests/support/test.h"

#include <stdlib.h>

enum { WORD = sizeof(uint32_t), LEAST_WORDS = 64, PENDING_READS = 4 };

typedef struct mirror {
    yoke_buffer *buffer;
    uint32_t *words;
    size_t count;
} mirror;

typedef struct pending_read {
    yoke_event *event;
    uint32_t *got, *expected;
    size_t count;
} pending_read;

typedef struct program {
    const model_world *world;
    model_outcome *outcome;
    uint64_t seed, random;
    size_t step;
    mirror mirrors[MODEL_BUFFERS];
    pending_read reads[PENDING_READS];
    uint32_t *scratch;
    yoke_queue *recorder;
} program;

typedef struct span {
    size_t first, count;
} span;

typedef struct mixing {
    uint32_t salt, keep, halo;
    mirror *from, *to;
    span range;
    unsigned style; /* How the accesses are stated. */
} mixing;

void model_mix(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    const uint32_t salt = *(const uint32_t *)arguments[0];
    const uint32_t keep = *(const uint32_t *)arguments[1];
    const uint32_t halo = *(const uint32_t *)arguments[2];
    const uint32_t *from = arguments[3];
    uint32_t *to = arguments[4];
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        to[i] = (keep ? to[i] * 3 : 0) + salt + from[i - halo] + 5 * from[i + halo];
}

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

static size_t below(program *run, size_t limit) {
    return (size_t)(test_random(&run->random) % limit);
}

static yoke_queue *any_queue(program *run) {
    return run->world->queues[below(run, 2) ? 0 : below(run, MODEL_QUEUES)];
}

static mirror *any_mirror(program *run) {
    return &run->mirrors[below(run, MODEL_BUFFERS)];
}

static span any_span(program *run, size_t count) {
    if (below(run, 3) == 0)
        return (span){0, count};
    const size_t first = below(run, count);
    return (span){first, 1 + below(run, count - first)};
}

static void complain(program *run, const char *what) {
    if (!run->outcome->mismatch[0])
        snprintf(run->outcome->mismatch, sizeof run->outcome->mismatch,
                 "seed %llu, step %zu: %.900s", (unsigned long long)run->seed, run->step, what);
}

/* A call that fails has changed nothing, or has poisoned what it was to change. Either way the
 * model stays as it is. */
static bool went_well(program *run, yoke_status status) {
    if (status && run->world->faulty &&
        (status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_POISONED))
        run->outcome->failed++;
    else if (status)
        complain(run, yoke_last_error());
    return !status;
}

static void compare(program *run, const uint32_t *got, const uint32_t *expected, size_t count) {
    run->outcome->compared++;
    if (memcmp(got, expected, count * WORD) != 0)
        complain(run, "the bytes that were read differ from the model's");
}

static mixing any_mixing(program *run) {
    const size_t from = below(run, MODEL_BUFFERS);
    mixing mix = {.salt = (uint32_t)test_random(&run->random), .from = &run->mirrors[from]};
    mix.keep = (uint32_t)below(run, 2);
    mix.halo = (uint32_t)below(run, 4);
    mix.to = &run->mirrors[(from + 1 + below(run, MODEL_BUFFERS - 1)) % MODEL_BUFFERS];
    const size_t common = mix.from->count < mix.to->count ? mix.from->count : mix.to->count;
    mix.range = any_span(run, common - 2 * mix.halo);
    mix.range.first += mix.halo;
    mix.style = (unsigned)below(run, 4);
    return mix;
}

static yoke_status submit_mix(program *run, yoke_queue *queue, const mixing *mix,
                              const yoke_command_options *options) {
    yoke_argument from = yoke_reads(mix->from->buffer);
    yoke_argument to = mix->keep || mix->style == 0 ? yoke_updates(mix->to->buffer)
                                                    : yoke_overwrites(mix->to->buffer);
    if (mix->style == 1) {
        from = yoke_part(from, (mix->range.first - mix->halo) * WORD,
                         (mix->range.count + 2 * mix->halo) * WORD);
        to = yoke_part(to, mix->range.first * WORD, mix->range.count * WORD);
    } else if (mix->style > 1) {
        from = yoke_sliced(from, WORD, mix->halo);
        to = yoke_sliced(to, WORD, 0);
    }
    return YOKE_LAUNCH_WITH(queue, run->world->mix, options,
                            yoke_with_offset(yoke_range1(mix->range.count), mix->range.first, 0, 0),
                            yoke_uint(mix->salt), yoke_uint(mix->keep), yoke_uint(mix->halo), from,
                            to);
}

static void apply_mix(mixing *mix) {
    const yoke_chunk chunk = {.begin = {mix->range.first},
                              .end = {mix->range.first + mix->range.count}};
    model_mix(&chunk,
              (void *[]){&mix->salt, &mix->keep, &mix->halo, mix->from->words, mix->to->words},
              NULL);
}

static void launch_after(program *run, yoke_event *event) {
    yoke_queue *queue = any_queue(run);
    mixing mix = any_mixing(run);
    yoke_command_options options = {sizeof options, .wait = &event, .wait_count = event != NULL};
    options.priority = (int32_t)below(run, 3) - 1;
    if (below(run, 8) == 0)
        options.device = yoke_queue_device(queue, below(run, yoke_queue_device_count(queue)));
    if (went_well(run, submit_mix(run, queue, &mix, &options)))
        apply_mix(&mix);
}

static void launch(program *run) {
    launch_after(run, NULL);
}

/* Later commands overtake the gated one wherever they may. */
static void launch_behind_a_gate(program *run) {
    yoke_event *gate = NULL;
    if (!went_well(run, yoke_event_create(run->world->runtime, &gate)))
        return;
    for (int i = 0; i < 6; i++)
        launch_after(run, i % 3 ? NULL : gate);
    went_well(run, yoke_event_complete(gate, YOKE_SUCCESS));
    yoke_event_release(gate);
}

/* As in a time step: one queue, and the same few buffers. */
static void launch_repeatedly(program *run) {
    yoke_queue *queue = run->world->queues[below(run, MODEL_QUEUES)];
    mixing mixes[] = {any_mixing(run), any_mixing(run)};
    for (size_t i = 0; i < 8; i++) {
        if (went_well(run, submit_mix(run, queue, &mixes[i % 2], NULL)))
            apply_mix(&mixes[i % 2]);
    }
}

static void write_span(program *run, yoke_queue *queue, mirror *to, span at) {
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
    const size_t count = any_count(run);
    if (!went_well(run, yoke_buffer_resize(resized->buffer, count * WORD)))
        return;
    if (count > resized->count)
        memset(resized->words + resized->count, 0, (count - resized->count) * WORD);
    resized->count = count;
}

static void create(program *run, mirror *created) {
    yoke_buffer_release(created->buffer);
    created->count = any_count(run);
    memset(created->words, 0, created->count * WORD);
    went_well(run,
              yoke_buffer_create(run->world->runtime, created->count * WORD, &created->buffer));
}

static void replace(program *run) {
    create(run, any_mirror(run));
}

static yoke_status invert(void *const *arguments, void *data) {
    (void)data;
    const span *at = arguments[0];
    for (size_t i = 0; i < at->count; i++)
        ((uint32_t *)arguments[1])[at->first + i] ^= UINT32_MAX;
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
    if (!went_well(run, as_task ? yoke_host_task(queue, invert, NULL, arguments, 2, NULL)
                                : yoke_acquire(queue, arguments[1], NULL, &hold)))
        return;
    if (hold)
        invert((void *[]){&at, yoke_hold_pointer(hold)}, NULL);
    yoke_hold_release(hold);
    invert((void *[]){&at, changed->words}, NULL);
}

static void record_and_replay(program *run) {
    mixing mixes[4];
    const size_t count = sizeof mixes / sizeof *mixes;
    yoke_recording *recording = NULL;
    if (run->world->faulty || !went_well(run, yoke_record_begin(run->recorder)))
        return;
    for (size_t i = 0; i < count; i++) {
        mixes[i] = any_mixing(run);
        went_well(run, submit_mix(run, run->recorder, &mixes[i], NULL));
    }
    went_well(run, yoke_record_end(run->recorder, &recording));
    for (int replay = 0; replay < 4 && went_well(run, yoke_replay(recording, NULL)); replay++) {
        for (size_t i = 0; i < count; i++)
            apply_mix(&mixes[i]);
        const size_t step = below(run, count);
        went_well(run,
                  yoke_recording_set_argument(recording, step, 0, yoke_uint(++mixes[step].salt)));
        if (below(run, 2))
            launch(run);
    }
    yoke_recording_release(recording);
}

static void wait_for_a_queue(program *run) {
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
        yoke_buffer_release(run->mirrors[i].buffer);
        free(run->mirrors[i].words);
    }
    yoke_queue_release(run->recorder);
    free(run->scratch);
}

void model_run(const model_world *world, uint64_t seed, size_t steps, model_outcome *outcome) {
    static void (*const actions[])(program *) = {launch,
                                                 launch,
                                                 launch,
                                                 launch,
                                                 launch,
                                                 launch,
                                                 launch,
                                                 launch,
                                                 write_part,
                                                 write_part,
                                                 read_part,
                                                 read_later,
                                                 read_later,
                                                 copy,
                                                 copy,
                                                 fill,
                                                 resize,
                                                 replace,
                                                 run_on_host,
                                                 launch_behind_a_gate,
                                                 record_and_replay,
                                                 wait_for_a_queue,
                                                 copy_through_a_pointer,
                                                 launch_repeatedly,
                                                 launch_repeatedly};
    program run = {.world = world, .outcome = outcome, .seed = seed, .random = seed};
    start(&run);
    for (; run.step < steps && !outcome->mismatch[0]; run.step++)
        actions[below(&run, sizeof actions / sizeof *actions)](&run);
    stop(&run);
}
