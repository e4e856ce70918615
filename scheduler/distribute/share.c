/* A rank's own share of a buffer. */
#include "scheduler/distribute/agreement.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/distribute/listed.h"
#include "scheduler/distribute/messages.h"
#include "scheduler/operation/validate.h"

#include <inttypes.h>

static int by_place(const void *first, const void *second) {
    const yk_listed *a = first;
    const yk_listed *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return a->rank - b->rank;
}

static yoke_status check_apart(yk_listed *pieces, size_t count) {
    qsort(pieces, count, sizeof *pieces, by_place);
    for (size_t i = 1; i < count; i++) {
        if (pieces[i].begin < pieces[i - 1].end)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "ranks %d and %d both write byte %zu",
                             pieces[i - 1].rank, pieces[i].rank, pieces[i].begin);
    }
    return YOKE_SUCCESS;
}

/* Takes `pieces`, which has room for every rank's. */
static yoke_status list_shares(yk_team *team, const uint64_t own[2], uint64_t *all,
                               yk_listed *pieces, bool writes, yk_pattern **pattern) {
    yk_team_call(team);
    yoke_status status = team->transport.list(team->transport.data, own, all);
    yk_team_return(team);
    status = yk_team_must(team, status);
    size_t count = 0;
    for (size_t rank = 0; !status && rank < (size_t)team->ranks; rank++) {
        if (all[2 * rank] < all[2 * rank + 1])
            pieces[count++] = (yk_listed){all[2 * rank], all[2 * rank + 1], (int)rank};
    }
    if (!status && writes)
        status = check_apart(pieces, count);
    if (status) {
        free(pieces);
        return status;
    }
    return yk_team_must(
        team, yk_pattern_from_list(team->scheduler, team->ranks, pieces, count, writes, pattern));
}

static yoke_status validate(yk_team *team, yoke_buffer *buffer, size_t offset, const void *memory,
                            size_t size, bool writes, yk_operation **copy) {
    YK_TRY(yk_team_recall_failure(team));
    if (!buffer)
        return yk_null_argument("buffer");
    if (!memory && size)
        return yk_null_argument(writes ? "source" : "destination");
    yoke_argument ends[2];
    ends[writes] = yoke_pointer(memory);
    ends[!writes] =
        yoke_part(writes ? yoke_overwrites(buffer) : yoke_reads(buffer), offset, YOKE_WHOLE);
    const yk_request request = {ends, 2, team->queue->list.workers, .kind = YK_OPERATION_COPY,
                                .region = {.extent = {size, 1, 1}}};
    YK_TRY(yk_validate(&team->queue->list, &request, copy));
    YK_TRY(yk_team_adopt(team, buffer->root));
    return yk_check_own_holds(*copy);
}

/* A rank's bytes are its own affair, so the ranks agree on a refusal, and the job goes on. */
yoke_status yk_distribute_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                const void *memory, size_t size, bool writes) {
    yk_team *team = queue->team;
    YK_TRY(yk_team_check(team));
    yk_operation *copy = NULL;
    yk_pattern *pattern = NULL;
    uint64_t *all = calloc((size_t)team->ranks, 2 * sizeof *all);
    yk_listed *pieces = calloc((size_t)team->ranks, sizeof *pieces);
    yoke_status status = all && pieces ? validate(team, buffer, offset, memory, size, writes, &copy)
                                       : yk_out_of_memory();
    const bool known = buffer && buffer->scheduler == team->scheduler &&
                       (buffer->root->spread || !yk_team_adopt(team, buffer->root));
    yk_team_count(team, writes ? "yoke_write_share" : "yoke_read_share",
                  known ? buffer->root->spread->serial + buffer->root->size : 0);
    yk_team_compare(team);
    status = yk_team_agree(team, status, false);
    if (status || !known || !all || !pieces) {
        free(pieces);
    } else {
        const size_t begin = buffer->origin + offset;
        status =
            list_shares(team, (uint64_t[]){begin, begin + size}, all, pieces, writes, &pattern);
    }
    if (pattern) {
        status = yk_team_exchange(team, pattern, &(yk_use){.buffer = buffer->root}, 1);
        if (!status && size)
            status = yk_team_run(team, copy,
                                 (yk_submission){&(yoke_command_options){0}, .blocking = true});
        status = yk_team_agree(team, status, !writes);
    }
    yk_pattern_release(pattern);
    if (copy)
        yk_operation_release(copy);
    free(all);
    return status;
}

yoke_status yk_distribute_kept(yoke_queue *queue, yoke_buffer *buffer, size_t from,
                               yk_interval *run) {
    const yk_team *team = queue->team;
    /* To adopt the buffer would be a command of this rank alone. */
    yk_spread unused = {team->scheduler, team->rank, team->ranks,
                        .members = team->transport.members};
    yk_spread *spread = buffer->root->spread;
    if (!spread || yk_intervals_empty(&spread->scattered))
        spread = &unused;
    if (spread->members != team->transport.members)
        return yoke_fail(YOKE_ERROR_STATE, "the buffer is spread over the ranks of another job");
    yk_intervals kept = {0};
    yk_interval piece = {0, buffer->origin + from};
    yk_spread_add_kept(spread, buffer->origin, buffer->origin + buffer->size, &kept);
    if (yk_next_piece(&kept, true, SIZE_MAX, &piece))
        *run = (yk_interval){piece.begin - buffer->origin, piece.end - buffer->origin};
    yk_intervals_clear(&kept);
    return yk_failure_raise(team->scheduler->broken);
}

static void note_missing(void *data, int rank, yk_interval bytes) {
    *(yk_listed *)data = (yk_listed){bytes.begin, bytes.end, rank};
}

yoke_status yk_check_present(const yk_operation *operation) {
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        yk_spread *spread = access->buffer->spread;
        if (!spread || spread->ranks == 1 ||
            !yk_intervals_meet(&spread->scattered, access->begin, access->end))
            continue;
        if (access->writes)
            return yoke_fail(YOKE_ERROR_STATE,
                             "%s: it writes bytes that are spread over a job's ranks; submit it to "
                             "the job's queue, or use yoke_write_share",
                             operation->name);
        yk_listed missing = {0};
        yk_spread_find_missing(spread, access->begin, access->end, note_missing, &missing);
        if (missing.end)
            return yoke_fail(YOKE_ERROR_STATE,
                             "%s: bytes %zu to %zu of a buffer are on rank %d; submit it to the "
                             "job's queue, or use yoke_read_share",
                             operation->name, missing.begin, missing.end, missing.rank);
    }
    return YOKE_SUCCESS;
}
