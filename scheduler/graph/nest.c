#include "scheduler/graph/nest.h"

#include "scheduler/operation/accesses.h"

#include <string.h>

static void destroy(yk_nest *nest) {
    if (nest->ways)
        nest->destroy_ways(nest->ways);
    yk_dag_clear(&nest->graph);
    free(nest->use_places);
    free(nest->joint);
    free(nest);
}

static uint32_t list_buffer(const yk_nest *nest, yoke_buffer *buffer, yoke_argument *arguments,
                            size_t *count) {
    if (buffer->numbering != nest->serial) {
        buffer->numbering = nest->serial;
        buffer->number = *count;
        arguments[(*count)++] = yoke_updates(buffer);
    }
    return (uint32_t)buffer->number;
}

/* Lists each buffer once, and then the pointers. Returns how many arguments that makes. */
static size_t list_arguments(yk_nest *nest, const yk_operation *original,
                             yoke_argument *arguments) {
    const yk_dag *graph = &nest->graph;
    size_t count = 0;
    for (uint32_t use = 0; original && use < original->use_count; use++)
        list_buffer(nest, original->uses[use].buffer, arguments, &count);
    for (size_t i = 0, place = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        for (uint32_t use = 0; use < step->use_count; use++)
            nest->use_places[place++] =
                list_buffer(nest, step->uses[use].buffer, arguments, &count);
    }
    for (size_t i = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        for (uint32_t pointer = 0; pointer < step->pointer_count; pointer++)
            arguments[count++] = yoke_pointer(step->pointers[pointer].address);
    }
    return count;
}

static yoke_status allocate(yk_scheduler *scheduler, yk_nest *nest, const yk_operation *original,
                            yk_operation **created) {
    size_t most = 1;
    for (size_t i = 0; i < nest->graph.count; i++) {
        const yk_operation *step = nest->graph.steps[i].operation;
        most += step->use_count + step->pointer_count;
    }
    nest->use_places = calloc(most, sizeof *nest->use_places);
    yoke_argument *arguments = calloc(most, sizeof *arguments);
    yoke_status status = arguments && nest->use_places ? YOKE_SUCCESS : yk_out_of_memory();
    if (!status) {
        const yk_request request = {arguments, list_arguments(nest, original, arguments),
                                    nest->worker ? nest->worker->bit : 0,
                                    .kind = YK_OPERATION_GRAPH};
        status = yk_operation_allocate(scheduler, &request, created);
    }
    free(arguments);
    return status;
}

static void take_memory(yk_operation *whole, const yk_operation *step) {
    for (uint32_t i = 0; i < step->use_count; i++) {
        const yk_use *use = &step->uses[i];
        const uint32_t place = (uint32_t)use->buffer->number;
        if (place == whole->use_count)
            whole->uses[whole->use_count++] =
                (yk_use){use->buffer, 0, use->buffer_size, use->buffer_size, .value = place};
        whole->uses[place].padding = YK_MAX(whole->uses[place].padding, use->padding);
    }
    for (uint32_t i = 0; i < step->pointer_count; i++)
        whole->pointers[whole->pointer_count++] = step->pointers[i];
    whole->ordered |= step->ordered;
    whole->items += step->items;
}

yoke_status yk_nest_take_accesses(yk_operation *whole, const yk_dag *graph) {
    yk_access_list list;
    yk_accesses_init(&list);
    yoke_status status = YOKE_SUCCESS;
    for (size_t turn = 0; turn < graph->count; turn++) {
        const yk_operation *step = graph->steps[turn].operation;
        for (uint32_t i = 0; i < step->access_count && !status; i++) {
            yk_access access = step->accesses[i];
            access.turn = (uint32_t)turn;
            status = yk_accesses_add(&list, access);
        }
    }
    if (!status)
        status = yk_accesses_merge(&list);
    if (!status)
        status = yk_accesses_assign(&list, whole);
    yk_accesses_free(&list);
    return status;
}

