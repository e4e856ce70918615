/* Loaded host code, and a launch of it that can be kept and run in pieces. Sim uses these too. */
#ifndef YK_HOST_CALL_H
#define YK_HOST_CALL_H

#include "backends/host/entry.h"
#include "core/backend.h"

/* The range and the values of a launch, without the room that aligning them takes. */
enum { YK_HOST_BLOCK_BYTES = 16384 };

/* Either `code` or `plain.function` is set. */
typedef struct yk_host_function {
    const yk_host_code *code;
    yk_function_image plain;
    const yk_signature *signature;
    _Atomic float unit_ns; /* What a unit of its work has taken lately; 0 before the first. */
    struct yk_host_function *next;
} yk_host_function;

yoke_status yk_host_load(yk_context *context, const yk_image *image, yk_module **module);
yoke_status yk_host_function_of(yk_module *module, const yk_signature *signature,
                                yk_function **function, yk_function_limits *limits);
void yk_host_unload(yk_module *module);

/* A C function's arguments: the pointers, and then the values that some point to. */
typedef void *yk_plain_arguments[YOKE_MAX_ARGUMENTS * 3 + YOKE_MAX_VALUE_BYTES / sizeof(void *)];

/* It may point into itself, so it cannot be moved. Any thread may run any run of its units, which
 * are numbered from 0 with dimension 0 fastest. */
typedef struct yk_host_call {
    yk_host_function *function;
    size_t units;    /* Indices of a range kernel, or groups of an nd-range kernel. */
    size_t row;      /* The units along dimension 0, if they are indices; else 1. */
    yk_host_box box; /* Its origin and span are the whole launch's. */
    union {
        yk_plain_arguments pointers;
        unsigned char bytes[YK_HOST_BLOCK_BYTES + YOKE_MAX_ARGUMENTS * YK_HOST_ARGUMENT_ALIGNMENT];
    };
} yk_host_call;

/* One thread's memory for running groups. Starts as zeros. */
typedef struct yk_workspace {
    void *memory;
    size_t size;
} yk_workspace;

void yk_workspace_clear(yk_workspace *workspace);

/* Returns how many of the call's first bytes it has used. */
size_t yk_host_call_pack(const yk_launch *launch, yk_host_call *call);

/* Runs the units [begin, end). False if there is no memory for the workspace. */
bool yk_host_call_run(const yk_host_call *call, size_t begin, size_t end, yk_workspace *workspace);

#endif
