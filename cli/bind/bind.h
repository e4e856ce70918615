/* What the parts of `yoke bind` share. */
#ifndef CLI_BIND_H
#define CLI_BIND_H

#include "cli/cli.h"
#include "scheduler/binding/launcher.h"
#include "scheduler/binding/node.h"

typedef struct bind_job {
    yk_launcher launcher;
    yk_machine *machine;
    yoke_runtime *runtime;    /* NULL for a topology file, */
    yk_candidates candidates; /* which has no devices but its sites. */
    yk_plan *plan;
    size_t rank_count; /* More than the plan's if the size is unknown: its rows then repeat. */
} bind_job;

static inline const yk_rank_plan *bind_rank(const bind_job *job, size_t rank) {
    return &job->plan->ranks[rank % job->plan->rank_count];
}

cli_exit bind_print_table(const bind_job *job);
cli_exit bind_print_json(const bind_job *job);

/* Sets the variables that give this rank its devices and threads. With `hide`, it sees no others.
 */
cli_exit bind_set_variables(const bind_job *job, bool hide);

/* Returns only if the program cannot be started. */
cli_exit bind_exec(char *const *program);

#endif
