/* What the parts of a runtime share. runtime.c, at the top of the tree, composes it. */
#ifndef YK_RUNTIME_H
#define YK_RUNTIME_H

#include "core/backend.h"

typedef struct yk_devices yk_devices;
typedef struct yk_programs yk_programs;

/* How core reaches rank binding, which lies above it. */
typedef struct yk_rank_hooks {
    /* Whether a launcher or the options make this process one of a node's ranks, and which. */
    yoke_status (*local_rank)(yoke_runtime *runtime, bool *launched, int *rank);
    /* Reduces `devices` to this rank's share of them. */
    yoke_status (*share)(yoke_runtime *runtime, yoke_device **devices, size_t *count);
} yk_rank_hooks;

struct yoke_runtime {
    /* With the variables applied. `tuning` and `depth` are set; strings may be NULL. */
    yoke_options options;
    yk_setting setting;
    _Atomic uint64_t virtual_ns;
    unsigned fork_count;
    const yk_backend *const *backends; /* Those compiled in; ends with NULL. */
    yk_rank_hooks ranks;
    yk_devices *devices;
    yk_programs *programs;
    struct yk_profile *profile; /* NULL unless YOKE_PROFILE asks for one. */
    struct yk_scheduler *scheduler;
    struct yk_attachments *attachments;
};

/* Refuses NULL, and a runtime that was opened before this process was forked. */
yoke_status yk_runtime_check(const yoke_runtime *runtime);

/* Tells the application's warning function, or else standard error (core/warnings.h). */
void yk_runtime_warn(const yoke_runtime *runtime, const char *code, const char *message);

#endif
