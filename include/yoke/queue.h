/* Queues, and the options that every command takes. */
#ifndef YOKE_QUEUE_H
#define YOKE_QUEUE_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef struct yoke_queue_options {
    size_t size;
    yoke_device *const *devices; /* Instead of a selector. */
    size_t device_count;
    /* The application's own CUstream, hipStream_t or cl_command_queue, on the queue's one device.
     * Each command is in that stream when its call returns. It must outlive the runtime. */
    void *native_stream;
} yoke_queue_options;

/* The most devices that one runtime's queues can use. */
#define YOKE_MAX_DEVICES 64

typedef enum yoke_command_flag {
    YOKE_COMMAND_TIMED = 1,     /* Lets yoke_event_duration measure it. */
    YOKE_COMMAND_UNORDERED = 2, /* Its pointers are ordered by events alone, not by the queue. */
    YOKE_COMMAND_WHOLE = 4,     /* Never split over devices, nor run in pieces. */
    YOKE_COMMAND_TUNE = 8       /* An nd-range kernel whose result allows any group size. */
} yoke_command_flag;

typedef struct yoke_command_options {
    size_t size;
    uint32_t flags;          /* yoke_command_flag bits. */
    int32_t priority;        /* Of commands that could start, the highest goes first. */
    yoke_event *const *wait; /* It starts after these, and fails if one fails. NULLs are skipped. */
    size_t wait_count;
    yoke_event **event;  /* Receives an event, which the caller releases. May be in `wait`. */
    yoke_device *device; /* Pins it to one of the queue's devices. */
} yoke_command_options;

/* A queue over the devices that the selector names; NULL means the default. */
YOKE_API yoke_status yoke_queue_create(yoke_runtime *runtime, const char *selector,
                                       const yoke_queue_options *options, yoke_queue **queue);

/* Submitted work goes on; yoke_close reports its failure. */
YOKE_API void yoke_queue_release(yoke_queue *queue);

YOKE_API yoke_runtime *yoke_queue_runtime(const yoke_queue *queue);
YOKE_API size_t yoke_queue_device_count(const yoke_queue *queue);

/* In the selector's order; NULL past the end. */
YOKE_API yoke_device *yoke_queue_device(const yoke_queue *queue, size_t index);

/* Waits for the commands submitted so far, and returns the first failure among the queue's
 * commands that no call has reported yet. */
YOKE_API yoke_status yoke_queue_wait(yoke_queue *queue);
YOKE_API yoke_status yoke_queue_wait_for(yoke_queue *queue, double timeout_seconds);

/* An event that completes when the commands submitted so far have, and fails if the queue then
 * has a failure that is not reported. */
YOKE_API yoke_status yoke_queue_mark(yoke_queue *queue, yoke_event **event);

/* Waits for the commands submitted so far to every queue that spans the device. Their failures
 * are left for the queues to report, but a lost device is an error. */
YOKE_API yoke_status yoke_device_wait(yoke_device *device);

YOKE_END_DECLARATIONS

#endif
