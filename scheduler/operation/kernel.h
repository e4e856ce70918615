/* What the scheduler keeps of a kernel. */
#ifndef YK_KERNEL_STATE_H
#define YK_KERNEL_STATE_H

#include "core/facts/facts.h"
#include "scheduler/execute/command.h"
#include "scheduler/scheduler.h"

typedef struct yk_operation yk_operation;

enum { YK_MILESTONES = 8 };

/* A kernel on one device. */
typedef struct yk_kernel_entry {
    const yk_variant *variant;
    /* NULL for native code. Devices whose facts are equal have the same pointer. */
    const yk_facts *facts;
    yk_timing *timing;
    /* The last prediction that was asked for, until a launch is timed. 0 seconds is unknown. */
    double predicted_items, predicted_seconds;
    uint64_t timed;     /* Launches that placement has had timed. */
    unsigned untimed;   /* Launches since the last timed one. */
    double timed_items; /* The size of that one. */
    /* Launches in a row whose search goes on, and some of the latest of them (route/pace.h). */
    size_t searching_launches;
    yk_ref milestones[YK_MILESTONES];
    struct yk_reaches *reaches; /* From malloc (route/reach.h). */
} yk_kernel_entry;

typedef struct yk_kernel_state {
    yk_scheduler *scheduler;
    /* Its validated launches (remember.h). */
    yk_operation *latest; /* The last that was recalled or validated, or NULL. */
    uint64_t forgotten;   /* How many there have been that it no longer has. */
    yk_operation **buckets;
    size_t bucket_count, remembered;
    struct yk_known **evaluations; /* Of its facts (evaluation.h). */
    struct yk_proof *proofs;       /* Likewise. */
    const yk_facts *hashed; /* The values that these depend on count for the hash; or NULL. */

    /* Operations share one reference to the kernel, so that a launch needs no atomic. */
    size_t operations;
    bool retained, cleanup_pending;
    yoke_kernel *kernel;
    const char *name;
    yk_kernel_entry *_Atomic entries[YOKE_MAX_DEVICES]; /* By worker. */
    _Atomic uint64_t unable;                  /* Workers for which it is known not to build. */
    uint64_t warned[YOKE_MAX_ARGUMENTS / 64]; /* Arguments whose declaration was contradicted. */
    bool warned_undivided;                    /* That a job's queue runs it on one rank. */
    yk_cleanup cleanup;
} yk_kernel_state;

/* These two are called without the lock. The second builds the kernel for the device if need be. */
yoke_status yk_kernel_state_open(yk_scheduler *scheduler, yoke_kernel *kernel,
                                 yk_kernel_state **opened);
yoke_status yk_kernel_entry_open(yk_kernel_state *state, yk_worker *worker,
                                 yk_kernel_entry **entry);

void yk_kernel_state_use(yk_kernel_state *state);
void yk_kernel_state_unuse(yk_kernel_state *state);

#endif
