#include "scheduler/graph/dag.h"

#include "core/base/array.h"
#include "scheduler/operation/validate.h"

yoke_status yk_dag_add(yk_dag *graph, const yk_step *step) {
    YK_TRY(YK_RESERVE(graph->steps, graph->capacity, graph->count + 1));
    yk_step *added = &graph->steps[graph->count++];
    *added = *step;
    added->after = NULL;
    added->after_count = 0;
    yk_operation_retain(step->operation);
    return YOKE_SUCCESS;
}

yoke_status yk_dag_add_request(yk_dag *graph, const yk_worker_list *list,
                               const yk_request *request) {
    yk_step step = {0};
    YK_TRY(yk_validate(list, request, &step.operation));
    const yoke_status status = yk_dag_add(graph, &step);
    yk_operation_release(step.operation);
    return status;
}

void yk_dag_clear(yk_dag *graph) {
    for (size_t i = 0; i < graph->count; i++)
        yk_operation_release(graph->steps[i].operation);
    free(graph->steps);
    free(graph->edges);
    *graph = (yk_dag){0};
}

/* Steps that one is known to follow, directly or not. */
typedef struct ancestry {
    size_t first;    /* All before this one. */
    uint64_t recent; /* Bit i is the step i + 1 before it. */
} ancestry;

/* The state of linking. The maps are those that order commands, so each step has a label in the
 * shape of a command that never finishes. */
typedef struct linker {
    yk_command *labels;
    ancestry *ancestries;
    yk_usage *maps; /* One for each buffer, by its `number`. */
    size_t map_count, map_capacity;
    yk_hazards hazards;
    size_t edge_count, edge_capacity;
    yk_usage addresses; /* The queue's order, as a map of the memory behind pointers. */
} linker;

/* The step that is being linked follows the members, so it can stand for them itself. */
static yk_ref stand_in(yk_hazards *hazards, yk_refs *members, yk_need need) {
    (void)need;
    for (size_t i = 0; i < members->count; i++)
        yk_hazards_add(hazards, members->items[i], YK_NEED_ORDER);
    return yk_ref_to(hazards->command);
}

static yoke_status find_map(linker *state, yoke_buffer *buffer, uint64_t numbering,
                            yk_usage **map) {
    if (buffer->numbering != numbering) {
        YK_TRY(YK_RESERVE(state->maps, state->map_capacity, state->map_count + 1));
        buffer->numbering = numbering;
        buffer->number = state->map_count;
        state->maps[state->map_count++] = (yk_usage){0};
    }
    *map = &state->maps[buffer->number];
    return YOKE_SUCCESS;
}

/* The facts, if they tell of all that the operation does to memory which is no buffer's. */
static const yk_facts *facts_of_pointers(const yk_operation *operation) {
    if (operation->kind != YK_OPERATION_LAUNCH || yk_several(operation->workers))
        return NULL;
    for (uint32_t i = 0; i < operation->use_count; i++) {
        if (operation->uses[i].buffer->home)
            return NULL;
    }
    const yk_facts *facts = yk_entry_of(operation)->facts;
    return facts && yk_facts_against_split(facts) == YK_EFFECT_COUNT ? facts : NULL;
}

static void link_pointers(const yk_operation *operation, linker *state) {
    const yk_facts *facts = facts_of_pointers(operation);
    if (!facts)
        yk_usage_note(&state->addresses, 0, SIZE_MAX, false, true, &state->hazards);
    for (uint32_t i = 0; facts && i < operation->pointer_count; i++) {
        const uint32_t place = operation->pointers[i].value;
        const yk_interval reach = yk_pointer_reach(&operation->launch.values[place]);
        yk_usage_note(&state->addresses, reach.begin, reach.end, false,
                      yk_facts_write_through(facts, place), &state->hazards);
    }
}

static bool is_ancestor(const ancestry *known, size_t step, size_t other) {
    const size_t distance = step - 1 - other;
    return other < known->first || (distance < 64 && known->recent >> distance & 1);
}

/* Leaves out the edges that others are seen to imply. Each costs a driver's graph time, and a
 * launch can start early only if it has just one. */
static void add_edges(yk_dag *graph, size_t index, linker *state) {
    const yk_hazards *hazards = &state->hazards;
    ancestry implied = {0};
    for (size_t i = 0; i < hazards->count; i++) {
        const size_t other = hazards->items[i].command->id - 1;
        implied.first = YK_MAX(implied.first, state->ancestries[other].first);
        implied.recent |=
            index - other < 64 ? state->ancestries[other].recent << (index - other) : 0;
    }
    ancestry *own = &state->ancestries[index];
    *own = implied;
    graph->steps[index].after_count = 0;
    for (size_t i = 0; i < hazards->count; i++) {
        const size_t other = hazards->items[i].command->id - 1;
        if (is_ancestor(&implied, index, other))
            continue;
        graph->edges[state->edge_count++] = (uint32_t)other;
        graph->steps[index].after_count++;
        own->recent |= index - other <= 64 ? UINT64_C(1) << (index - 1 - other) : 0;
    }
    while (own->first < index && is_ancestor(own, index, own->first))
        own->first++;
}

static yoke_status link_step(yk_dag *graph, size_t index, uint64_t numbering, linker *state) {
    const yk_operation *operation = graph->steps[index].operation;
    yk_hazards *hazards = &state->hazards;
    hazards->command = &state->labels[index];
    hazards->stamp = hazards->command->id = index + 1;
    hazards->count = 0;
    if (operation->ordered)
        link_pointers(operation, state);
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        yk_usage *map = NULL;
        YK_TRY(find_map(state, access->buffer, numbering, &map));
        /* As nothing is said to be read, there is one kind of need, and no edge comes twice. */
        yk_usage_note(map, access->begin, access->end, false, access->writes, hazards);
    }
    YK_TRY(hazards->status);
    YK_TRY(YK_RESERVE(graph->edges, state->edge_capacity, state->edge_count + hazards->count));
    add_edges(graph, index, state);
    return YOKE_SUCCESS;
}

yoke_status yk_dag_link(yk_dag *graph) {
    if (!graph->count)
        return YOKE_SUCCESS;
    const uint64_t numbering = ++graph->steps[0].operation->scheduler->last_id;
    linker state = {calloc(graph->count, sizeof(yk_command)),
                    calloc(graph->count, sizeof(ancestry)), .hazards = {.join = stand_in}};
    yoke_status status = state.labels && state.ancestries ? YOKE_SUCCESS : yk_out_of_memory();
    for (size_t i = 0; i < graph->count && !status; i++)
        status = link_step(graph, i, numbering, &state);
    for (size_t i = 0, edges = 0; i < graph->count && !status; i++) {
        graph->steps[i].after = graph->steps[i].after_count ? graph->edges + edges : NULL;
        edges += graph->steps[i].after_count;
    }
    for (size_t i = 0; i < state.map_count; i++)
        yk_usage_clear(&state.maps[i], NULL);
    yk_usage_clear(&state.addresses, NULL);
    free(state.maps);
    free(state.hazards.items);
    free(state.ancestries);
    free(state.labels);
    return status;
}
