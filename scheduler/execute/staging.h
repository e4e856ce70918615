/* Copies that the host's CPUs take part in. A large copy is cut into pieces, which its parts claim
 * from the counter `next`. Everything here is called without the lock. */
#ifndef YK_STAGING_H
#define YK_STAGING_H

#include "scheduler/scheduler.h"

static inline yk_copy_end yk_packed(yk_memory memory, yk_context *owner, const size_t extent[3]) {
    return (yk_copy_end){memory, owner, extent[0], extent[0] * extent[1]};
}

/* Both ends have addresses on the host. */
void yk_copy_on_host(const yk_copy_end *to, const yk_copy_end *from, const size_t extent[3]);
void yk_copy_share_on_host(const yk_copy *copy, _Atomic size_t *next);

/* Moves pieces between ordinary memory and the device through two pinned chunks, so that
 * the CPU fills or empties one while the link carries the other. Returns when they have arrived. */
yoke_status yk_stage_copy(yk_worker *worker, const yk_copy *copy, bool upload,
                          _Atomic size_t *next);

void yk_stagers_destroy(yk_worker *worker);

#endif
