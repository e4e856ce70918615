/* The scheduler of one runtime. Unless a comment says otherwise, every function under scheduler/
 * that takes its structures is called with `lock` held. */
#ifndef YK_SCHEDULER_H
#define YK_SCHEDULER_H

#include "core/base/error.h"
#include "core/device/device.h"
#include "scheduler/command/job.h"
#include "scheduler/command/lane.h"
#include "scheduler/memory/pool.h"

#include <pthread.h>

enum { YK_COUNTER_COUNT = YOKE_COUNTER_FAILED_COMMANDS + 1 };

/* A memory in which buffers have replicas: the host's, or one device's own. */
struct yk_space {
    yk_worker *worker; /* NULL for the host's. */
    yk_pool pool;
    LIST_HEAD(, yk_replica) replicas;
};

/* The work that a device has been given by prediction (placement.c). */
typedef struct yk_load {
    size_t committed; /* Placed and not finished. */
    double committed_seconds;
    double unmarked_seconds;
    uint64_t head_since_ns; /* When the oldest of those could start. */
    yk_commands tentative;  /* Meant for it, but free to go elsewhere. */
    double tentative_seconds;
} yk_load;

/* An open device. */
struct yk_worker {
    yk_scheduler *scheduler;
    yoke_device *device;
    const yk_backend *backend;
    yk_context *context;
    yoke_device_properties properties;
    yk_traits traits; /* With the guesses filled in, and the link's rate as measured. */
    uint64_t bit;     /* 1 << index. */
    unsigned index;
    yk_space *space; /* `own`, or the host's. */
    yk_space own;
    yk_pool pinned;
    yk_lane lanes[YK_LANE_COUNT];
    struct yk_stager *stagers; /* Idle ones. */
    uint64_t peers_asked, peers;
    bool predicted; /* A queue that places by prediction spans it, so all its launches count as
                       load. */
    yk_load load;
    yk_failure *lost;
    uint64_t counters[YK_COUNTER_COUNT];
};

/* Something to release without the lock. `run` is called with it, and may drop it. */
typedef struct yk_chore {
    struct yk_chore *next;
    void (*run)(struct yk_chore *chore);
} yk_chore;

typedef struct yk_progress {
    pthread_cond_t wake;
    pthread_t thread;
    bool started, asleep;
    uint64_t polled_ns; /* When the lanes were last polled with tentative work waiting; else 0. */
    uint64_t gap_ns;    /* The longest recent time between two such polls. */
    unsigned polling;   /* Application threads that are in a wait, and not blocked in a driver. */
    bool polled;        /* The lanes were polled since the thread last did so. */
} yk_progress;

struct yk_scheduler {
    yoke_runtime *runtime;
    pthread_mutex_t lock;
    unsigned sleepers; /* On `change`. */
    bool changed;      /* They are to be woken. */
    bool reconsider;   /* Starved or tentative commands may now be placed. */
    bool closing;
    /* While one thread submits the commands of a checked launch, no other submits any. */
    bool checking;
    pthread_t checker;

    bool virtual_time;
    /* Bookkeeping ran out of memory, so order is no longer known: nothing more runs, and no memory
     * is reused. */
    yk_failure *broken;
    struct yk_trace *trace;
    _Atomic unsigned poller_count;

    uint64_t last_id;
    size_t unfinished;
    size_t edges;      /* Not yet resolved. */
    size_t tentative;  /* Over all workers. */
    size_t external;   /* User events and holds that the application has yet to end. */
    size_t measuring;  /* Unfinished launches that the tuner waits for. */
    uint64_t measured; /* Launches that it has asked to have timed. */
    size_t unflushed;  /* Lanes whose work may not start without a mark. */
    uint64_t layout;   /* Rises when a buffer is resized or a pointer freed. */
    yk_commands finishing, ready, starved, free_slots;
    yk_command *slots;
    yk_edge *free_edges;
    yk_lane *lanes; /* All of them; only ever added to. */
    STAILQ_HEAD(, yk_lane) wanted_lanes;
    yk_chore *chores;
    pthread_cond_t change;
    yk_jobs jobs;
    yk_progress progress;

    pthread_mutex_t open_lock; /* Taken before `lock`, to open a worker or a kernel's timing. */
    yk_worker *workers[YOKE_MAX_DEVICES];
    unsigned worker_count;
    uint64_t lost_workers, host_workers;
    uint64_t memory_limit;
    uint64_t host_memory; /* Physical. */
    yk_space host;

    LIST_HEAD(, yoke_queue) queues;
    LIST_HEAD(, yoke_buffer) buffers;
    LIST_HEAD(, yoke_hold) holds;
    LIST_HEAD(, yoke_recording) recordings;
    LIST_HEAD(, yk_poller) pollers;
    struct yk_allocation **allocations; /* Sorted by address. */
    size_t allocation_count, allocation_capacity;

    yk_failure *unreported; /* Of a queue that has ended. */
    uint64_t failed_commands;
    uint64_t opened_ns;
    yk_timings *timings;
};

/* These three are called without the lock. */
yoke_status yk_scheduler_create(yoke_runtime *runtime, yk_scheduler **created);
/* Waits for everything, ends the recordings, and returns a failure that was not reported. */
yoke_status yk_scheduler_drain(yk_scheduler *scheduler);
void yk_scheduler_destroy(yk_scheduler *scheduler);

static inline void yk_lock(yk_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
}

static inline void yk_wake_sleepers(yk_scheduler *scheduler) {
    if (scheduler->changed && scheduler->sleepers)
        pthread_cond_broadcast(&scheduler->change);
    scheduler->changed = false;
}

static inline void yk_unlock(yk_scheduler *scheduler) {
    yk_wake_sleepers(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

/* Takes the lock, unless the runtime is NULL or the parent process's. */
yoke_status yk_enter(const yoke_runtime *runtime);

static inline bool yk_has_flag(const yk_scheduler *scheduler, yoke_runtime_flag flag) {
    return scheduler->runtime->options.flags & flag;
}

/* Notes that bookkeeping failed, if `status` says so, and returns whether all is well. */
bool yk_keep_books(yk_scheduler *scheduler, yoke_status status);

/* Since the runtime opened, on its own clock. */
uint64_t yk_clock_ns(const yk_scheduler *scheduler);

void yk_chore_add(yk_scheduler *scheduler, yk_chore *chore);

/* The worker of the lowest bit that is set. */
static inline yk_worker *yk_first_worker(const yk_scheduler *scheduler, uint64_t workers) {
    return scheduler->workers[__builtin_ctzll(workers)];
}

#endif
