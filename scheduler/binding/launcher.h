/* Which launcher started this process, and what its variables say. */
#ifndef YK_LAUNCHER_H
#define YK_LAUNCHER_H

#include "scheduler/binding/variables.h"

typedef struct yk_launcher {
    const char *source; /* The variable that gave the rank; NULL if there is no launcher. */
    int rank;
    int size; /* 0 if it is not known. */
} yk_launcher;

/* Launchers nest, and the outer ones' variables reach every rank; this reads the innermost. A
 * malformed value that may be the innermost launcher's is an error that names its variable. */
yoke_status yk_launcher_read(const yk_environment *from, yk_launcher *launcher);

/* Whether `chosen` is an explicit choice, and the launcher says something else. If so, `message`
 * says what. */
bool yk_launcher_disagrees(const yk_environment *from, const yk_launcher *chosen, char *message,
                           size_t size);

/* Whether the launcher with this rank variable started the ranks that `chosen` is one of: it gave
 * the rank, or says the same, as it does when a container hook or the user has copied it. */
bool yk_launcher_is(const yk_environment *from, const yk_launcher *chosen,
                    const char *rank_variable);

/* Whether the launcher itself had this variable, so that all its ranks have the same value. */
bool yk_launcher_inherits(const yk_environment *from, const yk_launcher *chosen, const char *name);

/* The rank in the whole job, or -1. */
int yk_launcher_job_rank(const yk_environment *from);

#endif
