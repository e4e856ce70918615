#include "scheduler/distribute/messages.h"

#include "core/base/array.h"
#include "scheduler/distribute/agreement.h"

typedef struct listing {
    yk_team *team;
    yoke_buffer *buffer;
} listing;

static void add_piece(yk_team *team, yk_pieces *list, yoke_buffer *buffer, int rank,
                      yk_interval bytes) {
    if (yk_must(team->scheduler, YK_RESERVE(list->items, list->capacity, list->count + 1)))
        list->items[list->count++] =
            (yoke_piece){buffer, bytes.begin, bytes.end - bytes.begin, rank};
}

static void add_send(void *data, int rank, yk_interval bytes) {
    const listing *to = data;
    add_piece(to->team, &to->team->sends, to->buffer, rank, bytes);
}

static void add_receive(void *data, int rank, yk_interval bytes) {
    const listing *to = data;
    add_piece(to->team, &to->team->receives, to->buffer, rank, bytes);
}

static int by_rank_then_place(const void *first, const void *second) {
    const yoke_piece *a = first;
    const yoke_piece *b = second;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->buffer != b->buffer)
        return a->buffer->spread->serial < b->buffer->spread->serial ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* The two ends find the same bytes, but in other pieces. This makes the pieces the same. */
static void tidy(yk_pieces *list) {
    size_t kept = 0;
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_rank_then_place);
    for (size_t i = 0; i < list->count; i++) {
        const yoke_piece piece = list->items[i];
        yoke_piece *last = kept ? &list->items[kept - 1] : NULL;
        if (last && last->rank == piece.rank && last->buffer == piece.buffer &&
            last->offset + last->size == piece.offset)
            last->size += piece.size;
        else
            list->items[kept++] = piece;
    }
    list->count = kept;
}

static yoke_status send_and_receive(yk_team *team) {
    YK_TRY(yk_team_must(team, yk_failure_raise(team->scheduler->broken)));
    if (!team->sends.count && !team->receives.count)
        return YOKE_SUCCESS;
    tidy(&team->sends);
    tidy(&team->receives);
    yk_team_call(team);
    const yoke_status status =
        team->transport.exchange(team->transport.data, team->digest, team->sends.items,
                                 team->sends.count, team->receives.items, team->receives.count);
    yk_team_return(team);
    return yk_team_must(team, status);
}

yoke_status yk_team_exchange(yk_team *team, yk_pattern *pattern, const yk_use *uses, size_t count) {
    team->sends.count = team->receives.count = 0;
    for (uint32_t slot = 0; slot < count; slot++)
        yk_spread_read(uses[slot].buffer->spread, pattern, slot, add_send, add_receive,
                       &(listing){team, uses[slot].buffer});
    for (uint32_t slot = 0; slot < count; slot++) {
        yk_spread_write(uses[slot].buffer->spread, pattern, slot);
        yk_buffer_note_change(uses[slot].buffer); /* So that no other queue repeats a launch. */
    }
    return send_and_receive(team);
}

typedef struct reading_pattern {
    yk_pattern pattern;
    const yk_access *access;
} reading_pattern;

static void evaluate_reading(const yk_pattern *pattern, int first, int end,
                             yk_touch_list *touches) {
    (void)first, (void)end;
    const yk_access *access = ((const reading_pattern *)pattern)->access;
    yk_touch_add(pattern->scheduler, touches,
                 (yk_touch){access->begin, access->end, .reads = true});
}

static yoke_status gather_by_messages(yk_team *team, const yk_access *accesses, size_t count) {
    team->sends.count = team->receives.count = 0;
    for (const yk_access *access = accesses; access < accesses + count; access++) {
        yk_pattern *pattern = NULL;
        if (!access->reads)
            continue;
        YK_TRY(yk_team_must(team, yk_pattern_create(team->scheduler, team->ranks,
                                                    sizeof(reading_pattern), &pattern)));
        pattern->evaluate = evaluate_reading;
        ((reading_pattern *)pattern)->access = access;
        yk_spread_read(access->buffer->spread, pattern, 0, add_send, add_receive,
                       &(listing){team, access->buffer});
        yk_pattern_release(pattern);
    }
    return send_and_receive(team);
}

/* The team's `receives` are the wanted pieces. */
static yoke_status gather_by_merging(yk_team *team) {
    YK_TRY(yk_team_must(team, yk_failure_raise(team->scheduler->broken)));
    tidy(&team->receives);
    for (size_t i = 0; i < team->receives.count; i++) {
        const yoke_piece *wanted = &team->receives.items[i];
        yk_intervals kept = {0};
        yk_spread_add_kept(wanted->buffer->spread, wanted->offset, wanted->offset + wanted->size,
                           &kept);
        YK_EACH_INSIDE (piece, &kept, 0, SIZE_MAX)
            add_piece(team, &team->sends, wanted->buffer, (int)i, piece);
        yk_intervals_clear(&kept);
    }
    yk_team_call(team);
    const yoke_status status =
        team->transport.merge(team->transport.data, team->receives.items, team->receives.count,
                              team->sends.items, team->sends.count);
    yk_team_return(team);
    return yk_team_must(team, status);
}

/* A few bytes, such as each rank's sum, take one collective and not a message to every rank. */
yoke_status yk_team_gather(yk_team *team, const yk_access *accesses, size_t count) {
    size_t size = 0;
    team->sends.count = team->receives.count = 0;
    for (const yk_access *access = accesses; access < accesses + count; access++) {
        if (!access->reads || team->ranks == 1)
            continue;
        YK_EACH_INSIDE (piece, &access->buffer->spread->scattered, access->begin, access->end) {
            add_piece(team, &team->receives, access->buffer, 0, piece);
            size += piece.end - piece.begin;
        }
    }
    if (size)
        YK_TRY(size <= team->transport.merge_size ? gather_by_merging(team)
                                                  : gather_by_messages(team, accesses, count));
    for (const yk_access *access = accesses; access < accesses + count; access++) {
        if (access->reads || access->writes)
            yk_spread_make_common(access->buffer->spread, access->begin, access->end);
    }
    return YOKE_SUCCESS;
}
