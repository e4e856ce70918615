/* Time, threads and forks. */
#ifndef YK_PROCESS_H
#define YK_PROCESS_H

#include <pthread.h>
#include <yoke/types.h>

/* CLOCK_MONOTONIC. */
uint64_t yk_now_ns(void);

/* Starts a thread that takes none of the application's asynchronous signals, on all of the
 * process's CPUs even if the caller is pinned to one. The name has at most 15 characters. */
yoke_status yk_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

/* Starts counting forks. yoke_open calls it. */
void yk_watch_forks(void);

/* Rises in a forked child. State made under another count belongs to the parent. */
unsigned yk_fork_count(void);

#endif
