/* YOKE_CHECK of a promise to overwrite that the facts cannot judge. The bytes get a pattern before
 * the launch, and a host task looks for what is left of it. A kernel may write any four bytes by
 * chance, so only whole words of eight count. */
#include "scheduler/operation/declared.h"
#include "scheduler/passes/passes.h"

#include <stdio.h>
#include <string.h>

static const uint64_t pattern = 0x7FF5A5C37FA5C3E1U; /* No number, as a double or as floats. */

typedef struct promise {
    char kernel[128];
    uint32_t argument;
    size_t begin, end, origin;
} promise;

static yoke_status look_for_pattern(void *const *arguments, void *data) {
    (void)data;
    const promise *made = arguments[0];
    for (size_t byte = made->begin; byte < made->end; byte += sizeof pattern) {
        if (memcmp((const char *)arguments[1] + byte, &pattern, sizeof pattern) == 0)
            return yoke_fail(YOKE_ERROR_CHECK,
                             "kernel %s, argument %u: it did not write byte %zu, which it declares "
                             "as overwritten; use yoke_uses",
                             made->kernel, made->argument, byte - made->origin);
    }
    return YOKE_SUCCESS;
}

/* The whole words that the launch is taken to overwrite; none if it also reads them. */
static promise promise_of(const yk_operation *launch, const yk_use *use) {
    const yk_access declared = yk_declared_access(launch, use);
    promise made = {.argument = use->value, .origin = use->origin};
    snprintf(made.kernel, sizeof made.kernel, "%s", launch->name);
    for (uint32_t i = 0; use->promised && !made.end && i < launch->access_count; i++) {
        const yk_access *access = &launch->accesses[i];
        const size_t begin = (YK_MAX(access->begin, declared.begin) + 7) / 8 * 8;
        const size_t end = YK_MIN(access->end, declared.end) / 8 * 8;
        if (access->buffer == use->buffer && access->writes && !access->reads && begin < end) {
            made.begin = begin;
            made.end = end;
        }
    }
    return made;
}

static yoke_status add_steps(const yk_worker_list *list, const yk_operation *launch, bool before,
                             yk_dag *graph) {
    for (const yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        const promise made = promise_of(launch, use);
        const size_t size = made.end - made.begin;
        const yoke_argument bytes = yoke_part(yoke_updates(use->buffer), made.begin, size);
        const yk_request fill = {(yoke_argument[]){bytes, yoke_value(&pattern, sizeof pattern)}, 2,
                                 launch->workers, .kind = YK_OPERATION_FILL,
                                 .region = {.extent = {size, 1, 1}}};
        const yk_request look = {(yoke_argument[]){yoke_value(&made, sizeof made), bytes},
                                 2,
                                 list->workers,
                                 YOKE_COMMAND_UNORDERED,
                                 YK_OPERATION_HOST_TASK,
                                 .task = look_for_pattern,
                                 .name = "YOKE_CHECK"};
        if (size)
            YK_TRY(yk_dag_add_request(graph, list, before ? &fill : &look));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_pass_promises(const yk_worker_list *list, yk_operation *launch, yk_dag *graph) {
    YK_TRY(add_steps(list, launch, true, graph));
    YK_TRY(yk_dag_add(graph, &(yk_step){.operation = launch}));
    return add_steps(list, launch, false, graph);
}
