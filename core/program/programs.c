/* A runtime's programs and kernels as a whole. */
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/program/internal.h"

#include <stdlib.h>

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
