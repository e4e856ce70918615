#include "scheduler/memory/refs.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>

static yoke_status append(yk_refs *refs, yk_ref ref) {
    if (refs->count == refs->capacity) {
        size_t kept = 0;
        for (size_t i = 0; i < refs->count; i++) {
            if (yk_live(refs->items[i]))
                refs->items[kept++] = refs->items[i];
        }
        refs->count = kept;
        /* Half stays free, so that the next sweep is far off. */
        YK_TRY(YK_RESERVE(refs->items, refs->capacity, 2 * kept + 2));
    }
    refs->items[refs->count++] = ref;
    return YOKE_SUCCESS;
}

yoke_status yk_refs_add(yk_refs *refs, yk_command *command) {
    if (refs->count) {
        const yk_command *last = yk_live(refs->items[refs->count - 1]);
        if (!last || last == command ||
            (last->stage == YK_ISSUED && last->lane == command->lane && !last->parts))
            refs->count--;
    }
    return append(refs, yk_ref_to(command));
}

yoke_status yk_refs_add_all(yk_refs *refs, const yk_refs *more) {
    for (size_t i = 0; i < more->count; i++) {
        if (yk_live(more->items[i]))
            YK_TRY(append(refs, more->items[i]));
    }
    return YOKE_SUCCESS;
}

bool yk_refs_reached(const yk_refs *refs, yk_stage stage) {
    for (size_t i = refs->count; i-- > 0;) {
        const yk_command *command = yk_live(refs->items[i]);
        if (command && command->stage < stage)
            return false;
    }
    return true;
}

bool yk_refs_blocked(const yk_refs *refs) {
    for (size_t i = 0; i < refs->count; i++) {
        const yk_command *command = yk_live(refs->items[i]);
        if (command && command->blockers)
            return true;
    }
    return false;
}

void yk_refs_free(yk_refs *refs) {
    free(refs->items);
    *refs = (yk_refs){0};
}