static void add_to_tally(yk_tally *sum, const yk_step *step) {
    const yk_operation *operation = step->operation;
    const yk_tally own =
        operation->nest ? operation->nest->tally
                        : (yk_tally){operation->kind == YK_OPERATION_LAUNCH, operation->items, {0}};
    sum->launches += own.launches;
    sum->items += own.items;
    for (size_t i = 0; i < YK_REWRITE_COUNT; i++)
        sum->rewritten[i] += own.rewritten[i];
    sum->rewritten[YK_REWRITE_EARLY] += step->early && step->after_count == 1 ? own.launches : 0;
}

void yk_tally_count(const yk_tally *tally, yk_worker *worker) {
    uint64_t *counters = worker->counters;
    counters[YOKE_COUNTER_LAUNCHES] += tally->launches;
    counters[YOKE_COUNTER_ITEMS] += tally->items;
    counters[YOKE_COUNTER_MERGED_LAUNCHES] += tally->rewritten[YK_REWRITE_MERGE];
    counters[YOKE_COUNTER_FUSED_LAUNCHES] += tally->rewritten[YK_REWRITE_FUSE];
    counters[YOKE_COUNTER_EARLY_LAUNCHES] += tally->rewritten[YK_REWRITE_EARLY];
}

static yk_nest *take_steps(yk_dag *graph, yk_worker *worker) {
    yk_nest *nest = malloc(sizeof *nest);
    if (!nest) {
        yk_dag_clear(graph);
        return NULL;
    }
    *nest = (yk_nest){*graph, worker, .serial = ++graph->steps[0].operation->scheduler->last_id};
    *graph = (yk_dag){0};
    return nest;
}

static void give_nest(yk_operation *operation, yk_nest *nest) {
    for (size_t i = 0; i < nest->graph.count; i++)
        add_to_tally(&nest->tally, &nest->graph.steps[i]);
    operation->nest = nest;
    operation->destroy_nest = destroy;
}

yoke_status yk_nest_attach(yk_operation *operation, yk_dag *graph) {
    yk_nest *nest = take_steps(graph, NULL);
    if (!nest)
        return yk_out_of_memory();
    give_nest(operation, nest);
    return YOKE_SUCCESS;
}

static yoke_status fill(yk_operation *whole, const yk_dag *graph, const yk_operation *original) {
    if (original) {
        whole->use_count = original->use_count;
        memcpy(whole->uses, original->uses, original->use_count * sizeof *whole->uses);
    }
    for (size_t i = 0; i < graph->count; i++)
        take_memory(whole, graph->steps[i].operation);
    return original ? YOKE_SUCCESS : yk_nest_take_accesses(whole, graph);
}

static yoke_status create(yk_dag *graph, const char *name, yk_worker *worker,
                          const yk_operation *original, yk_operation **created) {
    yk_scheduler *scheduler = graph->steps[0].operation->scheduler;
    yk_nest *nest = take_steps(graph, worker);
    if (!nest)
        return yk_out_of_memory();
    yk_operation *whole = NULL;
    yoke_status status = yk_dag_link(&nest->graph);
    if (!status)
        status = allocate(scheduler, nest, original, &whole);
    if (!status)
        status = fill(whole, &nest->graph, original);
    if (status) {
        if (whole)
            yk_operation_free(whole);
        destroy(nest);
        return status;
    }
    whole->name = name;
    give_nest(whole, nest);
    yk_operation_retain(whole);
    *created = whole;
    return YOKE_SUCCESS;
}

yoke_status yk_nest_create(yk_dag *graph, const char *name, yk_worker *worker,
                           yk_operation **created) {
    return create(graph, name, worker, NULL, created);
}

yoke_status yk_nest_create_like(yk_dag *graph, const yk_operation *original,
                                yk_operation **created) {
    return create(graph, original->name, original->nest->worker, original, created);
}
