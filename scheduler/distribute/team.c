#include "scheduler/distribute/team.h"

static void forget_spread(yoke_buffer *buffer) {
    yk_spread *spread = buffer->spread;
    buffer->spread = NULL;
    yk_spread_destroy(spread);
}

void yk_spreads_forget(yk_scheduler *scheduler) {
    yoke_buffer *buffer = NULL;
    LIST_FOREACH (buffer, &scheduler->buffers, link) {
        if (buffer->spread)
            forget_spread(buffer);
    }
}

yoke_status yk_team_join(yoke_queue *queue, const yoke_transport *transport) {
    if (queue->team || queue->positions || queue->recording)
        return yoke_fail(YOKE_ERROR_STATE, "only a new queue can join a job");
    if (queue->foreign)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a job's queue cannot be on a native stream");
    yk_team *team = calloc(1, sizeof *team);
    if (!team)
        return yk_out_of_memory();
    team->queue = queue;
    team->scheduler = queue->list.scheduler;
    team->transport = *transport;
    team->rank = transport->rank;
    team->ranks = transport->rank_count;
    team->thread = pthread_self();
    team->scheduler->forget_spread = forget_spread;
    queue->team = team;
    queue->list.among_ranks = true;
    queue->handles++;
    return YOKE_SUCCESS;
}

void yk_team_leave(yk_team *team) {
    yoke_buffer *buffer = NULL;
    LIST_FOREACH (buffer, &team->scheduler->buffers, link) {
        if (buffer->spread && buffer->spread->team == team)
            buffer->spread->team = NULL;
    }
    for (size_t i = 0; i < YK_KEPT_PATTERNS; i++)
        yk_pattern_release(team->patterns[i]);
    if (team->last_comparison && !team->told_of_end)
        yk_report_at_close(team->scheduler, team->last_comparison->failure);
    if (team->open_wait && !team->open_wait_reported)
        yk_report_at_close(team->scheduler, team->open_wait->failure);
    if (team->last_comparison)
        yk_command_release(team->last_comparison);
    if (team->open_wait)
        yk_command_release(team->open_wait);
    yk_failure_release(team->refusal);
    yk_failure_release(team->failure);
    free(team->sends.items);
    free(team->receives.items);
    *team = (yk_team){team->queue,          team->scheduler,        .rank = team->rank,
                      .ranks = team->ranks, .thread = team->thread, .leaving = true};
    yk_queue_drop_handle(team->queue);
}

yoke_status yk_team_check(const yk_team *team) {
    if (!pthread_equal(team->thread, pthread_self()))
        return yoke_fail(YOKE_ERROR_STATE, "a job's queue belongs to the thread that created it");
    return team->leaving ? yoke_fail(YOKE_ERROR_STATE, "the queue's job has ended") : YOKE_SUCCESS;
}

yoke_status yk_team_adopt(yk_team *team, yoke_buffer *buffer) {
    yk_spread *spread = buffer->spread;
    if (spread && spread->members != team->transport.members) {
        if (!yk_intervals_empty(&spread->scattered))
            return yoke_fail(YOKE_ERROR_STATE, "a buffer is spread over the ranks of another job");
        forget_spread(buffer);
    }
    if (!buffer->spread) {
        spread = buffer->spread = calloc(1, sizeof *spread);
        if (!spread)
            return yk_out_of_memory();
        spread->scheduler = team->scheduler;
        spread->rank = team->rank;
        spread->ranks = team->ranks;
        spread->members = team->transport.members;
        spread->serial = team->digest + ++team->serials;
    }
    buffer->spread->team = team;
    return YOKE_SUCCESS;
}
