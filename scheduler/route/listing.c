#include "scheduler/route/listing.h"

#include "scheduler/operation/copy.h"
#include "scheduler/route/choice.h"
#include "scheduler/route/transfer.h"

#include <string.h>

enum { ALIGNMENT = 16 };

static size_t padded(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *take(char **room, size_t size) {
    void *taken = *room;
    *room += padded(size);
    return taken;
}

static size_t values_size(const yk_operation *step) {
    return step->launch.value_count * sizeof(yk_value);
}

/* Copies the step's values, and gives its buffers their memory. Another run may have borrowed the
 * operation's own values, so the memory of its uses is not read. */
static yk_value *bind_values(const yk_operation *step, const uint32_t *places,
                             const yk_value *buffers, char **room) {
    yk_value *values = take(room, values_size(step));
    for (size_t i = 0, use = 0; i < step->launch.value_count; i++) {
        if (use == step->use_count || step->uses[use].value != i) {
            values[i] = step->launch.values[i];
            continue;
        }
        values[i] = buffers[places[use]];
        values[i].memory.offset += step->uses[use].origin;
        values[i].size = step->uses[use++].size;
    }
    return values;
}

/* Nor are its function and its group read. */
static void describe_range(const yk_operation *step, const yk_value *values, yk_launch *launch) {
    *launch = (yk_launch){.dimensions = step->launch.dimensions,
                          .values = values,
                          .value_count = step->launch.value_count};
    for (size_t axis = 0; axis < 3; axis++) {
        launch->count[axis] = step->launch.count[axis];
        launch->first[axis] = step->launch.first[axis];
        launch->global[axis] = step->launch.global[axis];
        launch->offset[axis] = step->launch.offset[axis];
    }
}

static const yk_signature *merged_part(const yk_operation *merged) {
    return yk_entry_of(merged->nest->graph.steps[0].operation)->variant->signature;
}

static size_t table_size(const yk_operation *merged) {
    const yk_signature *signature = yk_entry_of(merged)->variant->signature;
    return signature->parameters[signature->parameter_count - 1].size;
}

static size_t merged_size(const yk_operation *merged) {
    const yk_dag *members = &merged->nest->graph;
    const size_t values = values_size(members->steps[0].operation);
    return padded(members->count * sizeof(yk_launch)) + padded(members->count * sizeof(void *)) +
           members->count * padded(values) + padded(values + sizeof(yk_value)) +
           padded(table_size(merged));
}

static void describe_merged(const yk_operation *merged, const yk_value *buffers, char **room,
                            yk_launch *launch) {
    const yk_nest *nest = merged->nest;
    const size_t count = nest->graph.count;
    yk_launch *members = take(room, count * sizeof *members);
    const yk_launch **list = take(room, count * sizeof *list);
    const uint32_t *places = nest->use_places;
    for (size_t i = 0; i < count; i++) {
        const yk_operation *member = nest->graph.steps[i].operation;
        describe_range(member, bind_values(member, places, buffers, room), &members[i]);
        list[i] = &members[i];
        places += member->use_count;
    }
    yk_value *values = take(room, (members->value_count + 1) * sizeof *values);
    void *table = take(room, table_size(merged));
    *launch = (yk_launch){.function = yk_entry_of(merged)->variant->function, .values = values};
    for (size_t i = 0; i < members->value_count; i++) {
        if (!yk_joint_varies(nest->joint, i))
            values[launch->value_count++] = members->values[i];
    }
    values[launch->value_count++] = (yk_value){YK_VALUE_BYTES, table_size(merged), .bytes = table};
    yk_merge_fill(merged_part(merged), nest->joint, list, count, table);
    yk_merge_range(nest->joint, list, count, launch);
    memcpy(launch->group, nest->group, sizeof launch->group);
}

static void describe_transfer(const yk_operation *step, const yk_value *values, yk_worker *worker,
                              yk_graph_node *node) {
    const yk_region *region = &step->request.region;
    if (step->kind == YK_OPERATION_FILL) {
        node->kind = YK_WORK_FILL;
        node->fill =
            (yk_fill){values[0].memory, region->extent[0], values[1].bytes, values[1].size};
        return;
    }
    yk_end ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = (yk_end){values[i].memory, worker, region->row_pitch[i], region->slice_pitch[i]};
    node->kind = YK_WORK_COPY;
    node->copy = yk_copy_between(ends[0], ends[1], region->extent, worker);
}

/* The early form is the plain one otherwise, and may allow only smaller groups. */
static void start_early(const yk_step *step, yk_graph_node *node) {
    const size_t *group = step->early_group[0] ? step->early_group : node->launch.group;
    const size_t limit = step->early->limits.max_group_size;
    node->starts_early = node->launch.function == yk_entry_of(step->operation)->variant->function &&
                         (!limit || group[0] * group[1] * group[2] <= limit);
    if (!node->starts_early)
        return;
    node->launch.function = step->early->function;
    memmove(node->launch.group, group, sizeof node->launch.group);
}

static void describe_step(const yk_step *step, const yk_group_choice *choice, yk_worker *worker,
                          const yk_value *values, char **room, yk_graph_node *node) {
    const yk_operation *operation = step->operation;
    *node = (yk_graph_node){YK_WORK_LAUNCH, .after = step->after, .after_count = step->after_count};
    if (yk_is_merged(operation)) {
        describe_merged(operation, values, room, &node->launch);
    } else if (operation->kind == YK_OPERATION_LAUNCH) {
        describe_range(operation, values, &node->launch);
        yk_choice_apply(choice, &node->launch);
    } else {
        describe_transfer(operation, values, worker, node);
    }
    if (step->early)
        start_early(step, node);
}

static size_t steps_size(const yk_dag *graph) {
    size_t size = 0;
    for (size_t i = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        size += padded(values_size(step)) + (yk_is_merged(step) ? merged_size(step) : 0);
    }
    return size;
}

yk_graph_node *yk_listing_make(const yk_operation *nest, const yk_group_choice *choices,
                               const yk_launch *buffers) {
    const yk_dag *graph = &nest->nest->graph;
    const size_t nodes_size = yk_listing_count(nest) * sizeof(yk_graph_node);
    char *room =
        malloc(padded(nodes_size) + (yk_is_merged(nest) ? merged_size(nest) : steps_size(graph)));
    if (!room)
        return NULL;
    yk_graph_node *nodes = take(&room, nodes_size);
    if (yk_is_merged(nest)) {
        *nodes = (yk_graph_node){.kind = YK_WORK_LAUNCH};
        describe_merged(nest, buffers->values, &room, &nodes->launch);
        return nodes;
    }
    const uint32_t *places = nest->nest->use_places;
    for (size_t i = 0; i < graph->count; i++) {
        const yk_step *step = &graph->steps[i];
        describe_step(step, &choices[i], nest->nest->worker,
                      bind_values(step->operation, places, buffers->values, &room), &room,
                      &nodes[i]);
        places += step->operation->use_count;
    }
    return nodes;
}
