/* Programs and their kernels. */
#ifndef YOKE_PROGRAM_H
#define YOKE_PROGRAM_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_language {
    YOKE_LANGUAGE_OPENCL_C = 0, /* The portable language; the others are native. */
    YOKE_LANGUAGE_CUDA = 1,
    YOKE_LANGUAGE_PTX = 2,
    YOKE_LANGUAGE_CUBIN = 3,
    YOKE_LANGUAGE_HIP = 4,
    YOKE_LANGUAGE_HIP_CODE_OBJECT = 5,
    YOKE_LANGUAGE_SPIRV = 6,        /* Kernel flavour: Level Zero and OpenCL. */
    YOKE_LANGUAGE_VULKAN_SPIRV = 7, /* Shader flavour. */
    YOKE_LANGUAGE_GLSL = 8,
    YOKE_LANGUAGE_FUNCTION = 9 /* Made only by yoke_kernel_create_function. */
} yoke_language;

typedef enum yoke_math {
    YOKE_MATH_DEFAULT = 0, /* IEEE, with contraction allowed. */
    YOKE_MATH_STRICT = 1,  /* IEEE, without contraction. */
    YOKE_MATH_FAST = 2
} yoke_math;

typedef enum yoke_program_flag {
    /* Builds nothing until a launch needs it; mistakes in the source are reported by that launch.
     */
    YOKE_PROGRAM_DEFERRED = 1
} yoke_program_flag;

typedef struct yoke_program_options {
    size_t size;
    yoke_language language;
    yoke_math math;
    uint32_t flags;             /* yoke_program_flag bits. */
    uint32_t sub_group_size;    /* Required of every kernel that does not state its own. */
    const char *name;           /* The file name in messages. */
    size_t source_size;         /* Needed for binaries; text may end at its NUL. */
    const char *const *defines; /* "NAME" or "NAME=VALUE". */
    size_t define_count;
    const char *const *include_directories;
    size_t include_directory_count;
    const char *devices; /* A selector: build for these devices now. */
} yoke_program_options;

/* Makes a program and builds it for the devices that queues use so far (with no queue yet, for
 * the default device); other devices build on first launch. It fails if the source builds on none
 * of those that take its language. The source, and files that it includes, are read once, now. */
YOKE_API yoke_status yoke_program_create(yoke_runtime *runtime, const void *source,
                                         const yoke_program_options *options,
                                         yoke_program **program);

YOKE_API void yoke_program_release(yoke_program *program);

/* An unknown name is an error that lists the program's kernels. */
YOKE_API yoke_status yoke_kernel_create(yoke_program *program, const char *name,
                                        yoke_kernel **kernel);

/* The indices [begin, end) of a range that one call of a C function is to run. */
typedef struct yoke_chunk {
    size_t begin[3];
    size_t end[3];
    size_t global_size[3];
} yoke_chunk;

/* arguments[i] is the address of a buffer's start, a pointer itself, or the address of a value.
 * Called on several threads at once. It must not call Yoke. */
typedef void (*yoke_function)(const yoke_chunk *chunk, void *const *arguments, void *data);

/* A range kernel that is a plain C function. It runs on host and sim devices. */
YOKE_API yoke_status yoke_kernel_create_function(yoke_runtime *runtime, const char *name,
                                                 yoke_function function, void *data,
                                                 yoke_kernel **kernel);

/* Makes `kernel` run as `native` on the devices that take its language. Both must have the same
 * parameters. Attach before the first launch. */
YOKE_API yoke_status yoke_kernel_attach(yoke_kernel *kernel, yoke_kernel *native);

YOKE_API void yoke_kernel_release(yoke_kernel *kernel);

YOKE_END_DECLARATIONS

#endif
