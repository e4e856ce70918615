/* Between the stand-in drivers and the CPU code that the stand-in compilers make. C and C++. */
#ifndef STANDIN_KERNEL_H
#define STANDIN_KERNEL_H

#include <stddef.h>

/* A stand-in image is the real compiler's ELF file, then a standin_trailer and a shared object.
 * Padding in the ELF identification holds the trailer's offset, as 32 bits. */
enum { STANDIN_TRAILER_MARK = 12, STANDIN_LOCAL_SIZE = 227 << 10, STANDIN_MAX_GROUP = 1024 };

typedef struct standin_trailer {
    size_t size;
} standin_trailer;

typedef struct standin_dimensions {
    unsigned x, y, z;
} standin_dimensions;

/* What the running work-item sees. Each shared object exports one, named standin_item. */
typedef struct standin_state {
    standin_dimensions thread, block, block_size, grid_size;
    void (*barrier)(int whole_group); /* Else of the warp. Finished work-items are not awaited. */
    int (*is_global)(const void *address);
} standin_state;

/* It also exports standin_kernels, which ends with a NULL symbol. */
typedef struct standin_kernel {
    const char *symbol;
    void (*run)(void *const *parameters);
    size_t parameter_count;
    const size_t *parameter_sizes;
} standin_kernel;

#endif
