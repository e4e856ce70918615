/* A private folder in which one run of the compiler works. */
#ifndef YK_WORKSHOP_H
#define YK_WORKSHOP_H

#include <limits.h>
#include <yoke/types.h>

enum { YK_WORKSHOP_NAME_SIZE = 32 };

typedef struct yk_workshop {
    char folder[PATH_MAX - YK_WORKSHOP_NAME_SIZE];
} yk_workshop;

yoke_status yk_workshop_open(yk_workshop *workshop);

/* Removes the folder with all that is in it. */
void yk_workshop_close(const yk_workshop *workshop);

/* Returns `path`. */
char *yk_workshop_path(const yk_workshop *workshop, const char *name, char path[PATH_MAX]);

/* Runs a program, without a shell, and sets `*output` to all that it wrote, from malloc.
 * `*failed` is whether it exited with a status other than 0. */
yoke_status yk_workshop_run(const yk_workshop *workshop, const char *const *arguments,
                            char **output, bool *failed);

#endif
