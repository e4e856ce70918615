/* A runtime's programs and kernels as a whole. */
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/process.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_INFO = 4096 };

yoke_status yk_programs_create(yoke_runtime *runtime, yk_programs **programs) {
    *programs = NULL;
    yk_programs *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->runtime = runtime;
    pthread_mutex_init(&made->lock, NULL);
    yoke_status status = yk_store_open(runtime->options.cache_directory, &made->store);
    if (!status)
        status = yk_builders_create(&made->builders);
    const char *bundles = yk_env(YK_ENV_BUNDLE);
    if (!status && bundles)
        status = yk_within(yk_bundles_add_listed(made, bundles), "YOKE_BUNDLE");
    if (status)
        yk_programs_destroy(made);
    else
        *programs = made;
    return status;
}

void yk_programs_destroy(yk_programs *programs) {
    if (!programs)
        return;
    yk_builders_destroy(programs->builders);
    /* The latest is first, so joined kernels would end before their owners. */
    for (yoke_kernel *kernel = LIST_FIRST(&programs->kernels); kernel;
         kernel = LIST_NEXT(kernel, link))
        yk_kernel_disown(kernel);
    while (!LIST_EMPTY(&programs->kernels))
        yk_kernel_destroy(LIST_FIRST(&programs->kernels));
    while (!LIST_EMPTY(&programs->programs))
        yk_program_destroy(LIST_FIRST(&programs->programs));
    while (programs->bundles) {
        yk_bundle *bundle = programs->bundles;
        programs->bundles = bundle->next;
        yk_bundle_destroy(bundle);
    }
    yk_store_close(&programs->store);
    pthread_mutex_destroy(&programs->lock);
    free(programs);
}

bool yk_programs_forked(const yk_programs *programs) {
    return programs->runtime->fork_count != yk_fork_count();
}

void yk_programs_warn_of_store(yk_programs *programs, yoke_status status) {
    if (!atomic_exchange(&programs->store_warned, true))
        yk_runtime_warn(programs->runtime,
                        status == YOKE_ERROR_STATE ? "cache_untrusted" : "cache_unwritable",
                        yoke_last_error());
}

yoke_status yk_info_check(const void *info, const char *type_name) {
    const size_t size = info ? *(const size_t *)info : sizeof(size_t);
    if (size < sizeof(size_t) || size > LARGEST_INFO)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s.size is %zu; set it to sizeof(%s)", type_name,
                         size, type_name);
    return YOKE_SUCCESS;
}

void yk_info_write(void *info, const void *whole, size_t size) {
    if (!info)
        return;
    const size_t given = *(const size_t *)info;
    memset(info, 0, given);
    memcpy(info, whole, YK_MIN(given, size));
    *(size_t *)info = given;
}
