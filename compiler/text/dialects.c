/* What sets CUDA, HIP and OpenCL C apart, beyond their preludes. */
#include "compiler/text/printer.h"
#include "compiler/text/text.h"
#include "core/opencl_entry.h"

enum { MOST_THREADS = 1024 };

static const char gpu_prelude[] = {
#include "gpu.hpp.inc"
};
static const char gpu_math[] = {
#include "gpu_math.hpp.inc"
};
static const char opencl_prelude[] = {
#include "opencl.cl.inc"
};
static const char opencl_math[] = {
#include "opencl_math.cl.inc"
};

static bool gpu_provides(const cc_kernel *kernel, const char *name) {
    (void)kernel;
    return strcmp(name, "llvm.fma") == 0 || cc_prelude_defines(gpu_math, name);
}

cc_code cc_emit_gpu(cc_kernel *kernel) {
    const bool hip = kernel->machine->dialect == YK_DIALECT_HIP;
    cc_printer printer;
    cc_printer_start(&printer, kernel,
                     cc_format("#define YK_HIP %d\n#define YK_WIDTH %uu\n", hip,
                               kernel->machine->sub_group_size),
                     (const char *const[]){gpu_prelude, gpu_math, NULL}, gpu_provides);
    /* Without a bound, HIP builds for groups of 256 or 1024, depending on its release. */
    const size_t *required = kernel->signature.required_group;
    size_t bound = required[0] * required[1] * required[2];
    if (!bound || bound > MOST_THREADS)
        bound = hip ? MOST_THREADS : 0;
    return cc_printer_finish(&printer,
                             cc_format("extern \"C\" __global__ void%s",
                                       bound ? cc_format(" __launch_bounds__(%zu)", bound) : ""),
                             "const yk_range range", NULL);
}

static bool opencl_provides(const cc_kernel *kernel, const char *name) {
    if (strcmp(name, "llvm.fma") == 0)
        return kernel->machine->abilities & YK_OPENCL_FAST_FMA;
    return cc_prelude_defines(opencl_math, name);
}

static const char *opencl_attributes(const cc_kernel *kernel) {
    const yk_signature *signature = &kernel->signature;
    const size_t *group = signature->required_group;
    const char *words = "kernel void";
    if (group[0])
        words = cc_format("__attribute__((reqd_work_group_size(%zu, %zu, %zu))) %s", group[0],
                          group[1], group[2], words);
    /* Only a device with several sizes needs to be told. */
    if (signature->required_sub_group_size && !kernel->machine->sub_group_size)
        words = cc_format("__attribute__((intel_reqd_sub_group_size(%u))) %s",
                          signature->required_sub_group_size, words);
    return words;
}

static uint32_t opencl_convention(const cc_kernel *kernel) {
    uint32_t convention = YK_OPENCL_TAKES_RANGE;
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_primitive_needs_sub_groups(cc_callee(all.items[i])))
            convention |= YK_OPENCL_USES_SUB_GROUPS;
    }
    return convention;
}

cc_code cc_emit_opencl(cc_kernel *kernel) {
    const yk_hardware *machine = kernel->machine;
    kernel->signature.convention = opencl_convention(kernel);
    cc_printer printer;
    cc_printer_start(&printer, kernel,
                     cc_format("#define YK_FP64 %d\n#define YK_INT64_ATOMICS %d\n"
                               "#define YK_FAST_FMA %d\n#define YK_SUB_GROUPS %d\n",
                               machine->fp64, machine->int64_atomics,
                               (machine->abilities & YK_OPENCL_FAST_FMA) != 0,
                               (kernel->signature.convention & YK_OPENCL_USES_SUB_GROUPS) != 0),
                     (const char *const[]){opencl_prelude, opencl_math, NULL}, opencl_provides);
    if (machine->abilities & YK_OPENCL_FEW_BARRIERS)
        cc_join_barriers(&printer);
    return cc_printer_finish(&printer, opencl_attributes(kernel), NULL, " const yk_range range");
}
