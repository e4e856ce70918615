/* Recording and replaying. */
#include "cli/check/conformance/trial.h"

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

static void recorded_copies_run_only_when_replayed(trial *t) {
    char *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = trial_buffer(t, BYTES, model);
    yoke_recording *recording = NULL;
    OK(yoke_record_begin(t->queue));
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 200), yoke_in_buffer(buffer, 100), 100, NULL));
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 100), yoke_in_buffer(buffer, 0), 100, NULL));
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "r", 1, 100, NULL));
    OK(yoke_record_end(t->queue, &recording));
    CONTAINS(buffer, model);
    for (int replay = 0; replay < 3; replay++) {
        OK(yoke_replay(recording, NULL));
        memmove(model + 100, model, 200);
        memset(model, 'r', 100);
        CONTAINS(buffer, model);
    }
    yoke_recording_release(recording);
}

/* Long enough to become a graph where the driver has them, once tuning has ended, and then changed
 * with replays in flight. */
static void replays_follow_changes_of_arguments_ranges_and_buffers(trial *t) {
    enum { STEPS = 12, NEW_RANGE = 55, SWAPPED = 57, REPLAYS = 59 };
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t *models[] = {trial_noise(t, BYTES, 1), trial_noise(t, BYTES, 2)};
    yoke_buffer *buffers[] = {trial_buffer(t, BYTES, models[0]), trial_buffer(t, BYTES, models[1])};
    yoke_recording *recording = NULL;
    OK(yoke_record_begin(t->queue));
    for (uint32_t step = 0; step < STEPS; step++)
        OK(YOKE_LAUNCH(t->queue, affine, yoke_range1(ITEMS), yoke_updates(buffers[1 - step % 2]),
                       yoke_reads(buffers[step % 2]), yoke_uint(3), yoke_uint(step)));
    OK(yoke_record_end(t->queue, &recording));

    for (uint32_t replay = 0; replay < REPLAYS; replay++) {
        OK(yoke_recording_set_argument(recording, 2, 3, yoke_uint(replay / 2)));
        if (replay == NEW_RANGE)
            OK(yoke_recording_set_range(recording, 4, yoke_range1(ITEMS / 2)));
        if (replay == SWAPPED)
            OK(yoke_recording_swap_buffers(recording, buffers[0], buffers[1]));
        OK(yoke_replay(recording, NULL));
        for (uint32_t step = 0; step < STEPS; step++) {
            const size_t from = (step + (replay >= SWAPPED)) % 2;
            trial_affine(models[1 - from], models[from], 3, step == 2 ? replay / 2 : step, 0,
                         step == 4 && replay >= NEW_RANGE ? ITEMS / 2 : ITEMS);
        }
    }
    yoke_recording_release(recording);
    CONTAINS(buffers[0], models[0]);
    CONTAINS(buffers[1], models[1]);
}

const conformance_case recording_cases[] = {
    CASE(recorded_copies_run_only_when_replayed, NEEDS_NOTHING),
    CASE(replays_follow_changes_of_arguments_ranges_and_buffers, NEEDS_KERNELS),
    {0}};
