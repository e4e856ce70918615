#include "backends/common/library.h"

#include "core/base/error.h"
#include "core/base/process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static yoke_status open_first_file(yk_library *library) {
    /* Of several versions, the one that the application already uses. */
    for (const char *const *file = library->files; *file && !library->handle; file++)
        library->handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    for (const char *const *file = library->files; *file && !library->handle; file++) {
        library->handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        if (!library->handle && file == library->files)
            yoke_fail(YOKE_ERROR_UNAVAILABLE, "%s; %s", dlerror(), library->advice);
    }
    return library->handle ? YOKE_SUCCESS : YOKE_ERROR_UNAVAILABLE;
}

static yoke_status load(yk_library *library) {
    YK_TRY(open_first_file(library));
    for (size_t i = 0; i < library->symbol_count; i++) {
        const yk_symbol *symbol = &library->symbols[i];
        void *address = dlsym(library->handle, symbol->name);
        if (!address && !symbol->optional)
            return yoke_fail(YOKE_ERROR_UNAVAILABLE, "%s is too old: it has no %s; %s",
                             library->files[0], symbol->name, library->advice);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    return library->start ? library->start() : YOKE_SUCCESS;
}

yoke_status yk_library_load(yk_library *library) {
    pthread_mutex_lock(&library->lock);
    if (!library->tried) {
        library->status = load(library);
        library->tried = library->status != YOKE_ERROR_OUT_OF_MEMORY;
        library->fork_count = yk_fork_count();
        snprintf(library->reason, sizeof library->reason, "%s", yoke_last_error());
    }
    yoke_status status = library->status;
    if (status)
        yoke_fail(status, "%s", library->reason);
    else if (!library->survives_fork && library->fork_count != yk_fork_count())
        status = yoke_fail(YOKE_ERROR_FORKED,
                           "%s was started before this process forked, and does not work in the "
                           "child; exec first or fork before using it",
                           library->files[0]);
    pthread_mutex_unlock(&library->lock);
    return status;
}
