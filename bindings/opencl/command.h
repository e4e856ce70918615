/* Enqueueing: a checked command goes to Yoke at once, or is held until it may (queue.h). */
#ifndef ICD_COMMAND_H
#define ICD_COMMAND_H

#include "bindings/opencl/event.h"

typedef struct icd_command icd_command;

struct icd_command {
    cl_command_type type;
    /* Gives it to Yoke; NULL if it has no work. */
    yoke_status (*submit)(const icd_command *command, cl_command_queue queue,
                          const yoke_command_options *options);
    bool blocking;
    cl_mem memories[2]; /* Those that it names, or NULL. */
    cl_kernel kernel;   /* With its arguments, or NULL. */
    void *spent;        /* From yoke_malloc, to be freed after it; or NULL. */
    union {
        struct {
            yoke_location to, from;
            size_t extent[3];
        } copy;
        struct {
            yoke_location to;
            size_t size, pattern_size;
            char pattern[YOKE_MAX_PATTERN_SIZE];
        } fill;
        yoke_argument access;
        yoke_range range;
    };
};

/* The last three parameters of every call that enqueues. */
typedef struct icd_order {
    cl_uint count;
    const cl_event *wait;
    cl_event *event;
} icd_order;

/* The queue is valid. Checks the order's list. */
cl_int icd_enqueue(cl_command_queue queue, const icd_command *command, icd_order order);

/* Gives a command to Yoke. No event of the list is open or has failed. `event` may be NULL. */
cl_int icd_submit(cl_command_queue queue, const icd_command *command, icd_order order,
                  cl_event event);

/* Leaves the queue owing nothing (owed.h), without waiting. */
void icd_submit_owed(cl_command_queue queue);

/* A command that does nothing on the host with these buffers, after the queue's earlier transfers.
 */
yoke_status icd_submit_idle_task(cl_command_queue queue, const yoke_argument *accesses,
                                 size_t count, const yoke_command_options *options);

#endif
