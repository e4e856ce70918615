#include "core/base/cancel.h"

static _Thread_local const atomic_bool *own_flag;

void yk_cancel_with(const atomic_bool *flag) {
    own_flag = flag;
}

const atomic_bool *yk_cancel_flag(void) {
    return own_flag;
}
