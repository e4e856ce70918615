/* One run of a program on cuda:0: a runtime with its arrays, on which the baseline also works. */
#ifndef BENCH_GROUPS_SESSION_H
#define BENCH_GROUPS_SESSION_H

#include "bench/groups/baseline.h"
#include "bench/ratio.h"
#include "scheduler/policy/timings.h"

typedef struct bench_case {
    const char *name;
    yoke_range range;
} bench_case;

enum {
#define CASE(name, ...) CASE_##name,
#include "cases.def"
#undef CASE
    CASE_COUNT
};

extern const bench_case cases[CASE_COUNT];

typedef struct session {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_kernel *kernels[CASE_COUNT], *initialise, *digest;
    void *arrays[ARRAY_COUNT], *sum;
} session;

/* Builds and loads every kernel. False if there is no such device. */
bool session_open(session *run, const char *cache, yoke_tuning tuning);

/* `group` may be NULL. */
void session_launch(const session *run, size_t index, const size_t *group,
                    const yoke_command_options *options);

/* The seconds of each of so many launches, after the last of which it waits. */
double session_time(const session *run, size_t index, int launches);
/* The same for the baseline; infinite if CUDA refuses the launch. */
double session_time_baseline(const session *run, baseline_launch launch, int launches);

/* A hash of what one launch leaves in fresh arrays. */
uint32_t session_digest(const session *run, size_t index);

/* What the kernel's last launch would get now. */
yk_group_choice session_choice(const session *run, size_t index);

#endif
