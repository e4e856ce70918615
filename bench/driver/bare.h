/* The bare driver API, opened at run time so that a comparison can say that it is missing. */
#ifndef BENCH_BARE_H
#define BENCH_BARE_H

#include <cuda.h>

#define BARE_CALLS(CALL)                                                                           \
    CALL(cuInit)                                                                                   \
    CALL(cuDevicePrimaryCtxRetain)                                                                 \
    CALL(cuCtxSetCurrent)                                                                          \
    CALL(cuModuleLoad)                                                                             \
    CALL(cuModuleGetFunction)                                                                      \
    CALL(cuMemAlloc)                                                                               \
    CALL(cuMemAllocHost)                                                                           \
    CALL(cuMemcpyHtoD)                                                                             \
    CALL(cuMemcpyDtoH)                                                                             \
    CALL(cuMemcpyHtoDAsync)                                                                        \
    CALL(cuMemcpyDtoHAsync)                                                                        \
    CALL(cuStreamCreate)                                                                           \
    CALL(cuStreamSynchronize)                                                                      \
    CALL(cuMemFree)                                                                                \
    CALL(cuGraphCreate)                                                                            \
    CALL(cuGraphAddKernelNode)                                                                     \
    CALL(cuGraphInstantiateWithFlags)                                                              \
    CALL(cuGraphLaunch)                                                                            \
    CALL(cuGraphExecDestroy)                                                                       \
    CALL(cuGraphDestroy)                                                                           \
    CALL(cuLaunchKernel)

#define BARE_FIELD(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct bare_api {
    BARE_CALLS(BARE_FIELD)
} bare_api;

extern bare_api bare;

#define BARE(call) bare_check(bare.call, #call)

/* Exits if the call failed. */
void bare_check(CUresult result, const char *call);

/* Makes device 0 current and loads the file, if any; exits with BENCH_SKIPPED if there is no GPU.
 */
CUmodule bare_start(const char *code_file);

/* A launch in one dimension, for a graph. */
static inline CUDA_KERNEL_NODE_PARAMS bare_node(CUfunction function, unsigned groups,
                                                unsigned group, void **parameters) {
    return (CUDA_KERNEL_NODE_PARAMS){.func = function,
                                     .gridDimX = groups,
                                     .gridDimY = 1,
                                     .gridDimZ = 1,
                                     .blockDimX = group,
                                     .blockDimY = 1,
                                     .blockDimZ = 1,
                                     .kernelParams = parameters};
}

#endif
