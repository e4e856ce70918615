#include "backends/cuda/compiler/compiler.h"

#include "backends/common/library.h"
#include "core/base/error.h"
#include "core/device/target.h"
#include "core/language/translate.h"

#include <nvrtc.h>
#include <stdlib.h>

#define NVRTC_CALLS(X)                                                                             \
    X(nvrtcVersion)                                                                                \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)                                                                               \
    X(nvrtcDestroyProgram)

static struct { NVRTC_CALLS(YK_CALL_FIELD) } nvrtc;

#define SYMBOL(name) {#name, &nvrtc.name, false},
static const yk_symbol symbols[] = {NVRTC_CALLS(SYMBOL)};

static yk_library library = {
    .files =
        (const char *const[]){"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                              YK_CUDA_ROOT "/lib64/libnvrtc.so", YK_CUDA_ROOT "/lib/libnvrtc.so",
                              "/usr/local/cuda/lib64/libnvrtc.so", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "install the CUDA toolkit's NVRTC, or put its folder on LD_LIBRARY_PATH",
    .survives_fork = true,
    .lock = PTHREAD_MUTEX_INITIALIZER};

static int version(int *major, int *minor) {
    return (int)nvrtc.nvrtcVersion(major, minor);
}

static const char *error_string(int result) {
    return nvrtc.nvrtcGetErrorString((nvrtcResult)result);
}

static int create(void **program, const char *text, const char *name) {
    nvrtcProgram made = NULL;
    const nvrtcResult result = nvrtc.nvrtcCreateProgram(&made, text, name, 0, NULL, NULL);
    *program = made;
    return (int)result;
}

static int compile(void *program, int option_count, const char **options) {
    return (int)nvrtc.nvrtcCompileProgram(program, option_count, options);
}

static int log_size(void *program, size_t *size) {
    return (int)nvrtc.nvrtcGetProgramLogSize(program, size);
}

static int log_text(void *program, char *log) {
    return (int)nvrtc.nvrtcGetProgramLog(program, log);
}

static int code_size(void *program, size_t *size) {
    return (int)nvrtc.nvrtcGetCUBINSize(program, size);
}

static int code(void *program, char *bytes) {
    return (int)nvrtc.nvrtcGetCUBIN(program, bytes);
}

static void destroy(void *program) {
    nvrtcProgram made = program;
    nvrtc.nvrtcDestroyProgram(&made);
}

yoke_status yk_nvrtc_load(const yk_rtc **rtc) {
    static const yk_rtc calls = {"NVRTC",  version,  error_string, create, compile,
                                 log_size, log_text, code_size,    code,   destroy};
    *rtc = &calls;
    return yk_library_load(&library);
}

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

yoke_status yk_nvrtc_options_of(const yk_build *build, yk_nvrtc_options *options) {
    unsigned capability = 0;
    YK_TRY(capability_of(build->target, &capability));
    snprintf(options->architecture, sizeof options->architecture, "--gpu-architecture=%s",
             yk_target_string(build->target, "device_name"));
    options->count = 0;
    options->list[options->count++] = options->architecture;
    if (build->source->math == YOKE_MATH_FAST)
        options->list[options->count++] = "--use_fast_math";
    if (build->unit ? yk_unit_forbids_contraction(build->unit)
                    : build->source->math == YOKE_MATH_STRICT)
        options->list[options->count++] = "--fmad=false";
    return YOKE_SUCCESS;
}

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language == YOKE_LANGUAGE_OPENCL_C;
}

static yoke_status build_opencl_c(const yk_build *build, yk_image *image) {
    const yk_rtc *rtc = NULL;
    yk_nvrtc_options options;
    YK_TRY(yk_nvrtc_options_of(build, &options));
    YK_TRY(yk_nvrtc_load(&rtc));
    return yk_rtc_build_opencl_c(rtc, build, options.list, options.count, image);
}

static yoke_status describe(yoke_target *target) {
    unsigned capability = 0;
    YK_TRY(capability_of(target, &capability));
    yk_target_set_string(target, "arch", "nvptx64");
    yk_target_set_integer(target, "type", YOKE_DEVICE_GPU);
    yk_target_set_integer(target, "compute_capability_major", capability / 10);
    yk_target_set_integer(target, "compute_capability_minor", capability % 10);
    yk_target_set_boolean(target, "portable_kernels", true);
    yk_target_set_boolean(target, "fp64", true);
    yk_target_set_boolean(target, "fp16", false);
    yk_target_set_boolean(target, "sub_groups", true);
    yk_target_set_list(target, "sub_group_sizes", (const uint64_t[]){32}, 1);
    return YOKE_SUCCESS;
}

const yk_compiler yk_cuda_compiler = {
    .accepts = accepts, .build = build_opencl_c, .describe = describe};
