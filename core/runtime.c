#include "core/runtime.h"

#include "core/base/attachments.h"
#include "core/base/error.h"
#include "core/base/process.h"

yoke_status yk_runtime_check(const yoke_runtime *runtime) {
    if (!runtime)
        return yk_null_argument("runtime");
    if (runtime->fork_count != yk_fork_count())
        return yoke_fail(YOKE_ERROR_FORKED,
                         "this runtime was opened before the process forked; drivers and threads "
                         "do not survive a fork, so exec first or fork before yoke_open");
    return YOKE_SUCCESS;
}

void yk_runtime_warn(const yoke_runtime *runtime, const char *code, const char *message) {
    if (runtime->options.on_warning)
        runtime->options.on_warning(code, message, runtime->options.warning_data);
}

yoke_status yoke_attachment(yoke_runtime *runtime, const void *key,
                            yoke_status (*create)(yoke_runtime *runtime, void **state),
                            void (*end)(void *state), void **state) {
    if (!create || !state)
        return yk_null_argument(create ? "state" : "create");
    YK_TRY(yk_runtime_check(runtime));
    return yk_attachments_find(runtime->attachments, runtime, key, create, end, state);
}
