/* Under MPI_THREAD_MULTIPLE, a thread that moves the traffic while its owner is elsewhere, such as
 * in MPI_Barrier. While the owner polls, the thread only looks in once a millisecond. */
#ifndef YK_MPI_BACKGROUND_H
#define YK_MPI_BACKGROUND_H

#include "traffic.h"

#include <semaphore.h>

typedef struct yk_mpi_background {
    yk_mpi_traffic *traffic; /* NULL if there is no thread. */
    pthread_t thread;
    sem_t wakeup;
    atomic_bool dozing; /* It has long had nothing to do, and so looks only rarely. */
    atomic_bool stopping;
} yk_mpi_background;

/* Does nothing at a lower thread level. The thread calls no MPI before yk_mpi_background_wake. */
yoke_status yk_mpi_background_start(yk_mpi_background *background, yk_mpi_traffic *traffic);

/* After the traffic has got its communicators, and after each new operation. */
void yk_mpi_background_wake(yk_mpi_background *background);

void yk_mpi_background_stop(yk_mpi_background *background);

#endif
