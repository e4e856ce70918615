/* Building CUDA or HIP source for the CPU. */
#ifndef STANDIN_CPU_CODE_H
#define STANDIN_CPU_CODE_H

#include <stdbool.h>
#include <stddef.h>

/* Turns the real compiler's image of `text`, from malloc, into a stand-in image (kernel.h). The
 * C++ compiler's complaints go to standard error. */
bool append_cpu_code(const char *text, const char *const *options, int option_count, char **image,
                     size_t *size);

#endif
