/* Operations from submission to reuse, and their staging memory. */
#include "submit.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static void free_staging(yoke_mpi *mpi, yk_mpi_operation *operation) {
    if (operation->staging_pinned)
        yoke_free(mpi->runtime, operation->staging);
    else
        free(operation->staging);
    operation->staging = NULL;
    operation->staging_size = 0;
    operation->staging_pinned = false;
}

/* Ordinary memory is slower, but serves where there is no pinned memory to be had. */
static yoke_status grow_staging(yoke_mpi *mpi, yk_mpi_operation *operation, size_t size) {
    if (size <= operation->staging_size)
        return YOKE_SUCCESS;
    if (operation->staging_size && size < SIZE_MAX / 2)
        size += size / 4; /* Sizes that vary would otherwise grow it again and again. */
    free_staging(mpi, operation);
    void *memory = NULL;
    operation->staging_pinned =
        mpi->device && yoke_malloc(mpi->device, YOKE_POINTER_PINNED, size, &memory) == YOKE_SUCCESS;
    operation->staging = operation->staging_pinned ? memory : malloc(size);
    if (!operation->staging)
        return yk_out_of_memory();
    operation->staging_size = size;
    return YOKE_SUCCESS;
}

void yk_mpi_free_spares(yoke_mpi *mpi) {
    for (yk_mpi_operation *operation = TAILQ_FIRST(&mpi->spare), *next = NULL; operation;
         operation = next) {
        next = TAILQ_NEXT(operation, link);
        free_staging(mpi, operation);
        free(operation->requests);
        free(operation);
    }
    TAILQ_INIT(&mpi->spare);
}

/* For an operation that has ended: whether its staging is free too. */
static bool is_stored(const yk_mpi_operation *operation) {
    bool stored = true;
    for (size_t i = operation->count; stored && i-- > 0;) {
        if (operation->requests[i].stored)
            yoke_event_test(operation->requests[i].stored, &stored);
    }
    return stored;
}

/* The last operation to be retired is the first to be reused, while its staging is in the cache. */
static void retire(yoke_mpi *mpi, yk_mpi_operation *operation) {
    pthread_mutex_lock(&mpi->traffic.lock);
    TAILQ_REMOVE(&mpi->traffic.ended, operation, ended_link);
    pthread_mutex_unlock(&mpi->traffic.lock);
    for (yk_mpi_request *request = operation->requests;
         request < operation->requests + operation->count; request++) {
        if (request->stored && !operation->failure.status)
            yk_mpi_remember(&operation->failure, yoke_event_wait(request->stored));
        yoke_event_release(request->fetched);
        yoke_event_release(request->arrived);
        yoke_event_release(request->stored);
        free(request->scratch);
    }
    if (operation->failure.status && !mpi->unreported.status)
        mpi->unreported = operation->failure;
    yoke_event_release(operation->transferred);
    yoke_event_release(operation->wakeup);
    TAILQ_REMOVE(&mpi->active, operation, link);
    TAILQ_INSERT_HEAD(&mpi->spare, operation, link);
    mpi->active_count--;
    mpi->active_staging -= operation->staging_size;
}

/* Retires ended operations up to the first whose staging is still in use, which goes to the back.
 */
static void retire_ended(yoke_mpi *mpi) {
    struct yk_mpi_operations *ended = &mpi->traffic.ended;
    while (mpi->active_count) {
        pthread_mutex_lock(&mpi->traffic.lock);
        yk_mpi_operation *operation = TAILQ_FIRST(ended);
        if (operation) {
            TAILQ_REMOVE(ended, operation, ended_link);
            TAILQ_INSERT_TAIL(ended, operation, ended_link);
        }
        pthread_mutex_unlock(&mpi->traffic.lock);
        if (!operation || !is_stored(operation))
            return;
        retire(mpi, operation);
    }
}

/* Returns whether the event, which may be NULL, completed before the deadline. */
static bool wait_until(yoke_event *event, uint64_t deadline_ns) {
    bool complete = true;
    if (event && deadline_ns == UINT64_MAX) {
        yoke_event_wait(event);
    } else if (event) {
        const uint64_t now = YK_MIN(yk_mpi_now_ns(), deadline_ns);
        yoke_event_wait_for(event, (double)(deadline_ns - now) * 1e-9);
        yoke_event_test(event, &complete);
    }
    return complete;
}

