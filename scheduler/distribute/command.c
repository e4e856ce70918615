/* What becomes of each kind of command on a job's queue. */
#include "scheduler/distribute/distribute.h"
#include "scheduler/distribute/kinds.h"
#include "scheduler/distribute/messages.h"
#include "scheduler/route/hold.h"
#include "scheduler/route/recording.h"

/* What can refuse a command before it counts. */
static yoke_status admit(yk_team *team, const yk_operation *operation) {
    YK_TRY(yk_team_recall_failure(team));
    if (team->scheduler->blocking_holds)
        YK_TRY(yk_note_refusal(team->queue, yk_check_own_holds(operation)));
    for (uint32_t i = 0; i < operation->use_count; i++)
        YK_TRY(yk_note_refusal(team->queue, yk_team_adopt(team, operation->uses[i].buffer)));
    return YOKE_SUCCESS;
}

/* Whether it gives bytes of a buffer to the application. */
static bool returns_data(const yk_operation *operation) {
    if (operation->kind == YK_OPERATION_COPY)
        return operation->use_count && !yk_is_access(&operation->request.arguments[0]);
    return operation->use_count &&
           (operation->kind == YK_OPERATION_HOST_TASK || operation->kind == YK_OPERATION_HOLD);
}

/* Counts the command, and brings its bytes to every rank. */
static yoke_status gather_for(yk_team *team, const yk_operation *operation, bool compares) {
    yk_team_count_operation(team, operation);
    if (compares)
        YK_TRY(yk_team_compare(team));
    return yk_team_gather(team, operation->accesses, operation->access_count);
}

static yoke_status run_everywhere(yk_team *team, yk_operation *operation, yk_submission how,
                                  bool compares) {
    yk_compared_options compared = {0};
    YK_TRY(gather_for(team, operation, compares || returns_data(operation)));
    if (returns_data(operation)) {
        YK_TRY(yk_team_must(team, yk_team_await_comparison(team, how.options, &compared)));
        how.options = &compared.options;
    }
    const yoke_status status = yk_team_run(team, operation, how);
    free((void *)compared.events);
    return status;
}

static yoke_status run(yk_team *team, yk_operation *operation, const yk_submission *how,
                       bool compares) {
    if (operation->kind == YK_OPERATION_LAUNCH)
        return yk_divide_launch(team, operation, how);
    if ((operation->kind == YK_OPERATION_COPY || operation->kind == YK_OPERATION_FILL) &&
        yk_is_worth_dividing(operation))
        return yk_divide_copy(team, operation, how, compares);
    return run_everywhere(team, operation, *how, compares);
}

/* Whether a write's source is copied aside differs between ranks, so they agree in either case. */
yoke_status yk_distribute(yoke_queue *queue, yk_operation *operation, const yk_submission *how) {
    yk_team *team = queue->team;
    YK_TRY(yk_team_check(team));
    const bool agrees =
        how->blocking || (operation->kind == YK_OPERATION_COPY &&
                          operation->request.arguments[1].kind == YOKE_ARGUMENT_BYTES);
    const uint64_t commands = team->commands;
    yoke_status status = admit(team, operation);
    operation->waiting++; /* Its values must stay as they are while the lock is dropped. */
    if (!status)
        status = run(team, operation, how, agrees);
    operation->waiting--;
    if (!agrees || (status && team->commands == commands && !team->failure))
        return status;
    return yk_team_agree(team, status, returns_data(operation));
}

yoke_status yk_distribute_hold(yoke_queue *queue, yk_operation *operation, bool blocking,
                               const yoke_command_options *options, yoke_hold **hold) {
    yk_team *team = queue->team;
    yk_compared_options compared = {0};
    YK_TRY(yk_team_check(team));
    YK_TRY(admit(team, operation));
    yoke_status status = gather_for(team, operation, true);
    if (!status)
        status = yk_team_must(team, yk_team_await_comparison(team, options, &compared));
    if (!status)
        status = yk_hold_begin(queue, operation, blocking, &compared.options, hold);
    free((void *)compared.events);
    if (!blocking)
        return yk_team_must(team, status);
    status = yk_team_agree(team, status, true);
    if (status && *hold) {
        yk_hold_release(*hold);
        *hold = NULL;
    }
    return status;
}

