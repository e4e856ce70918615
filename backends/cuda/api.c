#include "backends/cuda/api.h"

#include "core/base/error.h"

yk_cuda_api yk_cuda;

static int devices_found;

static yoke_status start(void) {
    CUresult code = yk_cuda.cuInit(0);
    if (code == CUDA_ERROR_NO_DEVICE)
        return YOKE_SUCCESS;
    if (code == CUDA_ERROR_STUB_LIBRARY)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "libcuda.so.1 is the toolkit's stub, not the driver; take its stubs "
                         "folder off the library path");
    if (!code)
        code = yk_cuda.cuDeviceGetCount(&devices_found);
    if (!code)
        return YOKE_SUCCESS;
    yk_gpu_fail(&yk_cuda_driver, (int)code, "starting the CUDA driver");
    return YOKE_ERROR_UNAVAILABLE;
}

#define BY_NAME(name) {YK_SYMBOL_NAME(name), &yk_cuda.name, false},
#define BY_SYMBOL(name, symbol) {symbol, &yk_cuda.name, false},
static const yk_symbol symbols[] = {{"cuGraphAddDependencies_v2", &yk_cuda.add_edges, true},
                                    YK_CUDA_CALLS(BY_NAME, BY_SYMBOL)};

static yk_library library = {
    .files = (const char *const[]){"libcuda.so.1", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "CUDA needs NVIDIA's driver, version 470 or newer",
    .start = start,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

yoke_status yk_cuda_load(int *device_count) {
    YK_TRY(yk_library_load(&library));
    *device_count = devices_found;
    return YOKE_SUCCESS;
}
