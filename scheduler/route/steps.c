#include "scheduler/route/steps.h"

#include "scheduler/route/submit.h"
#include "scheduler/route/ways.h"

/* Whether to wait for the command to be placed could hold up steps that do not depend on it. An
 * earlier run of the same steps holds up only what it would hold up step by step. */
static bool holds_up(yk_ref ref, const yk_nest *nest) {
    const yk_command *command = yk_live(ref);
    if (!command || command->stage != YK_SUBMITTED)
        return false;
    const yk_operation *operation = command->type->end ? yk_node_of(command)->operation : NULL;
    const yk_nest *other = operation ? operation->nest : NULL;
    if (nest->ways->gathered)
        return other != nest;
    return !other || !other->ways || other->ways->lineage != nest->ways->lineage;
}

static bool is_held_up(const yk_access *access, const yk_nest *nest) {
    YK_EACH_SEGMENT (segment, &access->buffer->order, access->begin, access->end) {
        bool found = holds_up(segment->writer, nest);
        for (size_t i = 0; access->writes && i < segment->readers.count; i++)
            found |= holds_up(segment->readers.items[i], nest);
        if (found)
            return true;
    }
    return false;
}

/* Only what the application must end can hold a command up for good. */
static bool may_be_held_up(const yoke_queue *queue, const yk_operation *operation) {
    if (operation->ordered && queue->order_failure)
        return true;
    if (!operation->scheduler->external_count && !operation->scheduler->tasks)
        return false;
    if (operation->ordered && holds_up(queue->last_ordered, operation->nest))
        return true;
    for (const yk_access *access = operation->accesses;
         access < operation->accesses + operation->access_count; access++) {
        if (access->buffer->unplaced && is_held_up(access, operation->nest))
            return true;
    }
    return false;
}

bool yk_nest_goes_whole(const yoke_queue *queue, yk_operation *nest) {
    nest->nest->ways->submissions++;
    nest->nest->ways->lineage->submissions++;
    yk_ways_prepare(nest);
    if (may_be_held_up(queue, nest))
        return false;
    const yk_pick pick = yk_ways_pick(nest);
    if (pick.whole || pick.set || yk_ways_are_paced(nest, &pick))
        return true;
    yk_ways_take(nest, &pick, NULL);
    return false;
}

static yoke_status submit_one(yoke_queue *queue, const yk_step *step,
                              const yoke_command_options *given) {
    const yoke_command_options options = {.priority =
                                              given->priority ? given->priority : step->priority,
                                          .wait = given->wait,
                                          .wait_count = given->wait_count};
    return yk_submit(queue, step->operation, &(yk_submission){.options = &options});
}

yoke_status yk_step_submit(yoke_queue *queue, const yk_step *step,
                           const yoke_command_options *options) {
    const yk_nest *nest = step->operation->nest;
    if (!nest || !nest->ways || yk_nest_goes_whole(queue, step->operation))
        return submit_one(queue, step, options);
    for (size_t i = 0; i < nest->graph.count; i++)
        YK_TRY(submit_one(queue, &nest->graph.steps[i], options));
    return YOKE_SUCCESS;
}
