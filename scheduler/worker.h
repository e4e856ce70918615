/* A worker is the scheduler's side of an open device. */
#ifndef YK_WORKER_H
#define YK_WORKER_H

#include "core/base/error.h"
#include "core/device/device.h"
#include "scheduler/execute/timeline.h"
#include "scheduler/memory/pool.h"

enum { YK_COUNTER_COUNT = YOKE_COUNTER_EARLY_LAUNCHES + 1 };

/* A memory in which buffers have replicas: the host's, or one device's own. */
typedef struct yk_space {
    yk_worker *worker; /* NULL for the host's. */
    yk_pool pool;
    LIST_HEAD(, yk_replica) replicas;
    yk_tree evictable; /* A device's replicas that may leave it, the longest unused first. */
    yk_tree wrapped;   /* The buffers over the application's memory here, by address. */
    /* Commands that want room take turns, or each would evict what another had gathered. */
    bool turn_taken;
    bool turn_missed;        /* Someone has found it taken. */
    yk_command_list starved; /* They wait for their turn, or for other commands to finish. */
    yk_command_list held_up; /* They wait for a hold to end. */
    size_t ending_holds;     /* Holds here that can end while the thread that took them waits. */
} yk_space;

/* The work that a device has been given by prediction (route/placement.c). */
typedef struct yk_load {
    size_t queues;    /* Those that span the device and place by prediction. */
    size_t leads;     /* Those of them whose leader it is (route/helpers.h). */
    size_t committed; /* Placed and not finished. */
    double committed_seconds;
    double unmarked_seconds;
    uint64_t head_since_ns; /* When the oldest of those could start. */
    yk_tree tentative;      /* Meant for it, but free to go elsewhere. */
    double tentative_seconds;
} yk_load;

struct yk_worker {
    yk_scheduler *scheduler;
    const yk_backend *backend;
    yk_failure *lost;
    /* One thread at a time, the issuer, calls the driver on any of the device's streams. */
    bool issuing;
    bool wanted;       /* It has work for an issuer, and is in the scheduler's list or has one. */
    bool marks_wanted; /* By some timeline. */
    unsigned unpolled; /* Commands issued since the issuer last looked for finished ones. */
    yk_tree issuable;

    uint64_t bit; /* 1 << index. */
    unsigned index;
    unsigned stream_count, next_stream; /* Of the compute timelines. */
    yk_space *space;                    /* `own`, or the host's. */
    yk_timeline *alone_on;              /* Where the last command that runs alone is... */
    uint64_t alone_ticket;              /* ...and its ticket there. */
    size_t in_flight, live_marks;
    STAILQ_ENTRY(yk_worker) wanted_link;
    yk_load load;
    yk_traits traits; /* With the guesses filled in, and the link's rate as measured. */
    yk_timeline timelines[YK_TIMELINES];

    yoke_device *device;
    yk_context *context;
    yk_space own;
    yk_pool pinned;
    struct yk_stager *stagers;             /* Idle ones. */
    struct yk_fault_record *fault_records; /* Idle ones. */
    uint64_t peers_asked, peers;
    uint64_t counters[YK_COUNTER_COUNT];
    yoke_device_properties properties;
};

#endif
