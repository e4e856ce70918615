#include "backends/hip/compiler.h"

#include "backends/common/gpu/native.h"
#include "core/base/error.h"
#include "core/device/target.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NAME_SIZE = 256 };

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language == YOKE_LANGUAGE_OPENCL_C || language == YOKE_LANGUAGE_HIP ||
           language == YOKE_LANGUAGE_HIP_CODE_OBJECT;
}

/* The length of the "gfx90a" that `name` starts with, or 0. */
static size_t processor_length(const char *name) {
    if (!name || strncmp(name, "gfx", 3) != 0)
        return 0;
    const size_t digits = strspn(name + 3, "0123456789abcdef");
    return digits == 3 || digits == 4 ? 3 + digits : 0;
}

/* From gfx10 on, HIP builds for wavefronts of 32. */
static uint32_t wavefront_of(const char *processor) {
    return strlen(processor) == strlen("gfx90a") ? 64 : 32;
}

static yoke_status refuse_name(const char *name) {
    return yoke_fail(YOKE_ERROR_ARGUMENT,
                     "\"%s\" is not an AMD architecture, such as gfx90a or gfx942:sramecc+:xnack-",
                     name ? name : "");
}

static yoke_status architecture_of(const yk_build *build, const char **architecture) {
    *architecture = yk_target_string(build->target, "device_name");
    const size_t length = processor_length(*architecture);
    return !length || (*architecture)[length] ? refuse_name(*architecture) : YOKE_SUCCESS;
}

/* Code that names no feature runs with either setting of each, so they are not passed on. */
static yoke_status compile(const yk_build *build, yk_image *image) {
    const char *architecture = NULL;
    const yk_rtc *rtc = NULL;
    YK_TRY(architecture_of(build, &architecture));
    YK_TRY(yk_hiprtc_load(architecture, &rtc));
    char choice[MAX_NAME_SIZE];
    snprintf(choice, sizeof choice, "--gpu-architecture=%s", architecture);
    const yoke_math math = build->source->math;
    /* In OpenCL C, yoke-cc has decided what is fused, and where the hardware may add reals. */
    const char *options[] = {choice,
                             math == YOKE_MATH_FAST ? "-ffast-math" : "-ffp-contract=off",
                             "-w",
                             "-std=c++17",
                             "-fno-strict-aliasing",
                             "-munsafe-fp-atomics"};
    if (build->source->language == YOKE_LANGUAGE_OPENCL_C)
        return yk_rtc_finish(rtc, options, YK_COUNT(options), image);
    return yk_gpu_compile_source(rtc, build->source, options, math == YOKE_MATH_DEFAULT ? 1 : 2,
                                 image);
}

static yoke_status describe_machine(const yk_build *build, yk_hardware *machine) {
    const yk_rtc *rtc = NULL;
    YK_TRY(architecture_of(build, &machine->processor));
    machine->dialect = YK_DIALECT_HIP;
    if (!machine->sub_group_size)
        machine->sub_group_size = wavefront_of(machine->processor);
    return yk_hiprtc_load(machine->processor, &rtc);
}

static yoke_status read_kernels(const yk_source *source, const char *architecture,
                                yk_image *image) {
    if (source->language == YOKE_LANGUAGE_HIP_CODE_OBJECT)
        YK_TRY(yk_gpu_adopt_bytes(image, source->bytes, source->size));
    size_t offset;
    size_t size;
    YK_TRY(yk_code_object_unbundle(image, architecture, &offset, &size));
    YK_TRY(yk_code_object_read((const char *)image->bytes + offset, size, architecture, image));
    return yk_gpu_name_kernels(image);
}

static yoke_status build_native(const yk_build *build, yk_image *image) {
    const yk_source *source = build->source;
    const char *architecture = NULL;
    YK_TRY(architecture_of(build, &architecture));
    if (source->language == YOKE_LANGUAGE_HIP)
        YK_TRY(compile(build, image));
    image->language = source->language;
    return yk_within(read_kernels(source, architecture, image), "%s", source->name);
}

/* Turns ":sramecc+:xnack-" into "+sramecc,-xnack", which is as long. */
static bool read_features(const char *suffixes, char *features) {
    for (const char *start = features; *suffixes;) {
        const size_t length = strspn(suffixes + 1, "abcdefghijklmnopqrstuvwxyz0123456789");
        const char sign = suffixes[1 + length];
        if (*suffixes != ':' || !length || (sign != '+' && sign != '-'))
            return false;
        if (features != start)
            *features++ = ',';
        *features++ = sign;
        features = mempcpy(features, suffixes + 1, length);
        suffixes += length + 2;
    }
    *features = '\0';
    return true;
}

static yoke_status describe(yoke_target *target) {
    const char *given = yk_target_string(target, "device_name");
    const size_t length = processor_length(given);
    char name[MAX_NAME_SIZE];
    char features[MAX_NAME_SIZE];
    if (!length || strlen(given) >= sizeof features || !read_features(given + length, features))
        return refuse_name(given);
    snprintf(name, sizeof name, "%.*s", (int)length, given);
    yk_target_set_string(target, "device_name", name);
    yk_target_set_string(target, "device_features", features[0] ? features : NULL);

    const uint64_t wavefront = wavefront_of(name);
    if (!yk_target_integer(target, "warp_size")) {
        yk_target_set_integer(target, "warp_size", wavefront);
        yk_target_set_list(target, "sub_group_sizes", &wavefront, 1);
    }
    yk_target_set_integer(target, "type", YOKE_DEVICE_GPU);
    yk_target_set_integer(target, "vendor_id", 0x1002);
    yk_target_set_string(target, "arch", "amdgcn");
    yk_target_set_string(target, "triple", "amdgcn-amd-amdhsa");
    yk_target_set_integer(target, "bits", 64);
    yk_target_set_boolean(target, "portable_kernels", true);
    yk_target_set_boolean(target, "fp64", true);
    yk_target_set_boolean(target, "sub_groups", true);
    yk_target_set_boolean(target, "int64_atomics", true);
    return YOKE_SUCCESS;
}

const yk_compiler yk_hip_compiler = {
    .ignores_features = true,
    .accepts = accepts,
    .build = build_native,
    .machine = describe_machine,
    .finish = compile,
    .rehearsal = "extern \"C\" __global__ void twice(float *x) { *x *= 2; }",
    .describe = describe};
