#include "scheduler/route/driver_graph.h"

#include "scheduler/operation/copy.h"
#include "scheduler/route/choice.h"
#include "scheduler/route/transfer.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void destroy(yk_cleanup *cleanup) {
    yk_driver_graph *ended = YK_OWNER(cleanup, yk_driver_graph, cleanup);
    const yk_worker *worker = ended->worker;
    if (ended->graph) {
        yk_unlock(worker->scheduler);
        worker->backend->graph_destroy(ended->graph);
        yk_lock(worker->scheduler);
    }
    free(ended->hashes);
    free(ended);
}

static void release(yk_driver_graph *released) {
    if (--released->references == 0)
        yk_cleanup_add(released->worker->scheduler, &released->cleanup);
}

yoke_status yk_driver_graph_attach(yk_nest *nest, const yk_nest *earlier) {
    yk_driver_graph *attached =
        earlier && earlier->worker == nest->worker ? earlier->driver_graph : NULL;
    if (!attached) {
        attached = calloc(1, sizeof *attached);
        if (!attached)
            return yk_out_of_memory();
        attached->worker = nest->worker;
        attached->cleanup.run = destroy;
    }
    attached->references++;
    nest->driver_graph = attached;
    nest->release_driver_graph = release;
    return YOKE_SUCCESS;
}

static uint64_t hash_words(const void *words, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(words, size, seed);
}

static uint64_t hash_memory(const yk_memory *memory, uint64_t seed) {
    const uintptr_t words[] = {(uintptr_t)memory->handle, (uintptr_t)memory->address,
                               memory->offset};
    return hash_words(words, sizeof words, seed);
}

static uint64_t hash_launch(const yk_launch *launch) {
    uint64_t hash = hash_words(launch->count, sizeof launch->count, launch->dimensions);
    hash = hash_words(launch->first, sizeof launch->first, hash);
    hash = hash_words(launch->group, sizeof launch->group, hash);
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        hash = value->kind == YK_VALUE_BYTES ? hash_words(value->bytes, value->size, hash)
                                             : hash_memory(&value->memory, hash + value->size);
    }
    return hash;
}

static uint64_t hash_end(const yk_copy_end *end, uint64_t seed) {
    return hash_words((size_t[]){end->row_pitch, end->slice_pitch}, 2 * sizeof(size_t),
                      hash_memory(&end->memory, seed));
}

static uint64_t hash_shape(const yk_graph_node *nodes, size_t count) {
    uint64_t hash = count;
    for (const yk_graph_node *node = nodes; node < nodes + count; node++) {
        hash = hash_words(node->after, node->after_count * sizeof *node->after, hash + node->kind);
        if (node->kind == YK_WORK_LAUNCH)
            hash = hash_words(&node->launch.function, sizeof(void *), hash);
        else if (node->kind == YK_WORK_COPY)
            hash = hash_words(node->copy.extent, sizeof node->copy.extent,
                              hash_end(&node->copy.to, hash_end(&node->copy.from, hash)));
        else
            hash = hash_words(node->fill.pattern, node->fill.pattern_size,
                              hash_memory(&node->fill.to, hash + node->fill.size));
    }
    return hash;
}

/* Copies the step's values, and gives its buffers their memory. Another run may have borrowed the
 * operation's own values, so the memory of its uses is not read. */
static void bind_values(const yk_operation *step, const uint32_t *places, const yk_launch *buffers,
                        yk_value *values) {
    for (size_t i = 0, use = 0; i < step->launch.value_count; i++) {
        if (use == step->use_count || step->uses[use].value != i) {
            values[i] = step->launch.values[i];
            continue;
        }
        values[i] = buffers->values[places[use]];
        values[i].memory.offset += step->uses[use].origin;
        values[i].size = step->uses[use++].size;
    }
}

static void describe_launch(const yk_nest *nest, size_t index, yk_launch *launch) {
    const yk_operation *step = nest->graph.steps[index].operation;
    launch->dimensions = step->launch.dimensions;
    launch->value_count = step->launch.value_count;
    for (size_t axis = 0; axis < 3; axis++) {
        launch->count[axis] = step->launch.count[axis];
        launch->first[axis] = step->launch.first[axis];
        launch->global[axis] = step->launch.global[axis];
        launch->offset[axis] = step->launch.offset[axis];
    }
    yk_choice_apply(&nest->choices[index], launch);
}

static void describe_step(const yk_nest *nest, size_t index, const yk_value *values,
                          yk_graph_node *node) {
    const yk_step *step = &nest->graph.steps[index];
    const yk_region *region = &step->operation->request.region;
    *node = (yk_graph_node){.after = step->after, .after_count = step->after_count};
    if (step->operation->kind == YK_OPERATION_LAUNCH) {
        node->kind = YK_WORK_LAUNCH;
        node->launch.values = values;
        describe_launch(nest, index, &node->launch);
    } else if (step->operation->kind == YK_OPERATION_FILL) {
        node->kind = YK_WORK_FILL;
        node->fill =
            (yk_fill){values[0].memory, region->extent[0], values[1].bytes, values[1].size};
    } else {
        yk_end ends[2];
        for (size_t i = 0; i < 2; i++)
            ends[i] = (yk_end){values[i].memory, nest->worker, region->row_pitch[i],
                               region->slice_pitch[i]};
        node->kind = YK_WORK_COPY;
        node->copy = yk_copy_between(ends[0], ends[1], region->extent, nest->worker);
    }
}

