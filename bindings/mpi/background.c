#include "background.h"

#include <signal.h>
#include <string.h>

enum {
    SHORTEST_NAP_NS = 20 * 1000,
    LONGEST_NAP_NS = 1000000,
    NAP_SHARE = 8, /* A nap is this part of the time for which nothing has moved. */
    DOZE_NS = 50 * 1000000
};

static void nap(yk_mpi_background *background, uint64_t ns) {
    const uint64_t end = yk_mpi_now_ns() + ns;
    const struct timespec until = {(time_t)(end / 1000000000U), (long)(end % 1000000000U)};
    sem_clockwait(&background->wakeup, CLOCK_MONOTONIC, &until);
}

static void *run(void *data) {
    yk_mpi_background *background = data;
    yk_mpi_traffic *traffic = background->traffic;
    while (sem_wait(&background->wakeup))
        continue;
    uint64_t alone_from_ns = yk_mpi_now_ns();
    uint64_t moved_ns = alone_from_ns;
    while (!background->stopping) {
        const uint64_t now = yk_mpi_now_ns();
        if (atomic_exchange(&traffic->owner_polled, false)) {
            alone_from_ns = moved_ns = now;
            nap(background, LONGEST_NAP_NS);
            continue;
        }
        if (yk_mpi_serve(traffic, alone_from_ns))
            moved_ns = now;
        background->dozing = now - moved_ns > DOZE_NS;
        uint64_t nap_ns = background->dozing ? DOZE_NS : LONGEST_NAP_NS;
        if (traffic->unfinished) {
            background->dozing = false;
            nap_ns = YK_MIN(SHORTEST_NAP_NS + (now - moved_ns) / NAP_SHARE, LONGEST_NAP_NS);
        }
        nap(background, nap_ns);
    }
    return NULL;
}

yoke_status yk_mpi_background_start(yk_mpi_background *background, yk_mpi_traffic *traffic) {
    int level = MPI_THREAD_SINGLE;
    if (MPI_Query_thread(&level) != MPI_SUCCESS || level < MPI_THREAD_MULTIPLE)
        return YOKE_SUCCESS;
    background->traffic = traffic;
    background->dozing = true;
    sem_init(&background->wakeup, 0, 0);
    sigset_t all;
    sigset_t before;
    sigfillset(&all); /* The application's signals are for its own threads. */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&background->thread, NULL, run, background);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        pthread_setname_np(background->thread, "yoke-mpi");
        return YOKE_SUCCESS;
    }
    sem_destroy(&background->wakeup);
    background->traffic = NULL;
    return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "cannot start the thread yoke-mpi: %s",
                     strerror(error));
}

void yk_mpi_background_wake(yk_mpi_background *background) {
    if (background->dozing && atomic_exchange(&background->dozing, false))
        sem_post(&background->wakeup);
}

void yk_mpi_background_stop(yk_mpi_background *background) {
    if (!background->traffic)
        return;
    background->stopping = true;
    sem_post(&background->wakeup);
    pthread_join(background->thread, NULL);
    sem_destroy(&background->wakeup);
    background->traffic = NULL;
    background->dozing = false;
}
