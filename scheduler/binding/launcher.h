/* What a launcher's variables say about this process. */
#ifndef YK_LAUNCHER_H
#define YK_LAUNCHER_H

#include <yoke/types.h>

typedef struct yk_launcher {
    const char *source; /* The variable that gave the rank; NULL if there is no launcher. */
    int rank;
    int size; /* 0 if it is not known. */
} yk_launcher;

/* A variable's value, or NULL. */
typedef const char *(*yk_lookup)(const char *name, void *data);

/* A yk_lookup in the process's environment. */
const char *yk_lookup_environment(const char *name, void *data);

/* Reads the first launcher whose rank variable is set. A malformed value is an error that names
 * its variable. */
yoke_status yk_launcher_read(yk_lookup lookup, void *data, yk_launcher *launcher);

/* Whether the launcher that comes after `chosen` in precedence, if that is an explicit choice,
 * says something else. If so, `message` says what. */
bool yk_launcher_disagrees(yk_lookup lookup, void *data, const yk_launcher *chosen, char *message,
                           size_t size);

/* The rank in the whole job, or -1. */
int yk_launcher_job_rank(yk_lookup lookup, void *data);

#endif
