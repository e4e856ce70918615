#include "bench/driver/bare.h"

#include "bench/ratio.h"

#include <dlfcn.h>

bare_api bare;

void bare_check(CUresult result, const char *call) {
    if (result) {
        fprintf(stderr, "%s: error %d\n", call, result);
        exit(1);
    }
}

#define TEXT(name) #name
#define FIND(name) bare.name = (__typeof__(bare.name))dlsym(driver, TEXT(name));

CUmodule bare_start(const char *code_file) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (driver) {
        BARE_CALLS(FIND)
    }
    if (!driver || bare.cuInit(0)) {
        fprintf(stderr, "skipped: there is no NVIDIA GPU\n");
        exit(BENCH_SKIPPED);
    }
    CUcontext context;
    CUmodule module = NULL;
    BARE(cuDevicePrimaryCtxRetain(&context, 0));
    BARE(cuCtxSetCurrent(context));
    if (code_file)
        BARE(cuModuleLoad(&module, code_file));
    return module;
}
