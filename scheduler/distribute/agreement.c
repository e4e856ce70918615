#include "scheduler/distribute/agreement.h"

#include "scheduler/distribute/distribute.h"
#include "scheduler/execute/progress.h"
#include "scheduler/execute/wait.h"
#include "scheduler/operation/validate.h"
#include "scheduler/route/user_event.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void yk_team_count(yk_team *team, const char *name, uint64_t detail) {
    const size_t length = strnlen(name, sizeof team->last_name - 1);
    memcpy(team->last_name, name, length);
    team->last_name[length] = '\0';
    team->digest = XXH3_64bits_withSeed(name, strlen(name), team->digest + detail);
    team->commands++;
}

/* The bytes of a struct are left out, since its padding may differ between ranks. So are addresses,
 * and whether a write's source has been copied aside. */
static uint64_t add_argument(uint64_t hash, const yk_operation *operation,
                             const yoke_argument *argument) {
    if (yk_is_access(argument)) {
        const yoke_buffer *buffer = argument->value.buffer;
        const uint64_t words[] = {buffer->root->spread->serial,
                                  buffer->root->size,
                                  buffer->origin,
                                  argument->kind,
                                  argument->offset,
                                  argument->size,
                                  argument->stride,
                                  argument->halo};
        return XXH3_64bits_withSeed(words, sizeof words, hash);
    }
    if (argument->kind == YOKE_ARGUMENT_SCALAR)
        return XXH3_64bits_withSeed(&argument->value, argument->size, hash);
    if (argument->kind == YOKE_ARGUMENT_BYTES && operation->kind == YK_OPERATION_FILL)
        return XXH3_64bits_withSeed(argument->value.address, argument->size, hash);
    return hash;
}

void yk_team_count_operation(yk_team *team, const yk_operation *operation) {
    const yk_request *request = &operation->request;
    uint64_t hash = request->flags & YOKE_COMMAND_WHOLE;
    if (operation->kind == YK_OPERATION_LAUNCH) {
        hash =
            XXH3_64bits_withSeed(operation->launch.global, sizeof operation->launch.global, hash);
        hash =
            XXH3_64bits_withSeed(operation->launch.offset, sizeof operation->launch.offset, hash);
        hash = XXH3_64bits_withSeed(operation->group, sizeof operation->group, hash);
    } else if (operation->kind == YK_OPERATION_COPY) {
        hash = XXH3_64bits_withSeed(&request->region, sizeof request->region, hash);
    }
    for (size_t i = 0; operation->kind != YK_OPERATION_EMPTY && i < request->count; i++)
        hash = add_argument(hash, operation, &request->arguments[i]);
    /* The accesses are in the order in which this rank made the buffers, so they are summed. */
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        const uint64_t words[] = {access->buffer->spread->serial, access->begin, access->end,
                                  2U * access->reads + access->writes};
        hash += XXH3_64bits(words, sizeof words);
    }
    yk_team_count(team, operation->name, hash);
}

/* A user event for the transport, and a reference to its command. */
static yoke_status make_done(const yk_team *team, yoke_event **event, yk_command **command) {
    YK_TRY(yk_user_event_create(team->scheduler, event));
    *command = &(*event)->node->command;
    (*command)->references++;
    return YOKE_SUCCESS;
}

static void describe(const yk_team *team, char *note, size_t size) {
    if (team->failure)
        snprintf(note, size, "%s", yk_failure_message(team->failure));
    else
        snprintf(note, size, "has made %" PRIu64 " calls, ending with %s%s%s", team->commands,
                 team->last_name, team->refusal ? ", apart from one that was refused: " : "",
                 team->refusal ? yk_failure_message(team->refusal) : "");
}

static yoke_status start_comparison(yk_team *team) {
    char note[512];
    yoke_event *done = NULL;
    yk_command *command = NULL;
    YK_TRY(make_done(team, &done, &command));
    if (team->last_comparison)
        yk_command_release(team->last_comparison);
    team->last_comparison = command;
    describe(team, note, sizeof note);
    yk_failure_release(team->refusal);
    team->refusal = NULL;
    yk_team_call(team);
    team->transport.compare(team->transport.data, team->digest, team->failure != NULL, note, done);
    yk_team_return(team);
    return YOKE_SUCCESS;
}

yoke_status yk_team_recall_failure(yk_team *team) {
    team->told_of_end |= team->failure != NULL;
    return yk_failure_raise(team->failure);
}

yoke_status yk_team_must(yk_team *team, yoke_status status) {
    if (status && !team->failure) {
        team->failure = yk_failure_create(status);
        start_comparison(team); /* Without the memory for it, the next one tells the others. */
    }
    return status ? yk_team_recall_failure(team) : YOKE_SUCCESS;
}

yoke_status yk_team_compare(yk_team *team) {
    return yk_team_must(team, start_comparison(team));
}

/* For a command that has finished. That the job has ended is the more telling failure. */
static yoke_status outcome_of(yk_team *team, const yk_command *command) {
    YK_TRY(yk_team_recall_failure(team));
    team->told_of_end |= team->last_comparison->failure != NULL;
    return yk_failure_raise(command->failure);
}

