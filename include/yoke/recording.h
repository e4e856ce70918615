/* Recording a sequence of commands once, and replaying it many times. */
#ifndef YOKE_RECORDING_H
#define YOKE_RECORDING_H

#include <yoke/argument.h>
#include <yoke/queue.h>

YOKE_BEGIN_DECLARATIONS

/* From now on the queue's launches, asynchronous copies, fills and tasks are recorded as steps
 * and not run. Calls that block, holds, and options with events are refused. */
YOKE_API yoke_status yoke_record_begin(yoke_queue *queue);

/* The number that the next recorded step will get; 0 when not recording. */
YOKE_API size_t yoke_record_position(yoke_queue *queue);

/* Whether the queue is recording. */
YOKE_API bool yoke_record_active(yoke_queue *queue);

/* The recording keeps its kernels and buffers alive; pointers remain the caller's to keep. */
YOKE_API yoke_status yoke_record_end(yoke_queue *queue, yoke_recording **recording);

/* Submits the steps to the recording's queue. Accesses to a whole buffer take its present size.
 * The options' events come before the first step, and its event completes after all. */
YOKE_API yoke_status yoke_replay(yoke_recording *recording, const yoke_command_options *options);

/* These change later replays, and leave those already submitted alone. */
YOKE_API yoke_status yoke_recording_set_argument(yoke_recording *recording, size_t step,
                                                 size_t index, yoke_argument argument);
YOKE_API yoke_status yoke_recording_set_range(yoke_recording *recording, size_t step,
                                              yoke_range range);

/* Every step that used one of the two buffers now uses the other. A view counts as a buffer of
 * its own, so a step that used a view of one is not changed: swap the views too. */
YOKE_API yoke_status yoke_recording_swap_buffers(yoke_recording *recording, yoke_buffer *first,
                                                 yoke_buffer *second);

YOKE_API void yoke_recording_release(yoke_recording *recording);

YOKE_END_DECLARATIONS

#endif
