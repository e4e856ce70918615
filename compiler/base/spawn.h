/* Running another program, and files for it that leave nothing behind. */
#ifndef CC_SPAWN_H
#define CC_SPAWN_H

#include "compiler/base/base.h"

/* A file in memory that holds the bytes. Returns a path by which a child can open it too. */
const char *cc_memory_file(const void *bytes, size_t size);

/* All of a file, with a NUL after it. `size` may be NULL. */
char *cc_read_file(const char *path, size_t *size);

/* Runs the program, without a shell, and returns whether it exited with 0. `arguments` ends with
 * NULL; `input` and `output` are paths, or NULL. `*log` is its standard error. A program that is
 * missing or killed is a failure of yoke-cc. */
bool cc_run(const char *const *arguments, const char *input, const char *output, char **log);

#endif
