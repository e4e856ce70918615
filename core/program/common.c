/* Small services that the other files of this folder share. */
#include "core/base/error.h"
#include "core/base/process.h"
#include "core/program/internal.h"

#include <string.h>

enum { LARGEST_INFO = 4096 };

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
