#include "scheduler/route/driver_graph.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void yk_driver_graph_clear(yk_driver_graph *kept, const yk_backend *backend) {
    if (kept->graph)
        backend->graph_destroy(kept->graph);
    free(kept->hashes);
    free(kept->listed);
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
    hash = hash_words(launch->global, sizeof launch->global, hash);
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

static void retire(yk_driver_graph *kept, yk_graph_run *run) {
    run->replaced = kept->graph ? kept->graph : run->replaced;
    kept->graph = NULL;
    kept->loaded = 0;
}

static yoke_status update(yk_driver_graph *kept, const yk_graph_node *nodes, size_t count,
                          yk_graph_run *run) {
    const yk_backend *backend = run->worker->backend;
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
        run->worker->backend->graph_create(run->worker->context, nodes, count, &graph);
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

/* Returns whether the last run was the same. */
static bool offer(yk_driver_graph *kept, const yk_nest *nest, const yk_launch *buffers,
                  const yk_graph_run *run) {
    if (kept->offered_serial == nest->serial && kept->offered_binding == run->binding)
        return true;
    const uint64_t before = kept->offered;
    kept->offered = kept->offered_serial = nest->serial;
    kept->offered_binding = run->binding;
    for (size_t i = 0; i < buffers->value_count; i++)
        kept->offered = hash_memory(&buffers->values[i].memory, kept->offered);
    return kept->offered == before;
}

yoke_status yk_driver_graph_issue(yk_driver_graph *kept, const yk_launch *buffers,
                                  yk_stream *stream, yk_graph_run *run) {
    const yk_backend *backend = run->worker->backend;
    const bool repeated = offer(kept, run->nest->nest, buffers, run);
    if (kept->offered != kept->loaded) {
        const size_t count = yk_listing_count(run->nest);
        if (!repeated || !kept->listed) {
            free(kept->listed);
            kept->listed = yk_listing_make(run->nest, run->choices, buffers);
        }
        if (!kept->listed)
            return yk_out_of_memory();
        const yoke_status status = yk_driver_graph_suits(kept, run->nest)
                                       ? load(kept, kept->listed, count, repeated, run)
                                       : YOKE_ERROR_UNSUPPORTED;
        if (status)
            return status == YOKE_ERROR_DEVICE_LOST
                       ? status
                       : issue_steps(backend, kept->listed, count, stream);
    }
    run->as_graph = true;
    return backend->graph_launch(stream, kept->graph);
}
