/* A node is one submission of an operation. All nodes take one route:
 *
 *   submit.c     it joins its queue, and learns which events it follows;
 *   order.c      it waits until the earlier nodes that it conflicts with are placed;
 *   place.c      its kind finds its device, residency.c its memory, and fetch.c its bytes;
 *                then it follows its hazards, and is a command like any other (execute/).
 *
 * A node that is not placed holds no memory, so it may wait for the application for ever. */
#ifndef YK_NODE_H
#define YK_NODE_H

#include "scheduler/route/queue.h"

typedef struct yk_node yk_node;

/* What differs between the kinds of operation. Every function but `locate` is optional. */
typedef struct yk_node_kind {
    size_t size; /* Of a struct that starts with the node. */
    /* Sets `space` and any worker; or leaves `space` NULL if there is nothing to run; or sets
     * `expansion`; or sets `*later`, having arranged for the node to be placed again. */
    yoke_status (*locate)(yk_node *node, bool *later);
    /* Its replicas exist, but their bytes are not yet fetched. Sets the command's work. */
    yoke_status (*bind)(yk_node *node);
    /* Sets the command's timeline, if it is to have one. */
    void (*choose_timeline)(yk_node *node, const yk_predecessor *before, size_t count);
    void (*issued)(yk_node *node);
    /* Only for a node that was bound. */
    void (*end)(yk_node *node);
    /* Its space has no room after all. Sets another, or `expansion`; or returns the status. */
    yoke_status (*retreat)(yk_node *node, yoke_status status);
    /* In place of `end`, for a node that was expanded. */
    void (*end_expanded)(const yk_node *node);
} yk_node_kind;

struct yk_node {
    yk_command command;
    const yk_node_kind *kind;
    yk_operation *operation; /* Retained; NULL for a user event or a queue's mark. */
    yoke_queue *queue;       /* NULL for the scheduler's own. */
    yk_space *space;
    yk_launch *launch; /* Its values with their memory: the operation's own, or from malloc. */
    TAILQ_ENTRY(yk_node) queue_link;
    uint64_t position; /* In its queue; 0 if waiting for the queue does not wait for it. */
    uint64_t eligible; /* Workers. */
    yoke_event *event;
    /* From events and the queue's order. Each is referenced until the node is placed. */
    yk_predecessor *after;
    size_t after_count, after_capacity;
    yk_predecessor first_after; /* Their room while there is only one. */

    yk_node *parent; /* The node that it does a part of the work of. */
    yk_operation *expansion;
    const yk_worker *meant_for;
    uint32_t children;    /* Unfinished. */
    bool counts_children; /* Each of those is one of its blockers. */
    bool expanded;        /* Its accesses only keep its place in the order. */
    bool needs_values;    /* It counts among the operation's `waiting`. */
    bool unplaced;        /* It counts among its buffers' `unplaced`. */
    bool in_order;        /* Later nodes can find it, or its parent, in those buffers' `order`. */
    bool settled; /* Its buffers are as the last run of its operation, in its space, left them. */
    bool bound;
    bool first_in_line;  /* For memory. */
    bool studied;        /* It is in its queue's graph of a step (homes.h). */
    bool frugal;         /* Its replicas must be as small as they can be. */
    bool reads_at_issue; /* It reads the host's memory before it enters its timeline. */
    bool refused;        /* Its call fails, so it must change nothing. */
    bool silent;         /* Its caller reports its failure, and the queue does not. */
    bool is_mark;
};

static inline yk_node *yk_node_of(const yk_command *command) {
    return (yk_node *)command;
}

/* A submitted node with one blocker. `operation` and `queue` may be NULL. */
yoke_status yk_node_create(yk_scheduler *scheduler, const yk_command_type *type, size_t size,
                           yoke_queue *queue, yk_operation *operation, yk_node **created);

/* The `issued` and `end` of every node's type. */
void yk_node_issued(yk_command *command);
void yk_node_end(yk_command *command);

/* Adds to `after`. */
void yk_node_after(yk_node *node, yk_command *predecessor, yk_need need);
void yk_node_forget_after(yk_node *node);

/* Makes waiting for its queue wait for the node. */
static inline void yk_node_enlist(yk_node *node) {
    node->position = ++node->queue->positions;
    TAILQ_INSERT_TAIL(&node->queue->nodes, node, queue_link);
}

static inline void yk_node_give_event(yk_node *node, yoke_event *event) {
    node->event = event;
    event->node = node;
    event->id = node->command.id;
}

static inline void yk_node_adopt(yk_node *parent, yk_node *child) {
    child->parent = parent;
    child->in_order = true;
    parent->children++;
    parent->command.blockers += parent->counts_children;
}

/* Sets `launch`, with the memory of the node's replicas. */
yoke_status yk_node_bind_values(yk_node *node);

/* Keeps the next runs on its buffers from taking them to be as their last runs left them. */
void yk_node_unsettle(const yk_node *node);

/* The eligible workers that are not lost; an error if there are none. */
yoke_status yk_node_usable_workers(const yk_node *node, uint64_t *workers);

static inline void yk_node_assign(yk_node *node, yk_worker *worker) {
    node->command.worker = worker;
    node->space = worker->space;
}

/* Assigns the first usable worker in the order of the node's queue. */
yoke_status yk_node_assign_first(yk_node *node);

/* The application's stream, if the node's queue has one on the node's worker. */
static inline yk_timeline *yk_node_foreign_timeline(const yk_node *node) {
    yk_timeline *foreign = node->queue ? node->queue->foreign : NULL;
    return foreign && foreign->worker == node->command.worker ? foreign : NULL;
}

/* Has the node placed again when `other` has finished. */
void yk_node_park(yk_node *node, yk_command *other, bool *later);

#endif
