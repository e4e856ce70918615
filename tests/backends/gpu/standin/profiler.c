/* A stand-in for a profiler's library, for NVTX or for ROCTx. It notes the ranges that it gets. */
#include "tests/backends/gpu/standin/profiler.h"

#include <stdio.h>
#include <string.h>

char standin_ranges[STANDIN_RANGES_SIZE];

static int note(const char *first, const char *second) {
    const size_t length = strlen(standin_ranges);
    snprintf(standin_ranges + length, sizeof standin_ranges - length, "%s%s", first, second);
    return 0;
}

int roctxRangePushA(const char *name);
int roctxRangePop(void);

int roctxRangePushA(const char *name) {
    return note("[", name);
}

int roctxRangePop(void) {
    return note("]", "");
}

#ifdef STANDIN_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)roctxRangePushA;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)roctxRangePop;
    return 1;
}
#endif