/* Waits for the operation and retires it, unless the deadline comes first. Waiting on Yoke's
 * events, and not spinning here, is what lets its commands advance. */
static bool finish(yoke_mpi *mpi, yk_mpi_operation *operation, uint64_t deadline_ns) {
    enum { EAGER_POLLS = 200 }; /* A short message is over before a wait is under way. */
    for (int i = 0; i < EAGER_POLLS && !operation->ended; i++)
        yk_mpi_poll(&mpi->traffic);
    pthread_mutex_lock(&mpi->traffic.lock);
    if (!operation->ended && !operation->wakeup)
        yoke_event_create(mpi->runtime, &operation->wakeup);
    pthread_mutex_unlock(&mpi->traffic.lock);
    wait_until(operation->wakeup, deadline_ns);
    while (!operation->ended) { /* There was no memory for the event, or the time is up. */
        if (yk_mpi_now_ns() >= deadline_ns)
            return false;
        yk_mpi_poll(&mpi->traffic);
        sched_yield();
    }
    for (size_t i = 0; i < operation->count; i++) {
        if (!wait_until(operation->requests[i].stored, deadline_ns))
            return false;
    }
    retire(mpi, operation);
    return true;
}

void yk_mpi_drain(yoke_mpi *mpi) {
    while (!TAILQ_EMPTY(&mpi->active))
        finish(mpi, TAILQ_FIRST(&mpi->active), UINT64_MAX);
}

uint64_t yk_mpi_pattern(uint64_t pattern, const yoke_mpi_message *message) {
    const uint64_t fields[] = {(uintptr_t)message->buffer, message->offset, (uint64_t)message->peer,
                               (uint64_t)message->tag};
    return XXH3_64bits_withSeed(fields, sizeof fields, pattern) | 1;
}

/* The operation that is waited for may need one that is not submitted yet, or an event that this
 * thread completes later. So the wait ends, and the limit doubles. The wait is longer the more
 * memory is in use, so that a loop of slow steps does not take ever more. */
static void wait_or_raise(yoke_mpi *mpi, yk_mpi_operation *operation, size_t *limit) {
    enum { LEAST_NS = 100 * 1000000, NS_PER_OPERATION = 20 * 1000, NS_PER_BYTE = 8 };
    const uint64_t patience_ns = LEAST_NS + NS_PER_OPERATION * (uint64_t)mpi->active_count +
                                 NS_PER_BYTE * (uint64_t)mpi->active_staging;
    if (!finish(mpi, operation, yk_mpi_now_ns() + patience_ns))
        *limit *= 2;
}

/* The repeat that must finish before another is submitted, among the newest operations. */
static yk_mpi_operation *find_due_repeat(const yoke_mpi *mpi, uint64_t pattern) {
    size_t repeats = 0;
    yk_mpi_operation *each = TAILQ_LAST(&mpi->active, yk_mpi_operations);
    for (size_t i = 0; pattern && each && i < YOKE_MPI_MAX_OPERATIONS; i++) {
        if (each->pattern == pattern && ++repeats == mpi->most_repeats)
            return each;
        each = TAILQ_PREV(each, yk_mpi_operations, link);
    }
    return NULL;
}

static void make_room(yoke_mpi *mpi, uint64_t pattern) {
    retire_ended(mpi);
    if (!mpi->active_count) {
        mpi->most_repeats = mpi->depth;
        mpi->most_operations = YOKE_MPI_MAX_OPERATIONS;
    }
    yk_mpi_operation *repeat = find_due_repeat(mpi, pattern);
    if (repeat)
        wait_or_raise(mpi, repeat, &mpi->most_repeats);
    if (mpi->active_count >= mpi->most_operations)
        wait_or_raise(mpi, TAILQ_FIRST(&mpi->active), &mpi->most_operations);
}

static yoke_status reserve_requests(yk_mpi_traffic *traffic, size_t count) {
    pthread_mutex_lock(&traffic->lock);
    traffic->reserved = 0;
    const yoke_status status = yk_mpi_traffic_reserve(traffic, count);
    traffic->reserved = status ? 0 : count;
    pthread_mutex_unlock(&traffic->lock);
    return status;
}

