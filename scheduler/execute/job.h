/* Jobs: commands that block a thread, such as host tasks and staged copies. A job's parts may run
 * at once. Threads are started as they are needed. */
#ifndef YK_JOB_H
#define YK_JOB_H

#include "scheduler/execute/command.h"

#include <pthread.h>

enum { YK_MAX_JOB_THREADS = 64 };

typedef struct yk_jobs {
    bool thread_wanted;
    yk_tree waiting[YK_JOB_KIND_COUNT]; /* With a part that has not started. */
    size_t unfinished[YK_JOB_KIND_COUNT];
    unsigned running[YK_JOB_KIND_COUNT];
    unsigned copy_limit; /* More threads than this gain no bandwidth. */
    pthread_cond_t wake;
    unsigned idle;     /* Threads that wait on `wake`. */
    unsigned summoned; /* Threads woken or started that have yet to look for work. */
    unsigned thread_count;
    pthread_t threads[YK_MAX_JOB_THREADS];
} yk_jobs;

void yk_jobs_init(yk_jobs *jobs);

/* Brings one more thread if there is work for it. That thread brings the next. */
void yk_jobs_summon(yk_scheduler *scheduler);

/* Runs one part of the first waiting job of this kind. Drops the lock. */
void yk_job_run(yk_scheduler *scheduler, yk_job_kind kind);

/* Joins the threads, once the scheduler is closing. Drops the lock. */
void yk_jobs_stop(yk_scheduler *scheduler);

#endif
