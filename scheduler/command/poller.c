/* Pollers: the application's functions that drive outside work on one thread. */
#include "scheduler/command/progress.h"

#include <sched.h>
#include <stdlib.h>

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
    yk_set_callback("a poller");
    const bool pending = poller->poll(poller->data);
    yk_set_callback(NULL);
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

void yk_pollers_drain(yk_scheduler *scheduler) {
    while (yk_pollers_run(scheduler)) {
        yk_wait_briefly(scheduler);
        yk_unlock(scheduler);
        sched_yield();
        yk_lock(scheduler);
    }
}

void yk_pollers_destroy(yk_scheduler *scheduler) {
    for (yk_poller *poller = LIST_FIRST(&scheduler->pollers), *next = NULL; poller; poller = next) {
        next = LIST_NEXT(poller, link);
        free(poller);
    }
}

yoke_status yoke_poller_add(yoke_runtime *runtime, yoke_poll_function poll, void *data) {
    if (!poll)
        return yk_null_argument("poll");
    YK_TRY(yk_runtime_check(runtime));
    yk_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return yk_out_of_memory();
    *poller = (yk_poller){.poll = poll, .data = data, .thread = pthread_self()};
    yk_scheduler *scheduler = runtime->scheduler;
    yk_lock(scheduler);
    LIST_INSERT_HEAD(&scheduler->pollers, poller, link);
    scheduler->poller_count++;
    yk_unlock(scheduler);
    return YOKE_SUCCESS;
}

void yoke_poller_remove(yoke_runtime *runtime, yoke_poll_function poll, void *data) {
    if (yk_enter(runtime))
        return;
    yk_scheduler *scheduler = runtime->scheduler;
    yk_poller *poller = LIST_FIRST(&scheduler->pollers);
    while (poller && !(poller->poll == poll && poller->data == data &&
                       pthread_equal(poller->thread, pthread_self())))
        poller = LIST_NEXT(poller, link);
    if (poller && poller->running)
        poller->removed = true;
    else if (poller)
        destroy(scheduler, poller);
    yk_unlock(scheduler);
}
