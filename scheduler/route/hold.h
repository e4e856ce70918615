/* A hold is two nodes. Its arrival is placed like any other, and brings the bytes. Its gate stands
 * in the order of submission until the application ends the hold, so whatever conflicts with a hold
 * waits unplaced, and takes no memory meanwhile. */
#ifndef YK_HOLD_H
#define YK_HOLD_H

#include "scheduler/execute/wait.h"
#include "scheduler/route/node.h"

struct yoke_hold {
    yk_node gate; /* The arrival is its one child. */
    yk_external external;
    LIST_ENTRY(yoke_hold) link; /* Among its buffer's, until it is released. */
    yk_replica *replica;        /* Held, once the arrival is placed. */
    yk_allocation *allocation;
    pthread_t thread;
    bool blocking, released;
};

static inline bool yk_hold_is_ready(const yoke_hold *hold) {
    return hold->gate.children == 0;
}

static inline yoke_buffer *yk_hold_buffer(const yoke_hold *hold) {
    return hold->gate.operation->uses[0].buffer;
}

/* Submits a hold's operation. A blocking one is ready when this returns. May drop the lock. */
yoke_status yk_hold_begin(yoke_queue *queue, yk_operation *operation, bool blocking,
                          const yoke_command_options *options, yoke_hold **begun);

/* The hold ends once the commands that were given its pointer have. */
void yk_hold_release(yoke_hold *hold);

/* Whether this thread has a hold on the buffer that no poller could end while the thread waits. */
bool yk_caller_holds(const yoke_buffer *buffer);

#endif
