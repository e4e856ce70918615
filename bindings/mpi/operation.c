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

static bool is_over(const yk_mpi_operation *operation) {
    bool over = operation->finished == operation->count;
    for (size_t i = 0; over && i < operation->count; i++) {
        if (operation->requests[i].stored)
            yoke_event_test(operation->requests[i].stored, &over);
    }
    return over;
}

/* The last operation to be retired is the first to be reused, while its staging is in the cache. */
static void retire(yoke_mpi *mpi, yk_mpi_operation *operation) {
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
    TAILQ_REMOVE(&mpi->active, operation, link);
    TAILQ_INSERT_HEAD(&mpi->spare, operation, link);
    mpi->active_count--;
}

/* Waiting on Yoke's events, and not spinning here, is what lets its commands advance. */
static void finish(yoke_mpi *mpi, yk_mpi_operation *operation) {
    enum { EAGER_POLLS = 200 }; /* A short message is over before a wait is under way. */
    for (int i = 0; i < EAGER_POLLS && operation->finished < operation->count; i++)
        yk_mpi_poll(mpi);
    if (operation->transferred)
        yoke_event_wait(operation->transferred);
    while (operation->finished < operation->count) {
        yk_mpi_poll(mpi);
        sched_yield();
    }
    for (size_t i = 0; i < operation->count; i++) {
        if (operation->requests[i].stored)
            yoke_event_wait(operation->requests[i].stored);
    }
    retire(mpi, operation);
}

void yk_mpi_drain(yoke_mpi *mpi) {
    while (!TAILQ_EMPTY(&mpi->active))
        finish(mpi, TAILQ_FIRST(&mpi->active));
}

uint64_t yk_mpi_pattern(uint64_t pattern, const yoke_mpi_message *message) {
    const uint64_t fields[] = {(uintptr_t)message->buffer, message->offset, (uint64_t)message->peer,
                               (uint64_t)message->tag};
    return XXH3_64bits_withSeed(fields, sizeof fields, pattern) | 1;
}

/* Any other operation may need one that is not submitted yet, here or on a peer. A repeat belongs
 * to an earlier step of the program, so it is safe to wait for. */
static void make_room(yoke_mpi *mpi, uint64_t pattern) {
    size_t repeats = 0;
    for (const yk_mpi_operation *each = TAILQ_FIRST(&mpi->active); each && pattern;
         each = TAILQ_NEXT(each, link))
        repeats += each->pattern == pattern;
    for (yk_mpi_operation *operation = TAILQ_FIRST(&mpi->active), *next = NULL; operation;
         operation = next) {
        next = TAILQ_NEXT(operation, link);
        const bool too_deep = pattern && operation->pattern == pattern && repeats-- >= mpi->depth;
        if (too_deep || mpi->active_count >= YOKE_MPI_MAX_OPERATIONS)
            finish(mpi, operation);
        else if (is_over(operation))
            retire(mpi, operation);
    }
}

yoke_status yk_mpi_operation_begin(yoke_mpi *mpi, size_t count, size_t staging_size,
                                   uint64_t pattern, yk_mpi_operation **operation) {
    make_room(mpi, pattern);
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
    taken->started = taken->finished = 0;
    taken->pattern = pattern;
    taken->doomed = false;
    taken->failure.status = YOKE_SUCCESS;
    taken->transferred = NULL;
    yk_mpi_doom(taken, yoke_event_create(mpi->runtime, &taken->transferred));
    yk_mpi_doom(taken, grow_staging(mpi, taken, staging_size));
    *operation = taken;
    return YOKE_SUCCESS;
}

bool yk_mpi_doom(yk_mpi_operation *operation, yoke_status status) {
    operation->doomed |= yk_mpi_remember(&operation->failure, status) != YOKE_SUCCESS;
    return operation->doomed;
}

/* An empty command that follows the whole operation. It is what the queue waits for, and the event
 * that the application gets. */
static yoke_status submit_end(yoke_mpi *mpi, const yk_mpi_operation *operation,
                              const yoke_command_options *options) {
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

static void activate(yoke_mpi *mpi, yk_mpi_operation *operation) {
    TAILQ_INSERT_TAIL(&mpi->active, operation, link);
    mpi->active_count++;
    if (!operation->count && operation->transferred)
        yoke_event_complete(operation->transferred, YOKE_SUCCESS);
    yk_mpi_poll(mpi);
}

yoke_status yk_mpi_operation_commit(yoke_mpi *mpi, yk_mpi_operation *operation,
                                    const yoke_command_options *options) {
    if (!operation->doomed)
        yk_mpi_doom(operation, submit_end(mpi, operation, options));
    const bool refused = operation->doomed;
    activate(mpi, operation);
    return refused ? yk_mpi_recall(&operation->failure) : YOKE_SUCCESS;
}

yoke_status yk_mpi_operation_run(yoke_mpi *mpi, yk_mpi_operation *operation) {
    activate(mpi, operation);
    finish(mpi, operation);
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
        yk_mpi_poll(mpi);
}