yoke_status yk_mpi_operation_begin(yoke_mpi *mpi, size_t count, size_t staging_size,
                                   uint64_t pattern, yk_mpi_operation **operation) {
    make_room(mpi, pattern);
    YK_TRY(reserve_requests(&mpi->traffic, count));
    yk_mpi_operation *taken = TAILQ_FIRST(&mpi->spare);
    if (!taken) {
        taken = calloc(1, sizeof *taken);
        if (!taken)
            return yk_out_of_memory();
        TAILQ_INSERT_HEAD(&mpi->spare, taken, link);
    }
    if (count >= taken->capacity) {
        yk_mpi_request *requests = reallocarray(taken->requests, count + 1, sizeof *requests);
        if (!requests)
            return yk_out_of_memory();
        taken->requests = requests;
        taken->capacity = count + 1;
    }
    TAILQ_REMOVE(&mpi->spare, taken, link);
    memset(taken->requests, 0, count * sizeof *taken->requests);
    taken->count = count;
    taken->finished = 0;
    taken->ended = false;
    taken->pattern = pattern;
    taken->doomed = false;
    taken->failure.status = YOKE_SUCCESS;
    taken->transferred = taken->wakeup = NULL;
    yk_mpi_doom(taken, grow_staging(mpi, taken, staging_size));
    *operation = taken;
    return YOKE_SUCCESS;
}

/* An empty command that follows the whole operation. It is what the queue waits for, and the event
 * that the application gets. */
static yoke_status submit_end(yoke_mpi *mpi, yk_mpi_operation *operation,
                              const yoke_command_options *options) {
    YK_TRY(yoke_event_create(mpi->runtime, &operation->transferred));
    yoke_event **events = calloc(operation->count + options->wait_count + 1, sizeof(yoke_event *));
    if (!events)
        return yk_out_of_memory();
    size_t count = 0;
    events[count++] = operation->transferred;
    for (size_t i = 0; i < operation->count; i++)
        events[count++] = operation->requests[i].stored;
    for (size_t i = 0; i < options->wait_count; i++)
        events[count++] = options->wait[i];
    const yoke_command_options after = {.size = sizeof after,
                                        .flags = YOKE_COMMAND_UNORDERED,
                                        .wait = events,
                                        .wait_count = count,
                                        .event = options->event};
    const yoke_status status = yk_mpi_submit_nothing(mpi, &after);
    free((void *)events);
    return status;
}

/* Holds are commands of the queue themselves, and report their own failures. */
static bool needs_end(const yk_mpi_operation *operation, const yoke_command_options *options) {
    bool needed = options->event || (!operation->count && options->wait_count);
    for (size_t i = 0; !needed && i < operation->count; i++)
        needed = !operation->requests[i].hold;
    return needed;
}

static void activate(yoke_mpi *mpi, yk_mpi_operation *operation) {
    TAILQ_INSERT_TAIL(&mpi->active, operation, link);
    mpi->active_count++;
    mpi->active_staging += operation->staging_size;
    pthread_mutex_lock(&mpi->traffic.lock);
    yk_mpi_traffic_add(&mpi->traffic, operation);
    pthread_mutex_unlock(&mpi->traffic.lock);
    yk_mpi_poll(&mpi->traffic);
    yk_mpi_background_wake(&mpi->background);
}

yoke_status yk_mpi_operation_commit(yoke_mpi *mpi, yk_mpi_operation *operation,
                                    const yoke_command_options *options) {
    if (!operation->doomed && needs_end(operation, options))
        yk_mpi_doom(operation, submit_end(mpi, operation, options));
    const bool refused = operation->doomed;
    activate(mpi, operation);
    return refused ? yk_mpi_recall(&operation->failure) : YOKE_SUCCESS;
}

yoke_status yk_mpi_operation_run(yoke_mpi *mpi, yk_mpi_operation *operation) {
    activate(mpi, operation);
    finish(mpi, operation, UINT64_MAX);
    return yk_mpi_recall(&operation->failure);
}

yoke_status yoke_mpi_wait(yoke_mpi *mpi) {
    YK_TRY(yk_mpi_check_context(mpi));
    yk_mpi_drain(mpi);
    const yoke_status status = yk_mpi_recall(&mpi->unreported);
    mpi->unreported.status = YOKE_SUCCESS;
    return status;
}

void yoke_mpi_progress(yoke_mpi *mpi) {
    if (mpi && pthread_equal(mpi->thread, pthread_self()))
        yk_mpi_poll(&mpi->traffic);
}
