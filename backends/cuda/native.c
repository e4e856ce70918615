#include "backends/cuda/native.h"

#include "backends/common/gpu/native.h"
#include "backends/cuda/compiler/compiler.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/target.h"

#include <stdlib.h>
#include <string.h>

/* As the NVVM IR specification gives it. */
static const char nvvm_data_layout[] =
    "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-"
    "v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language == YOKE_LANGUAGE_CUDA || language == YOKE_LANGUAGE_PTX ||
           language == YOKE_LANGUAGE_CUBIN || language == YOKE_LANGUAGE_OPENCL_C;
}

static unsigned architecture_of(const yoke_target *target) {
    const char *name = yk_target_string(target, "device_name");
    return name && strncmp(name, "sm_", 3) == 0 ? (unsigned)strtoul(name + 3, NULL, 10) : 0;
}

static yoke_status compile_source(const yk_build *build, yk_image *image) {
    yk_nvrtc_job job;
    YK_TRY(yk_nvrtc_job_of(build, &job));
    YK_TRY(yk_gpu_compile_source(job.compiler.rtc, build->source, job.options, job.option_count,
                                 image));
    return job.compiler.ptx_for ? yk_ptx_read(image)
                                : yk_cubin_read(image, architecture_of(build->target));
}

static yoke_status read_kernels(const yk_build *build, yk_image *image) {
    const yk_source *source = build->source;
    if (source->language == YOKE_LANGUAGE_PTX) {
        const char *text = yk_skip_byte_order_mark(source->bytes);
        YK_TRY(yk_gpu_adopt_bytes(image, text, strlen(text) + 1));
        yk_gpu_mend_line_ends(image->bytes);
        YK_TRY(yk_ptx_read(image));
    } else if (source->language == YOKE_LANGUAGE_CUBIN) {
        YK_TRY(yk_gpu_adopt_bytes(image, source->bytes, source->size));
        YK_TRY(yk_cubin_read(image, architecture_of(build->target)));
    }
    return yk_gpu_name_kernels(image);
}

static yoke_status build_native(const yk_build *build, yk_image *image) {
    const yk_source *source = build->source;
    image->language = source->language;
    if (source->language == YOKE_LANGUAGE_CUDA)
        YK_TRY(compile_source(build, image));
    return yk_within(read_kernels(build, image), "%s", source->name);
}

static yoke_status describe(yoke_target *target) {
    yk_target_set_integer(target, "vendor_id", 0x10de);
    yk_target_set_integer(target, "bits", 64);
    yk_target_set_string(target, "triple", "nvptx64-nvidia-cuda");
    yk_target_set_string(target, "datalayout", nvvm_data_layout);
    yk_target_set_boolean(target, "has_libdevice", true);
    yk_target_set_boolean(target, "int64_atomics", true);
    yk_target_set_boolean(target, "group_progress", architecture_of(target) >= 70);
    return yk_cuda_describe_architecture(target);
}

const yk_compiler yk_cuda_all_languages = {
    .accepts = accepts,
    .build = build_native,
    .machine = yk_cuda_machine,
    .finish = yk_cuda_finish,
    .rehearsal = "extern \"C\" __global__ void twice(float *x) { *x *= 2; }",
    .describe = describe,
};