/* Takes the outcome, and gives a reference. */
static yoke_status start_agreement(yk_team *team, yoke_event *outcome, yk_command **agreement) {
    yoke_event *done = NULL;
    const yoke_status status = make_done(team, &done, agreement);
    if (status) {
        if (outcome->node)
            outcome->node->event = NULL;
        yk_event_destroy(outcome);
        yk_team_must(team, status);
        return status;
    }
    yk_team_call(team);
    team->transport.agree(team->transport.data, outcome, done);
    yk_team_return(team);
    return YOKE_SUCCESS;
}

static bool is_idle(const void *queue) {
    return TAILQ_EMPTY(&((const yoke_queue *)queue)->nodes);
}

yoke_status yk_team_agree(yk_team *team, yoke_status status, bool reports) {
    yk_failure *own = status ? yk_failure_create(status) : NULL;
    if (reports) {
        yk_wait_while_sure(team->scheduler, is_idle, team->queue);
        const yoke_status earlier = yk_queue_report(team->queue);
        if (earlier) {
            yk_failure_release(own);
            own = yk_failure_create(earlier);
        }
    }
    yoke_event *outcome = NULL;
    yk_command *agreement = NULL;
    status = yk_team_must(team, yk_event_create(team->scheduler, &outcome));
    if (status) {
        yk_failure_release(own);
        return status;
    }
    outcome->failure = own;
    YK_TRY(start_agreement(team, outcome, &agreement));
    yk_wait_for_command(agreement);
    status = outcome_of(team, agreement);
    yk_command_release(agreement);
    return status;
}

/* A handle that only a submission's options may have. */
static yoke_event event_of(yk_command *command) {
    return (yoke_event){command->scheduler, command->stage == YK_DONE ? NULL : yk_node_of(command),
                        .failure = command->failure};
}

yoke_status yk_team_await_comparison(const yk_team *team, const yoke_command_options *given,
                                     yk_compared_options *made) {
    *made = (yk_compared_options){*given, calloc(given->wait_count + 1, sizeof(yoke_event *)),
                                  event_of(team->last_comparison)};
    if (!made->events)
        return yk_out_of_memory();
    for (size_t i = 0; i < given->wait_count; i++)
        made->events[i] = given->wait[i];
    made->events[made->options.wait_count++] = &made->comparison;
    made->options.wait = made->events;
    return YOKE_SUCCESS;
}

yoke_status yk_team_run(yk_team *team, yk_operation *operation, yk_submission how) {
    yk_node *node = NULL;
    how.node = how.blocking ? &node : NULL;
    YK_TRY(yk_team_must(team, yk_submit(team->queue, operation, &how)));
    if (!node)
        return YOKE_SUCCESS;
    yk_wait_for_command(&node->command);
    const yoke_status status = yk_failure_raise(node->command.failure);
    yk_command_release(&node->command);
    return status;
}

yoke_status yk_team_run_nothing(yk_team *team, const yoke_command_options *options) {
    yk_operation *nothing = NULL;
    if (!options->event && !options->wait_count)
        return YOKE_SUCCESS;
    YK_TRY(yk_team_must(team, yk_validate(&team->queue->list,
                                          &(yk_request){.kind = YK_OPERATION_EMPTY}, &nothing)));
    const yoke_status status = yk_team_run(team, nothing, (yk_submission){.options = options});
    yk_operation_release(nothing);
    return status;
}

/* Makes the queue wait for a comparison or an agreement, whose failure becomes the queue's. */
static yoke_status follow(yk_team *team, yk_command *vote) {
    yoke_event event = event_of(vote);
    yoke_event *const events[] = {&event};
    return yk_team_run_nothing(team, &(yoke_command_options){.wait = events, .wait_count = 1});
}

static void close_open_wait(yk_team *team) {
    if (!team->open_wait)
        return;
    if (!team->open_wait_reported)
        follow(team, team->open_wait);
    yk_command_release(team->open_wait);
    team->open_wait = NULL;
}

static yoke_status open_wait(yk_team *team) {
    yoke_event *mark = NULL;
    close_open_wait(team);
    yk_team_count(team, "a wait", 0);
    YK_TRY(yk_team_compare(team));
    YK_TRY(yk_team_must(team, yk_submit_mark(team->queue, &mark)));
    team->open_wait_commands = team->commands;
    team->open_wait_reported = false;
    return start_agreement(team, mark, &team->open_wait);
}

static bool is_done(const void *command) {
    return ((const yk_command *)command)->stage == YK_DONE;
}

/* Ranks may run out of time, and so call again, a different number of times. So all waits up to the
 * next command, or the first without a limit, are one wait to the other ranks. */
yoke_status yk_distribute_wait(yoke_queue *queue, double timeout_seconds) {
    yk_team *team = queue->team;
    YK_TRY(yk_team_check(team));
    if (!team->open_wait || team->open_wait_commands != team->commands)
        YK_TRY(open_wait(team));
    YK_TRY(yk_wait(team->scheduler, is_done, team->open_wait, timeout_seconds));
    yk_queue_report(queue); /* The agreement speaks for those failures. */
    const yoke_status status = team->open_wait_reported && !team->last_comparison->failure
                                   ? YOKE_SUCCESS
                                   : outcome_of(team, team->open_wait);
    team->open_wait_reported = true;
    if (timeout_seconds < 0)
        close_open_wait(team);
    return status;
}

yoke_status yk_distribute_mark(yoke_queue *queue) {
    yk_team *team = queue->team;
    YK_TRY(yk_team_check(team));
    yk_team_count(team, "a mark", 0);
    YK_TRY(yk_team_compare(team));
    return follow(team, team->last_comparison);
}
