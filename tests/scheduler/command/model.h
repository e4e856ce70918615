/* Random programs, run through Yoke and through a sequential model of it. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include <yoke/yoke.h>

enum { MODEL_QUEUES = 6, MODEL_BUFFERS = 6 };

/* Shared by the threads that run programs at once. Each has its own buffers. */
typedef struct model_world {
    yoke_runtime *runtime;
    yoke_kernel *mix;
    yoke_kernel *mix_loosely;         /* Or NULL. */
    yoke_queue *queues[MODEL_QUEUES]; /* The first spans every device. */
    yoke_queue *recorder;             /* Or NULL: each program makes one on a single device. */
    size_t most_words;                /* Of a buffer. */
    bool faulty; /* Devices get lost, so a call may fail; but none may give wrong bytes. */
    bool mends;  /* The kernel has facts on every device, so wrong declarations do no harm. */
    bool sums;   /* It runs reductions and scans too, which have to be compiled. */
    bool holds_on_devices; /* The program can touch the devices' memory itself. */
} model_world;

typedef struct model_outcome {
    char mismatch[1024]; /* Empty if all is well. */
    size_t compared;     /* Reads that succeeded. */
    size_t failed;       /* Calls that failed, as they may in a faulty world. */
} model_outcome;

/* Makes the queues: one over all the devices, the rest over one or two of them. */
yoke_status model_add_queues(model_world *world, yoke_queue *all);

/* The model's kernel, as a function for yoke_kernel_create_function. */
void model_mix(const yoke_chunk *chunk, void *const *arguments, void *data);

void model_run(const model_world *world, uint64_t seed, size_t steps, model_outcome *outcome);

#endif
