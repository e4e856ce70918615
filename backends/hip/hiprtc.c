/* hipRTC, opened on first use. */
#include "backends/common/library.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* hipRTC has one lock for all builds, and that of ROCm 5 crashes when a thread has to wait for it.
 */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static yk_rtc calls = {.turn = &turn};

/* The architectures that the compiler knows, each after a space; empty if it would not say. */
static char known[2048];

static yoke_status start(void);

/* Before ROCm 7 the runtime has these calls too. */
static yk_library library = {
    .files = (const char *const[]){"libhiprtc.so.7", "libhiprtc.so.6", "libamdhip64.so.6",
                                   "libamdhip64.so.5", "/opt/rocm/lib/libhiprtc.so", NULL},
    .advice = "building for HIP needs hipRTC of ROCm 5.2 or newer, and ROCm's device libraries",
    .start = start,
    .survives_fork = true,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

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

/* hiprtcVersion says 9.0 in every release of ROCm, but the library's file is named for its own, as
 * in libhiprtc.so.6.3.42134. */
static void name_release(void) {
    char file[PATH_MAX];
    const char *suffix = realpath(calls.path, file) ? strstr(strrchr(file, '/'), ".so.") : NULL;
    snprintf(calls.name, sizeof calls.name, "hipRTC %.40s", suffix ? suffix + strlen(".so.") : "?");
}

/* hipRTC crashes on an architecture that it does not know, and has no list of them. Its code object
 * manager has; making a program has hipRTC load that, so the right one of several is found. */
static yoke_status start(void) {
    static const char *const managers[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
    if (!yk_rtc_bind(&calls, library.handle, "hiprtc", "Code"))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "hipRTC lacks a call; %s", library.advice);
    name_release();
    void *program;
    const int result = calls.create(&program, "\n", "empty", 0, NULL, NULL);
    if (result)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "hipRTC does not start: %s",
                         calls.error_string(result));
    for (size_t i = 0; !known[0] && i < YK_COUNT(managers); i++) {
        void *manager = dlopen(managers[i], RTLD_NOW | RTLD_NOLOAD);
        if (manager)
            list_architectures(manager);
    }
    calls.destroy(&program);
    return YOKE_SUCCESS;
}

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
