/* Recordings of launches, copies and fills, which change between their replays. */
#include "program.h"

enum { STEPS = 7, REPLAYS = 6 };

typedef enum step_kind { STEP_FILL, STEP_COPY, STEP_LAUNCH } step_kind;

/* A fill's pattern is the salt, and a copy takes the range from one buffer to the other. */
typedef struct step {
    step_kind kind;
    mixing mix;
} step;

static step any_step(program *run) {
    step made = {(step_kind)below(run, 6), any_mixing(run)};
    made.kind = made.kind < STEP_LAUNCH ? made.kind : STEP_LAUNCH;
    if (below(run, 4) == 0 && made.mix.to->count <= made.mix.from->count) {
        /* It promises to overwrite the whole buffer, which may then grow. */
        made.mix = (mixing){made.mix.salt, .from = made.mix.from, .to = made.mix.to,
                            .range = {0, made.mix.to->count}};
    }
    return made;
}

static yoke_status submit_step(program *run, const step *given) {
    const mixing *mix = &given->mix;
    const yoke_location to = yoke_in_buffer(mix->to->buffer, mix->range.first * WORD);
    const size_t size = mix->range.count * WORD;
    if (given->kind == STEP_FILL)
        return yoke_fill(run->recorder, to, &mix->salt, WORD, size, NULL);
    if (given->kind == STEP_COPY)
        return yoke_copy(run->recorder, to, yoke_in_buffer(mix->from->buffer, to.offset), size,
                         NULL);
    return submit_mix(run, run->recorder, mix, NULL);
}

static void apply_step(step *given) {
    mixing *mix = &given->mix;
    if (given->kind == STEP_LAUNCH) {
        apply_mix(mix);
        return;
    }
    for (size_t i = mix->range.first; i < mix->range.first + mix->range.count; i++)
        mix->to->words[i] = given->kind == STEP_FILL ? mix->salt : mix->from->words[i];
}

static void change_salt(program *run, yoke_recording *recording, step *steps) {
    const size_t index = below(run, STEPS);
    const uint32_t *salt = &steps[index].mix.salt;
    steps[index].mix.salt++;
    if (steps[index].kind != STEP_COPY)
        went_well(run, yoke_recording_set_argument(recording, index, 0,
                                                   steps[index].kind == STEP_FILL
                                                       ? yoke_value(salt, WORD)
                                                       : yoke_uint(*salt)));
}

static void grow(program *run) {
    mirror *grown = any_mirror(run);
    resize_to(run, grown, grown->count + below(run, run->world->most_words - grown->count + 1));
}

static void swap(program *run, yoke_recording *recording, step *steps) {
    mirror *pair[] = {any_mirror(run), any_mirror(run)};
    const bool smaller = pair[1]->count < pair[0]->count;
    resize_to(run, pair[smaller], pair[!smaller]->count);
    if (pair[0]->count != pair[1]->count ||
        !went_well(run, yoke_recording_swap_buffers(recording, pair[0]->buffer, pair[1]->buffer)))
        return;
    for (size_t i = 0; i < 2 * (size_t)STEPS; i++) {
        mirror **end = i % 2 ? &steps[i / 2].mix.from : &steps[i / 2].mix.to;
        *end = *end == pair[0] ? pair[1] : *end == pair[1] ? pair[0] : *end;
    }
}

void record_and_replay(program *run) {
    step steps[STEPS];
    yoke_recording *recording = NULL;
    /* A replay that is refused halfway would leave the model in doubt. */
    if (run->world->faulty || !went_well(run, yoke_record_begin(run->recorder)))
        return;
    for (size_t i = 0; i < STEPS; i++) {
        steps[i] = any_step(run);
        went_well(run, submit_step(run, &steps[i]));
    }
    went_well(run, yoke_record_end(run->recorder, &recording));
    for (int replay = 0; replay < REPLAYS; replay++) {
        const yoke_command_options after = {sizeof after, .wait = run->gates,
                                            .wait_count = below(run, 2)};
        went_well(run, yoke_replay(recording, &after));
        for (size_t i = 0; i < STEPS; i++)
            apply_step(&steps[i]);
        const size_t change = below(run, 7);
        if (change < 2)
            change_salt(run, recording, steps);
        else if (change == 2)
            grow(run);
        else if (change == 3)
            swap(run, recording, steps);
        else if (change == 4)
            launch_after(run, NULL);
    }
    yoke_recording_release(recording);
}
