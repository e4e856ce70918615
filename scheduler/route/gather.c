#include "scheduler/route/gather.h"

#include "core/base/process.h"
#include "scheduler/execute/alarm.h"
#include "scheduler/execute/callback.h"
#include "scheduler/execute/progress.h"
#include "scheduler/operation/remember.h"
#include "scheduler/passes/rewrite.h"
#include "scheduler/route/patterns.h"
#include "scheduler/route/steps.h"
#include "scheduler/route/submit.h"
#include "scheduler/route/ways.h"

enum {
    FIRST_LOOK = 64,     /* A row that goes on is searched at this length, and each doubling. */
    FEWEST_IN_PART = 8,  /* Less of a step than this is submitted one by one. */
    FEWEST_IN_BURST = 4, /* Between two rings of the alarm. */
    LONGEST_HOLD_NS = 2000000 /* Even in a burst, or for a busy device. */
};

/* The scheduler is `gathering` while a step is open or being submitted. */
typedef struct yk_gatherer {
    yk_pattern *pattern; /* Of the open step; else NULL. */
    yk_instance *instance;
    yoke_queue *queue;
    uint64_t workers;
    uintptr_t row_queue;       /* The address of the queue that the row's launches went to. */
    size_t submitted, arrived; /* Of its launches. */
    size_t arrived_by_ring;
    uint64_t held_since_ns;
    bool submitting; /* By `submitter`, who may have dropped the lock. All others wait. */
    pthread_t submitter;
    pthread_cond_t done;
    yk_alarm alarm;
    yk_patterns known;
} yk_gatherer;

static const yoke_command_options no_options;

/* ---- Submitting ---- */

static void submit_singly(yoke_queue *queue, yk_operation *const *launches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const yoke_status refusal =
            yk_submit(queue, launches[i], &(yk_submission){.options = &no_options});
        if (refusal)
            yk_must(
                queue->list.scheduler,
                yk_submit(queue, launches[i], &(yk_submission){&no_options, .failed = refusal}));
    }
}

static yoke_status make_nest(yk_instance *instance, size_t first, size_t count,
                             yk_operation **nest) {
    yk_operation *const *launches = instance->launches + first;
    yk_dag graph = {0};
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < count && !status; i++)
        status = yk_dag_add(&graph, &(yk_step){.operation = launches[i]});
    yk_operation *made = NULL;
    if (!status)
        status =
            yk_nest_create(&graph, launches[0]->name,
                           yk_first_worker(launches[0]->scheduler, launches[0]->workers), &made);
    yk_dag_clear(&graph);
    YK_TRY(status);
    status = yk_ways_attach(made, instance->lineage);
    if (status) {
        yk_operation_release(made);
        return status;
    }
    made->nest->ways->gathered = true;
    yk_lineage_release(instance->lineage);
    instance->lineage = made->nest->ways->lineage;
    instance->lineage->references++;
    *nest = made;
    return YOKE_SUCCESS;
}

/* Leaves the launches to the runs that have yet to read their values. */
static yoke_status copy_shared(yk_operation **launches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        yk_operation *shared = launches[i];
        if (shared->references == 1)
            continue;
        YK_TRY(yk_operation_duplicate(shared, &launches[i]));
        yk_operation_release(shared);
    }
    return YOKE_SUCCESS;
}

static yoke_status update_nest(yk_instance *instance, size_t count) {
    if (instance->nest && instance->outdated) {
        if (instance->nest->waiting)
            YK_TRY(copy_shared(instance->launches, count));
        yk_operation_release(instance->nest);
        instance->nest = NULL;
    }
    if (!instance->nest)
        YK_TRY(make_nest(instance, 0, count, &instance->nest));
    instance->outdated = false;
    return YOKE_SUCCESS;
}

static bool submit_nest(yoke_queue *queue, yk_operation *nest) {
    return yk_nest_goes_whole(queue, nest) &&
           !yk_submit(queue, nest, &(yk_submission){.options = &no_options});
}

