/* Runs `kernel void run(global const T *in, global U *out)` on the first of the trial's devices,
 * which YOKE_DEVICES chooses. */
#ifndef YK_RUN_H
#define YK_RUN_H

#include "tests/compiler/language/trial.h"

/* Adds to a text from malloc, or to NULL. */
void append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The output, from malloc. It starts as zeros. */
void *run_program(yoke_program *program, yoke_range range, const void *in, size_t in_size,
                  size_t out_size);
void *run_source(const char *source, yoke_range range, const void *in, size_t in_size,
                 size_t out_size);

bool keeps_subnormals(void);

#endif
