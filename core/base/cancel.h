/* Work on a background thread that may be called off. */
#ifndef YK_CANCEL_H
#define YK_CANCEL_H

#include <stdatomic.h>
#include <stdbool.h>

/* How often such work is to look whether it is still wanted. */
enum { YK_CANCEL_POLL_MS = 5 };

/* From now on, this thread's work is called off once the flag is set. */
void yk_cancel_with(const atomic_bool *flag);

/* NULL on any other thread. */
const atomic_bool *yk_cancel_flag(void);

static inline bool yk_is_cancelled(void) {
    const atomic_bool *flag = yk_cancel_flag();
    return flag && atomic_load(flag);
}

#endif