/* The steps are planned one by one, since each may find its bytes elsewhere than last time. */
static yoke_status replay_steps(yoke_recording *recording, const yoke_command_options *given) {
    yk_team *team = recording->queue->team;
    YK_TRY(yk_team_check(team));
    yoke_command_options options = {.wait = given->wait, .wait_count = given->wait_count};
    for (size_t i = 0; i < recording->count; i++) {
        const yk_recorded *step = &recording->steps[i];
        options.priority = given->priority ? given->priority : step->priority;
        YK_TRY(yk_distribute(team->queue, step->operation, &(yk_submission){.options = &options}));
    }
    return recording->count ? YOKE_SUCCESS : yk_team_run_nothing(team, &options);
}

yoke_status yk_distribute_replay(yoke_recording *recording, const yoke_command_options *options) {
    yoke_queue *queue = recording->queue;
    if (queue->recording)
        return yk_recording_replay(recording, options);
    YK_TRY(yk_note_refusal(queue, yk_recording_validate(recording)));
    if (queue->team)
        return replay_steps(recording, options);
    for (size_t i = 0; i < recording->count; i++)
        YK_TRY(yk_within(yk_check_present(recording->steps[i].operation), "step %zu", i));
    return yk_recording_replay(recording, options);
}

void yk_distribute_resize(yoke_buffer *buffer, size_t size) {
    yk_spread *spread = buffer->spread;
    yk_spread_make_common(spread, size, SIZE_MAX);
    if (spread->tiling.period != (int64_t)buffer->size || size < (size_t)spread->tiling.end)
        spread->tiling = (yk_tiling){0};
    else
        spread->tiling.period = (int64_t)size;
}

static yoke_status bring_home(yk_team *team, const yoke_buffer *buffer) {
    const yk_access access = {buffer->root, buffer->origin, buffer->origin + buffer->size,
                              .reads = true};
    YK_TRY(yk_team_recall_failure(team));
    yk_team_count(team, "the release of a wrapped buffer", buffer->root->spread->serial);
    struct yoke_recording *recording = team->queue->recording;
    team->queue->recording = NULL;
    yoke_status status = yk_team_compare(team);
    if (!status)
        status = yk_team_gather(team, &access, 1);
    team->queue->recording = recording;
    return status;
}

static bool is_scattered(const yoke_buffer *buffer) {
    const yk_spread *spread = buffer->root->spread;
    return buffer->size && spread->ranks > 1 &&
           yk_intervals_meet(&spread->scattered, buffer->origin, buffer->origin + buffer->size);
}

static void report_at_close(yk_scheduler *scheduler, yoke_status status) {
    yk_failure *failure = status ? yk_failure_create(status) : NULL;
    yk_report_at_close(scheduler, failure);
    yk_failure_release(failure);
}

void yk_distribute_give_back(yoke_buffer *buffer) {
    yk_team *team = buffer->root->spread->team;
    if (!team || !is_scattered(buffer))
        return;
    yoke_status status = yk_team_check(team);
    if (!status)
        status = bring_home(team, buffer);
    report_at_close(buffer->scheduler, yk_within(status, "a wrapped buffer was not gathered"));
}

/* By their serials, which are in one order on all ranks. */
static yoke_buffer *first_wrapped(const yk_team *team) {
    yoke_buffer *first = NULL;
    yoke_buffer *buffer = NULL;
    LIST_FOREACH (buffer, &team->scheduler->buffers, link) {
        if (buffer->home && buffer->wrappers && buffer->spread && buffer->spread->team == team &&
            is_scattered(buffer) && (!first || buffer->spread->serial < first->spread->serial))
            first = buffer;
    }
    return first;
}

void yk_distribute_begin_leave(yoke_queue *queue) {
    yk_team *team = queue->team;
    if (team->leaving)
        return;
    team->thread = pthread_self();
    for (const yoke_buffer *buffer = NULL; !team->failure && (buffer = first_wrapped(team));)
        report_at_close(team->scheduler, bring_home(team, buffer));
    yk_team_count(team, "the end of the queue", 0);
    yk_team_compare(team);
    team->leaving = true;
}
