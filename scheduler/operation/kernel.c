#include "scheduler/operation/kernel.h"

#include "scheduler/operation/evaluation.h"

#include <string.h>

static void destroy(void *data) {
    yk_kernel_state *state = data;
    for (size_t i = 0; i < YOKE_MAX_DEVICES; i++) {
        if (state->entries[i]) {
            yk_timing_close(state->scheduler->timings, state->entries[i]->timing);
            free(state->entries[i]->reaches);
        }
        free(state->entries[i]);
    }
    for (size_t i = 0; i < state->bucket_count; i++) {
        for (yk_operation *operation = state->buckets[i], *next = NULL; operation;
             operation = next) {
            next = operation->next_remembered;
            yk_operation_free(operation);
        }
    }
    free(state->buckets);
    yk_evaluations_destroy(state);
    free(state);
}

/* The last release unloads the code, which may wait for the device. */
static void release_if_unused(yk_cleanup *cleanup) {
    yk_kernel_state *state = YK_OWNER(cleanup, yk_kernel_state, cleanup);
    yk_scheduler *scheduler = state->scheduler;
    yoke_kernel *kernel = state->kernel;
    state->cleanup_pending = false;
    if (state->operations)
        return;
    state->retained = false;
    yk_unlock(scheduler);
    yoke_kernel_release(kernel);
    yk_lock(scheduler);
}

yoke_status yk_kernel_state_open(yk_scheduler *scheduler, yoke_kernel *kernel,
                                 yk_kernel_state **opened) {
    if (!kernel)
        return yk_null_argument("kernel");
    yk_kernel_slot *slot = yk_kernel_get_slot(kernel);
    yk_kernel_state *state = *opened = slot->state;
    if (state && state->scheduler == scheduler)
        return YOKE_SUCCESS;
    if (yk_kernel_runtime(kernel) != scheduler->runtime)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the kernel %s belongs to another runtime",
                         yk_kernel_name(kernel));
    pthread_mutex_lock(&scheduler->open_lock);
    if (!slot->state && (state = calloc(1, sizeof *state))) {
        state->cleanup.run = release_if_unused;
        state->scheduler = scheduler;
        state->kernel = kernel;
        state->name = yk_kernel_name(kernel);
        slot->end = destroy;
        slot->state = state;
    }
    pthread_mutex_unlock(&scheduler->open_lock);
    *opened = slot->state;
    return *opened ? YOKE_SUCCESS : yk_out_of_memory();
}

static bool same_expression(const yk_expression *a, const yk_expression *b) {
    return a->op == b->op && a->bits == b->bits && a->value == b->value &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static bool same_access(const yk_kernel_access *a, const yk_kernel_access *b) {
    return a->parameter == b->parameter && a->reads == b->reads && a->writes == b->writes &&
           a->offset == b->offset && a->size == b->size && a->condition == b->condition;
}

static bool same_facts(const yk_facts *a, const yk_facts *b) {
    bool same = a->expression_count == b->expression_count && a->access_count == b->access_count &&
                memcmp(a->effects, b->effects, sizeof a->effects) == 0;
    for (size_t i = 0; same && i < a->expression_count; i++)
        same = same_expression(&a->expressions[i], &b->expressions[i]);
    for (size_t i = 0; same && i < a->access_count; i++)
        same = same_access(&a->accesses[i], &b->accesses[i]);
    return same;
}

/* A source may ask what it is built for, so each device has facts of its own; but mostly they are
 * equal, and are then evaluated once. */
static const yk_facts *shared_facts(const yk_kernel_state *state, const yk_variant *variant) {
    const yk_facts *facts =
        variant->language == YOKE_LANGUAGE_OPENCL_C ? variant->signature->facts : NULL;
    for (size_t i = 0; facts && i < YOKE_MAX_DEVICES; i++) {
        const yk_kernel_entry *other = state->entries[i];
        if (other && other->facts && same_facts(other->facts, facts))
            return other->facts;
    }
    return facts;
}

static yoke_status add_entry(yk_kernel_state *state, yk_worker *worker, const yk_variant *variant) {
    yk_timing *timing = NULL;
    YK_TRY(yk_timing_open(state->scheduler->timings, variant, worker->device, &timing));
    yk_kernel_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return yk_out_of_memory();
    *entry = (yk_kernel_entry){
        .variant = variant, .facts = shared_facts(state, variant), .timing = timing};
    state->entries[worker->index] = entry;
    return YOKE_SUCCESS;
}

yoke_status yk_kernel_entry_open(yk_kernel_state *state, yk_worker *worker,
                                 yk_kernel_entry **entry) {
    *entry = state->entries[worker->index];
    if (*entry)
        return YOKE_SUCCESS;
    const yk_variant *variant = NULL;
    YK_TRY(yk_kernel_variant(state->kernel, worker->device, &variant));
    pthread_mutex_lock(&state->scheduler->open_lock);
    const yoke_status status =
        state->entries[worker->index] ? YOKE_SUCCESS : add_entry(state, worker, variant);
    pthread_mutex_unlock(&state->scheduler->open_lock);
    *entry = state->entries[worker->index];
    return status;
}

void yk_kernel_state_use(yk_kernel_state *state) {
    state->operations++;
    if (!state->retained)
        yk_kernel_retain(state->kernel);
    state->retained = true;
}

void yk_kernel_state_unuse(yk_kernel_state *state) {
    if (--state->operations || state->cleanup_pending)
        return;
    state->cleanup_pending = true;
    yk_cleanup_add(state->scheduler, &state->cleanup);
}
