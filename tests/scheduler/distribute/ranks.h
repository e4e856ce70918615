/* A job whose ranks are threads, each with a runtime, so that a test can have dozens. Its transport
 * blocks, and aborts if the two ends of a message disagree. */
#ifndef TEST_THREAD_RANKS_H
#define TEST_THREAD_RANKS_H

#include <yoke/yoke.h>

enum { MOST_RANKS = 40 };

typedef struct thread_rank {
    int rank, ranks;
    yoke_runtime *runtime;
    yoke_queue *queue;
    size_t bytes_received; /* In messages; merges do not count. */
    size_t warnings;
} thread_rank;

/* Runs the function on each rank, and checks that no message is left. */
void run_ranks(int ranks, uint32_t runtime_flags, void (*run)(thread_rank *own));

/* Waits for the other ranks, and gives the sum of their values. */
size_t sum_over_ranks(const thread_rank *own, size_t value);

#endif