/* The steps as the driver gets them, with their values in the same allocation. */
static yk_graph_node *describe(const yk_nest *nest, const yk_launch *buffers) {
    const yk_dag *graph = &nest->graph;
    size_t value_count = 0;
    for (size_t i = 0; i < graph->count; i++)
        value_count += graph->steps[i].operation->launch.value_count;
    yk_graph_node *nodes = malloc(graph->count * sizeof *nodes + value_count * sizeof(yk_value));
    if (!nodes)
        return NULL;
    yk_value *values = (yk_value *)(nodes + graph->count);
    const uint32_t *places = nest->use_places;
    for (size_t i = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        bind_values(step, places, buffers, values);
        describe_step(nest, i, values, &nodes[i]);
        values += step->launch.value_count;
        places += step->use_count;
    }
    return nodes;
}

static void retire(yk_driver_graph *kept, yk_graph_run *run) {
    run->replaced = kept->graph ? kept->graph : run->replaced;
    kept->graph = NULL;
    kept->loaded = 0;
}

static yoke_status update(yk_driver_graph *kept, const yk_graph_node *nodes, size_t count,
                          yk_graph_run *run) {
    const yk_backend *backend = kept->worker->backend;
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = nodes[i].kind == YK_WORK_LAUNCH ? hash_launch(&nodes[i].launch) : 0;
        if (hash == kept->hashes[i])
            continue;
        if (!backend->graph_update)
            return YOKE_ERROR_UNSUPPORTED;
        const yoke_status status = backend->graph_update(kept->graph, i, &nodes[i].launch);
        if (status) {
            retire(kept, run);
            return status;
        }
        kept->hashes[i] = hash;
    }
    return YOKE_SUCCESS;
}

static yoke_status create(yk_driver_graph *kept, const yk_graph_node *nodes, size_t count,
                          yk_graph_run *run) {
    retire(kept, run);
    free(kept->hashes);
    kept->hashes = calloc(count, sizeof *kept->hashes);
    if (!kept->hashes)
        return yk_out_of_memory();
    for (size_t i = 0; i < count; i++)
        kept->hashes[i] = nodes[i].kind == YK_WORK_LAUNCH ? hash_launch(&nodes[i].launch) : 0;
    kept->shape = hash_shape(nodes, count);
    yk_graph *graph = NULL;
    const yoke_status status =
        kept->worker->backend->graph_create(kept->worker->context, nodes, count, &graph);
    kept->graph = status ? NULL : graph;
    kept->refused = status != YOKE_SUCCESS;
    return status;
}

/* Making a graph costs many launches. So steps that an update cannot reach get a new one only when
 * they come a second time unchanged. */
static yoke_status load(yk_driver_graph *kept, const yk_graph_node *nodes, size_t count,
                        bool repeated, yk_graph_run *run) {
    yoke_status status = YOKE_ERROR_UNSUPPORTED;
    if (kept->graph && kept->shape == hash_shape(nodes, count))
        status = update(kept, nodes, count, run);
    if (status && status != YOKE_ERROR_DEVICE_LOST && !kept->refused && (!kept->hashes || repeated))
        status = create(kept, nodes, count, run);
    if (!status)
        kept->loaded = kept->offered;
    return status;
}

static yoke_status issue_steps(const yk_backend *backend, const yk_graph_node *nodes, size_t count,
                               yk_stream *stream) {
    for (const yk_graph_node *node = nodes; node < nodes + count; node++)
        YK_TRY(node->kind == YK_WORK_LAUNCH ? backend->launch(stream, &node->launch)
               : node->kind == YK_WORK_COPY ? backend->copy(stream, &node->copy)
                                            : backend->fill(stream, &node->fill));
    return YOKE_SUCCESS;
}

yoke_status yk_driver_graph_issue(const yk_nest *nest, const yk_launch *buffers, yk_stream *stream,
                                  yk_graph_run *run) {
    yk_driver_graph *kept = nest->driver_graph;
    const yk_backend *backend = kept->worker->backend;
    const bool again = run->same_memory && kept->offered_serial == nest->serial;
    uint64_t wanted = again ? kept->offered : nest->serial;
    for (size_t i = 0; !again && i < buffers->value_count; i++)
        wanted = hash_memory(&buffers->values[i].memory, wanted);
    const bool repeated = wanted == kept->offered;
    kept->offered = wanted;
    kept->offered_serial = nest->serial;
    if (wanted != kept->loaded) {
        yk_graph_node *nodes = describe(nest, buffers);
        if (!nodes)
            return yk_out_of_memory();
        yoke_status status = load(kept, nodes, nest->graph.count, repeated, run);
        if (status && status != YOKE_ERROR_DEVICE_LOST)
            status = issue_steps(backend, nodes, nest->graph.count, stream);
        free(nodes);
        if (wanted != kept->loaded)
            return status;
    }
    run->as_graph = true;
    return backend->graph_launch(stream, kept->graph);
}
