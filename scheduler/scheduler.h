/* The state that the scheduler's folders share. docs/architecture.md gives their order.
 *
 * Unless a comment says otherwise, every function under scheduler/ that takes these structures is
 * called with `lock` held, and keeps it throughout. */
#ifndef YK_SCHEDULER_H
#define YK_SCHEDULER_H

#include "scheduler/execute/job.h"
#include "scheduler/policy/timings.h"
#include "scheduler/worker.h"

#include <pthread.h>

/* Work that must be done without the lock, such as unloading a kernel. `run` is called with the
 * lock, by the next thread that advances, and may drop it. */
typedef struct yk_cleanup {
    struct yk_cleanup *next;
    void (*run)(struct yk_cleanup *cleanup);
} yk_cleanup;

/* The thread that polls the devices while the application computes. */
typedef struct yk_progress {
    bool started, asleep;
    bool polled;        /* Another thread has polled since this one last did. */
    unsigned polling;   /* Application threads that are in a wait, and not blocked in a driver. */
    uint64_t polled_ns; /* When the devices were last polled with tentative work waiting; else 0. */
    uint64_t gap_ns;    /* The longest recent time between two such polls. */
    pthread_cond_t wake;
    pthread_t thread;
} yk_progress;

enum { YK_REMEMBERED_HOLDS = 256 };

/* Slots come in multiples of 64 bytes. */
enum { YK_SLOT_SIZES = 16 };

struct yk_scheduler {
    /* What every launch touches comes first: it costs what it touches. */
    pthread_mutex_t lock;
    yoke_runtime *runtime;
    size_t unfinished; /* Commands, and repeated launches. */
    size_t room;       /* Submission waits when this many are unfinished. */
    /* Counts the changes to what bytes are valid where, and those that can outdate a validation. */
    uint64_t epoch, layout;
    /* Bookkeeping ran out of memory, so the order is no longer known: nothing more runs, and no
     * memory is reused. */
    yk_failure *broken;
    size_t edges;               /* Not yet resolved. */
    unsigned unflushed;         /* Timelines whose work may not start without a mark. */
    unsigned sleepers;          /* Threads that wait on `change`. */
    _Atomic unsigned callbacks; /* Threads that are inside a task or a poller. */
    unsigned poller_count;
    bool changed;   /* The sleepers are to be woken. */
    bool retry_due; /* Commands that wait for memory or for a device may now be placed. */
    bool observed;  /* There is a trace or a profile, so every command is timed. */
    bool checking;  /* YOKE_CHECK. */
    bool virtual_time, closing;
    bool rewriting;    /* Steps may be merged, fused and started early. */
    bool gathering;    /* Launches may be held back (route/gather.h). */
    unsigned launched; /* In a row, with no other call between them. */
    struct yk_gatherer *gatherer;

    /* execute/ */
    uint64_t last_id, finished;
    yk_command *free_slots[YK_SLOT_SIZES];
    yk_command_list finishing;
    yk_tree ready; /* To be placed. */
    STAILQ_HEAD(, yk_worker) wanted_workers;
    yk_cleanup *cleanups;
    struct yk_trace *trace;
    yk_predecessor *hazards; /* Room for those of one command at a time (memory/usage.h). */
    size_t hazard_capacity;
    uint64_t hazard_stamp;
    size_t blocking_holds;
    size_t tentative; /* Launches that wait for room on a device. */
    size_t starved;   /* Commands that wait for memory. */
    yk_jobs jobs;
    yk_command *slots; /* All of them. */
    yk_edge *free_edges;
    yk_timeline *timelines; /* All that were ever used; only ever added to. */
    unsigned allocating;    /* Threads that have dropped the lock to call a driver's allocator. */
    size_t external_count;
    TAILQ_HEAD(, yk_external) externals;
    uint64_t explain_after_ns; /* A wait that only the application can end then says so. */
    LIST_HEAD(, yk_poller) pollers;
    pthread_cond_t change;
    yk_progress progress;
    /* How execute/ tells the folders above it what has happened. */
    void (*retry_waiting)(yk_scheduler *scheduler);
    void (*forget_device)(yk_worker *worker);

    pthread_mutex_t open_lock; /* Taken before `lock`, to open a worker or a kernel's timing. */
    yk_worker *workers[YOKE_MAX_DEVICES];
    unsigned worker_count;
    uint64_t lost_workers, host_workers;

    /* memory/ */
    yk_space host;
    uint64_t host_memory; /* Physical. */
    uint64_t memory_limit;
    uint64_t limits_changed; /* The `layout` at which a device's limit last changed. */
    LIST_HEAD(, yoke_buffer) buffers;
    yk_tree allocations; /* By address. */

    /* operation/ */
    struct yk_operation *remembered_holds[YK_REMEMBERED_HOLDS];

    /* distribute/. Set once a queue has joined a job. */
    void (*forget_spread)(yoke_buffer *buffer);

    /* route/ and api/ */
    LIST_HEAD(, yoke_queue) queues;
    LIST_HEAD(, yoke_event) events;
    LIST_HEAD(, yoke_recording) recordings;
    size_t measuring;       /* Unfinished launches that the tuner waits for. */
    uint64_t measured;      /* Launches that it has asked to have timed. */
    yk_failure *unreported; /* Of a queue that has ended. */
    uint64_t failed_commands;
    uint64_t opened_ns;
    yk_timings *timings;
    struct yk_verdicts *verdicts;
    size_t tasks; /* The application's, unfinished. */
};

static inline void yk_lock(yk_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
}

static inline void yk_wake_sleepers(yk_scheduler *scheduler) {
    if (scheduler->sleepers && scheduler->changed)
        pthread_cond_broadcast(&scheduler->change);
    scheduler->changed = false;
}

static inline void yk_unlock(yk_scheduler *scheduler) {
    yk_wake_sleepers(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

static inline bool yk_has_flag(const yk_scheduler *scheduler, yoke_runtime_flag flag) {
    return scheduler->runtime->options.flags & flag;
}

static inline void yk_cleanup_add(yk_scheduler *scheduler, yk_cleanup *cleanup) {
    cleanup->next = scheduler->cleanups;
    scheduler->cleanups = cleanup;
}

/* The worker of the lowest bit that is set. */
static inline yk_worker *yk_first_worker(const yk_scheduler *scheduler, uint64_t workers) {
    return scheduler->workers[__builtin_ctzll(workers)];
}

static inline bool yk_several(uint64_t workers) {
    return workers & (workers - 1);
}

void yk_scheduler_break(yk_scheduler *scheduler, yoke_status status);

/* For a step of bookkeeping that cannot be undone: if it has failed, the scheduler is `broken`.
 * Returns whether it succeeded. */
static inline bool yk_must(yk_scheduler *scheduler, yoke_status status) {
    if (status)
        yk_scheduler_break(scheduler, status);
    return !status;
}

/* Since the runtime opened, on its own clock. */
uint64_t yk_clock_ns(const yk_scheduler *scheduler);

#endif
