#include "scheduler/command/graph.h"

#include "core/base/array.h"
#include "scheduler/command/arguments.h"
#include "scheduler/command/launch.h"
#include "scheduler/command/progress.h"
#include "scheduler/memory/residency.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SHORTEST_RUN = 3,
    /* A graph cannot time its launches, so replays go step by step while the tuner learns. */
    MOST_TUNING_REPLAYS = 48
};

/* A run's launches as they stood at one time. Replays in flight share it, so the steps can change.
 */
typedef struct plan {
    size_t references;
    uint64_t serial, layout;
    size_t count;
    yk_command **launches; /* Built and never submitted. */
    yk_access *accesses;   /* All of theirs, with equal ones merged. */
    size_t access_count, access_capacity;
    struct yk_allocation **allocations;
    size_t allocation_count, allocation_capacity;
    uint64_t items;
    bool ordered;
} plan;

struct yk_run {
    yk_chore chore;
    size_t references; /* The recording's, and one for each replay in flight. */
    yoke_recording *recording;
    yk_worker *worker;
    size_t first, count;
    plan *plan;
    uint64_t serial; /* Rises with each change of a step, and each new plan. */
    unsigned replays;
    uint64_t measured_before; /* The scheduler's count at the last replay. */
    bool tuned;

    /* The lane's issuer alone uses the rest. */
    yk_graph *graph;
    bool graph_refused;
    uint64_t loaded;   /* A hash of the plan and the memory that the graph was last given. */
    uint64_t hashes[]; /* Of each launch as the graph has it. */
};

typedef struct replay_state {
    yk_run *run;
    plan *plan;
} replay_state;

static void release_plan(plan *released) {
    if (!released || --released->references)
        return;
    for (size_t i = 0; i < released->count; i++) {
        if (released->launches[i])
            yk_command_discard(released->launches[i]);
    }
    free(released->launches);
    free(released->accesses);
    free(released->allocations);
    free(released);
}

static void destroy_run(yk_chore *chore) {
    yk_run *run = (yk_run *)chore;
    const yk_worker *worker = run->worker;
    if (run->graph) {
        yk_unlock(worker->scheduler);
        worker->backend->graph_destroy(run->graph);
        yk_lock(worker->scheduler);
    }
    release_plan(run->plan);
    free(run);
}

void yk_run_release(yk_run *run) {
    if (--run->references == 0)
        yk_chore_add(run->worker->scheduler, &run->chore);
}

/* The device that the step is sure to run on, if it is a launch and that device has graphs. */
static yk_worker *graph_worker(const yoke_recording *recording, size_t index) {
    const yk_recorded *recorded = &recording->steps[index];
    yk_worker *worker = recording->queue->worker_count == 1 ? recording->queue->order[0] : NULL;
    if (recorded->options.device)
        worker = recorded->options.device->worker;
    const bool plain = !(recorded->options.flags & YOKE_COMMAND_UNORDERED);
    return recorded->step.kernel && plain && worker && worker->backend->graph_create ? worker
                                                                                     : NULL;
}

void yk_runs_find(yoke_recording *recording) {
    const yk_scheduler *scheduler = recording->scheduler;
    if (scheduler->trace || yk_has_flag(scheduler, YOKE_RUNTIME_CHECK) ||
        recording->queue->foreign_lane)
        return;
    for (size_t first = 0, count = 0; first < recording->count; first += count) {
        yk_worker *worker = graph_worker(recording, first);
        for (count = 1; first + count < recording->count; count++) {
            if (graph_worker(recording, first + count) != worker)
                break;
        }
        yk_run *run = worker && count >= SHORTEST_RUN
                          ? calloc(1, sizeof *run + count * sizeof *run->hashes)
                          : NULL;
        if (!run)
            continue;
        run->chore.run = destroy_run;
        run->references = 1;
        run->recording = recording;
        run->worker = worker;
        run->first = first;
        run->count = count;
        recording->steps[first].run = run;
    }
}

void yk_runs_touch(yoke_recording *recording, size_t step) {
    size_t first = step;
    while (first > 0 && !recording->steps[first].run)
        first--;
    yk_run *run = recording->steps[first].run;
    if (run && step < first + run->count)
        run->serial++;
}

/* Bytes that the run writes before it reads them need not arrive. */
static yoke_status merge_access(plan *into, const yk_access *access) {
    for (size_t i = into->access_count; i-- > 0;) {
        yk_access *known = &into->accesses[i];
        if (known->buffer == access->buffer && known->begin == access->begin &&
            known->end == access->end) {
            known->reads |= access->reads && !known->writes;
            known->writes |= access->writes;
            return YOKE_SUCCESS;
        }
    }
    YK_TRY(YK_RESERVE(into->accesses, into->access_capacity, into->access_count + 1));
    into->accesses[into->access_count++] = *access;
    return YOKE_SUCCESS;
}

