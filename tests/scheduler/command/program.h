/* A random program as it runs: what the files of the model test share. */
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include "model.h"
#include "tests/support/test.h"

enum { WORD = sizeof(uint32_t), LEAST_WORDS = 64, PENDING_READS = 4, MOST_OPEN = 3 };

/* A buffer, and what it would hold if the commands ran one at a time. */
typedef struct mirror {
    yoke_buffer *buffer;
    uint32_t *words;
    size_t count;
    uint32_t *wrapped; /* The memory that it is over, if that is the program's. */
} mirror;

typedef struct pending_read {
    yoke_event *event;
    uint32_t *got, *expected;
    size_t count;
} pending_read;

typedef struct span {
    size_t first, count;
} span;

/* An asynchronous hold, whose words are to be inverted or compared once it is ready. */
typedef struct open_hold {
    yoke_hold *hold;
    span at;
    uint32_t *expected; /* NULL if it updates. */
} open_hold;

typedef struct program {
    const model_world *world;
    model_outcome *outcome;
    uint64_t seed, random;
    size_t step;
    mirror mirrors[MODEL_BUFFERS];
    pending_read reads[PENDING_READS];
    uint32_t *scratch;
    yoke_queue *recorder;
    yoke_event *gates[MOST_OPEN];
    open_hold holds[MOST_OPEN];
} program;

/* How a launch states its accesses. */
typedef enum style {
    STYLE_WHOLE,
    STYLE_PARTS,
    STYLE_SLICED,
    STYLE_SLICED_AGAIN,
    STYLE_USES,
    STYLE_WRONG /* Only where the facts can mend it. */
} style;

typedef struct mixing {
    uint32_t salt, keep, halo;
    mirror *from, *to;
    span range;
    style style;
    bool loosely;
} mixing;

static inline size_t below(program *run, size_t limit) {
    return (size_t)(test_random(&run->random) % limit);
}

static inline yoke_queue *any_queue(program *run) {
    return run->world->queues[below(run, 2) ? 0 : below(run, MODEL_QUEUES)];
}

static inline mirror *any_mirror(program *run) {
    return &run->mirrors[below(run, MODEL_BUFFERS)];
}

static inline span any_span(program *run, size_t count) {
    if (below(run, 3) == 0)
        return (span){0, count};
    const size_t first = below(run, count);
    return (span){first, 1 + below(run, count - first)};
}

/* program.c. The first returns whether the call succeeded, and complains if it had to. */
bool went_well(program *run, yoke_status status);
void compare(program *run, const uint32_t *got, const uint32_t *expected, size_t count);
void invert_words(uint32_t *words, span at);

/* Completes every open event and ends every open hold, so that the program may wait. */
void close_all(program *run);

mixing any_mixing(program *run);
yoke_status submit_mix(program *run, yoke_queue *queue, const mixing *mix,
                       const yoke_command_options *options);
void apply_mix(mixing *mix);
void launch_after(program *run, yoke_event *event);
void resize_to(program *run, mirror *resized, size_t count);

/* replays.c */
void record_and_replay(program *run);

#endif
