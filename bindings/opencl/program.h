/* A program has one build for each device of its context. */
#ifndef ICD_PROGRAM_H
#define ICD_PROGRAM_H

#include "bindings/opencl/context.h"

/* A kernel of a build. All kernel objects of its name share it, and so share what Yoke learns about
 * it: some libraries make one for each launch. */
typedef struct icd_entry {
    char *name;
    yoke_kernel *kernel; /* NULL until the rest is set. */
    yoke_kernel_info info;
    yoke_parameter_info *parameters;
} icd_entry;

typedef struct icd_build {
    bool listed; /* The device is one of the program's. */
    cl_build_status status;
    cl_program_binary_type type;
    char *options, *log;
    yoke_program *program;
    void *binary; /* As it was given, or first asked for. */
    size_t binary_size;
    icd_entry *entries; /* Of an executable that is built. */
    size_t entry_count;
} icd_build;

struct _cl_program {
    icd_object object;
    cl_context context;
    char *source; /* NULL if it is made of binaries, or linked. */
    bool is_linked;
    bool hides_arguments;     /* It was built with options, and -cl-kernel-arg-info was not one. */
    atomic_uint kernel_count; /* Kernel objects. While there are any, no build changes. */
    pthread_mutex_t lock;     /* Guards the builds, and is held while building. */
    icd_build builds[];       /* In the order of the context's devices. */
};

/* With no device listed; NULL if there is no memory. */
cl_program icd_program_create(cl_context context);

/* The build for a device that is one of the program's, or NULL. */
icd_build *icd_program_build(cl_program program, cl_device_id device);

/* Ends a build's kernels, options and log; and unless it `keeps_code`, its program and binary. */
void icd_build_clear(cl_program program, icd_build *build, bool keeps_code);

/* The first build that has kernels to give, or NULL. The caller holds the lock. */
icd_build *icd_program_executable(cl_program program);

#endif
