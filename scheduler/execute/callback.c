#include "scheduler/execute/callback.h"

#include <stdlib.h>

static _Thread_local const char *callback;

const char *yk_callback_begin(yk_scheduler *scheduler, const char *what) {
    const char *outer = callback;
    callback = what;
    scheduler->callbacks++;
    return outer;
}

void yk_callback_end(yk_scheduler *scheduler, const char *outer) {
    scheduler->callbacks--;
    callback = outer;
}

bool yk_in_callback(void) {
    return callback;
}

yoke_status yk_may_wait(void) {
    if (callback)
        return yoke_fail(YOKE_ERROR_STATE, "%s can neither submit commands nor wait for them",
                         callback);
    return YOKE_SUCCESS;
}

typedef struct yk_poller {
    LIST_ENTRY(yk_poller) link;
    yoke_poll_function poll;
    void *data;
    pthread_t thread; /* Only this thread runs or removes it. */
    bool running, removed;
} yk_poller;

static void destroy(yk_scheduler *scheduler, yk_poller *poller) {
    LIST_REMOVE(poller, link);
    scheduler->poller_count--;
    free(poller);
}

static bool run(yk_scheduler *scheduler, yk_poller *poller) {
    poller->running = true;
    yk_unlock(scheduler);
    const char *outer = yk_callback_begin(scheduler, "a poller");
    const bool pending = poller->poll(poller->data);
    yk_callback_end(scheduler, outer);
    yk_lock(scheduler);
    poller->running = false;
    return pending;
}

bool yk_pollers_run(yk_scheduler *scheduler) {
    if (yk_in_callback())
        return false;
    bool pending = false;
    for (yk_poller *poller = LIST_FIRST(&scheduler->pollers), *next = NULL; poller; poller = next) {
        if (pthread_equal(poller->thread, pthread_self()))
            pending |= run(scheduler, poller);
        next = LIST_NEXT(poller, link);
        if (poller->removed && !poller->running)
            destroy(scheduler, poller);
    }
    return pending;
}

void yk_pollers_destroy(yk_scheduler *scheduler) {
    for (yk_poller *poller = LIST_FIRST(&scheduler->pollers), *next = NULL; poller; poller = next) {
        next = LIST_NEXT(poller, link);
        free(poller);
    }
}

yoke_status yk_poller_add(yk_scheduler *scheduler, yoke_poll_function poll, void *data) {
    yk_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return yk_out_of_memory();
    *poller = (yk_poller){.poll = poll, .data = data, .thread = pthread_self()};
    LIST_INSERT_HEAD(&scheduler->pollers, poller, link);
    scheduler->poller_count++;
    return YOKE_SUCCESS;
}

void yk_poller_remove(yk_scheduler *scheduler, yoke_poll_function poll, const void *data) {
    yk_poller *poller = LIST_FIRST(&scheduler->pollers);
    while (poller && !(poller->poll == poll && poller->data == data &&
                       pthread_equal(poller->thread, pthread_self())))
        poller = LIST_NEXT(poller, link);
    if (poller && poller->running)
        poller->removed = true;
    else if (poller)
        destroy(scheduler, poller);
}
