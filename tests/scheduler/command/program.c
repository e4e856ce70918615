#include "program.h"

#include <sched.h>
#include <stdlib.h>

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

static void complain(program *run, const char *what) {
    if (!run->outcome->mismatch[0])
        snprintf(run->outcome->mismatch, sizeof run->outcome->mismatch,
                 "seed %llu, step %zu: %.900s", (unsigned long long)run->seed, run->step, what);
}

/* A call that fails has changed nothing, or has poisoned what it was to change. Either way the
 * model stays as it is. */
bool went_well(program *run, yoke_status status) {
    if (status && run->world->faulty &&
        (status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_POISONED))
        run->outcome->failed++;
    else if (status)
        complain(run, yoke_last_error());
    return !status;
}

void compare(program *run, const uint32_t *got, const uint32_t *expected, size_t count) {
    run->outcome->compared++;
    if (memcmp(got, expected, count * WORD) != 0)
        complain(run, "the bytes that were read differ from the model's");
}

mixing any_mixing(program *run) {
    const size_t from = below(run, MODEL_BUFFERS);
    mixing mix = {.salt = (uint32_t)test_random(&run->random), .from = &run->mirrors[from]};
    mix.keep = (uint32_t)below(run, 2);
    mix.halo = (uint32_t)below(run, 4);
    mix.to = &run->mirrors[(from + 1 + below(run, MODEL_BUFFERS - 1)) % MODEL_BUFFERS];
    const size_t common = mix.from->count < mix.to->count ? mix.from->count : mix.to->count;
    mix.range = any_span(run, common - 2 * mix.halo);
    mix.range.first += mix.halo;
    mix.style = (style)below(run, run->world->mends ? STYLE_WRONG + 1 : STYLE_WRONG);
    mix.loosely = run->world->mix_loosely && mix.style != STYLE_WRONG && below(run, 4) == 0;
    return mix;
}

yoke_status submit_mix(program *run, yoke_queue *queue, const mixing *mix,
                       const yoke_command_options *options) {
    yoke_argument from = yoke_reads(mix->from->buffer);
    yoke_argument to = mix->keep ? yoke_updates(mix->to->buffer) : yoke_overwrites(mix->to->buffer);
    if (mix->style == STYLE_WHOLE && mix->range.count < mix->to->count) {
        to = yoke_updates(mix->to->buffer);
    } else if (mix->style == STYLE_PARTS) {
        from = yoke_part(from, (mix->range.first - mix->halo) * WORD,
                         (mix->range.count + 2 * mix->halo) * WORD);
        to = yoke_part(to, mix->range.first * WORD, mix->range.count * WORD);
    } else if (mix->style == STYLE_SLICED || mix->style == STYLE_SLICED_AGAIN) {
        from = yoke_sliced(from, WORD, mix->halo);
        to = yoke_sliced(to, WORD, 0);
    } else if (mix->style == STYLE_USES) {
        from = yoke_uses(mix->from->buffer);
        to = yoke_uses(mix->to->buffer);
    } else if (mix->style == STYLE_WRONG) {
        from = yoke_sliced(from, WORD, 0);
        to = mix->range.first % 2 ? yoke_reads(mix->to->buffer) : yoke_overwrites(mix->to->buffer);
    }
    return YOKE_LAUNCH_WITH(
        queue, mix->loosely ? run->world->mix_loosely : run->world->mix, options,
        yoke_with_offset(yoke_range1(mix->range.count), mix->range.first, 0, 0),
        yoke_uint(mix->salt), yoke_uint(mix->keep), yoke_uint(mix->halo), from, to);
}

void apply_mix(mixing *mix) {
    const yoke_chunk chunk = {.begin = {mix->range.first},
                              .end = {mix->range.first + mix->range.count}};
    model_mix(&chunk,
              (void *[]){&mix->salt, &mix->keep, &mix->halo, mix->from->words, mix->to->words},
              NULL);
}

void launch_after(program *run, yoke_event *event) {
    yoke_queue *queue = any_queue(run);
    mixing mix = any_mixing(run);
    yoke_command_options options = {sizeof options, .wait = &event, .wait_count = event != NULL};
    options.priority = (int32_t)below(run, 3) - 1;
    if (below(run, 8) == 0)
        options.device = yoke_queue_device(queue, below(run, yoke_queue_device_count(queue)));
    if (went_well(run, submit_mix(run, queue, &mix, &options)))
        apply_mix(&mix);
}

void resize_to(program *run, mirror *resized, size_t count) {
    if (resized->wrapped || !went_well(run, yoke_buffer_resize(resized->buffer, count * WORD)))
        return;
    if (count > resized->count)
        memset(resized->words + resized->count, 0, (count - resized->count) * WORD);
    resized->count = count;
}

void invert_words(uint32_t *words, span at) {
    for (size_t i = 0; i < at.count; i++)
        words[at.first + i] ^= UINT32_MAX;
}

/* Returns whether the hold has ended. */
static bool end_if_ready(program *run, open_hold *open) {
    bool ready = !open->hold;
    const bool arrived = open->hold && went_well(run, yoke_hold_test(open->hold, &ready));
    if (!ready)
        return false;
    uint32_t *words = yoke_hold_pointer(open->hold);
    if (arrived && open->expected)
        compare(run, words + open->at.first, open->expected, open->at.count);
    else if (arrived)
        invert_words(words, open->at);
    yoke_hold_release(open->hold);
    free(open->expected);
    *open = (open_hold){0};
    return true;
}

void close_all(program *run) {
    for (size_t i = 0; i < MOST_OPEN; i++) {
        if (run->gates[i])
            went_well(run, yoke_event_complete(run->gates[i], YOKE_SUCCESS));
        yoke_event_release(run->gates[i]);
        run->gates[i] = NULL;
    }
    /* In no fixed order, since one hold may need the room of another. */
    for (bool ended = false; !ended; sched_yield()) {
        ended = true;
        for (size_t i = 0; i < MOST_OPEN; i++)
            ended &= end_if_ready(run, &run->holds[i]);
    }
}
