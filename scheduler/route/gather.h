/* Gathering plain launches. A launch that is expected to start a step (patterns.h) is held back,
 * and so are the rest of that step, which then goes as a nest, like a recording. Any other launch
 * is submitted at once.
 *
 * Held launches are submitted when the step is complete, when anything else is asked of the
 * scheduler, and when their device is idle and few have come for YK_GATHER_NS, which is so at most
 * twice that long after a burst. A failure to submit one is reported as that launch's failure to
 * run. */
#ifndef YK_GATHER_H
#define YK_GATHER_H

#include "scheduler/route/queue.h"

enum { YK_GATHER_NS = 30000 };

/* For every launch that is not expected. Returns whether it is held, and needs no submitting. It
 * may drop the lock only if the scheduler is `gathering`, and the caller must then have a
 * reference. */
bool yk_gather_offer(yoke_queue *queue, yk_operation *launch, const yoke_command_options *options);

/* While the scheduler is `gathering`: holds a launch, unvalidated, if it is the one that came at
 * this point of the step before, but for its values. `kernel` may be NULL. May drop the lock. */
bool yk_gather_expected(const yoke_queue *queue, const yk_kernel_state *kernel,
                        const yoke_range *range, const yoke_argument *arguments, size_t count,
                        uint64_t workers, const yoke_command_options *options);

void yk_gather_end_row(yk_scheduler *scheduler);

/* Submits what is held, before a call that is no launch. May drop the lock. */
static inline void yk_gather_end(yk_scheduler *scheduler) {
    if (scheduler->launched || scheduler->gathering)
        yk_gather_end_row(scheduler);
}

/* Drops the references that remembered steps have to the buffer. */
void yk_gather_forget(const yoke_buffer *buffer);

/* Submits what is held, and gathers no more. Drops the lock. */
void yk_gather_close(yk_scheduler *scheduler);

#endif