/* These two return whether it was of use to hold the launches. A first nest may be used again. */
static bool submit_step(yk_gatherer *own) {
    yk_instance *instance = own->instance;
    const size_t count = own->pattern->count;
    const bool replaces_unused =
        instance->nest && instance->outdated && instance->nest->nest->ways->submissions == 1;
    const bool has_nest = !update_nest(instance, count);
    if (!has_nest || !submit_nest(own->queue, instance->nest))
        submit_singly(own->queue, instance->launches, count);
    return has_nest && !(replaces_unused && instance->nest->nest->ways->spared);
}

/* Its nest is used once. */
static bool submit_part(yk_gatherer *own) {
    const size_t count = own->arrived - own->submitted;
    yk_operation **launches = own->instance->launches + own->submitted;
    const yk_lineage *lineage = own->instance->lineage;
    const bool promising = !lineage || lineage->contest.untried || lineage->contest.kept;
    yk_operation *nest = NULL;
    if (count < FEWEST_IN_PART || !promising ||
        make_nest(own->instance, own->submitted, count, &nest) || !submit_nest(own->queue, nest))
        submit_singly(own->queue, launches, count);
    if (!nest)
        return false;
    for (size_t i = 0; nest->waiting && i < count; i++) {
        yk_operation_release(launches[i]);
        launches[i] = NULL;
        own->instance->outdated = true;
    }
    const bool of_use = !nest->nest->ways->spared;
    yk_operation_release(nest);
    return of_use;
}

static void close_step(yk_gatherer *own, bool foreseen) {
    yk_operation *nest = own->instance->nest;
    yk_pattern_judge(&own->known, own->pattern, foreseen);
    own->known.covered += foreseen ? own->arrived : 0;
    if (foreseen && nest && yk_ways_are_spent(nest))
        yk_pattern_spend(&own->known, own->pattern);
    own->pattern = NULL;
    own->instance = NULL;
    own->alarm.scheduler->gathering = false;
}

/* With `more`, the rest of the step may still come. But launches that come too slowly for a part to
 * be of use are better not held at all. */
static void submit_held(yk_gatherer *own, bool more) {
    const bool complete = own->arrived == own->pattern->count;
    own->submitting = true;
    own->submitter = pthread_self();
    const bool in_parts = own->submitted;
    const bool of_use = complete && !in_parts ? submit_step(own) : submit_part(own);
    own->submitted = own->arrived;
    if (!more || !of_use)
        close_step(own, complete && (of_use || in_parts));
    own->submitting = false;
    pthread_cond_broadcast(&own->done);
}

static void await_submitter(yk_gatherer *own) {
    while (own->submitting) {
        yk_wake_sleepers(own->alarm.scheduler);
        pthread_cond_wait(&own->done, &own->alarm.scheduler->lock);
    }
}

static bool has_held(const yk_gatherer *own) {
    return own->pattern && !own->submitting && own->arrived > own->submitted;
}

/* Held launches go unless more are coming in a burst, or their device has other work. */
static void ring(yk_scheduler *scheduler) {
    yk_gatherer *own = scheduler->gatherer;
    if (!has_held(own))
        return;
    const yk_worker *worker = yk_first_worker(scheduler, own->workers);
    const uint64_t waited = yk_now_ns() - own->held_since_ns;
    const bool in_burst = own->arrived >= own->arrived_by_ring + FEWEST_IN_BURST;
    if (waited < YK_GATHER_NS) {
        yk_alarm_set(&own->alarm, YK_GATHER_NS - waited);
        return;
    }
    own->arrived_by_ring = own->arrived;
    const uint64_t since = own->held_since_ns;
    if (!in_burst && worker->in_flight)
        yk_poll(scheduler);
    const bool may_stay = (in_burst || worker->in_flight) && waited < LONGEST_HOLD_NS;
    if (has_held(own) && own->held_since_ns == since && !may_stay)
        submit_held(own, true);
    else if (has_held(own))
        yk_alarm_set(&own->alarm, YK_GATHER_NS);
    yk_advance(scheduler);
    yk_progress_nudge(scheduler);
}

/* ---- Rows ---- */

static void start_row(yk_scheduler *scheduler, bool wrapped) {
    yk_patterns *known = &scheduler->gatherer->known;
    scheduler->launched = 0;
    known->covered = known->items = 0;
    known->wrapped = wrapped;
}

