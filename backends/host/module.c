#include "backends/host/call.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct host_module {
    void *library; /* NULL for a C function. */
    yk_function_image plain;
    yk_host_function *_Atomic functions;
} host_module;

static yoke_status system_failure(const char *what) {
    const int error = errno;
    return yoke_fail(error == ENOMEM ? YOKE_ERROR_OUT_OF_MEMORY : YOKE_ERROR_DRIVER,
                     "cannot load the kernels: %s: %s", what, strerror(error));
}

/* dlopen takes a name that it has seen for the same library, and descriptor numbers recur. So the
 * path also spells the file's inode number, one bit to each "./" or ".//". It names the process by
 * number, because a debugger would take "self" for itself. */
static yoke_status open_library(int file, void **library) {
    struct stat facts;
    char process[32] = "";
    if (fstat(file, &facts) || readlink("/proc/self", process, sizeof process - 1) < 0)
        return system_failure("/proc/self");
    char path[320];
    char *end = path + snprintf(path, sizeof path, "/proc/%s/fd/", process);
    for (uint64_t bits = facts.st_ino; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? ".//" : "./");
    snprintf(end, (size_t)(path + sizeof path - end), "%d", file);
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*library)
        return YOKE_SUCCESS;
    const char *reason = dlerror();
    if (!strncmp(reason, path, strlen(path)))
        reason += strlen(path) + strlen(": ");
    return yoke_fail(YOKE_ERROR_DRIVER, "cannot load the kernels: %s", reason);
}

/* perf reads the code after the process has ended, and so needs a file. */
static yoke_status load_through_folder(const char *folder, const yk_image *image, void **library) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/kernel-%016" PRIx64 ".so", folder,
                 XXH3_64bits(image->bytes, image->size)) >= (int)sizeof path)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "YOKE_HOST_CODE_DIR is too long");
    YK_TRY(yk_within(yk_file_publish(path, image->bytes, image->size), "YOKE_HOST_CODE_DIR"));
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library ? YOKE_SUCCESS
                    : yoke_fail(YOKE_ERROR_DRIVER, "cannot load the kernels: %s", dlerror());
}

/* Unless the user names a folder, the code never lies in a file that anyone else could change, or
 * on a noexec mount. */
static yoke_status load_library(const yk_image *image, void **library) {
    if (yk_env(YK_ENV_HOST_CODE_DIR))
        return load_through_folder(yk_env(YK_ENV_HOST_CODE_DIR), image, library);
    const int file = memfd_create("yoke-kernels", MFD_CLOEXEC);
    if (file < 0)
        return system_failure("memfd_create");
    yoke_status status = YOKE_SUCCESS;
    for (size_t done = 0; done < image->size && !status;) {
        const ssize_t written = write(file, (const char *)image->bytes + done, image->size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            status = system_failure("write");
    }
    if (!status)
        status = open_library(file, library);
    close(file);
    return status;
}

yoke_status yk_host_load(yk_context *context, const yk_image *image, yk_module **module) {
    (void)context;
    host_module *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    yoke_status status = YOKE_SUCCESS;
    if (image->language == YOKE_LANGUAGE_FUNCTION)
        memcpy(&made->plain, image->bytes, sizeof made->plain);
    else
        status = load_library(image, &made->library);
    if (status)
        free(made);
    else
        *module = (yk_module *)made;
    return status;
}

yoke_status yk_host_function_of(yk_module *module, const yk_signature *signature,
                                yk_function **function, yk_function_limits *limits) {
    host_module *host = (host_module *)module;
    const yk_host_code *code = host->library ? dlsym(host->library, YK_HOST_CODE_SYMBOL) : NULL;
    if (host->library && !code)
        return yoke_fail(YOKE_ERROR_DRIVER, "the stored code of %s is no kernel", signature->name);
    yk_host_function *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_host_function){
        .code = code, .plain = host->plain, .signature = signature, .next = host->functions};
    while (!atomic_compare_exchange_weak(&host->functions, &made->next, made))
        continue;
    const uint32_t required = signature->required_sub_group_size;
    *limits = (yk_function_limits){.max_group_size = YK_HOST_MAX_GROUP_SIZE,
                                   .group_multiple = code ? code->versions[0].width : 1,
                                   .sub_group_size = required ? required : YK_HOST_SUB_GROUP_SIZE,
                                   .local_bytes = code ? code->declared_local_bytes : 0,
                                   .private_bytes = code ? code->private_bytes : 0};
    *function = (yk_function *)made;
    return YOKE_SUCCESS;
}

void yk_host_unload(yk_module *module) {
    host_module *host = (host_module *)module;
    for (yk_host_function *function = host->functions, *next = NULL; function; function = next) {
        next = function->next;
        free(function);
    }
    if (host->library)
        dlclose(host->library);
    free(host);
}
