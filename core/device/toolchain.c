#include "core/device/toolchain.h"

#include "compiler/llvm.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/target.h"

#include <string.h>

/* The build has asked the Clang that yoke-cc runs. Starting that here would slow every program. */
static const uint64_t llvm_version[] = {YK_LLVM_VERSION};
static const struct { const char *triple, *layout; } layouts[] = {YK_LLVM_LAYOUTS{NULL, NULL}};

void yk_describe_toolchain(yoke_target *target) {
    if (!yoke_target_has(target, "portable_kernels"))
        return;
    if (!yoke_target_has(target, "has_libdevice"))
        yk_target_set_boolean(target, "has_libdevice", false);
    if (!yk_target_boolean(target, "portable_kernels") || !llvm_version[0])
        return;
    /* Halves are computed in float, so they need nothing of the hardware. */
    yk_target_set_boolean(target, "fp16", true);
    if (!yk_env(YK_ENV_CC))
        yk_target_set_list(target, "llvm_version", llvm_version, YK_COUNT(llvm_version));
    /* A driver that takes text gets a print of IR for this triple. */
    if (!yoke_target_has(target, "triple") && yk_target_integer(target, "bits") == 64)
        yk_target_set_string(target, "triple", "spir64-unknown-unknown");
    const char *triple = yk_target_string(target, "triple");
    for (size_t i = 0; triple && layouts[i].triple; i++) {
        if (strcmp(triple, layouts[i].triple) == 0 && !yoke_target_has(target, "datalayout"))
            yk_target_set_string(target, "datalayout", layouts[i].layout);
    }
}
