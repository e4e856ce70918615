/* What the scheduler keeps of a kernel. */
#ifndef YK_KERNEL_STATE_H
#define YK_KERNEL_STATE_H

#include "scheduler/scheduler.h"

/* A kernel on one device. */
typedef struct yk_kernel_entry {
    const yk_variant *variant;
    yk_timing *timing;
    uint64_t timed;     /* Launches that placement has had timed. */
    unsigned untimed;   /* Launches since the last timed one. */
    double timed_items; /* The size of that one. */
    /* The range of the last launch in a batch, checked and ready. Only the issuer of the device's
     * compute lane uses it.
     */
    struct {
        yoke_range given;
        bool fixed;       /* The group is not the tuner's to choose. */
        unsigned settled; /* Choices in a row that the tuner did not want measured. */
        yk_launch launch;
        yk_shape shape;
    } last;
} yk_kernel_entry;

typedef struct yk_kernel_state {
    yk_chore chore;
    yk_scheduler *scheduler;
    yoke_kernel *kernel;
    const char *name;
    yk_kernel_entry *_Atomic entries[YOKE_MAX_DEVICES]; /* By worker. */
    _Atomic uint64_t unable; /* Workers for which it is known not to build. */
    /* The commands share one reference to the kernel, so that a launch needs no atomic. */
    size_t commands;
    uint64_t batch; /* The id of the last batch that counted itself among them. */
    bool retained, chore_pending;
} yk_kernel_state;

/* These two are called without the lock. The second builds the kernel for the device if need be. */
yoke_status yk_kernel_state_open(yk_scheduler *scheduler, yoke_kernel *kernel,
                                 yk_kernel_state **opened);
yoke_status yk_kernel_entry_open(yk_kernel_state *state, yk_worker *worker,
                                 yk_kernel_entry **entry);

/* Of a kernel that has been opened. */
static inline yk_kernel_state *yk_kernel_state_of(yoke_kernel *kernel) {
    return yk_kernel_get_slot(kernel)->state;
}

void yk_kernel_state_use(yk_kernel_state *state);
void yk_kernel_state_unuse(yk_kernel_state *state);

#endif
