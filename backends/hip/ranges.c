/* ROCTx ranges, for AMD's profilers. */
#include "backends/hip/api.h"
#include "core/base/error.h"

#include <stdlib.h>

static struct {
    int (*push)(const char *name);
    int (*pop)(void);
} roctx;

static const yk_symbol symbols[] = {{"roctxRangePushA", (void *)&roctx.push, false},
                                    {"roctxRangePop", (void *)&roctx.pop, false}};

/* rocprofv3 preloads the first, and so gets it; the older rocprof listens to the second. */
static yk_library library = {
    .files = (const char *const[]){"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0",
                                   "libroctx64.so.4", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "ranges need ROCm's ROCTx library",
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

/* The profilers name their own libraries in these variables. */
bool yk_hip_is_profiled(void) {
    return (getenv("ROCP_TOOL_LIBRARIES") || getenv("HSA_TOOLS_LIB")) && !yk_library_load(&library);
}

void yk_hip_range_begin(const char *name) {
    roctx.push(name);
}

void yk_hip_range_end(void) {
    roctx.pop();
}
