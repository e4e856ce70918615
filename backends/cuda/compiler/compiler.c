#include "backends/cuda/compiler/compiler.h"

#include "core/base/error.h"
#include "core/device/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Such as 90 for sm_90 and sm_90a. */
static yoke_status capability_of(const yoke_target *target, unsigned *capability) {
    const char *name = yk_target_string(target, "device_name");
    const size_t digits = name && strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    if (digits < 2 || digits > 3 || strlen(name + 3 + digits) > strspn(name + 3 + digits, "af") ||
        strlen(name) > digits + 4)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "\"%s\" is not a CUDA architecture, such as sm_90",
                         name ? name : "");
    *capability = (unsigned)strtoul(name + 3, NULL, 10);
    return YOKE_SUCCESS;
}

yoke_status yk_nvrtc_job_of(const yk_build *build, yk_nvrtc_job *job) {
    unsigned capability = 0;
    YK_TRY(capability_of(build->target, &capability));
    const char *driver = yk_target_string(build->target, "api_version");
    YK_TRY(yk_nvrtc_choose(capability, driver ? (unsigned)strtoul(driver, NULL, 10) : 0,
                           &job->compiler));
    if (job->compiler.ptx_for)
        snprintf(job->architecture, sizeof job->architecture, "--gpu-architecture=compute_%u",
                 job->compiler.ptx_for);
    else
        snprintf(job->architecture, sizeof job->architecture, "--gpu-architecture=%s",
                 yk_target_string(build->target, "device_name"));
    job->option_count = 0;
    job->options[job->option_count++] = job->architecture;
    /* In OpenCL C, yoke-cc has decided what is fused. */
    if (build->source->math == YOKE_MATH_FAST)
        job->options[job->option_count++] = "--use_fast_math";
    else if (build->source->math == YOKE_MATH_STRICT ||
             build->source->language == YOKE_LANGUAGE_OPENCL_C)
        job->options[job->option_count++] = "--fmad=false";
    return YOKE_SUCCESS;
}

yoke_status yk_cuda_machine(const yk_build *build, yk_hardware *machine) {
    machine->dialect = YK_DIALECT_CUDA;
    machine->sub_group_size = 32;
    return yk_nvrtc_job_of(build, &(yk_nvrtc_job){0});
}

yoke_status yk_cuda_finish(const yk_build *build, yk_image *image) {
    yk_nvrtc_job job;
    YK_TRY(yk_nvrtc_job_of(build, &job));
    job.options[job.option_count++] = "-w";
    job.options[job.option_count++] = "-std=c++17";
    if (job.compiler.version >= 1204)
        job.options[job.option_count++] = "-minimal";
    return yk_rtc_finish(job.compiler.rtc, job.options, job.option_count, image);
}

yoke_status yk_cuda_describe_architecture(yoke_target *target) {
    unsigned capability = 0;
    YK_TRY(capability_of(target, &capability));
    yk_target_set_string(target, "arch", "nvptx64");
    yk_target_set_integer(target, "type", YOKE_DEVICE_GPU);
    yk_target_set_integer(target, "compute_capability_major", capability / 10);
    yk_target_set_integer(target, "compute_capability_minor", capability % 10);
    yk_target_set_boolean(target, "portable_kernels", true);
    yk_target_set_boolean(target, "fp64", true);
    yk_target_set_boolean(target, "sub_groups", true);
    yk_target_set_list(target, "sub_group_sizes", (const uint64_t[]){32}, 1);
    return YOKE_SUCCESS;
}
