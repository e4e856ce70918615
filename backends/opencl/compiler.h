/* Building in the driver. An image is a yk_opencl_form, the build options, a NUL, and the code. */
#ifndef YK_OPENCL_COMPILER_H
#define YK_OPENCL_COMPILER_H

#include "backends/opencl/driver.h"

typedef enum yk_opencl_form { YK_OPENCL_BINARY = 'b', YK_OPENCL_TEXT = 't' } yk_opencl_form;

extern const yk_compiler yk_opencl_compiler;

/* A failed build's message is its log. `text` is the program's source, or NULL. */
yoke_status yk_opencl_build_program(const yk_opencl_context *context, cl_program program,
                                    const char *text, const char *options);

/* Reads the built program's kernels into the image's signatures. `text` is its source, or NULL. */
yoke_status yk_opencl_read_signatures(const yk_opencl_context *context, cl_program program,
                                      const char *text, const char *options, yk_image *image);

#endif
