/* All that differs between a program for one node and the same program for a job. */
#ifndef EXAMPLE_QUEUE_H
#define EXAMPLE_QUEUE_H

#include <stdio.h>
#ifdef WITH_MPI
#include <yoke/mpi.h>
#else
#include <yoke/yoke.h>
#endif

/* NULL after a failure, which example_queue_create then reports, on every rank. */
static inline yoke_runtime *example_open(void) {
    yoke_runtime *runtime = NULL;
#ifdef WITH_MPI
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
#endif
    yoke_open(NULL, &runtime);
    return runtime;
}

static inline yoke_status example_queue_create(yoke_runtime *runtime, const char *selector,
                                               yoke_queue **queue) {
#ifdef WITH_MPI
    return yoke_mpi_queue_create(runtime, MPI_COMM_WORLD, selector, NULL, queue);
#else
    return runtime ? yoke_queue_create(runtime, selector, NULL, queue) : YOKE_ERROR_STATE;
#endif
}

static inline void example_close(yoke_runtime *runtime) {
    yoke_close(runtime);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}

/* Those of rank 0. */
static inline void example_print_devices(const yoke_queue *queue) {
    if (yoke_queue_rank(queue) != 0)
        return;
    for (size_t i = 0; i < yoke_queue_device_count(queue); i++) {
        const yoke_device *device = yoke_queue_device(queue, i);
        printf("  %s (%s)\n", yoke_device_id(device), yoke_device_get_properties(device)->name);
    }
    if (yoke_queue_rank_count(queue) > 1)
        printf("  and the devices of ranks 1 to %d\n", yoke_queue_rank_count(queue) - 1);
}

#endif
