/* NVTX ranges. NVTX is only headers: its first call loads the library that a profiler has named in
 * the environment. A build without those headers has no ranges. */
#include "backends/cuda/api.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

bool yk_cuda_is_profiled(void) {
    const char *library = getenv("NVTX_INJECTION64_PATH");
    return library && *library;
}

void yk_cuda_range_begin(const char *name) {
    nvtxRangePushA(name);
}

void yk_cuda_range_end(void) {
    nvtxRangePop();
}
#else
bool yk_cuda_is_profiled(void) {
    return false;
}

void yk_cuda_range_begin(const char *name) {
    (void)name;
}

void yk_cuda_range_end(void) {
}
#endif
