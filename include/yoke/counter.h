/* Counters of what the scheduler did, and of the memory that it holds. */
#ifndef YOKE_COUNTER_H
#define YOKE_COUNTER_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_counter {
    YOKE_COUNTER_LAUNCHES = 0,       /* Each part of a split launch counts. */
    YOKE_COUNTER_ITEMS = 1,          /* Indices launched. */
    YOKE_COUNTER_SPLIT_PARTS = 2,    /* Launches that were parts or pieces of a larger one. */
    YOKE_COUNTER_GRAPH_LAUNCHES = 3, /* Runs of steps replayed as one driver graph. */
    YOKE_COUNTER_BYTES_IN = 4,       /* From the host's memory. */
    YOKE_COUNTER_BYTES_OUT = 5,      /* To the host's memory. */
    YOKE_COUNTER_BYTES_PEER = 6,     /* Straight from another device. */
    YOKE_COUNTER_EVICTIONS = 7,
    YOKE_COUNTER_DRIVER_ALLOCATIONS = 8,
    YOKE_COUNTER_MEMORY_IN_USE = 9,  /* Bytes in buffers and pointers. */
    YOKE_COUNTER_MEMORY_POOLED = 10, /* Bytes kept for reuse. */
    YOKE_COUNTER_MEMORY_PEAK = 11,   /* The most that those two came to together. */
    YOKE_COUNTER_FAILED_COMMANDS = 12,
    YOKE_COUNTER_MERGED_LAUNCHES = 13, /* Launches that ran as one with independent others. */
    YOKE_COUNTER_FUSED_LAUNCHES = 14,  /* Launches that ran in one kernel with their neighbours. */
    YOKE_COUNTER_EARLY_LAUNCHES = 15   /* Launches that could start before the last had ended. */
} yoke_counter;

/* The counter of one device, or with NULL the sum over all. `host` counts the host's memory. */
YOKE_API yoke_status yoke_counter_read(yoke_runtime *runtime, const yoke_device *device,
                                       yoke_counter counter, uint64_t *value);

YOKE_END_DECLARATIONS

#endif