static void note(yk_scheduler *scheduler, const yk_operation *launch) {
    yk_gatherer *own = scheduler->gatherer;
    yk_patterns *known = &own->known;
    if (scheduler->launched == YK_LONGEST_ROW)
        start_row(scheduler, true);
    const size_t length = ++scheduler->launched;
    known->kernels[length - 1] = (uintptr_t)launch->kernel;
    known->launches[length - 1] = launch->hash ^ (uintptr_t)launch->kernel;
    known->items += launch->items;
    if (length >= FIRST_LOOK && !(length & (length - 1)) && !(own->pattern && !known->covered))
        yk_patterns_learn(known, length, false, own->pattern);
}

/* A task or a poller may run on the thread that submits, and has no place in the order of calls. */
void yk_gather_end_row(yk_scheduler *scheduler) {
    yk_gatherer *own = scheduler->gatherer;
    if (!own)
        return;
    if (scheduler->gathering) {
        if (yk_in_callback() || (own->submitting && pthread_equal(own->submitter, pthread_self())))
            return;
        await_submitter(own);
    }
    const bool held = own->pattern;
    if (held)
        submit_held(own, false);
    if (scheduler->launched)
        yk_patterns_end_row(&own->known, scheduler->launched);
    start_row(scheduler, false);
    if (held) { /* Not every caller would. */
        yk_advance(scheduler);
        yk_progress_nudge(scheduler);
    }
}

/* ---- Holding ---- */

static bool is_plain(const yoke_command_options *options) {
    return !options->event && !options->wait_count && !options->priority;
}

/* A hold makes some launches errors of their calls, and a task may keep one launch waiting for as
 * long as it likes. */
static bool may_gather(const yoke_queue *queue, const yk_operation *launch) {
    const yk_scheduler *scheduler = queue->list.scheduler;
    const yk_worker *worker = yk_first_worker(scheduler, launch->workers);
    return !queue->foreign && (!queue->predicts || worker == queue->leader) && !queue->recording &&
           !scheduler->blocking_holds && !scheduler->forget_spread && !scheduler->tasks &&
           !scheduler->broken && !worker->lost && yk_rewrites_on(worker) && yk_may_rewrite(launch);
}

static bool comes_next(const yk_gatherer *own, const yoke_queue *queue,
                       const yk_kernel_state *kernel, uint64_t workers) {
    return own->pattern && own->queue == queue && own->workers == workers &&
           own->pattern->kernels[own->arrived] == (uintptr_t)kernel;
}

static void hold(yk_scheduler *scheduler, yk_gatherer *own) {
    note(scheduler, own->instance->launches[own->arrived]);
    if (++own->arrived == own->pattern->count) {
        submit_held(own, false);
    } else if (own->arrived == own->submitted + 1) {
        own->arrived_by_ring = own->submitted;
        own->held_since_ns = yk_now_ns();
        yk_alarm_set(&own->alarm, YK_GATHER_NS);
    }
}

/* Whether the instance's next launch stands for this one. One that does not is dropped. */
static bool reuse(yk_gatherer *own, const yoke_range *range, const yoke_argument *arguments,
                  size_t count, const yk_kernel_state *kernel, uint64_t workers, uint32_t flags) {
    yk_instance *instance = own->instance;
    yk_operation *known = instance->launches[own->arrived];
    if (!known)
        return false;
    yk_service service = YK_SERVES_NOT;
    if (known->kernel == kernel && known->request.workers == workers &&
        known->request.flags == flags && known->workers == own->workers)
        service = yk_operation_serve(known, range, arguments, count,
                                     !instance->nest || !instance->nest->waiting);
    if (service == YK_SERVES_CHANGED && instance->nest)
        instance->nest->nest->ways->new_values = true;
    if (service != YK_SERVES_NOT)
        return true;
    yk_operation_release(known);
    instance->launches[own->arrived] = NULL;
    instance->outdated = true;
    return false;
}

