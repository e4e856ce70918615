#include "backends/cuda/compiler/nvrtc.h"

#include "core/base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LIBRARIES = 16, MOST_CAPABILITIES = 128 };

/* NVIDIA's wheels have no name without a version. */
static const char *const names[] = {"libnvrtc.so", "libnvrtc.so.14", "libnvrtc.so.13",
                                    "libnvrtc.so.12", "libnvrtc.so.11.2"};

typedef struct library {
    void *handle;
    yk_rtc cubin, ptx;
    unsigned version;
    int capabilities[MOST_CAPABILITIES];
    int capability_count;
} library;

/* Libraries are opened only until one suits, and never closed. */
static struct {
    pthread_mutex_t lock;
    library opened[MOST_LIBRARIES];
    size_t count;
    size_t next_file;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Each folder of LD_LIBRARY_PATH, then wherever the loader looks, then the toolkit's folders. False
 * past the last. */
static bool file_at(size_t position, char path[PATH_MAX]) {
    static const char *const others[] = {"", YK_CUDA_ROOT "/lib64/", YK_CUDA_ROOT "/lib/",
                                         "/usr/local/cuda/lib64/"};
    const char *name = names[position % YK_COUNT(names)];
    size_t folder = position / YK_COUNT(names);
    for (const char *list = secure_getenv("LD_LIBRARY_PATH"); list && *list;) {
        const size_t length = strcspn(list, ":");
        if (length && folder-- == 0)
            return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, list, name) > 0;
        list += length + (list[length] == ':');
    }
    return folder < YK_COUNT(others) && snprintf(path, PATH_MAX, "%s%s", others[folder], name) > 0;
}

static bool describe(library *found) {
    int (*get_count)(int *);
    int (*get_all)(int *);
    void *const calls[] = {dlsym(found->handle, "nvrtcGetNumSupportedArchs"),
                           dlsym(found->handle, "nvrtcGetSupportedArchs")};
    memcpy(&get_count, &calls[0], sizeof get_count);
    memcpy(&get_all, &calls[1], sizeof get_all);
    int major = 0;
    int minor = 0;
    if (!get_count || !get_all || !yk_rtc_bind(&found->cubin, found->handle, "nvrtc", "CUBIN") ||
        !yk_rtc_bind(&found->ptx, found->handle, "nvrtc", "PTX") ||
        found->cubin.version(&major, &minor) || get_count(&found->capability_count) ||
        found->capability_count > MOST_CAPABILITIES || get_all(found->capabilities))
        return false;
    found->version = (unsigned)(100 * major + minor);
    snprintf(found->cubin.name, sizeof found->cubin.name, "NVRTC %d.%d", major, minor);
    strcpy(found->ptx.name, found->cubin.name);
    return true;
}

static const library *library_at(size_t index) {
    char path[PATH_MAX];
    while (index == known.count && index < MOST_LIBRARIES && file_at(known.next_file, path)) {
        known.next_file++;
        library *found = &known.opened[index];
        found->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        bool is_new = found->handle;
        for (size_t i = 0; i < index; i++)
            is_new &= known.opened[i].handle != found->handle;
        known.count += is_new && describe(found);
    }
    return index < known.count ? &known.opened[index] : NULL;
}

/* The highest that it knows, up to the one wanted; or 0. */
static unsigned nearest_capability(const library *candidate, unsigned wanted) {
    unsigned nearest = 0;
    for (int i = 0; i < candidate->capability_count; i++) {
        if ((unsigned)candidate->capabilities[i] <= wanted)
            nearest = YK_MAX(nearest, (unsigned)candidate->capabilities[i]);
    }
    return nearest;
}

static yoke_status refuse(unsigned capability, unsigned driver_major) {
    const yoke_status status = YOKE_ERROR_UNAVAILABLE;
    if (!known.count)
        return yoke_fail(status, "libnvrtc.so: cannot open any version from 11.2 on; install the "
                                 "CUDA toolkit's NVRTC, or put its folder on LD_LIBRARY_PATH");
    yoke_fail(status,
              "no NVRTC here suits sm_%u and its driver; put one that does on "
              "LD_LIBRARY_PATH",
              capability);
    for (size_t i = 0; i < known.count; i++) {
        const library *found = &known.opened[i];
        yoke_fail(status, "%s\n  %s (%s) %s", yoke_last_error(), found->cubin.name,
                  found->cubin.path,
                  driver_major && found->version / 100 > driver_major ? "is newer than the driver"
                                                                      : "no longer knows this GPU");
    }
    return status;
}

yoke_status yk_nvrtc_choose(unsigned capability, unsigned driver_major, yk_nvrtc *chosen) {
    *chosen = (yk_nvrtc){0};
    pthread_mutex_lock(&known.lock);
    const library *candidate = NULL;
    for (size_t i = 0; (!chosen->rtc || chosen->ptx_for) && (candidate = library_at(i)); i++) {
        const unsigned nearest = nearest_capability(candidate, capability);
        if (driver_major && candidate->version / 100 > driver_major)
            continue;
        if (nearest == capability)
            *chosen = (yk_nvrtc){&candidate->cubin, candidate->version, 0};
        else if (nearest > chosen->ptx_for)
            *chosen = (yk_nvrtc){&candidate->ptx, candidate->version, nearest};
    }
    const yoke_status status = chosen->rtc ? YOKE_SUCCESS : refuse(capability, driver_major);
    pthread_mutex_unlock(&known.lock);
    return status;
}
