/* Events: the completion of a command, or of something outside Yoke. */
#ifndef YOKE_EVENT_H
#define YOKE_EVENT_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* Waits, and returns the command's own status. */
YOKE_API yoke_status yoke_event_wait(yoke_event *event);
YOKE_API yoke_status yoke_event_wait_for(yoke_event *event, double timeout_seconds);

/* Does not wait. Once `*complete` is true, returns the command's own status. */
YOKE_API yoke_status yoke_event_test(yoke_event *event, bool *complete);

/* Waits, and gives the time that a YOKE_COMMAND_TIMED command took on its device's clock: for a
 * split launch, that of its longest part; for one in pieces, their sum. */
YOKE_API yoke_status yoke_event_duration(yoke_event *event, double *seconds);

/* The same as a start and an end on the clock of yoke_time. Their distance is the device's own
 * measure. A device has no common clock with the host, so the start may be early by as long as the
 * driver takes to begin a command. */
YOKE_API yoke_status yoke_event_times(yoke_event *event, double *start, double *end);

/* The device that the command was placed on; NULL before that, or if it ran on several or none. */
YOKE_API yoke_device *yoke_event_device(yoke_event *event);

YOKE_API void yoke_event_release(yoke_event *event);

/* A user event. Releasing it before it is complete fails it. */
YOKE_API yoke_status yoke_event_create(yoke_runtime *runtime, yoke_event **event);

/* Completes a user event, once. A status other than success fails it with this thread's last
 * error as the message (see yoke_fail), and with it the commands that wait for it. */
YOKE_API yoke_status yoke_event_complete(yoke_event *event, yoke_status status);

/* Drives outside work, such as MPI requests. Returns whether any is still pending. It may test and
 * complete events and holds, but neither submit nor wait. */
typedef bool (*yoke_poll_function)(void *data);

/* Has `poll` called on this thread, and no other, whenever this thread submits or waits. */
YOKE_API yoke_status yoke_poller_add(yoke_runtime *runtime, yoke_poll_function poll, void *data);

/* Call it on the thread that added the poller, which may be from inside the poller. */
YOKE_API void yoke_poller_remove(yoke_runtime *runtime, yoke_poll_function poll, void *data);

YOKE_END_DECLARATIONS

#endif
