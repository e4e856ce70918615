/* hipRTC, opened on first use. */
#include "backends/common/library.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <hip/hiprtc.h>

#define HIPRTC_CALLS(CALL)                                                                         \
    CALL(hiprtcVersion)                                                                            \
    CALL(hiprtcGetErrorString)                                                                     \
    CALL(hiprtcCreateProgram)                                                                      \
    CALL(hiprtcCompileProgram)                                                                     \
    CALL(hiprtcGetProgramLogSize)                                                                  \
    CALL(hiprtcGetProgramLog)                                                                      \
    CALL(hiprtcGetCodeSize)                                                                        \
    CALL(hiprtcGetCode)                                                                            \
    CALL(hiprtcDestroyProgram)

static struct { HIPRTC_CALLS(YK_CALL_FIELD) } hiprtc;

/* The architectures that the compiler knows, each after a space; empty if it would not say. */
static char known[2048];

static int version(int *major, int *minor) {
    return hiprtc.hiprtcVersion(major, minor);
}

static const char *error_string(int result) {
    return hiprtc.hiprtcGetErrorString((hiprtcResult)result);
}

static int create(void **program, const char *text, const char *name) {
    return hiprtc.hiprtcCreateProgram((hiprtcProgram *)program, text, name, 0, NULL, NULL);
}

static int compile(void *program, int option_count, const char **options) {
    return hiprtc.hiprtcCompileProgram(program, option_count, options);
}

static int log_size(void *program, size_t *size) {
    return hiprtc.hiprtcGetProgramLogSize(program, size);
}

static int get_log(void *program, char *log) {
    return hiprtc.hiprtcGetProgramLog(program, log);
}

static int code_size(void *program, size_t *size) {
    return hiprtc.hiprtcGetCodeSize(program, size);
}

static int get_code(void *program, char *code) {
    return hiprtc.hiprtcGetCode(program, code);
}

static void destroy(void *program) {
    hiprtcProgram handle = program;
    hiprtc.hiprtcDestroyProgram(&handle);
}

static const yk_rtc calls = {"hipRTC", version, error_string, create,   compile,
                             log_size, get_log, code_size,    get_code, destroy};

static void list_architectures(void *manager) {
    int (*get_count)(size_t *);
    int (*get_name)(size_t, const char **);
    void *const symbols[] = {dlsym(manager, "amd_comgr_get_isa_count"),
                             dlsym(manager, "amd_comgr_get_isa_name")};
    memcpy(&get_count, &symbols[0], sizeof get_count);
    memcpy(&get_name, &symbols[1], sizeof get_name);
    size_t count = 0;
    if (!get_count || !get_name || get_count(&count))
        return;
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL;
        const size_t used = strlen(known);
        if (!get_name(i, &name) && (name = strstr(name, "gfx")))
            snprintf(known + used, sizeof known - used, " %s", name);
    }
}

/* hipRTC crashes on an architecture that it does not know, and has no list of them. Its code object
 * manager has; making a program has hipRTC load that, so the right one of several is found. */
static yoke_status start(void) {
    static const char *const managers[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
    void *program;
    const int result = create(&program, "\n", "empty");
    if (result)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "hipRTC does not start: %s", error_string(result));
    for (size_t i = 0; !known[0] && i < YK_COUNT(managers); i++) {
        void *manager = dlopen(managers[i], RTLD_NOW | RTLD_NOLOAD);
        if (manager)
            list_architectures(manager);
    }
    destroy(program);
    return YOKE_SUCCESS;
}

#define BY_NAME(name) {YK_SYMBOL_NAME(name), &hiprtc.name, false},
static const yk_symbol symbols[] = {HIPRTC_CALLS(BY_NAME)};

/* Before ROCm 7 the runtime has these calls too. */
static yk_library library = {
    .files = (const char *const[]){"libhiprtc.so.7", "libhiprtc.so.6", "libamdhip64.so.6",
                                   "libamdhip64.so.5", "/opt/rocm/lib/libhiprtc.so", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "building for HIP needs hipRTC of ROCm 5.2 or newer, and ROCm's device libraries",
    .start = start,
    .survives_fork = true,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

static bool is_known(const char *architecture) {
    const size_t length = strlen(architecture);
    for (const char *at = known; (at = strchr(at, ' '));) {
        at++;
        if (strncmp(at, architecture, length) == 0 && (at[length] == ' ' || !at[length]))
            return true;
    }
    return !known[0];
}

yoke_status yk_hiprtc_load(const char *architecture, const yk_rtc **rtc) {
    YK_TRY(yk_library_load(&library));
    if (!is_known(architecture))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "the installed hipRTC does not know %s; a newer ROCm may. It knows:%s",
                         architecture, known);
    *rtc = &calls;
    return YOKE_SUCCESS;
}
