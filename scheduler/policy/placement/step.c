#include "core/base/error.h"
#include "scheduler/policy/placement/watch.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_TASKS = 1 << 16, FEWEST_REPEATS = 16, MOST_PATIENCE = 128 };

static bool reaches_key(const yk_tree_node *node, const void *key) {
    return ((const yk_keyed *)node)->key >= *(const uint64_t *)key;
}

static void *find(const yk_tree *tree, uint64_t key) {
    yk_keyed *found = (yk_keyed *)yk_tree_find(tree, reaches_key, &key);
    return found && found->key == key ? found : NULL;
}

static void insert(yk_tree *tree, yk_keyed *added, uint64_t key) {
    added->key = key;
    yk_tree_insert(tree, &added->node, yk_tree_find(tree, reaches_key, &key));
}

static const yk_step_touch *most_written(const yk_step_task *task) {
    const yk_step_touch *most = NULL;
    for (const yk_step_touch *touch = task->touches; touch < task->touches + task->touch_count;
         touch++)
        most = touch->writes && (!most || touch->bytes > most->bytes) ? touch : most;
    return most;
}

int yk_step_graph_home(const yk_step_graph *graph, const yk_step_task *task) {
    const yk_step_touch *written = graph && graph->has_homes ? most_written(task) : NULL;
    const yk_seen_buffer *buffer = written ? find(&graph->buffers, written->buffer) : NULL;
    return buffer ? buffer->home : YK_NO_HOME;
}

static yk_seen_buffer *note_buffer(yk_step_graph *graph, const yk_step_touch *touch) {
    yk_seen_buffer *buffer = find(&graph->buffers, touch->buffer);
    if (!buffer) {
        if (!(buffer = calloc(1, sizeof *buffer)))
            return NULL;
        buffer->size = touch->size;
        buffer->home = YK_NO_HOME;
        insert(&graph->buffers, &buffer->keyed, touch->buffer);
    }
    buffer->given_home = touch->given_home;
    if (!buffer->touched)
        buffer->first_run = buffer->last_run = graph->task_count + graph->repeats;
    buffer->touched = true;
    buffer->written |= touch->writes;
    return buffer;
}

static yk_seen_task *add_task(yk_step_graph *graph, const yk_step_task *task, uint64_t key) {
    const size_t seconds_size = graph->device_count * sizeof(double);
    yk_seen_task *seen =
        malloc(sizeof *seen + seconds_size + task->touch_count * sizeof(yk_seen_touch));
    if (!seen)
        return NULL;
    *seen = (yk_seen_task){.items = task->items,
                           .splittable = task->splittable,
                           .touch_count = task->touch_count,
                           .touches = (yk_seen_touch *)(seen->seconds + graph->device_count)};
    const size_t written = (size_t)(most_written(task) - task->touches);
    for (size_t i = 0; i < task->touch_count; i++) {
        const yk_step_touch *touch = &task->touches[(written + i) % task->touch_count];
        seen->touches[i] = (yk_seen_touch){note_buffer(graph, touch), touch->bytes, touch->runs};
        if (!seen->touches[i].buffer) {
            free(seen);
            return NULL;
        }
    }
    insert(&graph->tasks, &seen->keyed, key);
    graph->task_count++;
    return seen;
}

/* A buffer that was not touched since the last review may no longer exist. */
static void start_anew(yk_step_graph *graph) {
    for (yk_tree_node *task = NULL; (task = graph->tasks.first);) {
        yk_tree_remove(&graph->tasks, task);
        free(task);
    }
    for (yk_tree_node *node = graph->buffers.first, *next = NULL; node; node = next) {
        yk_seen_buffer *buffer = (yk_seen_buffer *)node;
        next = yk_tree_next(node);
        if (buffer->touched && buffer->home != YK_NO_HOME) {
            buffer->touched = buffer->written = false;
            continue;
        }
        yk_tree_remove(&graph->buffers, node);
        free(buffer);
    }
    graph->task_count = graph->repeated = graph->homeless = graph->repeats = 0;
}

static void note_run(yk_step_graph *graph, yk_seen_task *task) {
    if (++task->runs == 2) {
        graph->repeated++;
        graph->homeless += task->touches[0].buffer->home == YK_NO_HOME;
    }
    for (size_t i = 0; i < task->touch_count; i++)
        task->touches[i].buffer->last_run = graph->task_count + graph->repeats;
}

static uint64_t key_of(const yk_step_task *task) {
    uint64_t key = task->kind ^ task->items << 24;
    for (const yk_step_touch *touch = task->touches; touch < task->touches + task->touch_count;
         touch++) {
        const uint64_t words[] = {touch->buffer, touch->first_byte, touch->bytes};
        key = XXH3_64bits_withSeed(words, sizeof words, key);
    }
    return key;
}

bool yk_step_graph_note(yk_step_graph **kept, size_t device_count, const yk_step_task *task) {
    if (!most_written(task) || (!*kept && !(*kept = calloc(1, sizeof **kept))))
        return false;
    yk_step_graph *graph = *kept;
    graph->device_count = device_count;
    if (graph->task_count == MOST_TASKS)
        start_anew(graph);
    const uint64_t key = key_of(task);
    yk_seen_task *seen = find(&graph->tasks, key);
    graph->repeats += seen != NULL;
    if (!seen && !(seen = add_task(graph, task, key)))
        return false;
    note_run(graph, seen);
    seen->measured = task->measured;
    memcpy(seen->seconds, task->seconds, device_count * sizeof *task->seconds);
    /* Half of the tasks, since two steps that swap their buffers are much alike. A step that has
     * changed, as after a regridding, is not left waiting. */
    const bool changed = graph->has_homes && graph->homeless > graph->repeated / 2;
    return graph->repeats >= graph->task_count / 2 &&
           graph->repeats >=
               YK_MAX(graph->repeated, FEWEST_REPEATS) * (changed ? 1 : 1 + graph->patience);
}

void yk_step_graph_review(yk_step_graph *graph, const yk_step_link *links) {
    yk_patches_place(graph, links);
    graph->patience = YK_MIN(2 * graph->patience + 3, MOST_PATIENCE);
    start_anew(graph);
}

void yk_step_graph_destroy(yk_step_graph *graph) {
    if (!graph)
        return;
    yk_seen_buffer *buffer = NULL;
    YK_EACH_SEEN (buffer, graph->buffers)
        buffer->touched = false;
    start_anew(graph);
    free(graph);
}