static yoke_status merge_launch(plan *into, const yk_command *launch) {
    /* Within one launch the order of the arguments means nothing: its reads come first. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < launch->access_count; i++) {
            if (launch->accesses[i].reads == (pass == 0))
                YK_TRY(merge_access(into, &launch->accesses[i]));
        }
    }
    YK_TRY(YK_RESERVE(into->allocations, into->allocation_capacity,
                      into->allocation_count + launch->allocation_count));
    for (uint32_t i = 0; i < launch->allocation_count; i++)
        into->allocations[into->allocation_count++] = launch->allocations[i];
    const size_t *count = ((const yk_launch_state *)launch->state)->launch.count;
    into->items += count[0] * count[1] * count[2];
    into->ordered |= launch->ordered;
    return YOKE_SUCCESS;
}

/* The steps have passed their checks, so the kernels are built. */
static yoke_status make_plan(yk_run *run) {
    plan *made = calloc(1, sizeof *made);
    yk_command **launches = calloc(run->count, sizeof(yk_command *));
    if (!made || !launches) {
        free(made);
        free(launches);
        return yk_out_of_memory();
    }
    *made =
        (plan){1, ++run->serial, run->worker->scheduler->layout, run->count, .launches = launches};
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < run->count && !status; i++) {
        const yk_recorded *recorded = &run->recording->steps[run->first + i];
        status = yk_launch_kind.build(run->recording->queue, &recorded->step, run->worker->bit,
                                      &recorded->options, &launches[i]);
        if (!status && launches[i]->type != &yk_launch_type)
            status = YOKE_ERROR_UNSUPPORTED; /* A graph has no empty launch. */
        if (!status) {
            yk_launch_choose_group(launches[i]->state, run->worker, true);
            status = merge_launch(made, launches[i]);
        }
    }
    release_plan(status ? made : run->plan);
    if (!status)
        run->plan = made;
    return status;
}

/* Each value holds the memory of the access with the same number. */
static yoke_status bind(yk_command *command) {
    yk_arguments_bind(command);
    command->lane = yk_compute_lane(command);
    return YOKE_SUCCESS;
}

static uint64_t hash_memory(const yk_memory *memory, uint64_t seed) {
    const uintptr_t words[] = {(uintptr_t)memory->handle, (uintptr_t)memory->address,
                               memory->offset};
    return XXH3_64bits_withSeed(words, sizeof words, seed);
}

/* Gives the launch the memory of this replay, and returns a hash of all that the driver sees. */
static uint64_t load_launch(const yk_command *replay, yk_command *launch) {
    for (uint32_t i = 0; i < launch->access_count; i++) {
        uint32_t merged = 0;
        while (replay->accesses[merged].buffer != launch->accesses[i].buffer)
            merged++;
        launch->values[launch->accesses[i].value] = replay->values[merged];
    }
    const yk_launch *stated = &((yk_launch_state *)launch->state)->launch;
    uint64_t hash = XXH3_64bits_withSeed(stated->count, sizeof stated->count, stated->dimensions);
    hash = XXH3_64bits_withSeed(stated->first, sizeof stated->first, hash);
    hash = XXH3_64bits_withSeed(stated->group, sizeof stated->group, hash);
    for (uint32_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        hash = value->kind == YK_VALUE_BYTES ? XXH3_64bits_withSeed(value->bytes, value->size, hash)
                                             : hash_memory(&value->memory, hash + value->size);
    }
    return hash;
}

static const yk_launch *launch_at(const plan *launched, size_t index) {
    return &((const yk_launch_state *)launched->launches[index]->state)->launch;
}

static yoke_status create_graph(yk_run *run, const plan *launched) {
    yk_graph_node *launches = malloc(run->count * (sizeof *launches + sizeof(uint32_t)));
    if (!launches)
        return yk_out_of_memory();
    uint32_t *previous = (uint32_t *)(launches + run->count);
    for (uint32_t i = 0; i < run->count; i++) {
        previous[i] = i - 1;
        launches[i] = (yk_graph_node){
            .launch = *launch_at(launched, i), .after = &previous[i], .after_count = i > 0};
    }
    yk_graph *graph = NULL;
    const yoke_status status =
        run->worker->backend->graph_create(run->worker->context, launches, run->count, &graph);
    run->graph = status ? NULL : graph;
    free(launches);
    return status;
}

