#include "scheduler/execute/refs.h"

#include "core/base/array.h"
#include "scheduler/scheduler.h"

#include <stdlib.h>

/* Whether to follow a later command of its timeline is to follow this one too. */
static bool is_in_stream(const yk_command *command) {
    return command->stage == YK_ISSUED && !command->parts && !command->failure;
}

void yk_refs_compact(yk_refs *refs) {
    yk_ref *latest[YK_TIMELINES] = {NULL}; /* The kept entry last seen for each index. */
    size_t kept = 0;
    for (size_t i = 0; i < refs->count; i++) {
        const yk_ref ref = refs->items[i];
        const yk_command *command = yk_live(ref);
        if (!command)
            continue;
        yk_ref **rival = is_in_stream(command) ? &latest[command->timeline->index] : NULL;
        if (rival && *rival && (*rival)->command->timeline == command->timeline) {
            if ((*rival)->command->ticket < command->ticket)
                **rival = ref;
            continue;
        }
        if (rival)
            *rival = &refs->items[kept];
        refs->items[kept++] = ref;
    }
    refs->count = kept;
}

yoke_status yk_refs_add(yk_refs *refs, yk_ref ref) {
    if (refs->count && refs->items[refs->count - 1].id == ref.id)
        return YOKE_SUCCESS;
    if (refs->count == refs->capacity) {
        yk_refs_compact(refs);
        /* Half stays free, so that the next compaction is far off. */
        YK_TRY(YK_RESERVE(refs->items, refs->capacity, 2 * refs->count + 2));
    }
    refs->items[refs->count++] = ref;
    return YOKE_SUCCESS;
}

yoke_status yk_refs_add_all(yk_refs *refs, const yk_refs *more) {
    for (size_t i = 0; i < more->count; i++) {
        if (yk_live(more->items[i]))
            YK_TRY(yk_refs_add(refs, more->items[i]));
    }
    return YOKE_SUCCESS;
}

bool yk_refs_reached(const yk_refs *refs, yk_command_stage stage) {
    for (size_t i = refs->count; i-- > 0;) {
        const yk_command *command = yk_live(refs->items[i]);
        if (command && command->stage < stage)
            return false;
    }
    return true;
}

void yk_refs_free(yk_refs *refs) {
    free(refs->items);
    *refs = (yk_refs){0};
}

/* Where one device runs them all, the join enters a stream of that device, and so does not make its
 * successors wait for the host to see them finish. */
static yk_timeline *common_timeline(const yk_refs *refs) {
    yk_timeline *found = NULL;
    for (size_t i = 0; i < refs->count; i++) {
        const yk_command *command = refs->items[i].command;
        yk_timeline *own = command->timeline;
        if (!own || command->parts ||
            (found && own != found &&
             (own->worker != found->worker || own->foreign || found->foreign)))
            return NULL;
        found = own;
    }
    return found;
}

static void drop_placed(yk_refs *refs) {
    size_t kept = 0;
    for (size_t i = 0; i < refs->count; i++) {
        if (refs->items[i].command->stage == YK_SUBMITTED)
            refs->items[kept++] = refs->items[i];
    }
    refs->count = kept;
}

yoke_status yk_refs_join(yk_scheduler *scheduler, yk_refs *refs, yk_command_stage stage,
                         yk_need need, yk_ref *joined) {
    static const yk_command_type type = {0};
    yk_refs_compact(refs);
    if (stage == YK_PLACED)
        drop_placed(refs);
    if (refs->count <= 1) {
        *joined = refs->count ? refs->items[0] : (yk_ref){0};
        return YOKE_SUCCESS;
    }
    yk_command *join = NULL;
    YK_TRY(yk_command_create(scheduler, &type, sizeof *join, &join));
    join->name = "earlier commands";
    if (stage != YK_PLACED) {
        join->stage = YK_PLACED;
        join->timeline = common_timeline(refs);
        join->worker = join->timeline ? join->timeline->worker : NULL;
    }
    for (size_t i = 0; i < refs->count; i++) {
        if (stage == YK_PLACED)
            yk_command_await(join, refs->items[i].command, YK_PLACED, YK_NEED_ORDER);
        else
            yk_command_follow(join, refs->items[i].command, need);
    }
    *joined = yk_ref_to(join);
    yk_command_unblock(join);
    return YOKE_SUCCESS;
}
