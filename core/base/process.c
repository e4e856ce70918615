#include "core/base/process.h"

#include "core/base/affinity.h"

#include <signal.h>
#include <string.h>
#include <time.h>

static unsigned fork_count; /* Written only while the child has one thread. */

uint64_t yk_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* A thread inherits its creator's CPUs, so the creator borrows the process's for a moment. */
static int create_on_all_cpus(pthread_t *thread, void *(*run)(void *), void *data) {
    yk_affinity all;
    yk_affinity own = {0};
    yk_affinity_of_main(&all);
    const bool borrowed = !sched_getaffinity(0, sizeof own, own.sets) &&
                          !CPU_EQUAL_S(sizeof own, own.sets, all.sets) &&
                          !sched_setaffinity(0, sizeof all, all.sets);
    const int error = pthread_create(thread, NULL, run, data);
    if (borrowed)
        sched_setaffinity(0, sizeof own, own.sets);
    return error;
}

yoke_status yk_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = create_on_all_cpus(thread, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "cannot start the thread %s: %s", name,
                         strerror(error));
    pthread_setname_np(*thread, name);
    return YOKE_SUCCESS;
}

static void count_fork(void) {
    fork_count++;
}

static void register_handler(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

void yk_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handler);
}

unsigned yk_fork_count(void) {
    return fork_count;
}
