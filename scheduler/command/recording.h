/* Recordings: steps kept as the application stated them, and submitted again by each replay. */
#ifndef YK_RECORDING_H
#define YK_RECORDING_H

#include "scheduler/command/submit.h"

typedef struct yk_recorded {
    yk_step step; /* It owns its arguments, and holds its kernel and buffers. */
    yoke_command_options options;
    struct yk_run *run; /* If a run of launches that can be a graph starts here. */
} yk_recorded;

struct yoke_recording {
    yk_chore chore; /* Releases the kernels, and the recording itself. */
    yk_scheduler *scheduler;
    yoke_queue *queue;
    pthread_mutex_t lock; /* Taken before the scheduler's, to replay or change the steps. */
    yk_recorded *steps;
    size_t count, capacity;
    uint64_t checked_layout; /* The scheduler's, when every step was last found sound. */
    LIST_ENTRY(yoke_recording) link;
};

yoke_status yk_recording_append(yoke_recording *recording, const yk_step *step,
                                const yoke_command_options *options);

/* Drops what the recording holds, and stops it if it is still being made. */
void yk_recording_end(yoke_recording *recording);

void yk_recordings_end_all(yk_scheduler *scheduler);

/* Whether the step is sound, and with `against_holds` whether this thread's holds let it be
 * submitted now. Without the scheduler's lock. */
yoke_status yk_recorded_check(yoke_recording *recording, const yk_step *step,
                              const yoke_command_options *options, bool against_holds);

#endif