bool yk_gather_expected(const yoke_queue *queue, const yk_kernel_state *kernel,
                        const yoke_range *range, const yoke_argument *arguments, size_t count,
                        uint64_t workers, const yoke_command_options *options) {
    yk_scheduler *scheduler = queue->list.scheduler;
    yk_gatherer *own = scheduler->gatherer;
    await_submitter(own);
    if (!comes_next(own, queue, kernel, workers) || !is_plain(options) ||
        !reuse(own, range, arguments, count, kernel, workers, options->flags))
        return false;
    hold(scheduler, own);
    return true;
}

static bool hold_copy(yk_scheduler *scheduler, yk_gatherer *own, const yk_operation *launch) {
    const yk_request *request = &launch->request;
    yk_operation **place = &own->instance->launches[own->arrived];
    if (!reuse(own, &request->range, request->arguments, request->count, launch->kernel,
               request->workers, request->flags) &&
        yk_operation_duplicate(launch, place))
        return false;
    hold(scheduler, own);
    return true;
}

static bool open_step(yoke_queue *queue, yk_gatherer *own, const yk_operation *launch) {
    yk_scheduler *scheduler = queue->list.scheduler;
    yk_instance *instance = NULL;
    yk_pattern *pattern = yk_patterns_match(&own->known, launch,
                                            !scheduler->launched && !own->known.wrapped, &instance);
    if (!pattern || !yk_alarm_start(&own->alarm))
        return false;
    own->pattern = pattern;
    own->instance = instance;
    own->queue = queue;
    own->workers = launch->workers;
    own->submitted = own->arrived = 0;
    scheduler->gathering = true;
    if (!hold_copy(scheduler, own, launch))
        close_step(own, false);
    return scheduler->gathering;
}

static yk_gatherer *gatherer_of(yk_scheduler *scheduler) {
    if (!scheduler->gatherer && (scheduler->gatherer = calloc(1, sizeof(yk_gatherer)))) {
        scheduler->gatherer->alarm = (yk_alarm){scheduler, .ring = ring};
        pthread_cond_init(&scheduler->gatherer->done, NULL);
    }
    return scheduler->gatherer;
}

/* Returns whether the launch is held. If not, no step is open afterwards. */
static bool continue_step(yoke_queue *queue, yk_gatherer *own, yk_operation *launch, bool fits) {
    yk_scheduler *scheduler = queue->list.scheduler;
    launch->waiting++; /* Its values must stay as they are while the lock is dropped. */
    await_submitter(own);
    const bool held = fits && comes_next(own, queue, launch->kernel, launch->workers) &&
                      hold_copy(scheduler, own, launch);
    if (!held && own->pattern)
        submit_held(own, false);
    launch->waiting--;
    return held;
}

bool yk_gather_offer(yoke_queue *queue, yk_operation *launch, const yoke_command_options *options) {
    yk_scheduler *scheduler = queue->list.scheduler;
    if (!scheduler->rewriting)
        return false;
    const bool fits = is_plain(options) && may_gather(queue, launch);
    if (scheduler->gathering && continue_step(queue, scheduler->gatherer, launch, fits))
        return true;
    yk_gatherer *own = fits ? gatherer_of(scheduler) : NULL;
    if (!own) {
        yk_gather_end(scheduler);
        return false;
    }
    if (own->row_queue != (uintptr_t)queue)
        yk_gather_end(scheduler);
    own->row_queue = (uintptr_t)queue;
    if (own->known.believed && open_step(queue, own, launch))
        return true;
    own->known.has_graphs = yk_first_worker(scheduler, launch->workers)->backend->graph_create;
    note(scheduler, launch);
    return false;
}

void yk_gather_forget(const yoke_buffer *buffer) {
    yk_gatherer *own = buffer->scheduler->gatherer;
    if (own && buffer->references)
        yk_patterns_forget(&own->known, buffer, own->instance);
}

void yk_gather_close(yk_scheduler *scheduler) {
    yk_gatherer *own = scheduler->gatherer;
    if (!own)
        return;
    yk_gather_end_row(scheduler);
    yk_alarm_stop(&own->alarm);
    yk_patterns_clear(&own->known);
    pthread_cond_destroy(&own->done);
    free(own);
    scheduler->gatherer = NULL;
}
