#include "scheduler/graph/nest.h"

#include "scheduler/operation/accesses.h"

static void destroy(yk_nest *nest) {
    if (nest->driver_graph)
        nest->release_driver_graph(nest->driver_graph);
    yk_dag_clear(&nest->graph);
    free(nest->use_places);
    free(nest->choices);
    free(nest);
}

/* Lists each buffer once, and then the pointers. Returns how many arguments that makes. */
static size_t list_arguments(yk_nest *nest, yoke_argument *arguments) {
    const yk_dag *graph = &nest->graph;
    size_t count = 0;
    for (size_t i = 0, place = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        for (uint32_t use = 0; use < step->use_count; use++) {
            yoke_buffer *buffer = step->uses[use].buffer;
            if (buffer->numbering != nest->serial) {
                buffer->numbering = nest->serial;
                buffer->number = count;
                arguments[count++] = yoke_updates(buffer);
            }
            nest->use_places[place++] = (uint32_t)buffer->number;
        }
    }
    for (size_t i = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        for (uint32_t pointer = 0; pointer < step->pointer_count; pointer++)
            arguments[count++] = yoke_pointer(step->pointers[pointer].address);
    }
    return count;
}

static yoke_status allocate(yk_scheduler *scheduler, yk_nest *nest, yk_operation **created) {
    size_t most = 1;
    for (size_t i = 0; i < nest->graph.count; i++) {
        const yk_operation *step = nest->graph.steps[i].operation;
        most += step->use_count + step->pointer_count;
    }
    nest->use_places = calloc(most, sizeof *nest->use_places);
    yoke_argument *arguments = calloc(most, sizeof *arguments);
    yoke_status status = arguments && nest->use_places ? YOKE_SUCCESS : yk_out_of_memory();
    if (!status) {
        const yk_request request = {arguments, list_arguments(nest, arguments),
                                    nest->worker ? nest->worker->bit : 0,
                                    .kind = YK_OPERATION_GRAPH};
        status = yk_operation_allocate(scheduler, &request, created);
    }
    free(arguments);
    return status;
}

static yoke_status take_step(yk_operation *whole, const yk_operation *step, uint32_t turn,
                             yk_access_list *list) {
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
    for (uint32_t i = 0; i < step->access_count; i++) {
        yk_access access = step->accesses[i];
        access.turn = turn;
        YK_TRY(yk_accesses_add(list, access));
    }
    return YOKE_SUCCESS;
}

static yoke_status take_steps(yk_operation *whole, const yk_dag *graph) {
    yk_access_list list;
    yk_accesses_init(&list);
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < graph->count && !status; i++)
        status = take_step(whole, graph->steps[i].operation, (uint32_t)i, &list);
    if (!status)
        status = yk_accesses_merge(&list);
    if (!status)
        status = yk_accesses_assign(&list, whole);
    yk_accesses_free(&list);
    return status;
}

yoke_status yk_nest_create(yk_dag *graph, const char *name, yk_worker *worker,
                           yk_operation **created) {
    yk_scheduler *scheduler = graph->steps[0].operation->scheduler;
    yk_nest *nest = malloc(sizeof *nest);
    if (!nest) {
        yk_dag_clear(graph);
        return yk_out_of_memory();
    }
    *nest = (yk_nest){*graph, worker, .serial = ++scheduler->last_id};
    *graph = (yk_dag){0};
    yk_operation *whole = NULL;
    yoke_status status = yk_dag_link(&nest->graph);
    if (!status)
        status = allocate(scheduler, nest, &whole);
    if (!status)
        status = take_steps(whole, &nest->graph);
    if (status) {
        if (whole)
            yk_operation_free(whole);
        destroy(nest);
        return status;
    }
    whole->name = name;
    whole->nest = nest;
    whole->destroy_nest = destroy;
    yk_operation_retain(whole);
    *created = whole;
    return YOKE_SUCCESS;
}