static yoke_status load_graph(yk_run *run, const yk_command *replay, const plan *launched) {
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < run->count; i++) {
        const uint64_t hash = load_launch(replay, launched->launches[i]);
        if (run->graph && !run->graph_refused && !status && hash != run->hashes[i])
            status = run->worker->backend->graph_update
                         ? run->worker->backend->graph_update(run->graph, i, launch_at(launched, i))
                         : YOKE_ERROR_UNSUPPORTED;
        run->hashes[i] = hash;
    }
    if (!run->graph && !run->graph_refused)
        status = create_graph(run, launched);
    run->graph_refused |= status != YOKE_SUCCESS;
    return status == YOKE_ERROR_DEVICE_LOST ? status : YOKE_SUCCESS;
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    const replay_state *state = command->state;
    yk_run *run = state->run;
    uint64_t wanted = state->plan->serial;
    for (uint32_t i = 0; i < command->value_count; i++)
        wanted = hash_memory(&command->values[i].memory, wanted);
    if (wanted != run->loaded)
        YK_TRY(load_graph(run, command, state->plan));
    run->loaded = wanted;
    command->reason = run->graph_refused ? NULL : "a graph";
    if (!run->graph_refused)
        return run->worker->backend->graph_launch(stream, run->graph);
    for (size_t i = 0; i < run->count; i++)
        YK_TRY(run->worker->backend->launch(stream, launch_at(state->plan, i)));
    return YOKE_SUCCESS;
}

static void end(yk_command *command) {
    const replay_state *state = command->state;
    if (command->lane && !command->failure) {
        uint64_t *counters = command->worker->counters;
        counters[YOKE_COUNTER_GRAPH_LAUNCHES] += command->reason != NULL;
        counters[YOKE_COUNTER_LAUNCHES] += state->plan->count;
        counters[YOKE_COUNTER_ITEMS] += state->plan->items;
    }
    release_plan(state->plan);
    yk_run_release(state->run);
}

static const yk_command_type replay_type = {
    .name = "replay", .bind = bind, .issue = issue, .end = end};

/* Tuning is over once a whole replay asked for no measurement and none is outstanding. */
static bool is_tuned(yk_run *run) {
    const yk_scheduler *scheduler = run->worker->scheduler;
    run->tuned |=
        run->replays >= MOST_TUNING_REPLAYS ||
        (run->replays && !scheduler->measuring && scheduler->measured == run->measured_before);
    run->replays += !run->tuned;
    run->measured_before = scheduler->measured;
    return run->tuned;
}

/* Step by step, a run can evict between launches, and poison reaches only what depends on it. */
static bool can_run_as_one(const yk_command *command, const yk_worker *worker) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        if (command->accesses[i].buffer->poison.count)
            return false;
    }
    return !yk_check_fit(command, worker->space);
}

static yoke_status submit(yk_run *run, const yoke_command_options *options, size_t *submitted) {
    yoke_queue *queue = run->recording->queue;
    if (queue->recording || !is_tuned(run))
        return YOKE_SUCCESS;
    const bool stale = !run->plan || run->plan->serial != run->serial ||
                       run->plan->layout != queue->scheduler->layout;
    if (stale && make_plan(run))
        return YOKE_SUCCESS;
    plan *launched = run->plan;
    const yk_room room = {sizeof(replay_state), launched->access_count, launched->access_count,
                          launched->allocation_count, 0};
    yk_command *command = NULL;
    YK_TRY(yk_submit_create(queue, options, &replay_type, room, &command));
    *(replay_state *)command->state = (replay_state){run, launched};
    run->references++;
    launched->references++;
    command->ordered = launched->ordered;
    command->timed = command->asked_time = false;
    for (uint32_t i = 0; i < launched->access_count; i++) {
        command->accesses[command->access_count++] = launched->accesses[i];
        command->accesses[i].value = i;
        command->values[command->value_count++] = (yk_value){.kind = YK_VALUE_MEMORY};
    }
    for (size_t i = 0; i < launched->allocation_count; i++)
        command->allocations[command->allocation_count++] = launched->allocations[i];
    if (!can_run_as_one(command, run->worker)) {
        yk_command_discard(command);
        return YOKE_SUCCESS;
    }
    *submitted = run->count;
    return yk_submit(command, options);
}

yoke_status yk_run_submit(yk_run *run, const yoke_command_options *options, size_t *submitted) {
    yoke_command_options pinned = *options;
    pinned.device = run->worker->device;
    YK_TRY(yk_submit_enter(run->recording->queue));
    const yoke_status status = submit(run, &pinned, submitted);
    yk_leave(run->worker->scheduler);
    return status;
}
