/* The nodes that run nothing, and only put bytes in their place. */
#include "scheduler/memory/coherence.h"
#include "scheduler/route/hold.h"
#include "scheduler/route/kinds.h"

static yoke_status stay_nowhere(yk_node *node, bool *later) {
    (void)node, (void)later;
    return YOKE_SUCCESS;
}

const yk_node_kind yk_empty_kind = {sizeof(yk_node), .locate = stay_nowhere};

static yoke_status discard_bytes(yk_node *node, bool *later) {
    (void)later;
    const yk_operation *operation = node->operation;
    yk_coherence_discard(operation->uses[0].buffer, operation->request.region.extent[0], SIZE_MAX);
    return YOKE_SUCCESS;
}

const yk_node_kind yk_resize_kind = {sizeof(yk_node), .locate = discard_bytes};

static yoke_status go_home(yk_node *node, bool *later) {
    (void)later;
    node->space = node->operation->uses[0].buffer->home;
    node->command.worker = node->space->worker;
    return YOKE_SUCCESS;
}

const yk_node_kind yk_write_back_kind = {sizeof(yk_node), .locate = go_home};

static yoke_status locate_hold(yk_node *node, bool *later) {
    (void)later;
    yk_worker *worker = node->command.worker = node->parent->command.worker;
    node->space = worker ? worker->space : &node->command.scheduler->host;
    return worker ? yk_failure_raise(worker->lost) : YOKE_SUCCESS;
}

static yoke_status bind_hold(yk_node *node) {
    yoke_hold *hold = (yoke_hold *)node->parent;
    yk_replica *replica = yk_replica_find(yk_hold_buffer(hold), node->space);
    YK_TRY(yk_allocation_hold(replica, &hold->allocation));
    yk_replica_hold(replica);
    hold->replica = replica;
    node->space->ending_holds += !hold->blocking || hold->released;
    return YOKE_SUCCESS;
}

const yk_node_kind yk_hold_kind = {sizeof(yk_node), locate_hold, .bind = bind_hold};
